"""Source files that hold their own tests, as Rust's do, with the source of one side and the tests of the other."""

from __future__ import annotations

from nosayso.diff import files, language
from nosayso.diff.pair import Pair
from nosayso.diff.records import FileChange
from nosayso.diff.source import Source, Unit


def with_old_tests(change: FileChange) -> bytes | None:
    """The new source with the old tests. None unless this is a source file whose inline tests changed."""
    return _combined(change.path, change.after, change.before)


def with_new_tests(change: FileChange) -> bytes | None:
    """The old source with the new tests. None unless this is a source file whose inline tests changed."""
    return _combined(change.path, change.before, change.after)


def _combined(path: str, code_side: bytes | None, tests_side: bytes | None) -> bytes | None:
    spoken, text, other = language.of(path), files.text_of(code_side), files.text_of(tests_side)
    if not (spoken and "test-only" in spoken.pack.get("words", ()) and text and other) or files.role(path) == "tests":
        return None
    pair = Pair(path, text, other, spoken)
    taken_out, put_in = _test_parts(pair.old), _test_parts(pair.new)
    if not pair.parses or [unit.text for unit in taken_out] == [unit.text for unit in put_in]:
        return None
    # Each part goes at the end of the module that held it, since the order of items means nothing.
    ends = {unit.address: unit.end - 1 for unit in pair.old.units if unit.kind == "group"}
    edits = [(unit.start, unit.end, "") for unit in taken_out]
    for unit in put_in:
        if at := ends.get(unit.parent.address) if unit.parent else len(text):
            edits.append((at, at, f"\n{unit.text}\n"))
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]]).encode()


def _test_parts(source: Source) -> list[Unit]:
    parts = {unit for unit in source.units if unit.kind == "test" or source.is_test_only(unit)}
    return [unit for unit in source.units if unit in parts and len(parts.intersection(unit.lineage())) == 1]
