"""OpenSpec's rules for one main spec and for one delta, with its levels, paths and order."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nosayso.spec.page import Heading
from nosayso.spec.records import Issue
from nosayso.spec.requirements import Delta, Name, Requirement, Spec, fold

PLACEHOLDER = ("TBD - created by archiving change ", ". Update Purpose after archive.")
"""Around a change's name, the Purpose of a capability that was given none."""
SHORTEST_PURPOSE, LONGEST_TEXT = 50, 500
NO_SCENARIO = "has no scenario. Add `#### Scenario: Name`, with steps under it."
_KEYWORD = re.compile(r"\b(?:SHALL|MUST)\b", re.ASCII)
_UNWRITTEN = re.compile(r"(?:TBD|TODO)\b|(?i:tbd|todo)[ \t]*(?:$|[:\-–—.,;()\[\]{}])")


def of_spec(spec: Spec) -> Iterator[Issue]:
    purpose, listing = spec.find("purpose"), spec.find("requirements")
    if not purpose or not spec.body(purpose):
        yield Issue("ERROR", "file", "It needs `## Purpose`, with text under it.")
        return
    if not listing:
        yield Issue("ERROR", "file", "It needs `## Requirements`.")
        return
    bare = {n: h for n, h in enumerate(listing.children) if not any(map(spec.body, h.children))}
    for number, heading in bare.items():
        message = f'"{heading.title}" {NO_SCENARIO}'
        yield Issue("ERROR", f"requirements.{number}.scenarios", message, near=heading.at + 1)
    if not listing.children:
        yield Issue("ERROR", "requirements", "It has no requirement. Add `### Requirement: Name`.", near=listing.at + 1)
    yield from (Issue("ERROR", "file", message, line) for line, message in spec.faults)
    yield from _of_purpose(spec, purpose)
    for number, heading in enumerate(listing.children):
        path, title, near = f"requirements[{number}]", heading.title, heading.at + 1
        if _length(spec.statement(heading.at, heading.stop) or title) > LONGEST_TEXT:
            yield Issue("INFO", path, f'"{title}" is over {LONGEST_TEXT} characters. Consider splitting it.', near=near)
        if number in bare:
            yield Issue("WARNING", f"{path}.scenarios", f'"{title}" {NO_SCENARIO}', near=near)
    for number, requirement in enumerate(spec.requirements):
        yield from _of_text(f"requirements[{number}]", requirement)


def _length(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _of_purpose(spec: Spec, purpose: Heading) -> Iterator[Issue]:
    prose = list(spec.prose(range(purpose.at + 1, purpose.stop)))
    if prose and _UNWRITTEN.match(prose[0][1].strip()):
        lines = [prose[0][0]]
    else:
        is_ours = PLACEHOLDER[1] in "\n".join(line for _, line in prose).partition(PLACEHOLDER[0])[2]
        lines = [at for at, line in prose if is_ours and PLACEHOLDER[0] in line]
    if lines:
        message = "The Purpose is a placeholder. Say what this capability is for."
        yield Issue("WARNING", "overview", message, lines[0] + 1 if purpose.level == 2 else 0)
    elif _length(spec.body(purpose)) < SHORTEST_PURPOSE:
        message = f"The Purpose is under {SHORTEST_PURPOSE} characters. Say more."
        yield Issue("WARNING", "overview", message, near=purpose.at + 1)


def _of_text(path: str, requirement: Requirement) -> Iterator[Issue]:
    name, line = requirement.name, requirement.line
    if not requirement.text:
        yield Issue("ERROR", path, f'"{name}" has no text. State it under the heading, with SHALL or MUST.', near=line)
    elif not _KEYWORD.search(requirement.text):
        yield Issue("WARNING", path, f'The text of "{name}" has neither SHALL nor MUST.', near=line)


def of_delta(path: str, delta: Delta, main: Spec | None) -> Iterator[Issue]:
    for aside in delta.asides:
        message = f'"{aside.title}" is no requirement. If it should be one, write `### Requirement: Name`.'
        yield Issue("INFO", path, message, aside.at + 1)
    for name, line in delta.unpaired:
        yield Issue("ERROR", path, f'The rename of "{name}" needs a FROM: line and then a TO: line.', line)
    for at, name in delta.strays.items():
        yield Issue("WARNING", path, stray(name), at + 1)
    for verb, requirements in (("ADDED", delta.added), ("MODIFIED", delta.modified)):
        again = dict(_repeats(verb, requirements))
        for one in requirements:
            if one.line in again:
                yield Issue("ERROR", path, again[one.line], near=one.line)
            yield from _of_text(path, one)
            if not one.is_shown:
                yield Issue("ERROR", path, f'"{one.name}" {NO_SCENARIO}', near=one.line)
    for line, message in (*(_losses(delta, main) if main else ()), *_clashes(delta)):
        yield Issue("ERROR", path, message, near=line)


def stray(name: str) -> str:
    return f'"{name}" is ignored. Put it under `## ADDED Requirements`, or MODIFIED, REMOVED or RENAMED.'


def loss(new: Requirement, old: Requirement) -> str:
    names = ", ".join(f'"{name}"' for name in new.drops(old))
    return names and f'"{new.name}" would lose the scenario {names}. MODIFIED replaces the whole block, so copy it in.'


def _repeats(where: str, entries: Sequence[Name | Requirement]) -> Iterator[tuple[int, str]]:
    first: dict[str, int] = {}
    for entry in entries:
        if first.setdefault(entry.name, entry.line) != entry.line:
            yield entry.line, f'"{entry.name}" is {where} on line {first[entry.name]} too. Keep one.'


def _losses(delta: Delta, main: Spec) -> Iterator[tuple[int, str]]:
    present = {requirement.name: requirement for requirement in main.requirements}
    former = {new.name: old.name for old, new in delta.renamed}
    given_up = {old.name for old, _ in delta.renamed}
    for requirement in delta.modified:
        name, seen = requirement.name, set()
        while name not in present and name in former and name not in seen:
            seen.add(name)
            name = former[name]
        if requirement.name not in given_up and name in present and (message := loss(requirement, present[name])):
            yield requirement.line, message


def _clashes(delta: Delta) -> Iterator[tuple[int, str]]:
    yield from _repeats("REMOVED", delta.removed)
    yield from _repeats("a FROM", [old for old, _ in delta.renamed])
    yield from _repeats("a TO", [new for _, new in delta.renamed])
    lines = {
        "ADDED": {entry.name: entry.line for entry in delta.added},
        "MODIFIED": {entry.name: entry.line for entry in delta.modified},
        "REMOVED": dict(delta.removed),
    }
    for this, that in (("MODIFIED", "REMOVED"), ("MODIFIED", "ADDED"), ("ADDED", "REMOVED")):
        for name, line in lines[this].items():
            if name in lines[that]:
                yield line, f'"{name}" is both {this} and {that}. Keep one.'
    removed = set(map(fold, lines["REMOVED"]))
    for old, new in delta.renamed:
        if old.name in lines["MODIFIED"]:
            yield lines["MODIFIED"][old.name], f'"{old.name}" is renamed, so modify it as "{new.name}".'
        if new.name in lines["ADDED"]:
            yield new.line, f'"{new.name}" is both ADDED and a new name. Keep one.'
        if fold(old.name) in removed:
            yield old.line, f'"{old.name}" is both RENAMED and REMOVED. Keep one.'
