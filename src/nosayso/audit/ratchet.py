"""Knows a fault again after its lines have moved, been reformatted or gone to another file."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.kernel.lean import digest
from nosayso.kernel.tree import Change

ALIKE = 0.5
"""The share of its lines that a file must keep to have been renamed, as in git."""
COMMON = 20
"""A line that more files have tells nothing of where one came from."""


class Identity(NamedTuple):
    kind: str
    """A digest of the rule and of what the fault is about."""
    code: str
    """A digest of the words of its line. For a fault of a whole file, that is the first."""
    path: str
    symbol: str
    around: str = ""
    """The words of the lines above and below."""


_LIKENESSES: tuple[Callable[[Identity], Hashable], ...] = (
    lambda one: one,
    lambda one: (one.kind, one.path, one.symbol, one.code),
    lambda one: one.code and (one.kind, one.symbol, one.code),  # Its function moved.
    lambda one: one.code and (one.kind, one.path, one.code),  # Its function was renamed or split.
    lambda one: (one.kind, one.path, one.symbol),  # Its line was edited or wrapped.
    lambda one: one.code and (one.kind, one.code),
    lambda one: one.symbol and (one.kind, one.symbol),
)
"""From the closest to the loosest. Each earlier fault excuses one fault only, so a copy is always new."""


def identity(fault: Fault, subject: Subject) -> Identity:
    lines, number = subject.lines(fault.path), fault.line or 1
    above, line, below = (_words(lines[at]) if 0 <= at < len(lines) else "" for at in range(number - 2, number + 1))
    kind, symbol = digest(f"{fault.rule} {fault.about}")[:8], subject.symbol_at(fault.path, fault.line)
    return Identity(kind, line and digest(line)[:8], fault.path, symbol, f"{above} {below}")


def pair(these: Sequence[Identity], those: Sequence[Identity]) -> dict[int, int]:
    """For each of these that is among those, which it is there."""
    pairs: dict[int, int] = {}
    for likeness in _LIKENESSES:
        spare, taken = defaultdict[Hashable, list[int]](list), set(pairs.values())
        for at in reversed(range(len(those))):
            if at not in taken and (key := likeness(those[at])):
                spare[key].append(at)
        for at, one in enumerate(these):
            if at not in pairs and (waiting := spare.get(likeness(one))):
                pairs[at] = waiting.pop()
    return pairs


def against(
    faults: Sequence[Fault], now: Subject, earlier: Sequence[Fault], base: Subject, changes: Mapping[str, Change]
) -> list[Fault]:
    """The faults, each with its standing."""
    unmoved = Counter(fault for fault in earlier if fault.path not in changes)
    gone = [fault for fault in earlier if fault not in unmoved]
    judged, open_ = [], []
    for fault in faults:
        if unmoved[fault] or fault.standing == "old":
            unmoved[fault] -= 1
            judged.append(fault._replace(standing="old"))
        else:
            open_.append(fault)
    gone += unmoved.elements()
    rules = {fault.rule for fault in open_}
    gone = [fault for fault in gone if fault.rule in rules]
    base.load(fault.path for fault in gone)
    renamed = _renames(base, now, changes) if gone else {}
    were = [identity(fault, base)._replace(path=renamed.get(fault.path, fault.path)) for fault in gone]
    pairs = pair([identity(fault, now) for fault in open_], were) if were else {}
    for at, fault in enumerate(open_):
        is_worse = at in pairs and fault.size > gone[pairs[at]].size
        judged.append(fault._replace(standing="worse" if is_worse else "old" if at in pairs else "new"))
    return _blamed(judged, now, base)


def _blamed(faults: list[Fault], now: Subject, base: Subject) -> list[Fault]:
    """Of the imports that make a new cycle, the one that was added is at fault."""
    grouped = [fault for fault in faults if fault.group and fault.standing == "new"]
    kept = {one for one in grouped if now.lines(one.path)[one.line - 1] in base.lines(one.path)}
    caused = {fault.group for fault in grouped if fault not in kept}
    return [one._replace(standing="old") if one.group in caused and one in kept else one for one in faults]


def _renames(base: Subject, now: Subject, changes: Mapping[str, Change]) -> Mapping[str, str]:
    """Git finds none for a file that is not yet added."""
    lost, gained = ([path for path in changes if changes[path].status == how] for how in ("removed", "added"))
    by_content = {changes[path].after: path for path in gained}
    found = {path: by_content[changes[path].before] for path in lost if changes[path].before in by_content}
    edited = [path for path in lost if path not in found]
    base.load(edited if gained else ())
    holders: defaultdict[str, list[str]] = defaultdict(list)
    for path in sorted(set(gained) - set(found.values())) if edited else ():
        for line in set(map(_words, now.lines(path))):
            holders[line].append(path)
    return found | {path: heir for path in edited if holders and (heir := _heir(base.lines(path), holders))}


def _heir(lines: Sequence[str], holders: Mapping[str, Sequence[str]]) -> str:
    telling = {line for line in map(_words, lines) if line and len(holders.get(line, ())) <= COMMON}
    shares = Counter(heir for line in telling for heir in holders.get(line, ()))
    return next((heir for heir, count in shares.most_common(1) if count >= ALIKE * len(telling)), "")


def _words(line: str) -> str:
    return re.sub(r"\W+", "", line)
