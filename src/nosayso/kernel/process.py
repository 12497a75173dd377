"""Runs a command line with no terminal and a deadline, and leaves none of its processes behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from nosayso.kernel.errors import Terminated

MARK = "NOSAYSO_PROCESS"
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
"""Windows would open a console for each process."""
LONGEST_LINE = 8191
CHUNK = 1 << 16
KEPT = 1 << 23
"""How many bytes are kept from each end of the output."""
GRACE = 0.5
"""Seconds between asking processes to end and killing them. `codex sandbox` has mount points to take away."""


def quote(word: str) -> str:
    """cmd.exe acts on `&`, `(` and the like outside quotes, and on `%` inside them too. To it `\\"` ends the quotes."""
    import re
    import shlex

    if sys.platform != "win32":
        return shlex.quote(word)
    if set(word).isdisjoint('&|<>^()%,;"'):
        return subprocess.list2cmdline([word])
    pieces = (re.sub(r'(?<!\\)\\++(?="|\Z)', r"\g<0>\g<0>", piece).replace('"', '""') for piece in word.split("%"))
    return "^%".join(f'"{piece}"' for piece in pieces)


def which(name: str, path: str | None = None) -> str | None:
    """`shutil.which`, which on Windows before Python 3.12 would prefer a project's own file in the working folder."""
    import shutil

    if sys.platform != "win32":
        return shutil.which(name, path=path)
    endings = os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";")
    folders = filter(os.path.isabs, path.split(os.pathsep) if path else os.get_exec_path())
    paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings if ending)
    return next(filter(os.path.isfile, paths), None)


def run(
    line: str,
    cwd: str,
    env: Mapping[str, str],
    seconds: float,
    enter: Sequence[str],
    thorough: bool = False,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
) -> tuple[int | None, str]:
    """The exit status, which is None after a time-out, and both output streams as one text.

    The search for processes that have left the group is slow. It is made if one holds the output, or if `thorough`.
    """
    command = _through_cmd(line, env, enter) if sys.platform == "win32" else [*enter, "/bin/sh", "-c", line]
    return call(command, cwd, env, seconds, thorough, stdin)


def _through_cmd(line: str, env: Mapping[str, str], enter: Sequence[str] = ()) -> str:
    if len(line) > LONGEST_LINE:
        raise OSError(f"cmd.exe takes no line of over {LONGEST_LINE:,} characters")
    shell = subprocess.list2cmdline([*enter, env.get("COMSPEC", "cmd.exe")])
    return f'{shell} /d /s /c "{line}"'


def call(
    command: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    seconds: float,
    thorough: bool = False,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stderr: IO[bytes] | int = subprocess.STDOUT,
) -> tuple[int | None, str]:
    """As `run`, with no shell."""
    flags = NO_WINDOW
    if sys.platform == "win32":
        from nosayso.kernel.windows import SUSPENDED

        flags |= SUSPENDED
        if command[0].lower().endswith((".cmd", ".bat")):  # As npm's programs are. cmd.exe reads their arguments.
            command = _through_cmd(" ".join(map(quote, command)), env)
    mark = f"{MARK}_{os.urandom(8).hex().upper()}"
    with _exit_on_signals(), _watchdog() as watch:
        process = subprocess.Popen(
            command,
            bufsize=0,
            cwd=cwd,
            env={**env, mark: "1"},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
            creationflags=flags,
        )
        status = None
        try:
            watch(process.pid)
            assert process.stdout
            output = _Output(process.stdout)
            waiter = threading.Thread(target=process.wait, daemon=True)  # With a time-out, `wait` polls every 50 ms.
            waiter.start()
            waiter.join(seconds)
            if (status := process.returncode) is not None:
                output.join(0.1)
        finally:
            if status is None or thorough or output.is_alive():
                _end_tree(process, mark)
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    output.join(1)
    return status, output.text()


@contextmanager
def _watchdog() -> Iterator[Callable[[int], object]]:
    """Ends a process group if we are killed outright, which closes the pipe that this shell is waiting on.

    Windows has no groups. There a job does the same.
    """
    if sys.platform == "win32":
        from nosayso.kernel.windows import job

        with job(GRACE) as take:
            yield take
        return
    line = f"read group || exit; read _; kill -TERM -$group; sleep {GRACE}; kill -KILL -$group"
    with subprocess.Popen(
        ["/bin/sh", "-c", line],
        bufsize=0,
        cwd="/",
        env={"PATH": os.defpath},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        pipe = shell.stdin
        assert pipe
        try:
            yield lambda group: pipe.write(b"%d\n" % group)
        finally:
            shell.kill()


class _Output(threading.Thread):
    """Drains a pipe, keeping its start and its end."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self.pipe = pipe
        self.head = bytearray()
        self.tail: deque[bytes] = deque()
        self.start()

    def run(self) -> None:
        size = 0
        with self.pipe:
            while chunk := self.pipe.read(CHUNK):
                if len(self.head) < KEPT:
                    self.head += chunk
                    continue
                self.tail.append(chunk)
                size += len(chunk)
                while size > KEPT:
                    size -= len(self.tail.popleft())

    def text(self) -> str:
        return b"".join([self.head, *self.tail]).decode(errors="replace")


def _end_tree(process: subprocess.Popen[bytes], mark: str) -> None:
    """An orphan in a session of its own is nobody's descendant, but it still has our mark in its environment."""
    import psutil

    def is_alive(other: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return other.is_running() and other.status() != psutil.STATUS_ZOMBIE
        return False

    doomed: set[psutil.Process] = set()
    for attempt in range(6):  # A process may fork between being listed and being killed.
        doomed.update(other for other in psutil.process_iter(["environ"]) if mark in (other.info["environ"] or ()))
        with suppress(psutil.Error):
            for parent in [psutil.Process(process.pid)] if process.poll() is None else []:
                doomed.update([parent, *parent.children(recursive=True)])
        if not (doomed := set(filter(is_alive, doomed))):
            return
        for other in doomed:
            with suppress(psutil.Error):
                other.kill() if attempt else other.terminate()
        deadline = time.monotonic() + GRACE
        while not attempt and any(map(is_alive, doomed)) and time.monotonic() < deadline:
            time.sleep(0.005)


@contextmanager
def _exit_on_signals() -> Iterator[None]:
    """Agents end a hook with SIGTERM, which by default would skip every `finally`."""

    def terminate(number: int, _: object) -> None:
        raise Terminated(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    fatal = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, terminate)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
