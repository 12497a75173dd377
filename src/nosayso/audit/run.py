"""One audit: find the faults, then tell the new from the old and the accepted."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache

from nosayso.audit import bench, debt, dimensions, ratchet, tools, totals
from nosayso.audit.fault import Fault, Gap
from nosayso.audit.report import Report
from nosayso.audit.subject import Subject, pack
from nosayso.audit.tools import Job
from nosayso.kernel.base import commit_of, fork_point
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.lean import Record
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.kernel.tree import Tree, Workspace


class Request(Record):
    base: str = "HEAD"
    """Empty for none: then every fault that is not accepted is new."""
    revision: str = ""
    """A commit to audit in place of the working tree. The dimensions about this machine are then left out."""
    only: Sequence[str] = ()
    within: Sequence[str] = ()
    """The files and folders to tell of. All are read in any case."""
    run: bool = False
    """Whether tools may run the project's code."""
    online: bool = False


def audit(project: Project, policy: Policy, request: Request) -> Report:
    began, workspace, settings = time.monotonic(), Workspace(project), policy.settings["audit"]
    tree = Tree(commit_of(workspace.git, request.revision), {}) if request.revision else workspace.capture(keep=False)
    now = Subject(workspace, policy, tree, bool(request.revision), request.online)
    commit = fork_point(workspace.git, request.base, tree.head) if request.base else ""
    base = now if commit else None
    if commit and (commit != tree.head or tree.files):
        base = Subject(workspace, policy, Tree(commit, {}), True, request.online)
    names = dimensions.chosen(request.only, now)
    of_tree = [name for name in names if not pack()["dimensions"][name].get("live")]
    faults, gaps, jobs = _of_tree(now, base, of_tree, request.run)
    since = int(workspace.git.text("log", "-1", "--format=%ct", commit) or 0) if commit else 0
    live = {name: dimensions.live(name, now, since) for name in names if name not in (*of_tree, "debt")}
    faults += [fault for found in live.values() for fault in found or ()]
    entries = debt.load(now)
    faults, used = _accepted(faults, entries, now)
    is_whole = not request.only and not any(name in settings["off"] for name in pack()["dimensions"])
    stale = [entry for entry in entries if entry not in used and _was_sought(entry, is_whole, jobs, gaps)]
    if "debt" in names:
        earlier = base and debt.load(base)
        faults += [fault._replace(dimension="debt") for fault in debt.faults(entries, stale, earlier)]
    idle = [name for name, found in live.items() if found is None] + ["debt"] * (not entries)
    report = Report(
        subject=now,
        base=request.base if commit else "",
        dimensions=names,
        idle=idle,
        faults=sorted(_tuned(_within(faults, request.within), now), key=lambda fault: (fault.path, fault.line)),
        gaps=list(dict.fromkeys(gaps)),
        jobs=jobs,
        stale=stale,
        seconds=time.monotonic() - began,
    )
    if not (request.only or request.within or request.revision):
        totals.note(report)
    return report


def _of_tree(
    now: Subject, base: Subject | None, names: Sequence[str], run: bool
) -> tuple[list[Fault], list[Gap], list[Job]]:
    planned = list(tools.plan(now, names, run))
    jobs = [job for job in planned if isinstance(job, Job)]
    wait = bench.start(jobs, now)
    faults, gaps = _parted([*planned, *dimensions.find(names, now)], names)
    earlier = _parted(dimensions.find(names, base), names)[0] if base and base is not now else []
    answers = {job: _parted(found, names) for job, found in wait().items()}
    faults += [fault for found, _ in answers.values() for fault in found]
    gaps += [gap for _, found in answers.values() for gap in found]
    if base is None or base is now:
        return [fault._replace(standing="old" if base else "new") for fault in faults], gaps, jobs
    needed = [job for job, (found, _) in answers.items() if found and (not job.marker or job.marker in base.files)]
    for job, found in bench.start(needed, base)().items():
        theirs, missed = _parted(found, names)
        earlier += theirs
        if missed and not answers[job][1]:  # Whether its findings are new is not known, so none of them may block.
            gaps.append(job.gap(f"It could not tell new from old. At the base: {missed[0].reason}"))
            doubtful = {fault for fault in answers[job][0] if base.ids.get(fault.path) != now.ids[fault.path]}
            earlier += [fault for fault in answers[job][0] if fault not in doubtful]
            faults = [fault._replace(action="warn") if fault in doubtful else fault for fault in faults]
    return ratchet.against(faults, now, earlier, base), gaps, jobs


def _parted(found: Iterable[object], names: Sequence[str]) -> tuple[list[Fault], list[Gap]]:
    found = list(found)
    faults = [one for one in found if isinstance(one, Fault) and one.dimension in names]
    return faults, [one for one in found if isinstance(one, Gap)]


def _accepted(faults: list[Fault], entries: Sequence[debt.Entry], now: Subject) -> tuple[list[Fault], set[debt.Entry]]:
    """The faults with their standing, and the entries that still stand for one."""
    rules = {entry.rule for entry in entries}
    places = sorted((at for at, fault in enumerate(faults) if fault.rule in rules), key=lambda at: faults[at].standing)
    known = [ratchet.identity(faults[at], now)._replace(around="") for at in places]
    pairs = ratchet.pair(known, [entry.identity for entry in entries])
    accepted = {places[at] for at in pairs}
    judged = [fault._replace(standing="accepted") if at in accepted else fault for at, fault in enumerate(faults)]
    return judged, {entries[at] for at in pairs.values()}


def _was_sought(entry: debt.Entry, is_whole: bool, jobs: Sequence[Job], gaps: Sequence[Gap]) -> bool:
    """An entry is not stale merely because nothing looked for its fault."""
    tool, slash, _ = entry.rule.partition("/")
    missed = {gap.name.partition(" in ")[0] for gap in gaps}
    return is_whole and tool not in missed and (not slash or any(job.name == tool for job in jobs))


def _within(faults: Iterable[Fault], paths: Sequence[str]) -> Iterator[Fault]:
    folders = tuple(f"{path}/".lstrip("/") for path in paths or [""])
    return (fault for fault in faults if f"{fault.path}/".startswith(folders))


def _tuned(faults: Iterable[Fault], now: Subject) -> Iterator[Fault]:
    """`off`, `warn` and `stop` name rules, dimensions or tools, with `*` as in a shell. The mildest wins."""
    excluded = compile_globs(now.patterns("exclude"))

    @cache
    def setting(*names: str) -> str:
        lists = (
            (key, str(pattern).strip().lower()) for key in ("off", "warn", "stop") for pattern in now.settings[key]
        )
        return next((key for key, pattern in lists if any(fnmatchcase(name.lower(), pattern) for name in names)), "")

    for fault in faults:
        key = setting(fault.rule, fault.dimension, fault.tool)
        if key != "off" and not (excluded and in_globs(fault.path, excluded)):
            is_set = key and fault.action != "note"
            yield fault._replace(action="warn" if key == "warn" else "stop") if is_set else fault
