"""Work that no hook may wait for."""

import sys
from subprocess import DEVNULL, Popen

from nosayso.kernel import state


def start(module: str, *arguments: str) -> None:
    """Runs one of our modules in a process that outlives the hook, and ends when its job is done."""
    Popen(  # -E and -P keep the project's own files from being imported.
        [sys.executable, "-EPm", module, *arguments],
        cwd=state.folder(),
        stdin=DEVNULL,
        stdout=DEVNULL,
        stderr=DEVNULL,
        start_new_session=True,
        creationflags=0x08000000 if sys.platform == "win32" else 0,  # CREATE_NO_WINDOW
    )
