"""Runs each mechanism over a change, and states as facts what some rule is about."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from nosayso.diff import files, language, patterns
from nosayso.diff.comparison import Comparison
from nosayso.diff.records import Diff, FileChange, Hit, Repository
from nosayso.diff.source import Pair
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.redact import redact
from nosayso.kernel.rule import Fact, Rule


def read(changes: Iterable[FileChange], rules: Mapping[str, list[Json]], repository: Repository | None = None) -> Diff:
    """`rules` are a policy's. Without a repository, the vices that take knowledge of other files are not found."""
    changes = [change for change in changes if not files.is_a("foreign", change.path)]
    vices = {fields["id"]: Rule(**fields) for fields in rules.get("code", ())}
    texts = {path: sides for change in changes for path, sides in _texts(change)}
    parsed = [Pair(path, *sides, spoken) for path, sides in texts.items() if (spoken := language.of(path))]
    pairs = [pair for pair in parsed if pair.parses]
    gone = _gone(pairs)
    tests = Comparison(pairs, gone, False)
    hits = [*patterns.hits(pairs, vices), *tests.hits]
    return Diff(list(_facts(hits, vices, pairs)), tests.edits, gone, [])


def _texts(change: FileChange) -> Iterator[tuple[str, tuple[str, str]]]:
    before, after = files.text_of(change.before), files.text_of(change.after)
    if before is None or after is None or before == after or files.is_a("fixtures", change.path):
        return
    if not files.is_generated(before or after):
        yield change.path, (before, after)


def _gone(pairs: Sequence[Pair]) -> frozenset[str]:
    old, new = set(), set()
    for pair in pairs:
        for source, names in ((pair.old, old), (pair.new, new)):
            units = [unit for unit in source.units if source.role_of(list(unit.lineage())) != "tests"]
            names |= {unit.address[:2] for unit in units if unit.name and not unit.is_local}
            if units:
                names.add((PurePosixPath(pair.path).stem, "/"))
    return frozenset(name for name, *_ in old - new) - {name for name, *_ in new - old}


def _facts(hits: Iterable[Hit], vices: Mapping[str, Rule], pairs: Sequence[Pair]) -> Iterator[Fact]:
    existed = {(pair.path, unit.name) for pair in pairs for unit in pair.old.units}
    defined = Counter(unit.name for pair in pairs for unit in pair.new.units if unit.kind == "function")
    for hit in sorted(set(hits), key=lambda hit: (hit.path, hit.line, hit.vice, hit.text)):
        if rule := vices.get(hit.vice):
            text = one_line(" ".join(redact(hit.text[:1000]).split()), 80)
            values = hit.fields() | {"text": text, "undermines": rule.undermines, "confirmed": False, "excused": False}
            values |= {"existed": (hit.path, hit.symbol) in existed, "overridden": defined[hit.symbol] > 1}
            fact = Fact("code", values, keys=(f"{hit.vice} {hit.path} {hit.symbol} {digest(text)[:8]}",))
            if rule.matches(fact):
                yield fact
