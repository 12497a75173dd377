"""Names that nothing uses. Go's and Rust's own tools find theirs, and ruff finds Python's imports."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.graph import Reading, Symbol

LANGUAGES = ("python", "javascript")
IMPLICIT = {"React", "h", "jsx", "Fragment", "main", "default"}
"""What JSX compiles to, and what is called from outside."""


def faults(subject: Subject) -> Iterator[Fault]:
    named = set(IMPLICIT)
    for file in subject.files.values():
        named.update(file.uses, file.quoted, (one.name for one in file.imports))
        named.update(word for mention in file.mentions for word in mention.text.split("."))
    for path, file in subject.files.items():
        if file.skipped or file.language not in LANGUAGES:
            continue
        is_module = file.language == "javascript" and bool(file.imports)
        for one in file.imports if is_module else ():
            if one.bound and not _is_used_in(file, one.bound):
                yield Fault("unused-import", f"`{one.bound}` is imported and never used.", path, one.line, one.bound)
        for symbol in filter(_may_be_dead, file.symbols if file.role == "source" else ()):
            if symbol.private and not (_is_used_in(file, symbol.name) if is_module else symbol.name in named):
                yield Fault("unused-name", f"`{symbol.name}` is never used.", path, symbol.line, symbol.name)
            elif symbol.kind != "constant" and not symbol.owner and symbol.name not in named:
                # A framework, or another project, may still call it.
                message = f"nothing in this project uses, tests or documents `{symbol.name}`."
                yield Fault("unused-export", message, path, symbol.line, symbol.name, action="warn")


def _is_used_in(file: Reading, name: str) -> bool:
    return name in file.uses or name in file.quoted or name in IMPLICIT or name[0] == "_"


def _may_be_dead(symbol: Symbol) -> bool:
    """A method may be one that a base class calls."""
    is_special = symbol.name.endswith("_") or not symbol.name.replace("$", "_").isidentifier()
    return not (symbol.owner or symbol.marked or symbol.of_tests or is_special)
