"""What Cursor tells one hook and the stop needs to know. It is kept beside the run's ledger, and goes with it."""

from __future__ import annotations

import os
import time

from nosayso.harnesses.tools import NATIVE_SHELL
from nosayso.kernel import project, shell, state
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event

PATIENCE = 1
"""Seconds. The hooks of the last message and of the stop may run side by side."""
TEXT_KEPT = 100_000


class Notes:
    def __init__(self, event: Event, started_in: str) -> None:
        started = project.find(started_in)
        self._folder = Ledger.of(started if started.bounded else project.find(event.cwd), event.session).folder

    def _file(self, name: str) -> str:
        return os.path.join(self._folder, f"cursor-{name}")

    def said(self, turn: str, text: str) -> None:
        state.save(self._file("said.json"), {"turn": turn, "text": redact(text[-TEXT_KEPT:])})

    def closing(self, turn: str) -> str:
        deadline = time.monotonic() + PATIENCE
        while (said := state.load(self._file("said.json"))).get("turn") != turn and time.monotonic() < deadline:
            time.sleep(0.02)
        return str(said["text"]) if said.get("turn") == turn else ""

    def ran(self, command: str, sandboxed: object) -> None:
        """Commands on the person's allow-list skip the sandbox, so `ls` or `git add` outside it proves nothing."""
        if sandboxed:
            state.write(self._file("confined"), b"")
        elif sandboxed is False and not os.path.exists(self._file("free")) and _runs_a_program(command):
            state.write(self._file("free"), b"")

    def is_unconfined(self) -> bool:
        return os.path.exists(self._file("free")) and not os.path.exists(self._file("confined"))


def _runs_a_program(line: str) -> bool:
    try:
        commands = shell.commands(line, None, NATIVE_SHELL)
        return any(not (c.program == "git" or shell.reads_only(c) or shell.stays_local(c)) for c in commands)
    except shell.Unreadable:
        return False
