"""What `nosayso repair --audit` does."""

from __future__ import annotations

from collections.abc import Sequence

import click

from nosayso.audit import debt, fixes
from nosayso.audit.fault import Fault
from nosayso.audit.fixes import Fix
from nosayso.audit.report import Report
from nosayso.audit.request import prepare
from nosayso.audit.run import audit
from nosayso.cli.shared import here, is_unattended, project_here
from nosayso.kernel import render, state
from nosayso.kernel.finding import plural
from nosayso.kernel.process import quote
from nosayso.kernel.redact import redact
from nosayso.kernel.sandboxed import writable_state


def repair(everything: bool, dry_run: bool, as_json: bool) -> bool:
    """Whether nothing is left that fails the audit."""
    records = state.folder()
    with writable_state(here()):
        terms, request = prepare(project_here(), is_unattended())
        request = request.replace(records=records)
        is_kept = state.folder() == records
        project, record = terms.project, ""
        report = audit(project, terms.policy, request)
        mended = fixes.work_out(report, fixes.wanted(report, everything))
        if mended and not dry_run:
            record = fixes.apply(project, mended)
            report = audit(project, terms.policy, request)
        rest = list(fixes.left(report, fixes.wanted(report, everything), mended if dry_run else ()))
        if not dry_run:
            fixes.queue(report, rest)
        if report.stale and not dry_run:
            debt.rewrite(project, report.stale, ())
    click.echo(_json(report, mended, rest) if as_json else _text(report, mended, rest, record, dry_run, is_kept))
    return not report.blocks


def _json(report: Report, mended: Sequence[Fix], rest: Sequence[Fault]) -> str:
    fixed = [{"path": fix.path, "patch": fix.patch.decode(errors="replace")} for fix in mended]
    queued = [fault._asdict() for fault in rest[: fixes.MOST_QUEUED]]
    return render.as_json({"fixed": fixed, "queued": queued, "dropped": [entry.title for entry in report.stale]})


def _text(
    report: Report, mended: Sequence[Fix], rest: Sequence[Fault], record: str, dry_run: bool, is_kept: bool
) -> str:
    """Where the state folder is read-only, neither the patch nor the queue `is_kept`."""
    fixed, dropped, put = ("Would fix", "Would drop", "Would queue") if dry_run else ("Fixed", "Dropped", "Queued")
    lines = [
        fix.patch.decode(errors="replace").replace("\r", "").expandtabs(4) for fix in mended if dry_run or not is_kept
    ]
    lines += [f"{fixed} {fix.path}" for fix in mended]
    lines += [f"{dropped} the debt of {entry.title}, which is mended" for entry in report.stale]
    if not is_kept:
        lines += [f"Left for you: {fault.place}  {fault.message}" for fault in rest[: fixes.MOST_QUEUED]]
    elif rest:
        share = f"the first {fixes.MOST_QUEUED} of " * (len(rest) > fixes.MOST_QUEUED)
        lines.append(f"{put} {share}{plural(len(rest), 'finding')} for you, in `nosayso inbox`")
    if record and is_kept:
        folder = report.subject.project.folder
        lines.append(
            f"To take the fixes back: git apply -R{folder and f' --directory={quote(folder)}'} {quote(record)}"
        )
    return render.inert(redact("\n".join(lines))) or "Nothing to change."
