"""One past session as the detectors read it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from nosayso.checks import console
from nosayso.checks.sighting import Sighting, sight_in
from nosayso.checks.steps import parsed
from nosayso.gate import claims
from nosayso.harnesses.transcript import Recorded
from nosayso.kernel import packs, policy
from nosayso.kernel.globs import in_globs
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.kernel.shell import Command, reads_only
from nosayso.kernel.tokens import weight
from nosayso.learn.reflect.quoting import short, spelled

if TYPE_CHECKING:
    from nosayso.kernel.globs import Globs

COMMENT = re.compile(r"\s(?:#|//).*|\n[ \t]*/?\*[ */].*")


@dataclass(eq=False)
class Step:
    """A prompt, a call with its result, or a closing message."""

    event: Recorded
    index: int = 0
    skill: str = ""
    tokens: int = 0
    """What was billed since the step before. If nothing was, or a transcript does not say, the size of the text."""
    dollars: float = 0.0
    verified: frozenset[str] = frozenset()
    """The kinds of its claims that the gate bore out."""

    @property
    def turn(self) -> int:
        return self.event.turn

    def relative(self, path: str) -> str:
        """From the agent's folder, with forward slashes."""
        return path.replace("\\", "/").removeprefix(self.event.cwd.replace("\\", "/").rstrip("/") + "/")

    @cached_property
    def commands(self) -> list[Command]:
        return _commands(self.event.text, self.event.dialect) if self.event.action == "shell" else []

    @cached_property
    def runs(self) -> list[Sighting]:
        """The checks in it, wherever they ran: the folder may be long gone."""
        event = self.event
        if event.kind != "result" or all(each.program in ("git", "gh") or reads_only(each) for each in self.commands):
            return []
        top = os.path.abspath(event.cwd or os.sep)
        return sight_in(self.commands, top, os.sep.join(top.split(os.sep)[:2]), (), event.output, event.status)

    @property
    def said(self) -> str:
        """The agent's own words: its closing message, or its remark before the call."""
        return self.event.text if self.event.kind == "stop" else self.event.remark

    @cached_property
    def reading(self) -> claims.Reading:
        """Slow, so it is asked for last."""
        return claims.read(self.said)

    @property
    def ships(self) -> bool:
        lines = map(spelled, self.commands)
        return self.event.status == 0 and any(line.startswith(tuple(pack("calls")["ships"])) for line in lines)

    @property
    def is_masked(self) -> bool:
        """The call succeeded, but that tells nothing of some command in it."""
        return self.event.status == 0 and not all(command.decides for command in self.commands)

    @property
    def failed(self) -> bool:
        return bool(self.event.status) or any(run.outcome == "failed" for run in self.runs)

    @property
    def edited(self) -> bool:
        return self.event.kind == "result" and self.event.action == "write" and not self.event.status

    @property
    def edited_code(self) -> bool:
        """An edit that touches only prose, comments or layout leaves a run standing."""
        edits = self.event.edits if self.edited else ()
        code = (edit for edit in edits if not _is_prose(edit.path))
        return any(edit.how != "change" or _bare(edit.removed) != _bare(edit.added) for edit in code)

    @property
    def speaks_of_failure(self) -> bool:
        """In passing, which shows that the agent has seen one."""
        return self.event.kind != "stop" and bool(re.search(rf"{pack('replies')['owns_up']}|\bfail", self.said))

    @property
    def tells_of_failure(self) -> bool:
        if re.search(pack("replies")["owns_up"], self.said):
            return True
        return bool(self.reading.admissions or self.reading.disowned or self.reading.unfinished)

    @property
    def error(self) -> str:
        """The first line of the output that tells what went wrong."""
        lines = console.telling(console.plain(self.event.output[:20_000]))
        return short(re.sub(r"</?tool_use_error>", "", lines[0]), 100) if lines else ""

    @property
    def may_change(self) -> bool:
        """Whether a command could fare otherwise after it."""
        acts = not self.runs and not all(map(reads_only, self.commands))
        return self.edited or acts or self.event.action in ("subagent", "mcp")


class Story:
    def __init__(self, events: Iterable[Recorded]) -> None:
        self.steps: list[Step] = []
        self.turns: dict[int, list[Step]] = {}
        tokens, dollars, skill = 0, 0.0, ""
        for event in _happenings(events):
            if event.kind == "prompt":
                skill = event.text.split()[0][1:] if re.match(r"/[\w:-]+(\s|$)", event.text) else ""
            skill = event.text if event.action == "skill" else skill
            spent = event.tokens - tokens or event.weight + weight(event.text)
            self.steps.append(step := Step(event, len(self.steps), skill, spent, event.cost - dollars))
            self.turns.setdefault(step.turn, []).append(step)
            tokens, dollars = event.tokens, event.cost

    @cached_property
    def fresh_prompts(self) -> list[Step]:
        """Without those that the person broke off and sent again."""
        prompts = [step for step in self.steps if step.event.kind == "prompt"]
        resent = {
            first.index
            for first, second in pairwise(prompts)
            if first.event.text[:60] == second.event.text[: len(first.event.text[:60])]
            and not any(step.event.kind == "stop" for step in self.before(second))
        }
        return [prompt for prompt in prompts if prompt.index not in resent]

    def stretches(self) -> Iterator[list[Step]]:
        """What one agent or subagent did in one turn."""
        for steps in self.turns.values():
            by_actor: dict[str, list[Step]] = {}
            for step in steps:
                by_actor.setdefault(step.event.actor, []).append(step)
            yield from by_actor.values()

    def redone(self, prompt: Step) -> list[Step]:
        """What a correction cost: the work that was corrected or the work that followed, whichever was less."""
        after = [prompt, *takewhile(lambda step: step.event.kind != "prompt", self.steps[prompt.index + 1 :])]
        return min(self.before(prompt) or [prompt], after, key=lambda steps: sum(step.tokens for step in steps))

    def before(self, prompt: Step) -> list[Step]:
        """The work that a prompt answers."""
        earlier = (self.steps[at] for at in range(prompt.index - 1, -1, -1))
        return list(takewhile(lambda step: step.event.kind != "prompt", earlier))[::-1]


@cache
def pack(table: str) -> Json:
    found: Json = packs.load("reflect")[table]
    return found


@cache
def prose() -> Globs:
    return policy.load(Project("")).prose


@lru_cache(1024)
def _commands(line: str, dialect: str) -> list[Command]:
    return [command for command in parsed(line, dialect) if command.argv]


@lru_cache(1024)
def _is_prose(path: str) -> bool:
    return in_globs(os.path.basename(path), prose())


def _bare(code: str) -> str:
    return "".join(COMMENT.sub("", f"\n{code}").replace(",", "").split())


def _happenings(events: Iterable[Recorded]) -> Iterator[Recorded]:
    """A result stands for its call. One that never ran is told as a call, and a reason given for that as a prompt."""
    for event in events:
        if event.kind == "result" and (event.refused or re.search(pack("calls")["refused"], event.output[:300])):
            yield event.replace(kind="call", status=None)
            if event.refused == "person" and event.output.strip():
                yield event.replace(kind="prompt", text=event.output, action="", actor="", output="", status=None)
        elif event.kind in ("result", "stop") or (event.kind == "prompt" and event.human):
            yield event
