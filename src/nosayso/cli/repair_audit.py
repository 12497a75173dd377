"""What `nosayso repair --audit` does."""

from __future__ import annotations

import click

from nosayso.audit import debt, fixes
from nosayso.audit.run import audit
from nosayso.checks.process import quote
from nosayso.cli.audit import prepare
from nosayso.cli.shared import here, writable_state
from nosayso.kernel import render
from nosayso.kernel.finding import plural
from nosayso.kernel.redact import redact


def repair(everything: bool, dry_run: bool, as_json: bool) -> bool:
    """Whether nothing is left that fails the audit."""
    with writable_state(here()):
        terms, request = prepare(None, None, False, "base")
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
    queued, patch = rest[: fixes.MOST_QUEUED], b"".join(fix.patch for fix in mended).decode(errors="replace")
    if as_json:
        done = {"fixed": [fix.path for fix in mended], "patch": patch, "queued": [fault._asdict() for fault in queued]}
        click.echo(render.as_json(done | {"dropped": [entry.title for entry in report.stale]}))
        return not report.blocks
    fixed, dropped, put = ("Would fix", "Would drop", "Would queue") if dry_run else ("Fixed", "Dropped", "Queued")
    lines = [patch.replace("\r", "").expandtabs(4)] if dry_run and patch else []
    lines += [f"{fixed} {fix.path}" for fix in mended]
    lines += [f"{dropped} the debt of {entry.title}, which is mended" for entry in report.stale]
    share = f"{len(queued)} of {len(rest):,} findings" if len(rest) > len(queued) else plural(len(rest), "finding")
    lines += [f"{put} {share} for you. `nosayso inbox` lists them."] * bool(rest)
    folder = f" --directory={quote(project.folder)}" if project.folder else ""
    lines += [f"To take the fixes back: git apply -R{folder} {quote(record)}"] * bool(record)
    click.echo(render.inert(redact("\n".join(lines))) or "Nothing to change.")
    return not report.blocks
