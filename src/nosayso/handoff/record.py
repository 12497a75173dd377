"""The hand-off. Facts come from the ledger and the tree; an agent's words can only own up to unfinished work."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from nosayso.handoff.trail import Trail
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.event import Event
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Record
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.kernel.session import Session
from nosayso.kernel.tree import CLOCK_SLACK, Tree, Workspace, changed_at
from nosayso.work import stock, undone
from nosayso.work.limits import work_first

FILE = "HANDOFF.md"
MOST_LISTED = 200


class Handoff(Record):
    run: str
    agent: str
    time: float
    why: str
    """cut, failing or admitted; empty if nothing was left unfinished."""
    asked: str
    files: Sequence[str]
    """The agent's changes that have not passed the gate."""
    passed: Sequence[str]
    running: str
    plan: str
    said: str
    receipt: str
    failing: Sequence[str]
    tree: Tree
    later: Sequence[str]
    """The files of `tree` that were changed after the run's last event."""


class Note(Record):
    text: str
    time: float


def of(project: Project, policy: Policy, ledger: Ledger, trail: Trail) -> Handoff:
    """The one that was written at the run's last event, or else one drawn up now."""
    kept = state.load(_file(ledger))
    if kept.pop("size", None) == ledger.size() and kept.pop("undone", {}) == undone.of(ledger):
        return Handoff(**kept).replace(tree=Tree(**kept["tree"]))
    workspace, event = Workspace(project), Event("end", trail.agent, ledger.name, trail.time, project.root)
    work = stock.settle(event, Session(project, policy, ledger, lambda: None), workspace)
    head = workspace.git.text("rev-list", "-1", f"--before=@{int(trail.time)}", "HEAD") or work.seen.head
    return Handoff(
        run=ledger.name,
        agent=trail.agent,
        time=trail.time,
        why=_why(trail, work),
        asked=_brief(work.prompt, 1000),
        files=work_first(work.own),
        passed=work_first(path for path in work.accepted if not (path in work.own or trail.undone))[:MOST_LISTED],
        running=_brief(trail.running, 200),
        plan=trail.plan,
        said=_brief(trail.said, 600),
        receipt=trail.receipt.removeprefix("nosayso "),
        failing=trail.failing,
        tree=work.seen.replace(head=head),
        later=[] if trail.running else [path for path in work.seen.files if _is_later(workspace, path, trail.time)],
    )


def keep(ledger: Ledger, handoff: Handoff) -> None:
    state.save(_file(ledger), handoff.fields() | {"size": ledger.size(), "undone": undone.of(ledger)})


def _why(trail: Trail, work: stock.Work) -> str:
    if trail.in_turn and work.own:
        return "cut"
    if trail.receipt.startswith("nosayso ✗") if trail.undone else work.open:
        return "failing"
    if not (trail.said and (work.own or work.accepted)):
        return ""
    from nosayso.gate import claims

    return "admitted" if claims.read(trail.said).unfinished else ""


class Drift(Record):
    """What has happened to the repository since a hand-off."""

    remark: str = ""
    """Empty while it is fresh."""
    overtaken: bool = False
    """Its files have since been committed or put back, so somebody has dealt with it."""


def drift_of(project: Project, handoff: Handoff) -> Drift:
    workspace = Workspace(project)
    now = workspace.capture(handoff.tree, keep=False)
    try:
        paths = sorted({*handoff.later, *(change.path for change in workspace.changes(handoff.tree, now))})
    except Problem:
        return Drift("its commit is gone", overtaken=True)
    paths = [path for path in paths if os.path.basename(path) != FILE]
    moved = ["HEAD has moved"] if now.head != handoff.tree.head else []
    changed = [f"{listed(paths, 2)} changed"] if paths else []
    remark, own = " and ".join(moved + changed), handoff.files or handoff.passed
    return Drift(remark, bool(remark) and now.files.keys().isdisjoint(own))


def listed(items: Sequence[str], most: int) -> str:
    rest = f" and {plural(len(items) - most, 'other')}" if len(items) > most else ""
    return ", ".join(one_line(redact(item), 100) for item in items[:most]) + rest


def note_of(project: Project) -> Note | None:
    return Note(**fields) if (fields := state.load(note_file(project))) else None


def new_note(text: str, now: float) -> Note:
    return Note(_brief(text, 1000), now)


def note_file(project: Project) -> str:
    return project.state("handoff", "note.json")


def _brief(text: str, width: int) -> str:
    return one_line(" ".join(redact(text[: 8 * width]).split()), width)


def _is_later(workspace: Workspace, path: str, moment: float) -> bool:
    with suppress(OSError):
        return changed_at(os.lstat(os.path.join(workspace.top, path))) > moment + CLOCK_SLACK
    return False


def _file(ledger: Ledger) -> str:
    return os.path.join(ledger.folder, "handoff.json")
