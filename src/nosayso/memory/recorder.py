"""The progress log, in `.nosayso/progress`. Each event is one Markdown file: its entry in the log, and its receipt.

A file is written whole or not at all, and is `.pending.md` until its lesson has been drawn. So the receipt is also the
queue for a retry, and no two branches ever write different things under one name.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from nosayso.kernel import frontmatter, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside, write_whole
from nosayso.kernel.lean import Record, digest
from nosayso.kernel.phrases import slug
from nosayso.kernel.project import Project
from nosayso.kernel.prune import DAY
from nosayso.memory import distil, registry
from nosayso.memory.bundle import Bundle
from nosayso.memory.progress import Progress

PENDING = ".pending.md"
ARCHIVE_DAYS = 90
_LEFT_BY_A_KILL = ("progress/*.md", "memory/distilled/*.md", "memory/index.md")


class Recorded(Record):
    result: str
    """`recorded`, `duplicate`, or `degraded`: the event is safe in the log, and its lesson waits for `flush`."""
    event_id: str
    file: str
    lesson: str = ""
    """The id of the draft that it gave, if it had anything to teach."""
    cause: str = ""


def record(project: Project, event: Progress, dry_run: bool = False) -> Recorded:
    """Safe to repeat and to kill. A `Problem` means that the event is refused, and nothing was written."""
    event = event.checked()
    with _alone(project) as folder:
        file = next(iter(_files(folder, f"*-{_mark(event.event_id)}-*.md")), None)
        if file:
            earlier = _read(file)
            if (earlier.work, earlier.status) != (event.work, event.status):
                raise Problem(f"{event.event_id} is already the id of another event, in {file}. Give this one its own.")
            if not file.name.endswith(PENDING):
                return Recorded("duplicate", event.event_id, str(file))
        text = frontmatter.compose(event.document(), _prose(event))
        when = time.strftime("%Y%m%d-%H%M%S", time.gmtime(event.time))
        pending = file or folder / f"{when}-{_work_mark(event)}-{_mark(event.event_id)}-{digest(text)[:4]}{PENDING}"
        if dry_run:
            return Recorded("recorded", event.event_id, str(_finished(pending)))
        if not file:
            folder.mkdir(parents=True, exist_ok=True)
            write_whole(pending, text.encode())
        return _finish(project, pending)


def flush(project: Project, dry_run: bool = False) -> list[Recorded]:
    """Finishes what was degraded, or killed half way."""
    with _alone(project) as folder:
        pending = _files(folder, f"*{PENDING}")
        return [Recorded("degraded", "", str(file)) if dry_run else _finish(project, file) for file in pending]


def events(project: Project, problems: list[str], archived: bool = False) -> list[Progress]:
    """In order of time, and each once, though two branches may both have recorded it."""
    folder = log_folder(project)
    return _events([file for file in _files(folder, "*.md") if archived or file.parent == folder], problems)


def archive(project: Project, days: float = ARCHIVE_DAYS, dry_run: bool = False) -> list[Path]:
    """Moves old events to a folder for their year. A repeat of one is still a duplicate."""
    oldest = time.strftime("%Y%m%d-%H%M%S", time.gmtime(max(time.time() - days * DAY, 0)))
    with _alone(project) as folder:
        finished = (
            file for file in _files(folder, "*.md") if file.parent == folder and not file.name.endswith(PENDING)
        )
        old = [file for file in finished if file.name < oldest]
        for file in [] if dry_run else old:
            year = inside(project, folder / "archive" / file.name[:4])
            year.mkdir(parents=True, exist_ok=True)
            state.replace(file, year / file.name)
    return old


def log_folder(project: Project) -> Path:
    return inside(project, ".nosayso/progress")


def _finish(project: Project, file: Path) -> Recorded:
    event_id = ""
    try:
        event_id = (event := _read(file)).event_id
        bundle = Bundle(inside(project, registry.BUNDLE))
        story = _events(_files(log_folder(project), f"*-{_work_mark(event)}-*.md"), [])
        lesson = distil.distil(story, bundle, only=event_id).get(event_id)
        state.replace(file, _finished(file))
    except (Problem, OSError) as error:
        return Recorded("degraded", event_id, str(file), cause=str(error))
    return Recorded("recorded", event_id, str(_finished(file)), lesson.id if lesson else "")


@contextmanager
def _alone(project: Project) -> Iterator[Path]:
    """A sandbox may forbid the lock. Two repeats at the same time could then leave two files, which read as one."""
    folder = log_folder(project)
    with ExitStack() as held:
        with suppress(OSError):
            held.enter_context(state.Lock(project.state("progress.lock")))
            for pattern in _LEFT_BY_A_KILL:
                for draft in folder.parent.glob(f"{pattern}.*{state.DRAFT}"):
                    if project.relative(str(draft)) is not None:
                        draft.unlink()
        yield folder


def _files(folder: Path, pattern: str) -> list[Path]:
    found = (*folder.glob(pattern), *folder.glob(f"archive/*/{pattern}"))
    real = os.path.realpath(folder)
    ours = (file for file in found if re.match(r"\d{8}-\d{6}-", file.name) and file.resolve().is_relative_to(real))
    return sorted(ours, key=lambda file: file.name)


def _events(files: list[Path], problems: list[str]) -> list[Progress]:
    found: dict[str, Progress] = {}
    for file in files:
        try:
            event = _read(file)
            found.setdefault(event.event_id, event)
        except (Problem, OSError) as error:
            problems.append(str(error))
    # Within one second, work begins and gets stuck before it ends.
    return sorted(found.values(), key=lambda event: (event.time, event.status in distil.ENDED))


def _read(file: Path) -> Progress:
    document = frontmatter.read(str(file))
    try:
        return Progress.read(document.values)
    except Problem as problem:
        document.fail("", str(problem))


def _prose(event: Progress) -> str:
    heading = f"# {event.subject[:1].upper()}{event.subject[1:]}: {event.status.replace('_', ' ')}"
    return f"{heading}\n\n{distil.bullets([event])}"


def _finished(file: Path) -> Path:
    return file.with_name(f"{file.name.removesuffix(PENDING)}.md")


def _work_mark(event: Progress) -> str:
    """The same for all the events of one task, change or phase."""
    return slug(event.subject, 40)


def _mark(event_id: str) -> str:
    return digest(event_id)[:12]
