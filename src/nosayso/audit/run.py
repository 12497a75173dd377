"""One audit: find the faults, then tell the new from the old and the accepted."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache

from nosayso.audit import debt, dimensions, ratchet, tool_plan, tool_runs, totals
from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault, Found, Gap
from nosayso.audit.report import Report
from nosayso.audit.request import Request
from nosayso.audit.subject import Subject
from nosayso.audit.tools import Job
from nosayso.kernel.base import commit_of, fork_point
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.kernel.tree import Tree, Workspace


def audit(project: Project, policy: Policy, request: Request) -> Report:
    began, (now, base) = time.monotonic(), _subjects(Workspace(project), policy, request)
    wanted, entries = dimensions.chosen(request.only, now), debt.load(now)
    jobs, gaps = tool_plan.plan(now, wanted, request.run)
    found = _of_files(now, base, wanted, jobs)
    live, idle = dimensions.of_machine(wanted, now, base, request.records)
    gaps, earlier = [*gaps, *found.gaps], debt.load(base) if base else None
    faults, spare = debt.settle([*found.faults, *live], entries, earlier or (), now)
    is_whole = not request.only and now.off.isdisjoint(dimensions.every())
    stale = [entry for entry in spare if is_whole and _was_sought(entry, now, jobs, gaps)]
    faults += debt.faults(entries, stale, earlier) if "debt" in wanted else ()
    report = Report(
        subject=now,
        base=request.base if base else "",
        dimensions=list(wanted),
        idle=idle if entries else [*idle, "debt"],
        faults=sorted(_as_set(faults, now, request.within), key=lambda fault: (fault.path, fault.line)),
        gaps=list(dict.fromkeys(gaps)),
        jobs=jobs,
        stale=stale,
        seconds=time.monotonic() - began,
    )
    if not any((request.only, request.within, request.revision)):
        totals.note(project, totals.of(report))
    return report


def _subjects(workspace: Workspace, policy: Policy, request: Request) -> tuple[Subject, Subject | None]:
    """Where nothing has changed, the two are one."""
    tree = Tree(commit_of(workspace.git, request.revision), {}) if request.revision else workspace.capture(keep=False)
    commit = request.base and fork_point(workspace.git, request.base, tree.head)
    now = Subject(workspace, policy, tree, bool(request.revision), request.online)
    if not commit or (commit == tree.head and not tree.files):
        return now, now if commit else None
    return now, Subject(workspace, policy, Tree(commit, {}), True, request.online)


def _of_files(now: Subject, base: Subject | None, wanted: Mapping[str, Dimension], jobs: Sequence[Job]) -> Found:
    """Our own work is done while the tools run."""
    wait = tool_runs.start(jobs, now, wanted)
    own = dimensions.of_files(wanted, now)
    earlier = dimensions.of_files(wanted, base).faults if own.faults and base and base is not now else []
    answers = wait()
    if base is None or base is now:
        faults, gaps = Found.joined([own, *answers.values()])
        return Found([fault._replace(standing="old" if base else "new") for fault in faults], gaps)
    changes = now.changes(base)
    needed = [job for job, found in answers.items() if found.faults and (not job.marker or job.marker in base.paths)]
    for job, then in tool_runs.start(needed, base, wanted)().items():
        earlier += then.faults
        if then.gaps and not answers[job].gaps:
            gap = job.gap(f"It could not tell new from old. At the base: {then.gaps[0].reason}")
            answers[job] = Found([_doubtful(fault, fault.path in changes) for fault in answers[job].faults], [gap])
    faults, gaps = Found.joined([own, *answers.values()])
    return Found(ratchet.against(faults, now, earlier, base, changes), gaps)


def _doubtful(fault: Fault, is_changed: bool) -> Fault:
    return fault._replace(action="warn") if is_changed else fault._replace(standing="old")


def _was_sought(entry: debt.Entry, now: Subject, jobs: Sequence[Job], gaps: Sequence[Gap]) -> bool:
    """An entry is not stale merely because nothing looked for its fault."""
    tool, is_of_tool, _ = entry.rule.partition("/")
    is_missed = any(gap.name.split()[0] == tool for gap in gaps) or entry.path in now.survey.skipped
    return not is_missed and (not is_of_tool or any(job.name == tool for job in jobs))


def _as_set(faults: Iterable[Fault], now: Subject, within: Sequence[str]) -> Iterator[Fault]:
    """As the settings have them. Of `off`, `warn` and `stop`, the first that names a fault holds."""
    excluded = compile_globs(now.patterns("exclude"))
    folders = tuple(f"{path}/".lstrip("/") for path in within or [""])

    listed = [(key, str(item).strip().lower()) for key in ("off", "warn", "stop") for item in now.settings[key]]
    patterns = [(key, *item.partition(" in ")[::2]) for key, item in listed]

    @cache
    def settings(*names: str) -> list[tuple[str, str]]:
        named = (one for one in patterns if any(fnmatchcase(name.lower(), one[1]) for name in names))
        return [(key, place or "*") for key, _, place in named]

    for fault in faults:
        places = settings(fault.rule, fault.dimension, fault.tool)
        key = next((key for key, place in places if fnmatchcase(fault.path.lower(), place)), "")
        if key == "off" or in_globs(fault.path, excluded) or not f"{fault.path}/".startswith(folders):
            continue
        yield fault._replace(action="warn" if key == "warn" else "stop") if key and fault.action != "note" else fault
