"""The standard streams, which behave alike on every system."""

import io
import sys
from typing import TextIO


def is_terminal(stream: TextIO) -> bool:
    """On Windows, `isatty` is true of NUL too, which is what a script or an agent gives for no input."""
    if sys.platform == "win32" and stream.isatty():
        from nosayso.kernel import windows

        return windows.is_console(stream.fileno())
    return stream.isatty()


def prepare_output() -> None:
    """A pipe or a file gets UTF-8 and LF. In a Windows code page, "✓" would become "?", which means unchecked."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if not stream.isatty():
                stream.reconfigure(encoding="utf-8", newline="\n")
            stream.reconfigure(errors="replace")
