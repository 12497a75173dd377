"""The files that an agent reads unasked: what they weigh, and whether what they name is there."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from nosayso.audit.dimensions import Dimension
from nosayso.audit.dimensions.completeness import INSTRUCTIONS, dead_references, is_instruction
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.kernel.tokens import weight


def faults(subject: Subject) -> Iterator[Fault]:
    limit = subject.settings["tokens"]
    paths = [path for path in subject.matching(INSTRUCTIONS) if subject.files[path].role != "fixture"]
    subject.load(paths)
    for path in paths:
        loaded = _loaded(subject, path)
        total = sum(weight(subject.text(one)) for one in loaded)
        if total > limit:
            beside = f" with the {len(loaded) - 1} that it imports" if loaded[1:] else ""
            message = f"this weighs about {total:,} tokens{beside}, and the limit is {limit:,}. Shorten it."
            yield Fault("too-many-tokens", message, path, _crossing(subject.text(path), limit), size=total)
    yield from (fault for fault in dead_references(subject) if is_instruction(fault.path)) if paths else ()


def _loaded(subject: Subject, start: str) -> list[str]:
    from nosayso.teach.instructions.prose import IMPORT

    paths = [start]
    for path in paths:
        named = (posixpath.join(posixpath.dirname(path), name) for name in IMPORT.findall(subject.text(path)))
        paths += [
            one for one in dict.fromkeys(map(posixpath.normpath, named)) if one in subject.files and one not in paths
        ]
    return paths


def _crossing(text: str, limit: float) -> int:
    """The line at which the text goes over the limit; 0 if it takes its imports to do that."""
    return text.count("\n", 0, int(len(text) * limit / weight(text))) + 1 if weight(text) > limit else 0


DIMENSION = Dimension(of_files=faults)
