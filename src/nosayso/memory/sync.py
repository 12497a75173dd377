"""Brings a project's bundles up to date, and keeps a receipt of the commit that each is at.

The receipt shows what was chosen and at hand. It cannot show that anybody read it.
"""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.project import Project
from nosayso.kernel.prune import DAY
from nosayso.memory import copies, news, registry
from nosayso.memory.refresh import NEWS, RECEIPT
from nosayso.memory.registry import Source

SECONDS = 20


class Row(Record):
    name: str
    tier: str
    url: str
    branch: str
    status: str
    """`local` (no remote), `current`, `offline` or `diverged` (the last copy serves), or `missing` (there is none)."""
    commit: str
    checked: float
    fetched: float = 0
    """When the remote last answered."""
    cause: str = ""
    since: str = ""
    """The commit that `news` counts from."""
    news: Json | None = None
    unpushed: int = 0
    uncommitted: int = 0


class Receipt(Record):
    sources: list[Row]
    faults: list[str]
    """Why work that needs its sources should wait. Each says what to do."""


def sync(project: Project, seconds: float = SECONDS, reset: bool = False, unasked: bool = False) -> Receipt:
    """If `unasked`, only those team remotes are contacted that somebody has synced for this repository before."""
    sources, before = registry.checked(project), _stored(project)
    is_untold = os.path.exists(project.shared_state(NEWS))
    deadline = time.monotonic() + seconds

    def row_of(source: Source) -> Row | None:
        last = before.get(_key(source))
        if unasked and not (last and source.url and source.refresh and source.tier != "personal"):
            return last and last.replace(news=None, since=last.commit)
        row = refreshed(project, source, deadline, reset)
        return _with_news(row, registry.named(project, source.name), last, is_untold)  # A clone shows where it is.

    with ThreadPoolExecutor(len(sources) or 1) as pool:
        rows = list(filter(None, pool.map(row_of, sources)))
    told = [f"{row.name}: {line}" for row in rows if unasked and (line := news.summary(row.news or {}))]
    with suppress(OSError):  # In an agent's sandbox. `receipt` then finds none that is fresh, and says so.
        state.save(project.shared_state(RECEIPT), {"sources": rows})
        if told:
            state.write(project.shared_state(NEWS), "; ".join(told).encode())
        elif is_untold:
            os.unlink(project.shared_state(NEWS))
        copies.prune()
    return Receipt(rows, _missing(sources))


def receipt(project: Project, within: float = DAY) -> Receipt:
    """For a gate: it is fresh if it has no faults. No remote is contacted, and only a team's needs a sync at all."""
    sources, stored = registry.checked(project), _stored(project)
    rows, faults = [], _missing(sources)
    for source in sources:
        row, now = stored.get(_key(source)), _as_it_is(project, source)
        if source.tier == "personal" or not source.url:
            rows.append(now)
        elif row and 0 <= time.time() - row.checked <= within:
            rows.append(row.replace(commit=now.commit, status=row.status if now.commit else "missing"))
        elif not _missing([source]):
            when = "lately" if row else "yet"
            faults.append(f"`{source.name}` has not been synced {when}. Run `nosayso memory sync`.")
    return Receipt(rows, faults)


def refreshed(project: Project, source: Source, deadline: float, reset: bool = False) -> Row:
    if not copies.has_remote(source):
        return _as_it_is(project, source)
    try:
        copies.update(source, deadline, reset)
    except (Problem, OSError) as error:
        row = _as_it_is(project, source)
        status = "diverged" if isinstance(error, copies.Diverged) else "offline" if row.commit else "missing"
        return row.replace(status=status, cause=str(error))
    return _as_it_is(project, source).replace(status="current", fetched=time.time())


def _as_it_is(project: Project, source: Source) -> Row:
    git = copies.repository(source.checkout) if source.checkout else Git(project) if project.top else None
    commit = git.commit("HEAD") if git else ""
    row = Row(source.name, source.tier, source.url, source.branch, "local", commit, time.time())
    if git and source.tier == "personal":
        unpushed = git.text("remote") and git.text("rev-list", "--count", "HEAD", "--not", "--remotes")
        uncommitted = git.fields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", check=False)
        return row.replace(unpushed=int(unpushed or 0), uncommitted=len(uncommitted))
    return row


def _with_news(row: Row, source: Source, last: Row | None, is_untold: bool) -> Row:
    git = copies.repository(source.checkout) if row.status != "local" and row.commit else None
    if not git:
        return row
    since = "" if not last else last.since if is_untold else last.commit
    fetched = row.fetched or (last.fetched if last else 0)
    return row.replace(since=since, fetched=fetched, news=news.since(git, since, source.folder))


def _missing(sources: Sequence[Source]) -> list[str]:
    absent = (source for source in sources if source.required and not os.path.isdir(source.folder))
    return [f"`{source.name}` is required, and there is no copy of it. Run `nosayso memory sync`." for source in absent]


def _stored(project: Project) -> dict[tuple[str, str, str], Row]:
    try:
        rows = [Row(**fields) for fields in state.load(project.shared_state(RECEIPT)).get("sources", [])]
    except Problem:  # The next sync writes another.
        return {}
    return {_key(row): row for row in rows}


def _key(one: Source | Row) -> tuple[str, str, str]:
    return one.name, one.url, one.branch
