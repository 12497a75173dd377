"""A session that is killed sends no last event. So each notes its agent's process, for the next one to look for."""

from __future__ import annotations

import os
import time

import psutil

from nosayso.kernel import state
from nosayso.kernel.ledger import Ledger

GO_BETWEENS = ("sh", "bash", "dash", "zsh", "fish", "cmd", "powershell", "pwsh", "bwrap", "sandbox-exec", "nosayso")
"""Programs that an agent starts a hook through, and that end with the hook."""
SILENCE = 3600
"""Seconds without an event after which a turn counts as given up, as when a usage limit has cut it short."""


def note(ledger: Ledger) -> None:
    """The outermost of a hook's own processes may be a Python, which on Windows starts the real one."""
    own, found = psutil.Process(), {}
    try:
        for parent in own.parents():
            is_go_between = parent.name().lower().removesuffix(".exe") in GO_BETWEENS
            if not (is_go_between or parent.cmdline()[1:] == own.cmdline()[1:]):
                found = {"pid": parent.pid, "born": parent.create_time()}
                break
    except psutil.Error:
        pass
    state.save(_file(ledger), found)


def is_gone(ledger: Ledger) -> bool:
    """False where the process is not known, unless the run has long been silent."""
    noted = state.load(_file(ledger))
    if not noted:
        return is_silent(ledger)
    try:
        process = psutil.Process(noted["pid"])
        # An id is used again. Linux tells the time of birth from that of the boot, which drifts.
        return abs(process.create_time() - noted["born"]) > 2 or process.status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def is_silent(ledger: Ledger) -> bool:
    return time.time() - ledger.last_written() > SILENCE


def _file(ledger: Ledger) -> str:
    return os.path.join(ledger.folder, "process")
