"""What every way of keeping changes can do, and the plainest such way."""

from __future__ import annotations

import os
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable

from nosayso.kernel.errors import Problem
from nosayso.spec import tasks
from nosayso.spec.journal import Edits, Journal
from nosayso.spec.page import read
from nosayso.spec.records import Archived, Issue, Progress, Refusal, Task


class Backend(ABC):
    name: str

    def __init__(self, folder: str, changes_folder: str) -> None:
        self.journal, self.changes_folder = Journal(folder), changes_folder

    @abstractmethod
    def changes(self) -> list[str]:
        """The names of those not yet archived."""

    @abstractmethod
    def place(self, change: str) -> str:
        """The folder or file that holds a change, or would."""

    @abstractmethod
    def task_files(self, change: str) -> list[str]:
        """Where its boxes are, or would be."""

    @abstractmethod
    def verify(self, change: str) -> list[Issue]:
        """What is wrong with its documents. See `is_valid`."""

    def locate(self, change: str, issue: Issue) -> str:
        """The file that an issue of `verify` is about, or else the change's own place."""
        place = self.place(change)
        files = (os.path.join(place, "specs", issue.path), os.path.join(place, issue.path))
        return os.path.normpath(next(filter(os.path.isfile, files), place))

    def list_tasks(self, change: str) -> list[Task]:
        described = (task for task in self._boxes(change) if task.description)
        return [task.replace(id=str(number)) for number, task in enumerate(described, 1)]

    def progress(self, change: str) -> Progress:
        boxes = self._boxes(change)
        return Progress(len(boxes), sum(box.done for box in boxes))

    def mark_done(self, change: str, task: Task) -> None:
        """Ticks its box, and changes no other byte. Whether it has earned that is the caller's to know."""
        self.require(change)
        with self.journal.held():
            now = next((other for other in self.list_tasks(change) if other.id == task.id), None)
            if not now or now.replace(done=task.done, line=task.line) != task:
                raise Problem(f"{task.file}: task {task.id} has been edited or moved. Read the tasks again.")
            if not now.done:
                self.journal.put(now.file, tasks.ticked(read(now.file) or "", now.line))

    def archive(self, change: str, dry_run: bool = False, skip_specs: bool = False) -> Archived:
        """Puts a finished change away, all or nothing."""
        if not dry_run:
            self.journal.settle()
        elif os.path.exists(self.journal.path):
            raise Problem("An archive is under way, or was cut short. `nosayso spec list` settles that.")
        self.require(change, "archive_change_not_found")
        if change not in self.changes() and not os.path.islink(self.place(change)):
            # Windows and macOS also find a folder as `ARCHIVE`, and Windows as `archive.`.
            raise unknown("archive_change_not_found", "change", change, self.changes())
        if dry_run:
            return self._plan(change, skip_specs)[0]
        with self.journal.held():
            self.require(change, "archive_change_not_found")
            archived, edits = self._plan(change, skip_specs)
            self.journal.commit(edits, self.place(change), archived.path)
        return archived

    def require(self, change: str, code: str = "unknown_item") -> None:
        is_plain = os.path.basename(change) == change and change[:1] not in ("", ".") and change != "archive"
        if not is_plain or not os.path.exists(self.place(change)):
            raise unknown(code, "change", change, self.changes())

    def _boxes(self, change: str) -> list[Task]:
        self.require(change)
        return [box for file in self.task_files(change) for box in tasks.boxes(read(file) or "", file)]

    def _plan(self, change: str, skip_specs: bool) -> tuple[Archived, Edits]:
        if left := [box for box in self._boxes(change) if not box.done]:
            where = f"{os.path.basename(left[0].file)}, line {left[0].line}"
            count = f"an open task ({where})" if len(left) == 1 else f"{len(left)} open tasks (the first in {where})"
            raise unfinished(f"{change} has {count}.", "Finish the work, or take it off the list.")
        name = os.path.basename(self.place(change))
        dated = name if re.match(r"\d{4}-\d\d-\d\d-", name) else f"{time.strftime('%Y-%m-%d')}-{name}"
        target = os.path.join(self.changes_folder, "archive", dated)
        if os.path.lexists(target):
            raise Refusal("archive_target_exists", f"{target} exists already.", "Rename the change.")
        return Archived(change, target), {}


def unknown(code: str, kind: str, name: str, known: Iterable[str]) -> Refusal:
    from difflib import get_close_matches

    close = get_close_matches(name, list(known), n=1)
    advice = f'Did you mean "{close[0]}"?' if close else "`nosayso spec list` shows what there is."
    return Refusal(code, f'There is no {kind} "{name}".', advice)


def unfinished(cause: str, fix: str) -> Refusal:
    return Refusal("archive_tasks_incomplete", cause, fix)


class TaskList(Backend):
    """A change is one Markdown file of boxes, `NAME.md`."""

    name = "tasks"

    def __init__(self, folder: str) -> None:
        super().__init__(folder, os.path.realpath(folder))

    def changes(self) -> list[str]:
        names = os.listdir(self.changes_folder) if os.path.isdir(self.changes_folder) else []
        return sorted(name[:-3] for name in names if name.endswith(".md") and not name.startswith("."))

    def place(self, change: str) -> str:
        return os.path.join(self.changes_folder, f"{change}.md")

    def task_files(self, change: str) -> list[str]:
        return [self.place(change)]

    def verify(self, change: str) -> list[Issue]:
        path = f"{change}.md"
        if not self.list_tasks(change):
            return [Issue("ERROR", path, "There are no tasks. Write each as `- [ ] Text`.")]
        return list(tasks.misnumbered(path, read(self.place(change)) or ""))
