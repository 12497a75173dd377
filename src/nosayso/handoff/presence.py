"""A session that is killed sends no last event. So each notes its agent's process, for the next one to look for."""

from __future__ import annotations

import os
import sys

from nosayso.kernel import clock, state
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.ledger import Ledger

GO_BETWEENS = ("sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh", "bwrap", "sandbox-exec", "nosayso")
"""Programs that an agent starts a hook through, and that end with the hook."""
SILENCE = 3600
"""Seconds without an event after which a turn counts as given up, as when a usage limit has cut it short."""


class Process(Record):
    parent: int
    born: float
    """In seconds. An id is used again."""
    is_go_between: bool


def note(ledger: Ledger) -> None:
    state.save(_file(ledger), agent())


def agent() -> Json:
    """The process that started this one; empty if it cannot be seen."""
    pid, passed = os.getppid(), set[int]()
    try:
        while pid not in passed and (process := _look_up(pid)):
            if not process.is_go_between:
                return {"pid": pid, "born": process.born}
            passed.add(pid)  # Windows keeps a dead parent's id, and may give it to a descendant.
            pid = process.parent
    except PermissionError:
        pass
    return {}


def is_gone(ledger: Ledger) -> bool:
    """False where the process is not known, unless the run has long been silent."""
    if not (noted := state.load(_file(ledger))):
        return is_silent(ledger)
    try:
        process = _look_up(noted["pid"])
    except PermissionError:  # The id may have gone to a process of the system's.
        return is_silent(ledger)
    return not process or abs(process.born - noted["born"]) > 2


def is_silent(ledger: Ledger) -> bool:
    return clock.age(ledger.last_written()) > SILENCE


def _from_proc(pid: int) -> Process | None:
    """See proc_pid_stat(5). Importing psutil would make a session's start a third slower."""
    try:
        with open(f"/proc/{pid}/stat", errors="replace", encoding="utf-8") as file:
            name, _, rest = file.read().partition("(")[2].rpartition(")")
    except (FileNotFoundError, ProcessLookupError):
        return None
    status, parent, *fields = rest.split()
    return None if status == "Z" else Process(int(parent), int(fields[17]) / 100, name in GO_BETWEENS)


def _from_psutil(pid: int) -> Process | None:
    """The outermost of a hook's own processes may be a Python, which on Windows starts the real one."""
    import psutil

    try:
        process = psutil.Process(pid)
        is_ours = process.cmdline()[1:] == psutil.Process().cmdline()[1:]
        is_go_between = is_ours or process.name().lower().removesuffix(".exe") in GO_BETWEENS
        found = Process(process.ppid(), process.create_time(), is_go_between)
        return None if process.status() == psutil.STATUS_ZOMBIE else found
    except psutil.NoSuchProcess:
        return None
    except psutil.AccessDenied as error:
        raise PermissionError from error


_look_up = _from_proc if sys.platform == "linux" else _from_psutil


def _file(ledger: Ledger) -> str:
    return os.path.join(ledger.folder, "process")
