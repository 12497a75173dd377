"""The wall clock can be set wrong and put right, so a stored time may lie in the future."""

from __future__ import annotations

import time

from nosayso.kernel import state
from nosayso.kernel.errors import Problem

SLACK = 300
"""Seconds by which a file server's clock, or one that has just been corrected, may be off."""
LEAP = 7 * 86_400


def age(moment: float) -> float:
    """Seconds since then. What was dated by a clock that has since gone back is older than anything."""
    seconds = time.time() - moment
    return seconds if seconds > -SLACK else float("inf")


def order(moment: float) -> tuple[bool, float]:
    """Sorts the earliest first."""
    return moment < time.time() + SLACK, moment


def steady() -> float:
    """The time by which things are deleted for their age. A leap ahead is believed once it has held for a week."""
    file, now = state.folder("clock.json"), time.time()
    try:
        known = state.load(file)
    except Problem:
        known = {}
    believed: float = known.get("believed", now)
    leapt = min(known.get("leapt", now), now)
    is_doubted = now - believed > LEAP > now - leapt
    state.save(file, {"believed": believed, "leapt": leapt} if is_doubted else {"believed": now})
    return believed if is_doubted else now
