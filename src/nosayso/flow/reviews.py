"""A stage's review. Only a blocking verdict holds a stage: a judge that is absent or broken leaves it unchecked."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from nosayso.flow import evidence, plan, prose, report
from nosayso.flow.routes import Stage, reaches
from nosayso.flow.run import Run
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.lean import Json, digest, to_json
from nosayso.kernel.redact import redact
from nosayso.kernel.sandboxed import writable_state

UNTRUSTED = "`nosayso init` has not trusted the project's judge"


def review(run: Run, stage: Stage, note: str, checks: Sequence[Json]) -> tuple[list[Finding], str]:
    """What blocks, and the outcome in a few words. Nothing is sent unless the person has set up or trusted a judge."""
    if not reaches(run.flow.start["size"], stage.review) or _is_uneventful(run, stage):
        return [], ""
    from nosayso.review import roles
    from nosayso.review.run import Request, review, settings_of

    kind, base, paths = _subject(run, stage)
    files = [os.path.join(run.project.root, path) for path in paths]
    subject, plea = _subject_mark(run, stage, files), digest(note)[:12]
    # Asked often enough, a judge passes anything.
    earlier = [record for record in run.flow.all("faulted") if record["subject"] == subject]
    if earlier and (not note or any(record["plea"] == plea for record in earlier)):
        return [
            evidence.missing(f"The review blocked this very work. {report.WAY_ON}", *earlier[-1]["findings"])
        ], "failed"
    try:
        settings = settings_of(run.project, is_asked=False)
        named = roles.resolve(settings)
        if not (files and (named.judges or named.gateway)):
            lack = UNTRUSTED if run.terms.policy.settings["review"]["judge"] else "no judge is configured"
            return [], f"unchecked: {lack if files else 'nothing has changed'}"
        results = [f"{check['run']}: {check['outcome']}" for check in checks or _standing_checks(run)]
        told = [(title, "\n".join(lines)) for title, lines in _background(run, stage, note) if lines]
        request = Request(kind, files, base, run.flow.start["intent"], is_asked=False, checks=results, background=told)
        with writable_state(run.project):
            result = review(run.project, request)
    except (Problem, OSError) as error:
        return [], f"unchecked: {one_line(str(error))}"
    if result.outcome == "unchecked":
        return [], f"unchecked: {one_line(next(f.message for f in result.findings if f.outcome == 'unchecked'))}"
    if faults := [finding for finding in result.findings if finding.outcome == "failed"]:
        said = [redact(one_line(fault.message)) for fault in faults]
        run.record("faulted", subject=subject, plea=plea, findings=said)
    return faults, result.outcome


def _is_uneventful(run: Run, stage: Stage) -> bool:
    """The flow offers that form itself, and a judge would fault it for naming no cause."""
    return stage.remember and prose.is_uneventful(prose.page_of(run.text(run.artifact(stage))), stage)


def _standing_checks(run: Run) -> list[Json]:
    """Those of the last step that ran any, unless the work has changed since."""
    last = next((record for record in reversed(run.flow.all("closed")) if "tree" in record), None)
    return last.get("checks", []) if last and evidence.work(run, last["tree"]).mark == last["tree"] else []


def _background(run: Run, stage: Stage, note: str) -> Iterator[tuple[str, Sequence[str]]]:
    """What the work is to be held against, and the author's answer to a block."""
    if "spec" not in stage.gates:
        yield "The requirements", [requirement.block.strip() for requirement in run.requirements]
    if "plan" not in stage.gates:
        yield "The tasks", list(run.flow.plan)
    if stage.remember:
        yield "What went wrong, by the record", report.troubles(run.flow)
    if note and (findings := report.objections(run.flow)):
        yield "What the last review found, and the author's answer, which is only a claim", [*findings, note]


def mark(run: Run) -> str:
    """A hash of the work that a review is shown."""
    return str(evidence.work(run, run.flow.start["tree"]).mark["work"])


def renewed(run: Run, note: str, checks: Sequence[Json]) -> tuple[list[Finding], str]:
    """At a flow's end: work that has changed since a judge passed it is reviewed again."""
    passed = [record for record in run.flow.all("closed") if "reviewed" in record]
    if not passed or passed[-1]["reviewed"] == mark(run):
        return [], ""
    return review(run, next(stage for stage in run.stages if stage.name == passed[-1]["stage"]), note, checks)


def _subject_mark(run: Run, stage: Stage, files: list[str]) -> str:
    if stage.is_work:
        return mark(run)
    documents = (one for file in map(Path, files) for one in (file, *sorted(file.rglob("*.md"))) if one.is_file())
    return digest(to_json([one.read_text("utf-8", "replace") for one in documents]))[:12]


def _subject(run: Run, stage: Stage) -> tuple[str, str, list[str]]:
    """The kind of review, its base and its files."""
    if stage.is_work:
        work = evidence.work(run, run.flow.start["tree"])
        return "diff", work.head or "HEAD", _of_the_flow(run, work)
    if "spec" in stage.gates:
        return "spec", "HEAD", [run.flow.start["place"] if run.backend.name == "openspec" else run.artifact(stage)]
    return "reflection" if stage.remember else "plan", "HEAD", [run.artifact(stage) or run.task_file]


def _of_the_flow(run: Run, work: evidence.Work) -> list[str]:
    """What was uncommitted at the start is the person's, unless it has changed since or a task names it."""
    named = [plan.spelled(file) for terms in run.flow.plan.values() for file in terms["files"]]
    planned = evidence.within(list(work.changes), named) if named else []
    return sorted({*evidence.touched(run, work, run.flow.start), *planned})
