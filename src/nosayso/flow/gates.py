"""What stands between a step and its end."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nosayso.flow import evidence, mindmap, plan, prose, report, reviews
from nosayso.flow.evidence import Proof, missing
from nosayso.flow.routes import Stage
from nosayso.flow.run import Run, Step
from nosayso.kernel import secrets
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.lean import Json, Record

if TYPE_CHECKING:
    from nosayso.memory.sync import Receipt

MOST_FILES = 50
"""Named in one record."""


class Trial(Record):
    faults: list[Finding]
    shown: Json
    """The evidence, for the record."""
    is_attempt: bool = True
    """False if the step has not been begun on, so that there is nothing to refuse."""


def try_step(run: Run, step: Step, note: str) -> Trial:
    """The cheap gates come first, and a review only once all the others are open."""
    stage, file = step.stage, run.artifact(step.stage)
    if file and not step.task and not run.text(file).strip():
        return Trial([missing(f"{file} is not written yet.")], {}, is_attempt=False)
    if faults := list(plan.task_faults(run, [step.task]) if step.task else _paper_faults(run, stage)):
        return Trial(list(map(missing, faults)), {}, is_attempt=bool(file or run.tasks))
    trial = _try_checks(run, step, note)
    if trial.faults or step.task:
        return trial
    faults_found, verdict = reviews.review(run, stage, note, trial.shown.get("checks", ()))
    shown = trial.shown | {"artifact": file, "review": verdict, "plan": "plan" in stage.gates and plan.terms_of(run)}
    if verdict == "passed" and stage.is_work:
        shown["reviewed"] = reviews.mark(run)
    if "memory" in stage.gates:
        shown["sources"] = {row.name: row.commit[:12] for row in _memory(run).sources}
    return Trial(faults_found, shown)


def _try_checks(run: Run, step: Step, note: str) -> Trial:
    if step.task or "checks" in step.stage.gates:
        return _try_work(run, step, note)
    # What was mended after a review belongs to no task, and may have broken one.
    return last_checks(run, note) if "tasks" in step.stage.gates and report.objections(run.flow) else Trial([], {})


def _paper_faults(run: Run, stage: Stage) -> Iterator[str]:
    if file := run.artifact(stage):
        yield from (f"{file.rpartition('/')[2]}: {fault}" for fault in _document_faults(run, stage, file))
    if "sources" in stage.gates or stage.cited:
        yield from _source_faults(run, stage)
    if "spec" in stage.gates:
        yield from plan.spec_faults(run, file)
    if "plan" in stage.gates:
        yield from plan.plan_faults(run)
    if "memory" in stage.gates:
        yield from _memory(run).faults


def _memory(run: Run) -> Receipt:
    from nosayso.memory import sync

    return sync.receipt(run.project)


def _document_faults(run: Run, stage: Stage, file: str) -> Iterator[str]:
    page = prose.page_of(run.text(file))
    if not prose.is_uneventful(page, stage):
        yield from prose.sections(page, stage)
    elif troubles := report.troubles(run.flow):
        yield f"it says that all went as planned, but the record has: {troubles[-1].rstrip('.')}."
    for title in stage.paths:
        yield from prose.paths(page, title, run.project)
    if "mindmap" in stage.gates:
        yield from mindmap.faults(page)
    if stage.remember:
        yield from (f"it holds a secret ({found.kind}). Take it out." for found in secrets.find(run.text(file)))


def _source_faults(run: Run, stage: Stage) -> Iterator[str]:
    """They are read again for each claim, as later stages add to them."""
    known: set[str] = set()
    for other in run.stages[: run.stages.index(stage) + 1]:
        if "sources" in other.gates:
            ids, faults = prose.sources(prose.page_of(run.text(run.artifact(other))), run.project)
            known |= ids
            yield from (f"{other.artifact}: {fault}" for fault in faults)
    page = prose.page_of(run.text(run.artifact(stage)))
    for title in stage.cited:
        yield from (f"{stage.artifact}: {fault}" for fault in prose.citations(page, title, known))


def _try_work(run: Run, step: Step, note: str) -> Trial:
    began, checks = _beginning(run, step), run.checks(step)
    now = evidence.work(run, began["tree"])
    files, added = evidence.touched(run, now, began), evidence.of_step(now, began)
    own = evidence.within(files, run.flow.scope)
    if not own and (fault := _why_idle(run, step, note)):
        return Trial([missing(fault)], {}, is_attempt=False)
    if not (checks or note) and evidence.is_cosmetic(run, added, own):
        return Trial([missing("Only comments or layout have changed. If that is the work, say so: --note WHY.")], {})
    proof = evidence.prove(run, checks, now, note)
    if not (proof.faults or step.task or checks or note) and evidence.is_untested(run, added, files):
        advice = 'Add one, or `nosayso flow goal "WHAT HOLDS" --check COMMAND`, or say why none can: --note WHY.'
        return Trial([missing(f"The code has changed, and no test shows it. {advice}")], {})
    shows_nothing = not proof.faults and evidence.passed_before(run, checks, added, files)
    if shows_nothing and not note:
        advice = "Add a test that fails without this work, or say why none can: --note WHY."
        return Trial([missing(f"`{one_line(checks[0], 80)}` passes on the old code too. {advice}")], {})
    strays = {*files} - {*own}
    strays -= evidence.of_other_flows(run, began) if strays else set()
    remarks = [*proof.remarks, *["no change"] * (not own), *["its check passed before"] * shows_nothing]
    remarks += [f"{path} is outside its files" for path in sorted(strays)[:3]]
    return Trial(list(proof.faults), shown(proof.replace(remarks=remarks), now) | {"files": files[:MOST_FILES]})


def _beginning(run: Run, step: Step) -> Json:
    """A task that was set aside begins anew if another has changed its files meanwhile."""
    closed = (record for record in run.flow.all("closed") if evidence.within(record.get("files", ()), run.flow.scope))
    since, beginnings = max(map(run.flow.records.index, closed), default=0), run.about(step, "began")
    return next((record for record in run.flow.records[since:] if record in beginnings), beginnings[-1])


def _why_idle(run: Run, step: Step, note: str) -> str:
    """Why a step with no work of its own stays open, if it does."""
    fault = f"Nothing has changed{' in its files' * bool(run.flow.scope)} yet."
    if _could_be_done(run, step):
        return "" if note else f"{fault} If earlier work has done it, say so: --note WHY."
    if note and step.task:
        return f"{fault} No note stands in for that. If the task is not needed, delete it from {run.task_file}."
    return fault


def _could_be_done(run: Run, step: Step) -> bool:
    """Whether earlier work of this flow may have done the step, as it has changed the step's files.

    A task must still have its check from the first plan, though it may have been reworded since.
    """
    start = run.flow.start
    first: Json = next((record["plan"] for record in run.flow.records if "plan" in record), {})
    its_own = (terms["checks"] for key, terms in first.items() if key == step.key[1] or key not in run.flow.plan)
    if step.task and [*step.task.checks] not in its_own:
        return False
    return bool(evidence.within(evidence.touched(run, evidence.work(run, start["tree"]), start), run.flow.scope))


def last_checks(run: Run, note: str) -> Trial:
    """A later change may have undone an earlier task, so all that was not shown on this very tree is run again."""
    proved = [record for record in run.flow.all("closed") if "tree" in record]
    commands = [check for terms in run.flow.plan.values() for check in terms["checks"]]
    commands += [goal["check"] for goal in run.flow.all("goal")]
    now = evidence.work(run, proved[-1]["tree"] if proved else None)
    is_stale = now.mark != proved[-1]["tree"] if proved else bool(run.flow.plan)  # Its boxes were all ticked before.
    if is_stale:
        proof = evidence.prove(run, commands, now, note, every_check=True)
    else:
        seen = {check["run"]: check for record in proved[-1:] for check in record.get("checks", ())}
        proof = evidence.passes(run, [command for command in commands if command not in seen])
        proof = proof.replace(checks=[*seen.values(), *proof.checks])
    return Trial(list(proof.faults), shown(proof, now))


def shown(proof: Proof, work: evidence.Work) -> Json:
    return {"checks": proof.checks, "remarks": proof.remarks, "tree": work.mark, "fingerprint": work.fingerprint}
