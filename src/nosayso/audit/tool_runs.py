"""Runs the tools side by side, in the working tree or in a copy that holds a commit."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path

from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Found
from nosayso.audit.subject import Subject
from nosayso.audit.tools import Job, Row
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.tree import REPOSITORY

_UNSEARCHED = (".git", "node_modules", "site-packages")


def start(jobs: Sequence[Job], subject: Subject, dimensions: Mapping[str, Dimension]) -> Callable[[], dict[Job, Found]]:
    """Gives back the way to wait for them."""
    known = {job: job.recall(subject) for job in jobs}
    unknown = [job for job, rows in known.items() if rows is None]
    has_pipes = hasattr(os, "mkfifo")  # Windows has none in folders, and a search would go round its junctions.
    in_copy = bool(unknown) and (subject.is_commit or (has_pipes and _holds_pipe(subject.project.root)))
    asked = {} if in_copy else {job: _begin(job, subject, subject.project.root) for job in unknown}

    def answer(job: Job) -> Found:
        try:
            rows = asked[job].result() if job in asked else known[job] or []
            given = [list(dimensions), rows]
            return subject.found(job.label, lambda: Found.of(job.faults(rows, subject, dimensions), dimensions), given)
        except (Problem, OSError) as error:
            return Found([], [job.gap(str(error))])

    def wait() -> dict[Job, Found]:
        if not in_copy:
            return {job: answer(job) for job in jobs}
        try:
            with copy_of(subject) as root:
                asked.update({job: _begin(job, subject, root) for job in unknown})
                return {job: answer(job) for job in jobs}
        except (Problem, OSError) as error:
            failed = {job: Found([], [job.gap(f"No copy could be made: {error}")]) for job in unknown}
            return {job: failed.get(job) or answer(job) for job in jobs}

    return wait


def _holds_pipe(folder: str) -> bool:
    """Tools find their own files, and would wait for ever on a named pipe. Git lists none, so a copy has none."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in _UNSEARCHED and _holds_pipe(entry.path):
                    return True
            elif not entry.is_file() and Path(entry).is_fifo():
                return True
    return False


@contextmanager
def copy_of(subject: Subject) -> Iterator[str]:
    """The root of a scratch copy, with the packages that are installed now."""
    from nosayso.checks.scratch import Scratch

    workspace = subject.workspace
    changes = workspace.changes(subject.tree, workspace.capture(keep=False)) if subject.is_commit else []
    undone = [change for change in changes if not change.after.startswith(REPOSITORY)]
    with state.Lock(subject.project.shared_state("check.lock"), wait=subject.settings["seconds"]):
        scratch = Scratch(workspace, subject.tree.head)
        try:
            yield scratch.show(undone, {})
        finally:
            scratch.close()


def _begin(job: Job, subject: Subject, root: str) -> Future[list[Row]]:
    """A pool's threads would hold up Ctrl-C until their tools had ended."""
    future = Future[list[Row]]()

    def work() -> None:
        try:
            future.set_result(job.ask(subject, root))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future
