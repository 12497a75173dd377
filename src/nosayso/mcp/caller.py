"""An agent starts its MCP servers outside its sandbox, and does not tell them of it. Its hooks can find out.

So the hook before a call leaves a ticket, under the agent's process and the tool, and the server takes it.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from nosayso.handoff import presence
from nosayso.kernel import state
from nosayso.kernel.check import Sandbox
from nosayso.kernel.event import Event
from nosayso.kernel.lean import Record, digest, to_json
from nosayso.kernel.session import Session

VALID = 3600
"""Seconds, as the person may be asked about the call in between."""


class Caller(Record):
    root: str
    """The project that it works in, which need not be where the server was started."""
    run: str = ""
    """The name of its ledger."""
    sandbox: Sandbox | None = None
    is_known: bool = True


def vouch(event: Event, session: Session) -> None:
    ticket = Caller(session.project.root, session.ledger.name, session.sandbox())
    with suppress(OSError):  # Copilot's sandbox has the hooks in it too, and whatever they can write, the agent can.
        state.save(state.folder("calls", f"{_label(agent(), event.text)}-{time.time_ns()}"), ticket.fields())


def take(agent: str, command: str) -> Caller | None:
    """None if no hook has seen this call, or if it could be from either of two sessions that differ."""
    files = sorted(file for file in _valid() if os.path.basename(file).startswith(_label(agent, command)))
    tickets = [ticket for ticket in map(state.load, files) if ticket]
    is_clear = len({to_json([ticket["root"], ticket["sandbox"]]) for ticket in tickets}) == 1
    for file in files[-1:] if is_clear else files:
        with suppress(FileNotFoundError):
            os.unlink(file)
    if not is_clear:
        return None
    sandbox = tickets[-1].pop("sandbox")
    return Caller(**tickets[-1], sandbox=sandbox and Sandbox(sandbox["name"], tuple(sandbox["enter"])))


def agent() -> str:
    """The same for an agent's hooks and for its server."""
    return to_json(presence.agent())


def _label(agent: str, command: str) -> str:
    return digest(f"{agent} {command}")[:16]


def _valid() -> list[str]:
    """Clears away the tickets of calls that were never made."""
    files = []
    with suppress(FileNotFoundError), os.scandir(state.folder("calls")) as entries:
        for entry in (entry for entry in entries if not entry.name.endswith(state.DRAFT)):
            with suppress(FileNotFoundError):
                if abs(time.time() - entry.stat().st_mtime) < VALID:
                    files.append(entry.path)
                else:
                    os.unlink(entry.path)
    return files
