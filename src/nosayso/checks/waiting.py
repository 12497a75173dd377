"""Tells a person at a terminal what is taking so long."""

from __future__ import annotations

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE = 2.0


@contextmanager
def shown(doing: str) -> Iterator[None]:
    """One line that counts the seconds, and is wiped at the end."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    done, started, width = threading.Event(), time.monotonic(), shutil.get_terminal_size().columns - 1
    text = "".join(letter if letter.isprintable() else " " for letter in doing)

    def count() -> None:
        line = ""
        while not done.wait(1 if line else PATIENCE):
            line = f"{time.monotonic() - started:.0f} s: {text}"[:width]
            print(line, end="\r", file=sys.stderr, flush=True)
        if line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        done.set()
        counter.join()
