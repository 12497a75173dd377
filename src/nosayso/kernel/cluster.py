"""A Dask cluster as more cores. Its workers must see the files at the same paths.

Each batch runs in a process of its own on a worker. So the scheduler needs no nosayso, and the work meets neither
Dask's threads nor what an earlier command left in memory.
"""

from __future__ import annotations

import logging
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any

from nosayso import __version__
from nosayso.kernel import parallel, state
from nosayso.kernel.errors import Problem

PATIENCE = 10
"""Seconds to wait for the scheduler to answer, or for it to have a worker."""
BATCHES = 4
"""For each of the workers' threads. More would even out the work better, and each costs a start of Python."""


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Within this, `spread` uses the cluster."""
    try:
        from distributed import Client
    except ImportError:
        raise Problem("--scheduler needs Dask. Install it with `pip install 'nosayso[dask]'`.") from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # It logs tracebacks of what we put in a line.
    try:
        client: Any = Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise Problem(f"no Dask scheduler answers at {address} ({error}). Give it as tcp://HOST:8786.") from None
    with client:
        parallel.cluster = Cluster(client, address)
        try:
            yield
        finally:
            parallel.cluster = None


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self._threads()
        for answer in client.run(_runner(), _packed(str, (), ()), on_error="ignore").values():
            _unpacked(*answer)

    def map(
        self, function: Callable[[Any], Any], items: Sequence[Any], needs: Callable[[Any], Iterable[str]]
    ) -> Iterator[Any]:
        """In order. Dask gives the batches of a worker that dies to the others."""
        size = len(items) // (BATCHES * self._threads()) + 1
        batches = (items[at : at + size] for at in range(0, len(items), size))
        jobs = [_packed(function, batch, {path for item in batch for path in needs(item)}) for batch in batches]
        futures = self.client.map(_runner(), jobs, pure=False)[::-1]
        while futures:
            yield from _unpacked(*self._awaited(futures.pop()))

    def _awaited(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            while True:
                with suppress(TimeoutError):
                    return future.result(timeout=1)
                self._threads()
        except (KilledWorker, CancelledError, OSError, RuntimeError) as error:
            raise Problem(f"the cluster at {self.address} lost the work ({error}). Read its log, then retry.") from None

    def _threads(self) -> int:
        deadline = time.monotonic() + PATIENCE
        while not (threads := int(sum(self.client.nthreads().values()))):
            if time.monotonic() > deadline:
                raise Problem(f"the Dask scheduler has no workers. Start one with `dask worker {self.address}`.")
            time.sleep(0.2)
        return threads


def _packed(function: Callable[[Any], Any], items: Sequence[Any], paths: Iterable[str]) -> bytes:
    """A file that is missing here too is the function's own business."""
    sizes = {path: size for path in (state.config_folder(), *paths) if (size := _size(path)) >= 0}
    return pickle.dumps((state.folders(), os.path.expanduser("~"), os.getcwd(), sizes, function, items))


def _size(path: str) -> int:
    """Of a folder, 0. Of what cannot be read, -1."""
    return (os.path.getsize(path) if os.path.isfile(path) else 0) if os.access(path, os.R_OK) else -1


def _runner() -> Callable[[bytes], tuple[str, subprocess.CompletedProcess[bytes]]]:
    """An inner function is sent as code, and not by name, so a worker without nosayso can say so."""
    arguments = ["-Pm", __name__, __version__]

    def nosayso(job: bytes) -> tuple[str, subprocess.CompletedProcess[bytes]]:
        import platform

        return platform.node(), subprocess.run([sys.executable, *arguments], input=job, capture_output=True)

    return nosayso


def _unpacked(host: str, done: subprocess.CompletedProcess[bytes]) -> list[Any]:
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {done.returncode}"
        needed = f"Each worker needs nosayso {__version__}, and the same files at the same paths."
        raise Problem(f"a Dask worker on {host} could not do its part: {cause.rstrip('.')}. {needed}")
    results: list[Any] | Problem = pickle.loads(done.stdout)
    if isinstance(results, Problem):
        raise results
    return results


def _work(version: str) -> list[Any] | Problem:
    if version != __version__:
        sys.exit(f"it has nosayso {__version__}")
    folders, home, here, sizes, function, items = pickle.load(sys.stdin.buffer)
    state.pin(*folders)
    os.environ.update(HOME=home, USERPROFILE=home)
    with suppress(OSError):  # It stands in for the folder of a session that names none.
        os.chdir(here)
    parallel.most_cores = 1  # The worker's other threads use the rest.
    for path, size in sizes.items():
        if (seen := _size(path)) < size:
            sys.exit(f"it cannot read {path}" if seen < 0 else f"its copy of {path} is shorter")
    try:
        with redirect_stdout(sys.stderr):
            return list(map(function, items))
    except Problem as problem:
        return problem


if __name__ == "__main__":
    pickle.dump(_work(sys.argv[1]), sys.stdout.buffer)
