"""The vices that are a kind of node: one that a change added (`find`), or one that it took away (`gone`)."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from nosayso.diff.pair import Pair, Side
from nosayso.diff.records import Hit
from nosayso.diff.source import Source
from nosayso.kernel.rule import Rule

Found = tuple[Hit, str]
"""With the node's tokens, by which it is known again elsewhere."""


def hits(pairs: Sequence[Pair], rules: Mapping[str, Rule]) -> Iterator[Hit]:
    for rule in rules.values():
        yield from _unmatched(*_both(rule, "find", [(pair.gained, pair.lost) for pair in pairs]))
        lost, kept = _both(rule, "gone", [(pair.lost, pair.gained) for pair in pairs])
        if len(lost) > len(kept):  # Otherwise another function has made up for it.
            yield from _bereft(pairs, _unmatched(lost, kept))


def concerns(rule: Rule, source: Source) -> bool:
    roles = [wanted for *about, wanted in rule.when if about == ["role", "any"]]
    return not any(map(source.roles.isdisjoint, roles))


def _both(rule: Rule, key: str, sides: list[tuple[Side, Side]]) -> tuple[list[Found], list[Found]]:
    """What each side has outside its unchanged units, in the files where a quick look finds anything."""
    sides = [pair for pair in sides if rule.syntax or key in pair[0].source.language.pack["rules"].get(rule.id, ())]
    if not any(_glance(this, rule, key) for this, _ in sides):
        return [], []
    sides = [pair for pair in sides if any(_glance(side, rule, key) for side in pair)]
    these, those = ([found for pair in sides for found in _search(pair[at], rule, key)] for at in (0, 1))
    return these, those


def _glance(side: Side, rule: Rule, key: str) -> bool:
    """A project's own pattern may be about a class, or anything else that is larger than a region."""
    if not concerns(rule, side.source):
        return False
    return bool(rule.syntax) or any(side.changed(side.source.search(rule.id, *region, key)) for region in side.regions)


def _search(side: Side, rule: Rule, key: str) -> Iterator[Found]:
    source = side.source
    for node in side.changed(source.search(rule.id, source.root, source.text, key, rule.syntax)):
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


def _bereft(pairs: Sequence[Pair], lost: list[Hit]) -> Iterator[Hit]:
    """A loss counts only in a function that is still there."""
    lines: dict[str, dict[str, int]] = defaultdict(dict)
    for pair in pairs:
        lines[pair.path] = {unit.name: unit.line for unit in pair.new.units if unit.kind == "function"}
    yield from (hit.replace(line=lines[hit.path][hit.symbol]) for hit in lost if hit.symbol in lines[hit.path])
