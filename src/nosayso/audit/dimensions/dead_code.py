"""Names that nothing uses. Go's and Rust's own tools find theirs, and ruff finds Python's imports."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.graph import Reading, Symbol

LANGUAGES = ("python", "javascript")
IMPLICIT = {"React", "h", "jsx", "Fragment", "main", "default"}
"""What JSX compiles to, and what is called from outside."""
OUR_WORDS = {"nosayso", "unused"}
"""A file with these is the list of debt or a saved report, which names a thing without using it."""


def faults(subject: Subject) -> Iterator[Fault]:
    named = _named(subject)
    # `getattr(module, f"on_{kind}")` reaches each name that begins so.
    stems = {"pytest", *(word[:-1] for word in named if word.endswith("_") and word[0] != "_")}
    for file in subject.files.values():
        if file.language == "javascript" and not file.skipped:
            unused = (one for one in file.imports if one.bound and not _is_used_in(file, one.bound))
            for one in unused:
                yield Fault(
                    "unused-import", f"`{one.bound}` is imported and never used.", file.path, one.line, one.bound
                )
        if file.language in LANGUAGES and file.role == "source" and not file.skipped:
            yield from _unused(file, named, stems)


def _named(subject: Subject) -> set[str]:
    named = set(IMPLICIT)
    for file in subject.files.values():
        if file.language or not file.quoted >= OUR_WORDS:
            named.update(file.uses, file.quoted, (one.name for one in file.imports))
            named.update(word for mention in file.mentions for word in mention.text.split("."))
    return named


def _unused(file: Reading, named: set[str], stems: set[str]) -> Iterator[Fault]:
    is_module = file.language == "javascript" and bool(file.imports)  # A plain script shares its names with all.
    for symbol in filter(_may_be_dead, file.symbols):
        name = symbol.name
        is_named = name in named or name.partition("_")[0] in stems
        if symbol.private and not (_is_used_in(file, name) or name in file.quoted if is_module else is_named):
            yield Fault("unused-name", f"`{name}` is never used.", file.path, symbol.line, name)
        elif symbol.kind in ("function", "group") and not is_named:  # A framework, or another project, may call it.
            message = f"nothing in this project uses, tests or documents `{name}`."
            yield Fault("unused-export", message, file.path, symbol.line, name, action="warn")


def _is_used_in(file: Reading, name: str) -> bool:
    return name in file.uses or name in IMPLICIT or name[0] == "_"


def _may_be_dead(symbol: Symbol) -> bool:
    """A method may be one that a base class calls."""
    is_special = symbol.name.endswith("_") or not symbol.name.replace("$", "_").isidentifier()
    return not (symbol.owner or symbol.marked or symbol.of_tests or is_special)


DIMENSION = Dimension(stop=("unreachable-code",), of_files=faults)
