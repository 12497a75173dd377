"""Applies the tools' safe fixes, and hands the rest to a person."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path

from nosayso import inbox
from nosayso.audit import ratchet, tool_runs
from nosayso.audit.fault import Fault
from nosayso.audit.report import Report
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside, write_whole
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project

MOST_QUEUED = 100


class Fix(Record):
    path: str
    before: bytes
    after: bytes

    @property
    def patch(self) -> bytes:
        name, old, new = os.fsencode(self.path), BytesIO(self.before).readlines(), BytesIO(self.after).readlines()
        lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name)
        return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def wanted(report: Report, everything: bool) -> list[Fault]:
    standings = ("new", "worse", "old") if everything else ("new", "worse")
    return [fault for fault in report.faults if fault.standing in standings and fault.action != "note"]


def work_out(report: Report, faults: Sequence[Fault]) -> list[Fix]:
    """The tools work on a copy, and only the files with one of these faults are taken from it."""
    fixable = [fault for fault in faults if fault.fixable]
    if not fixable:
        return []
    with tool_runs.copy_of(report.subject) as root:
        before = {fault.path: Path(root, fault.path).read_bytes() for fault in fixable}
        for job in report.jobs:
            if rules := {fault.rule.partition("/")[2] for fault in fixable if fault.tool == job.name}:
                job.execute(report.subject, root, job.tool["fix"], rules)
        fixes = [Fix(path, data, Path(root, path).read_bytes()) for path, data in before.items()]
    return [fix for fix in fixes if fix.after != fix.before]


def apply(project: Project, fixes: Sequence[Fix]) -> str:
    """Gives the file with the patch, by which they can be taken back."""
    for fix in fixes:
        if Path(project.root, fix.path).read_bytes() != fix.before:
            raise Problem(f"{fix.path} was edited meanwhile, so nothing was changed. Run this again.")
    state.write(record := project.state("audit", "fixes.patch"), b"".join(fix.patch for fix in fixes))
    for fix in fixes:
        write_whole(inside(project, fix.path), fix.after)
    return record


def left(report: Report, faults: Sequence[Fault], pending: Sequence[Fix]) -> Iterator[Fault]:
    """One for each finding that these faults make, and that no pending fix will mend."""
    chosen, paths = set(faults), {fix.path for fix in pending}
    groups = (group for group in report.groups if not any(one.fixable and one.path in paths for one in group))
    return (lead for lead, *_ in groups if lead in chosen)


def queue(report: Report, faults: Sequence[Fault]) -> None:
    for fault in faults[:MOST_QUEUED]:
        key = " ".join(ratchet.identity(fault, report.subject)._replace(around=""))
        inbox.alert(report.subject.project, "audit", key, fault.message, fault.path, fault.line)
