"""The vices that are a kind of node: one that a change added (`find`), or one that it took away (`gone`)."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from nosayso.diff.records import Hit
from nosayso.diff.source import Pair, Side
from nosayso.kernel.rule import Rule

Found = tuple[Hit, str]
"""With the node's tokens, by which it is known again elsewhere."""


def hits(pairs: Sequence[Pair], rules: Mapping[str, Rule]) -> Iterator[Hit]:
    for rule in rules.values():
        if added := [found for pair in pairs for found in _search(pair.gained, rule, "find")]:
            yield from _unmatched(added, [found for pair in pairs for found in _search(pair.lost, rule, "find")])
        if lost := [found for pair in pairs for found in _search(pair.lost, rule, "gone")]:
            kept = [found for pair in pairs for found in _search(pair.gained, rule, "gone")]
            yield from _bereft(pairs, _unmatched(lost, kept), len(lost) > len(kept))


def _search(side: Side, rule: Rule, key: str) -> Iterator[Found]:
    source = side.source
    if all(not source.roles.isdisjoint(wanted) for *about, wanted in rule.when if about == ["role", "any"]):
        for node in side.changed(source.search(rule.id, source.root, side.changed_text, key, rule.syntax)):
            yield source.hit(rule.id, node), " ".join(source.tokens(node) or node.text().split())


def _unmatched(these: list[Found], those: list[Found]) -> list[Hit]:
    """Those of one side that the other lacks: it has them neither in place, nor moved, nor edited where they are."""
    likenesses: list[Callable[[Hit, str], object]] = [
        lambda hit, words: (hit.path, hit.symbol, words),
        lambda hit, words: (hit.role, words),
        lambda hit, words: (hit.path, hit.symbol),
        lambda hit, words: hit.symbol or hit.path,
    ]
    for likeness in likenesses:
        these, those = _without(these, those, likeness), _without(those, these, likeness)
    return [hit for hit, _ in these]


def _without(these: list[Found], those: list[Found], likeness: Callable[[Hit, str], object]) -> list[Found]:
    spare, left = Counter(likeness(*found) for found in those), []
    for found in these:
        spare[key := likeness(*found)] -= 1
        if spare[key] < 0:
            left.append(found)
    return left


def _bereft(pairs: Sequence[Pair], lost: list[Hit], fewer: bool) -> Iterator[Hit]:
    """A loss counts only in a function that is still there, and only if no other function made up for it."""
    lines: dict[str, dict[str, int]] = defaultdict(dict)
    for pair in pairs if fewer else ():
        lines[pair.path] = {unit.name: unit.line for unit in pair.new.units if unit.kind == "function"}
    yield from (hit.replace(line=lines[hit.path][hit.symbol]) for hit in lost if hit.symbol in lines[hit.path])
