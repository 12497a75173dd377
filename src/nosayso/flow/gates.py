"""What stands between a step and its end."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.flow import evidence, mindmap, plan, prose, reviews
from nosayso.flow.evidence import Proof, missing
from nosayso.flow.routes import Stage
from nosayso.flow.run import Run, Step
from nosayso.kernel import secrets
from nosayso.kernel.finding import Finding
from nosayso.kernel.lean import Json, Record
from nosayso.memory import sync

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
    if faults := list(plan.task_faults(run, [step.task]) if step.task else _papers(run, stage)):
        return Trial(list(map(missing, faults)), {}, is_attempt=bool(file or run.tasks))
    trial = _work(run, step, note) if step.task or "checks" in stage.gates else Trial([], {})
    if trial.faults or step.task:
        return trial
    faults_found, verdict = reviews.review(run, stage)
    shown = trial.shown | {"artifact": file, "review": verdict, "plan": "plan" in stage.gates and plan.terms_of(run)}
    if "memory" in stage.gates:
        shown["sources"] = {row.name: row.commit[:12] for row in sync.receipt(run.project).sources}
    return Trial(faults_found, shown)


def _papers(run: Run, stage: Stage) -> Iterator[str]:
    if file := run.artifact(stage):
        yield from (f"{file.rpartition('/')[2]}: {fault}" for fault in _document(run, stage, file))
    if "sources" in stage.gates or stage.cited:
        yield from _sources(run, stage)
    if "spec" in stage.gates:
        yield from plan.spec_faults(run, file)
    if "plan" in stage.gates:
        yield from plan.plan_faults(run)
    if "memory" in stage.gates:
        yield from sync.receipt(run.project).faults


def _document(run: Run, stage: Stage, file: str) -> Iterator[str]:
    page = prose.page_of(run.text(file))
    yield from prose.sections(page, stage)
    for title in stage.paths:
        yield from prose.paths(page, title, run.project)
    if "mindmap" in stage.gates:
        yield from mindmap.faults(page)
    if stage.remember:
        yield from (f"it holds a secret ({found.kind}). Take it out." for found in secrets.find(run.text(file)))


def _sources(run: Run, stage: Stage) -> Iterator[str]:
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


def _work(run: Run, step: Step, note: str) -> Trial:
    began, scope = run.about(step, "began")[0], run.flow.scope
    now = evidence.work(run, began["tree"])
    files = evidence.touched(run, now, began) if now.mark != began["tree"] else []
    if is_idle := not evidence.within(files, scope):
        could_be_done = not evidence.is_as_at(run, run.flow.start)
        if not (note and could_be_done):
            way_out = " If earlier work has done it, say so: --note WHY." * could_be_done
            return Trial([missing(f"Nothing has changed{' in its files' * bool(scope)} yet.{way_out}")], {}, False)
    proof = evidence.prove(run, run.checks(step), now, note)
    strays = sorted({*files} - {*evidence.within(files, scope)})
    remarks = [*proof.remarks, *["no change"] * is_idle, *(f"{path} is outside its files" for path in strays[:3])]
    return Trial(list(proof.faults), shown(proof.replace(remarks=remarks), now) | {"files": files[:MOST_FILES]})


def shown(proof: Proof, work: evidence.Work) -> Json:
    return {"checks": proof.checks, "remarks": proof.remarks, "tree": work.mark, "fingerprint": work.fingerprint}
