"""Long work on all cores, or on a cluster."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from nosayso.kernel import state

if TYPE_CHECKING:
    from nosayso.kernel.cluster import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")
Pace = Callable[[Iterable[Any]], Iterable[Any]]
"""Passes the items of long work on, as fast as whoever asked for it wants them."""

WORTH_IT = 0.25
"""Seconds of work left, below which starting other processes gains nothing."""
PATIENCE = 0.5
"""Seconds before progress is shown."""

most_cores = 61  # Windows allows no more.
cluster: Cluster | None = None


def spread(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    label: str = "",
    needs: Callable[[Item], Iterable[str]] | None = None,
) -> Iterator[Result]:
    """`map`. Items, results and the function must be ones that `pickle` can send.

    Work that says which files and folders each item `needs` goes to the cluster, if the command was given one.
    """
    results = cluster.map(function, items, needs) if cluster and needs else _mapped(function, items)
    return _shown(results, len(items), label)


def _mapped(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Starts alone, and calls in other processes once the pace shows that they would pay."""
    cores, spent = min(os.cpu_count() or 1, most_cores), 0.0
    for done, item in enumerate(items):
        left = len(items) - done
        if cores > 1 and left > 1 and spent > WORTH_IT / 10 and spent / done * left > WORTH_IT:
            yield from _pooled(function, items[done:], min(cores, left))
            return
        began = time.perf_counter()
        result = function(item)
        spent += time.perf_counter() - began
        yield result


def _pooled(function: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    import multiprocessing
    import threading
    from concurrent.futures import ProcessPoolExecutor

    # A fork from a server's thread would inherit its sockets, and any lock that another thread holds.
    context = multiprocessing.get_context(None if threading.current_thread() is threading.main_thread() else "spawn")
    try:
        pool = ProcessPoolExecutor(workers, context, initializer=state.pin, initargs=state.folders())
    except OSError:  # An agent's sandbox may forbid semaphores.
        yield from map(function, items)
        return
    try:
        yield from pool.map(function, items, chunksize=min(32, len(items) // (16 * workers) + 1))
    finally:
        pool.shutdown(cancel_futures=True)


def _shown(results: Iterable[Result], total: int, label: str) -> Iterator[Result]:
    due, line = time.monotonic() + PATIENCE, ""
    try:
        for done, result in enumerate(results, 1):
            if label and time.monotonic() > due and sys.stderr.isatty():
                due, line = time.monotonic() + 0.1, f"{label}: {done:,} of {total:,}"
                print(line, end="\r", file=sys.stderr, flush=True)
            yield result
    finally:
        if line:
            print(" " * len(line), end="\r", file=sys.stderr, flush=True)
