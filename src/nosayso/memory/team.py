"""The upkeep of a team's log. It changes only by pull request, so each step here makes a plan and not an edit."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project
from nosayso.kernel.proposal import Proposal, propose
from nosayso.memory import merging, registry, sync
from nosayso.memory.bundle import Bundle, changed, deprecation
from nosayso.memory.crossing import crossed
from nosayso.memory.entry import Entry
from nosayso.memory.registry import Source
from nosayso.memory.trust import TRUST

PRIVATE = "private"
"""The tag of an entry that is never harvested, nor put in a shared index."""
_REVIEW = "Merging makes no entry human-reviewed. To vouch for one, run `nosayso memory verify ID` on this branch."


class Step(Record):
    verb: str
    """`add`, `merge` or `deprecate`."""
    entry: Entry
    why: str


class Plan(Record):
    repository: Project
    job: str
    steps: list[Step]
    skipped: Sequence[str] = ()

    def propose(self, publish: bool = False) -> Proposal:
        files = {self._path(step.entry): step.entry.document.text.encode(errors="replace") for step in self.steps}
        first = self.steps[0].entry
        title = f"Share: {first.title}" if self.job == "share" else f"{self.job.title()} the team's memory"
        branch = f"memory/{self.job}-{first.id[-6:] if self.job == 'share' else time.strftime('%Y-%m-%d')}"
        lines = (
            f"- {step.verb.title()} `` {_as_code(step.entry.id)} ``: `` {_as_code(step.why)} ``" for step in self.steps
        )
        return propose(self.repository, branch, files, one_line(title, 72), "\n".join([*lines, "", _REVIEW]), publish)

    def _path(self, entry: Entry) -> str:
        if (path := self.repository.relative(entry.document.file)) is None:
            raise Problem(f"{entry.document.file} lies outside {self.repository.root}. Make the link to it a folder.")
        return path


def share(project: Project, entry: Entry, team: Source) -> Plan:
    """Of one entry that somebody has chosen."""
    if entry.status == "deprecated" or entry.is_expired(time.time()):
        raise Problem(f"`{entry.id}` is no longer in force, so it is not shared. Add one that is.")
    if team.checkout and not os.path.isdir(team.checkout):
        raise Problem(f"there is no copy of `{team.name}` yet. Run `nosayso memory sync`.")
    bundle = _bundle(team.checkout) if team.folder == team.checkout else Bundle(team.folder)
    copy, top = crossed(entry, bundle, [project.root]), os.path.realpath(team.checkout)
    repository, marks = Project(top, top) if team.checkout else project, merging.marks(copy)
    if twin := next((one for one in bundle.entries() if merging.marks(one) & marks), None):
        return Plan(repository, "share", [], [f"`{team.name}` has this already, as `{twin.id}` ({twin.status})."])
    return Plan(repository, "share", [Step("add", copy, f"{copy.title}; {copy.trust} until it is reviewed here")])


def harvest(project: Project, seconds: float = sync.SECONDS) -> Plan:
    """Fetches the projects that the team's repository lists as its own, and says what `curate` would take from them."""
    sources, deadline = registry.checked(project, "projects"), time.monotonic() + seconds
    if not sources:
        raise Problem("no project is listed. Give each a [projects.NAME] with its `url`, in .nosayso/sources.toml.")
    with ThreadPoolExecutor(min(len(sources), 8)) as pool:
        rows = list(pool.map(lambda source: sync.refreshed(project, source, deadline), sources))
    skipped = [f"`{row.name}` is {row.status}: {row.cause}" for row in rows if row.cause]
    bundle = _bundle(project.root)
    harvested = _harvested(project, bundle, list(bundle.entries()), skipped)
    return Plan(project, "harvest", [Step("add", entry, f"from {name}") for name, entry in harvested], skipped)


def curate(project: Project, is_same: Callable[[Entry, Entry], bool] | None = None) -> Plan:
    """Takes in the last harvest, and merges duplicates. What two projects have each learned is machine-confirmed."""
    bundle, skipped, now = _bundle(project.root), list[str](), time.time()
    present = list(bundle.entries(skipped))
    in_force = [entry for entry in present if entry.status != "deprecated" and not entry.is_expired(now)]
    in_force.sort(key=lambda entry: (-TRUST.index(entry.trust), entry.status == "draft", entry.written))
    harvested = _harvested(project, bundle, present, skipped)
    project_of, steps = {id(entry): name for name, entry in harvested}, []
    groups = list(merging.groups([*in_force, *(entry for _, entry in harvested)]))
    for keeper, *others in merging.joined(groups, is_same) if is_same else groups:
        after = merging.merged(keeper, others)
        if id(keeper) in project_of:
            names = list(dict.fromkeys(project_of[id(entry)] for entry in (keeper, *others)))
            agreed = len(names) > 1 and after.body == keeper.body
            after = merging.confirmed(after) if agreed else after
            steps.append(Step("add", after, f"from {' and '.join(names)}; {after.trust}"))
        elif after.document.text != keeper.document.text:
            steps.append(Step("merge", after, f"takes in {plural(len(others), 'duplicate')}; {after.trust}"))
        retired = (other for other in others if id(other) not in project_of)
        steps += [_retire(other, f"a duplicate of {keeper.id}", keeper.id) for other in retired]
    return Plan(project, "curate", steps, skipped)


def prune(project: Project) -> Plan:
    skipped, now = list[str](), time.time()
    entries = (entry for entry in _bundle(project.root).entries(skipped) if entry.status != "deprecated")
    steps = [
        _retire(entry, f"expired on {entry.text('stale_after')[:10]}") for entry in entries if entry.is_expired(now)
    ]
    return Plan(project, "prune", steps, skipped)


def is_for_others(entry: Entry) -> bool:
    return entry.status != "draft" and PRIVATE not in map(str.lower, entry.tags)


def _harvested(project: Project, bundle: Bundle, present: list[Entry], skipped: list[str]) -> list[tuple[str, Entry]]:
    """The projects' entries that the team lacks, each with its project. What it has deprecated does not come back."""
    known, harvested = {mark for entry in present for mark in merging.marks(entry)}, []
    for source in registry.checked(project, "projects"):
        for entry in filter(is_for_others, Bundle(source.folder).entries(skipped)):
            if entry.status == "deprecated" or entry.is_expired(time.time()) or entry.origin in known:
                continue
            try:
                copy = crossed(entry, bundle, home=source.name)
            except Problem as problem:
                skipped.append(str(problem))
            else:
                harvested += [] if merging.marks(copy) & known else [(source.name, copy)]
    return harvested


def _retire(entry: Entry, why: str, successor: str = "") -> Step:
    return Step("deprecate", changed(entry, deprecation(why, successor)), why)


def _bundle(checkout: str) -> Bundle:
    """A repository with no entry yet gets its bundle where a project has it."""
    found = Bundle(registry.bundle_in(checkout))
    return found if next(found.entries(), None) else Bundle(os.path.join(checkout, registry.BUNDLE))


def _as_code(text: str) -> str:
    return one_line(text).replace("`", "'")
