"""Plays a rule's example as a little session. The rule fires if it speaks at the last step."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from nosayso.conduct.fold import Fold
from nosayso.conduct.told import Told
from nosayso.kernel.event import Edit, Event
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.kernel.rule import Rule
from nosayso.kernel.table import Table

if TYPE_CHECKING:
    from nosayso.kernel.event import Action

ROOT = os.path.abspath("/nosayso-example")
_ACTS = ("prompt", "run", "read", "edit", "write", "task", "plan", "tool", "reply", "compact")
_STEP: Json = dict.fromkeys((*_ACTS, "text", "output", "by", "objection"), "")
_STEP |= {"compact": False, "status": 0, "background": False, "times": 1, "minutes": 0, "context": 0, "git": {}}
_PLAIN = {"path": "edit", "prompt": "prompt", "reply": "reply", "git": "reply"}
"""The step that an example in plain text stands for, if not `run`."""
_CALLS: dict[str, tuple[str, Action]] = {
    "run": ("Bash", "shell"),
    "read": ("Read", "read"),
    "edit": ("Edit", "write"),
    "write": ("Write", "write"),
    "task": ("Agent", "subagent"),
    "plan": ("ExitPlanMode", "plan"),
}
MOST_TIMES = 100


def fires(rule: Rule, subject: str, example: Any, place: Table) -> bool:
    world = Told(Project(ROOT))
    fold, now, spoke = Fold({subject: [rule.fields()]}, world), 0.0, False
    for given in example if isinstance(example, list) else [example]:
        act, step = _read_step(given, subject, place)
        now += 60 * step["minutes"]
        world.tokens, world.objected = step["context"], step["objection"]
        world.repository = step["git"] and {"branch": "", "unpublished": [], "state": ""} | step["git"]
        for event in _events(act, step, Event("call", "", "", now, ROOT, step["by"])):
            spoke = bool(fold.hear(event)) or (spoke and event.kind == "result")
            world.see(event)
    return spoke


def _read_step(given: Any, subject: str, place: Table) -> tuple[str, Json]:
    if not isinstance(given, str | dict):
        place.fail("", 'a step is text, or a table such as { run = "make" }')
    if isinstance(given, str):
        given = {"edit": "file", "text": given} if subject == "lines" else {_PLAIN.get(subject, "run"): given}
    step = Table(place.file, given, *place.keys).read(_STEP)
    acts = [act for act in _ACTS if act in map(str.lower, given)]
    if len(acts) != 1:
        place.fail("", f"the step {given!r} must have one of {', '.join(_ACTS)}")
    if step["times"] not in range(1, MOST_TIMES + 1):
        place.fail("", f"`times` must be a whole number from 1 to {MOST_TIMES}")
    return acts[0], step


def _events(act: str, step: Json, blank: Event) -> Iterator[Event]:
    for _ in range(int(step["times"])):
        if act == "compact":
            yield blank.replace(kind="start")
        elif act == "prompt":
            yield blank.replace(kind="prompt", text=step[act], human=True)
        elif act == "reply":
            yield blank.replace(kind="stop", text=step[act], background=step["background"])
        else:
            call = _call(act, step, blank.replace(background=step["background"]))
            yield call
            yield call.replace(kind="result", output=step["output"], status=step["status"])


def _call(act: str, step: Json, blank: Event) -> Event:
    tool, action = _CALLS.get(act, (step["tool"], "other"))
    call = blank.replace(tool=tool, action=action)
    if action not in ("read", "write"):
        return call.replace(text=step["text"] if act == "tool" else step[act])
    path = os.path.join(ROOT, step[act])
    edit = Edit(path, "replace" if act == "write" else "change", step["text"])
    return call.replace(paths=(path,), edits=(edit,) * (action == "write"))
