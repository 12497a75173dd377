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
    for path, imports in subject.survey.each("unused-imports", _unused_imports).items():
        for name, line in imports:
            yield Fault("unused-import", f"`{name}` is imported and never used.", path, line, name)
    named = {*IMPLICIT, *"\n".join(subject.survey.each("words", _words).values()).split("\n")}
    # `getattr(module, f"on_{kind}")` reaches each name that begins so.
    stems = {"pytest", *(word[:-1] for word in named if word.endswith("_") and word[0] != "_")}
    for path, symbols in subject.survey.each("maybe-unused", _maybe_unused).items():
        for name, line, rule, is_certain in symbols:
            if not is_certain and (name in named or name.partition("_")[0] in stems):
                continue
            if rule == "unused-name":
                yield Fault(rule, f"`{name}` is never used.", path, line, name)
            else:  # A framework, or another project, may call it.
                message = f"nothing in this project uses, tests or documents `{name}`."
                yield Fault(rule, message, path, line, name, action="warn")


def _unused_imports(file: Reading) -> list[tuple[str, int]]:
    imports = file.contents.imports if file.language == "javascript" and not file.skipped else ()
    return [(one.bound, one.line) for one in imports if one.bound and not _is_used_in(file, one.bound)]


def _words(file: Reading) -> str:
    """One text is far quicker to store than a set."""
    imports, _, uses, quoted, mentions, _ = file.contents
    if not file.language and quoted >= OUR_WORDS:
        return ""
    mentioned = (word for mention in mentions for word in mention.text.split("."))
    return "\n".join({*uses, *quoted, *(one.name for one in imports), *mentioned})


def _maybe_unused(file: Reading) -> list[tuple[str, int, str, bool]]:
    """Each name with its line, its rule, and whether no other file could use it."""
    if file.language not in LANGUAGES or file.role != "source" or file.skipped:
        return []
    # A plain script shares its names with all.
    is_module, found = file.language == "javascript" and bool(file.contents.imports), []
    for one in filter(_may_be_dead, file.contents.symbols):
        if one.name in file.contents.uses or one.name in file.contents.quoted:
            continue
        if one.private and not (is_module and _is_used_in(file, one.name)):
            found.append((one.name, one.line, "unused-name", is_module))
        elif one.kind in ("function", "group"):
            found.append((one.name, one.line, "unused-export", False))
    return found


def _is_used_in(file: Reading, name: str) -> bool:
    return name in file.contents.uses or name in IMPLICIT or name[0] == "_"


def _may_be_dead(symbol: Symbol) -> bool:
    """A method may be one that a base class calls."""
    is_special = symbol.name.endswith("_") or not symbol.name.replace("$", "_").isidentifier()
    return not (symbol.owner or symbol.marked or symbol.of_tests or is_special)


DIMENSION = Dimension(stop=("unreachable-code",), of_files=faults)
