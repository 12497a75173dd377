"""Work that no hook may wait for."""

import sys
from collections.abc import Callable
from subprocess import DEVNULL, Popen

from nosayso.kernel import plugins, state
from nosayso.kernel.process import NO_WINDOW


def start(job: Callable[..., object], *arguments: str) -> None:
    """Calls a module's function in a process that outlives the hook, and ends when the job is done."""
    Popen(  # -E and -P keep the project's own files from being imported.
        [sys.executable, "-EPm", __name__, *state.folders(), job.__module__, job.__name__, *arguments],
        cwd=state.folder(),
        stdin=DEVNULL,
        stdout=DEVNULL,
        stderr=DEVNULL,
        start_new_session=True,
        creationflags=NO_WINDOW,
    )


if __name__ == "__main__":
    state.pin(*sys.argv[1:4])
    module, name, *given = sys.argv[4:]
    getattr(plugins.imported(module), name)(*given)
