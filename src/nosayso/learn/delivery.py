"""How fast and how soundly work gets in, from git and the ledgers. docs/usage.md defines each figure."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from statistics import median

from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.git import TRUNKS, Git, worktrees
from nosayso.kernel.lean import Record
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.phrases import span
from nosayso.kernel.project import Project, find
from nosayso.kernel.prune import DAY
from nosayso.kernel.render.columns import columns
from nosayso.learn.landings import landings
from nosayso.log import ends_turn

USUAL_DAYS = 90
MAIN_LINES = ("origin/HEAD", *(f"origin/{name}" for name in TRUNKS), *TRUNKS, "HEAD")


class Delivery(Record):
    """Times are medians, in seconds. None stands for a figure that there is nothing to make from."""

    branch: str
    days: int
    changes: int
    per_week: float
    lead_time: float | None
    timed: int
    """The changes that the lead time is taken from."""
    failures: int
    failure_rate: float | None
    time_to_restore: float | None
    lines: int
    rework: float | None
    turns: int
    sent_back: float | None


def measure(project: Project, since: float = 0) -> Delivery:
    git, now = Git(project), time.time()
    branch = next(filter(git.commit, MAIN_LINES), "") if project.top else ""
    if not branch:
        raise Problem(f"{project.root} has no commits to measure. Run this in a git repository.")
    since = since or now - USUAL_DAYS * DAY
    found = landings(git, branch, since)
    # A squashed or direct commit is written as it lands, so git does not know when its work began.
    leads = [landing.time - landing.began for landing in found if landing.time - landing.began > 60]
    outages = [landing.restored - landing.time for landing in found if landing.restored]
    lines, turns = sum(landing.added for landing in found), list(_turns(project, since))
    return Delivery(
        branch=git.text("rev-parse", "--abbrev-ref", branch),
        days=round((now - since) / DAY),
        changes=len(found),
        per_week=round(len(found) * 7 * DAY / max(now - since, DAY), 1),
        lead_time=_median(leads),
        timed=len(leads),
        failures=len(outages),
        failure_rate=_share(len(outages), len(found)),
        time_to_restore=_median(outages),
        lines=lines,
        rework=_share(sum(landing.reworked for landing in found), lines),
        turns=len(turns),
        sent_back=_share(sum(turns), len(turns)),
    )


def as_text(figures: Delivery) -> str:
    rows = [
        ("Frequency", f"{figures.per_week:g} a week", plural(figures.changes, "change")),
        (
            "Lead time",
            _span(figures.lead_time),
            f"from first commit to landing, of {figures.timed:,} that git can time",
        ),
        ("Change failure rate", _percent(figures.failure_rate), f"{figures.failures:,} reverted or soon fixed"),
        ("Time to restore", _span(figures.time_to_restore), "from landing to the revert or fix"),
        ("Rework", _percent(figures.rework), f"of {plural(figures.lines, 'new line')}, rewritten within three weeks"),
        ("Sent back", _percent(figures.sent_back), f"of {plural(figures.turns, 'turn')} that the gate judged"),
    ]
    return f"Delivery to {figures.branch} in the last {plural(figures.days, 'day')}\n\n{columns(rows)}"


def _turns(project: Project, since: float) -> Iterator[bool]:
    """For each turn that ended, whether the agent was sent back in it."""
    for ledger in (ledger for folder in worktrees(project) for ledger in Ledger.all_of(find(str(folder)))):
        sent_back = False
        for record in ledger.records() if ledger.last_written() >= since else ():
            if record["kind"] == "verdict" and ends_turn(record) and record["time"] >= since:
                if not record.get("blocked"):
                    yield sent_back
                sent_back = record.get("blocked", False)


def _median(values: Sequence[int]) -> float | None:
    return median(values) if values else None


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _percent(share: float | None) -> str:
    return "unknown" if share is None else f"{share:.1%}"


def _span(seconds: float | None) -> str:
    return "unknown" if seconds is None else span(seconds)
