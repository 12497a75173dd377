"""What a stop's payload leaves out is in the session's events.jsonl, which Copilot writes a moment later."""

from __future__ import annotations

import os
import time

from nosayso.harnesses import rows
from nosayso.harnesses.dialect import field
from nosayso.harnesses.tools import object_in
from nosayso.kernel.check import Sandbox

PATIENCE = 3
"""Seconds."""
SESSIONS_AT_ONCE = 16
NOTICE = r"<environment_limitations>\nYou are"
UNCONFINED = "You are *not* operating in a sandboxed environment"


def file_of(session: str) -> str:
    """Only a stop's payload names it."""
    return os.path.join(_folder(), session, "events.jsonl")


def _folder() -> str:
    return os.path.join(os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot"), "session-state")


def session_of(agent: str) -> str:
    """The main agent's id is the session's. A subagent that starts another is found in one of the latest files."""
    sessions = _folder()
    if os.path.isdir(os.path.join(sessions, agent)) or not os.path.isdir(sessions):
        return agent
    files = {file_of(name): name for name in os.listdir(sessions)}
    latest = sorted(filter(os.path.exists, files), key=os.path.getmtime, reverse=True)[:SESSIONS_AT_ONCE]
    return next((files[file] for file in latest if rows.last(file, f'"agentId":"{agent}"', 4 * rows.BLOCK)[1]), agent)


def catch_up(file: str, timestamp: int) -> None:
    """Waits for the row that records this very hook's input. All that came before is then there."""
    deadline = time.monotonic() + PATIENCE
    while file and rows.last(file, f'"timestamp":{timestamp}', rows.BLOCK)[0] < 0 and time.monotonic() < deadline:
        time.sleep(0.02)


def closing(file: str) -> str:
    """The main agent's last message. In autopilot that is a call, with the words in its input."""
    at, row = rows.last(file, '"type":"assistant.message"')
    while row.get("agentId"):
        at, row = rows.last(file, '"type":"assistant.message"', end=at)
    if at < rows.last(file, '"delivery":"idle"')[0]:
        return ""  # It answered an earlier prompt.
    message = field(row, "data", dict)
    calls = [
        call for call in map(object_in, field(message, "toolRequests", list)) if call.get("name") == "task_complete"
    ]
    summaries = [field(object_in(call.get("arguments")), "summary", str) for call in calls]
    return "\n".join(filter(None, [field(message, "content", str), *summaries]))


def sandbox(file: str) -> Sandbox | None:
    """The system message says whether there is one, whatever switched it on. So does each command that ran in it."""
    row = rows.last(file, NOTICE)[1]
    is_told = row.get("type") == "system.message" and UNCONFINED in field(field(row, "data", dict), "content", str)
    return None if is_told and rows.last(file, '"sandboxApplied":"true"')[0] < 0 else Sandbox("Copilot's sandbox")
