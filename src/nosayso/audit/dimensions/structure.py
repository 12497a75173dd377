"""Import cycles, tangled functions, and modules that too much depends on."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.graph import Reading

NAMED = 4
"""The files of a larger cycle are only counted."""


def faults(subject: Subject) -> Iterator[Fault]:
    yield from _cycles(subject)
    for hub in subject.graph.hubs:
        yield Fault("hub", f"{hub.users} source files depend on this one.", hub.path, action="warn")
    limit = subject.settings["complexity"]

    def too_complex(file: Reading) -> list[tuple[str, int, int]]:
        symbols = file.contents.symbols if file.role == "source" and not file.skipped else ()
        over = (one for one in symbols if one.complexity > limit and not one.of_tests)
        return [(f"{one.owner}.{one.name}".lstrip("."), one.line, one.complexity) for one in over]

    for path, functions in subject.survey.each("too-complex", too_complex, limit).items():
        for name, line, size in functions:
            message = f"`{name}` has a complexity of {size}, and the limit is {limit}. Split it."
            yield Fault("too-complex", message, path, line, size=size)


def _cycles(subject: Subject) -> Iterator[Fault]:
    """Each import in a cycle is a fault of its own, so that an old cycle cannot take in more files unnoticed."""
    cycle_of = {path: cycle.files for cycle in subject.graph.cycles for path in cycle.files}
    links = {(link.source, link.target): link for link in reversed(subject.graph.imports) if link.kind == "load"}
    for (source, target), link in links.items():
        if (members := cycle_of.get(source)) and members is cycle_of.get(target) and not subject.files[source].skipped:
            others = [path for path in members if path not in (source, target)] if len(members) <= NAMED else None
            way = f", in a cycle of {len(members)} files" if others is None else f", with {' and '.join(others)}"
            message = f"this imports {target}, which leads back here{way if others != [] else ''}."
            yield Fault("import-cycle", message, source, link.line, group=members[0])


DIMENSION = Dimension(spares=("tests", "example"), of_files=faults)
