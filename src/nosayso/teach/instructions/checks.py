"""What is wrong with the instructions themselves."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import chain
from posixpath import dirname, join
from typing import NamedTuple

from nosayso.kernel.finding import Finding, one_line
from nosayso.teach.instructions import globs, prose
from nosayso.teach.instructions.layout import Layout

FEWEST_WORDS = {True: 3, False: 6}
"""For a sentence to be a rule, by whether it stands alone."""
_NAMES_FILE = re.compile(r"`[^`\s]*[./][^`\s]*`|\]\(|\]:|<a |<img |(?<!\S)@")


class Said(NamedTuple):
    path: str
    line: int
    heading: str
    is_rule: bool


def findings(layout: Layout) -> list[Finding]:
    found = chain(_budgets(layout), _repeats(layout), _references(layout), _cuts(layout), _unread(layout))
    return [one.replace(action="warn") if one.rule in layout.settings.warn else one for one in found]


def _finding(rule: str, path: str, line: int, cause: str, stops: bool = True) -> Finding:
    message = f"{path}:{line}  {cause}" if line else f"{path}  {cause}"
    return Finding(rule, "stop" if stops else "warn", message, path=path, line=line)


def _budgets(layout: Layout) -> Iterator[Finding]:
    advice = "or raise `{}` under [sync] in " + f"{layout.place.ours}/config.toml."
    sizes, most = {path: text.count("\n") + 1 for path, text in layout.always()}, layout.settings.always_lines
    if (total := sum(sizes.values())) > most:
        cause = f"{total} lines are always loaded, {max(sizes.values())} of them from here, and the budget is {most}."
        cause += f" Shorten them, give some `paths`, {advice.format('always_lines')}"
        yield _finding("over-budget", max(sizes, key=sizes.__getitem__), 0, cause)
    most = layout.settings.scoped_lines
    for source in (source for source in layout.sources if source.globs and source.lines > most):
        cause = f"this has {source.lines} lines, and the budget is {most}. Shorten it, {advice.format('scoped_lines')}"
        yield _finding("over-budget", source.path, source.line + most, cause)


def _repeats(layout: Layout) -> Iterator[Finding]:
    """Two statements count if they are loaded together. In one file, two headings may each need the same words."""
    texts = [(one.path, one.text, one.line, one.globs) for one in sorted(layout.sources, key=lambda one: one.globs)]
    texts += [(path, text, 1, ()) for path, text in sorted(layout.own.items())]
    first: dict[tuple[str, str], Said] = {}
    for path, text, start, patterns in texts:
        scopes, heading, is_source = {"", *globs.covering(patterns)}, "", path not in layout.own
        for block in prose.blocks(text):
            heading = block.lines[0] if block.level else heading
            for sentence, is_alone in () if block.level else prose.sentences(block):
                gist = prose.gist(sentence)
                words = gist.count(" ") + 1 if gist.isascii() else max(gist.count(" ") + 1, len(gist) // 8)
                said = Said(path, start + block.line, heading, words >= FEWEST_WORDS[is_alone])
                earlier = sorted(first[scope, gist] for scope in scopes if (scope, gist) in first)
                other = next((one for one in earlier if one.path != path or one.heading == heading), None)
                if other and (said.is_rule or other.is_rule):
                    cause = f'"{one_line(sentence, 60)}" is also stated at {other.path}:{other.line}. Keep one.'
                    yield _finding("stated-twice", path, said.line, cause, stops=is_source)
                for scope in (patterns or [""]) if is_source else ():
                    first.setdefault((scope, gist), said)


def _references(layout: Layout) -> Iterator[Finding]:
    place = layout.place
    if not place.project:
        return
    for source in layout.sources:
        for missing in dict.fromkeys(filter(None, (globs.missing_folder(glob, place) for glob in source.globs))):
            yield _finding("no-such-folder", source.path, 0, f"`paths` names {missing}, which is no folder.", False)
    if texts := {one.path: "\n" * (one.line - 1) + one.text for one in layout.sources if _NAMES_FILE.search(one.text)}:
        from nosayso.graph.documents import gone_files

        for gone in gone_files(place.project, texts):
            cause = f'this names `{gone.name}`, which is not there. Mend it, or put "such as" before an example.'
            yield _finding("dead-reference", gone.path, gone.line, cause, stops=not place.is_shared(gone.path))


def _cuts(layout: Layout) -> Iterator[Finding]:
    for agent in (agent for agent in layout.agents if agent.cut):
        totals: dict[str, int] = {}
        places = {""}.union(*(_above(one) for ones in layout.folders.values() for one in ones))
        for place in sorted(places):
            above = totals[dirname(place)] if place else 0
            totals[place] = above + len(layout.plan.read(layout.real(path := join(place, agent.always))) or b"")
            if above <= agent.cut < totals[place]:
                cause = f"{agent.name} reads {agent.cut:,} bytes of instructions, and with this file there are"
                yield _finding("cut-off", path, 0, f"{cause} {totals[place]:,}. It drops the rest, so shorten them.")


def _above(folder: str) -> Iterator[str]:
    while folder := dirname(folder):
        yield folder


def _unread(layout: Layout) -> Iterator[Finding]:
    created = {change.path for change in layout.plan.changes if change.action == "create"}
    for agent in layout.agents:
        if agent.override and os.path.exists(layout.place.file(agent.override)):
            yield _finding("not-read", agent.override, 0, f"{agent.name} reads this in place of {agent.always}.", False)
        if agent.always in created and not agent.imports and layout.hidden(agent):
            cause = f"{agent.name} reads this only if there is no {agent.always}. `sync --adopt` shares your text."
            yield _finding("not-read", agent.fallback, 0, cause, False)
