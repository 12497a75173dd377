"""Which of the tasks that Claude Code lists at a stop are worth waiting for.

It lists a dev server just as it lists a test run: `{id, type, status, description, command}`. A task that ends wakes
the agent, whose next stop is judged. Waiting for one that never ends would switch the gate off.
"""

from __future__ import annotations

import re

from nosayso.harnesses import rows
from nosayso.kernel import packs
from nosayso.kernel.event import Event
from nosayso.kernel.lean import Json, to_json

AGENTS = ("subagent", "workflow")
PROMPTS = ('"origin":{"kind":"human"', '"promptSource":"sdk"')


def is_pending(task: Json, stop: Event) -> bool:
    if task.get("type") in AGENTS:
        return task.get("id") != stop.actor  # A subagent's own stop lists it too.
    if task.get("type") != "shell" or not _ends_by_itself(str(task.get("command"))):
        return False
    began, _ = rows.last(stop.transcript, f'"backgroundTaskId":{to_json(task.get("id"))}')
    return began > max(rows.last(stop.transcript, mark)[0] for mark in PROMPTS)  # One that hangs costs one turn.


def _ends_by_itself(command: str) -> bool:
    known = packs.load("background")
    work = command.partition("|")[0].lower()  # What follows a pipe only shapes the output.
    words = {word for part in work.split() for word in re.findall(r"\w+", part.rpartition("/")[2])}
    return words.isdisjoint(known["lasting"]) and not words.isdisjoint(known["ending"])
