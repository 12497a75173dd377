"""The vices that are a kind of node: one that a change added (`find`), or one that it took away (`gone`)."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from nosayso.diff.lists import unmatched
from nosayso.diff.pair import Pair, Side
from nosayso.diff.records import Hit
from nosayso.diff.source import Source
from nosayso.kernel.rule import Rule


class Found(NamedTuple):
    hit: Hit
    words: str
    """The node's tokens, by which it is known again elsewhere."""


def hits(pairs: Sequence[Pair], rules: Mapping[str, Rule]) -> Iterator[Hit]:
    for rule in rules.values():
        yield from _only_in(*_both(rule, "find", [(pair.gained, pair.lost) for pair in pairs]))
        lost, kept = _both(rule, "gone", [(pair.lost, pair.gained) for pair in pairs])
        if len(lost) > len(kept):  # Otherwise another function has made up for it.
            yield from _in_kept_functions(pairs, _only_in(lost, kept))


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
        yield Found(source.hit(rule.id, node), " ".join(source.tokens(node) or node.text().split()))


def _only_in(these: list[Found], those: list[Found]) -> list[Hit]:
    """Those of one side that the other lacks: it has them neither in place, nor moved, nor edited where they are."""
    likenesses: list[Callable[[Found], Hashable]] = [
        lambda one: (one.hit.path, one.hit.symbol, one.words),
        lambda one: (one.hit.role, one.words),
        lambda one: (one.hit.path, one.hit.symbol),
        lambda one: one.hit.symbol or one.hit.path,
    ]
    for likeness in likenesses:
        these, those = unmatched(these, those, likeness), unmatched(those, these, likeness)
    return [hit for hit, _ in these]


def _in_kept_functions(pairs: Sequence[Pair], lost: list[Hit]) -> Iterator[Hit]:
    """A loss counts only in a function that is still there."""
    lines = {pair.path: {one.name: one.line for one in pair.new.units if one.kind == "function"} for pair in pairs}
    yield from (hit.replace(line=lines[hit.path][hit.symbol]) for hit in lost if hit.symbol in lines[hit.path])
