"""How each repository stands. It changes nothing in any of them, and never uses the network."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial

from nosayso.audit import totals
from nosayso.fleet import loosening, pin
from nosayso.fleet.registry import Member
from nosayso.fleet.team import Team
from nosayso.fleet.visit import visit
from nosayso.gate import pause
from nosayso.githooks.setup import whole_health
from nosayso.install.checkout import git_of
from nosayso.kernel import policy, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.kernel.parallel import spread
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.log.index import summarise

TREND = 12
"""Audits that a row tells of."""


class Drift(Record):
    source: str
    commit: str = ""
    """The pin; empty if the project should extend the source and does not."""
    behind: int | None = None
    """Commits to the policy since the pin, as last fetched. None if this machine has not fetched that commit."""
    edited: Sequence[str] = ()
    loosened: Sequence[str] = ()
    branch: str = ""
    """One that `sync` has made, and that would bring the policy up to date."""

    @property
    def words(self) -> str:
        found = {"missing": not self.commit, f"{self.behind} behind": self.behind, "edited": self.edited}
        found["loosened"] = self.loosened
        return ", ".join(filter(found.get, found)) or ("pinned" if self.behind is None else "current")


class Status(Record):
    name: str
    path: str
    problem: str = ""
    """Why it could not be looked at, and what to do. The other fields are then empty."""
    hooks: str = ""
    """`active`, `faulty` (some are, or some command is not trusted), `inactive`, `paused` or `none`."""
    agents: Sequence[str] = ()
    """Those whose hooks are active; `git` is one."""
    policy: Drift | None = None
    audits: Sequence[Json] = ()
    """The oldest first, each with `time`, `outcome` and its number of `findings`."""
    last_run: Json | None = None
    """A `log.index.Summary`, with the `time` of its last record, and its `damage`."""
    faults: Sequence[str] = ()
    """All that needs attention, each with what to do."""


class _Fetched(Record):
    """What this machine's copy of a team's repository says of one pin."""

    head: str
    behind: int
    files: dict[str, str]


def statuses(members: Sequence[Member]) -> list[Status]:
    """What all of a team's projects have in common is worked out once."""
    fetched, rows = cache(_fetched), []
    for row, seals in spread(_visit, members, "Repositories"):
        if drift := row.policy:
            drift = _against(fetched(drift.source, drift.commit), drift, seals)
        rows.append(row.replace(policy=drift, faults=[*row.faults, *(_advice(drift) if drift else ())]))
    return rows


def _fetched(source: str, commit: str) -> _Fetched | None:
    with suppress(Problem):
        if (team := Team(source)).is_fetched:
            head, files = team.at(), team.at(commit).pin.files if commit else {}
            with suppress(Problem):  # A head that is refused is told of by `sync`.
                if not commit or head.pin.files == files:
                    return _Fetched(head.commit, 0, files)
            return _Fetched(head.commit, len(team.changes(commit, head.commit)) or 1, files)
    return None


def _against(team: _Fetched | None, drift: Drift, seals: dict[str, str]) -> Drift:
    """Edits are judged again by the team's own files, since the pin may be edited too."""
    if not (team and drift.branch.startswith(pin.branch_for(team.head))):
        drift = drift.replace(branch="")
    if team and drift.commit:
        return drift.replace(behind=team.behind, edited=pin.differing(team.files, seals))
    return drift


def _visit(member: Member) -> tuple[Status, dict[str, str]]:
    def failed(cause: str) -> tuple[Status, dict[str, str]]:
        return Status(member.name, member.path, cause, faults=[cause]), {}

    return visit(member, partial(_examine, member), failed, quick=True)


def _examine(member: Member, project: Project) -> tuple[Status, dict[str, str]]:
    loaded, seals = policy.load(project), pin.seals_in(project)
    hooks, agents, faults = _hooks(project, loaded)
    drift, audits, run = None, [], _last_run(project)
    with _told_in(faults):
        drift = _drift(member, project, loaded, seals)
    with _told_in(faults):
        audits = _audits(project)
    if run and run["damage"]:
        faults.append(f"The last run's record is damaged: {run['damage']}. Run `nosayso verify`.")
    if audits and audits[-1]["outcome"] == "failed":
        faults.append("The last audit failed. Run `nosayso audit`.")
    return Status(member.name, member.path, "", hooks, agents, drift, audits, run, faults), seals


@contextmanager
def _told_in(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        faults.append(str(problem))


def _hooks(project: Project, loaded: Policy) -> tuple[str, list[str], list[str]]:
    health, paused = whole_health(project, loaded), pause.reason(project)
    installed = [(one.site.agent, one.faults) for one in health.hooks]
    installed += [("git", [one.fault for one in health.git_hooks if one.fault])] if health.git_hooks else []
    active = sorted({agent for agent, faults in installed if not faults})
    faults = [*dict.fromkeys(f"{agent}: {fault}" for agent, faults in installed for fault in faults), *health.faults]
    faults += [f"The gate is {paused}. `nosayso pause --end` ends that."] if paused else []
    states = {"none": not installed, "inactive": not active, "faulty": not health.is_well, "paused": paused}
    return next(filter(states.get, states), "active"), active, faults


def _drift(member: Member, project: Project, loaded: Policy, seals: dict[str, str]) -> Drift | None:
    if not (pinned := pin.of(project)):
        return Drift(member.team, branch=_offered(project)) if member.team else None
    loosened = [] if loaded.problem else loosening.of(project, loaded)
    edited = pin.differing(pinned.files, seals)
    return Drift(pinned.source, pinned.commit, None, edited, loosened, _offered(project, pinned.commit))


def _offered(project: Project, taken: str = "") -> str:
    branch: str = state.load(project.state(pin.LAST_OFFER)).get("branch", "")
    is_news = branch and not (taken and branch.startswith(pin.branch_for(taken)))
    return branch if is_news and git_of(project).commit(f"refs/heads/{branch}") else ""


def _advice(drift: Drift) -> Iterator[str]:
    update = f"Merge the branch `{drift.branch}`" if drift.branch else "Run `nosayso fleet sync`, and merge its branch"
    if not drift.commit:
        yield f"It does not extend the team's policy. {update}."
    if drift.behind:
        yield f"Its policy is {plural(drift.behind, 'commit')} behind. {update}."
    if drift.edited:
        yield f"Edited in {pin.FOLDER}: {few(drift.edited)}. Undo that, and make the change in {pin.OWN} itself."
    if drift.loosened:
        yield f"Looser than the team: {few(drift.loosened)}. See {pin.OWN}/config.toml."


def few(phrases: Sequence[str], most: int = 3) -> str:
    return "; ".join([*phrases[:most], *[f"and {len(phrases) - most} more"] * (len(phrases) > most)])


def findings_in(audit: Json) -> int:
    """Of one of `totals.history`."""
    return sum(tally[key] for tally in audit["dimensions"].values() for key in ("new", "old", "accepted"))


def _audits(project: Project) -> list[Json]:
    kept = totals.history(project)[-TREND:]
    return [{"time": one["time"], "outcome": one["outcome"], "findings": findings_in(one)} for one in kept]


def _last_run(project: Project) -> Json | None:
    if not (ledger := next((one for one in Ledger.all_of(project) if one.name != PERSON), None)):
        return None
    return summarise(ledger).fields() | {"time": ledger.last_written(), "damage": next(iter(ledger.verify()), "")}
