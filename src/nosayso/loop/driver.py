"""The loop: brief the agent, judge what it did, keep that or drop it, and stop in time."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from nosayso import harnesses, inbox
from nosayso.harnesses import headless
from nosayso.inbox import listing, store
from nosayso.kernel import policy, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.git import Git
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.kernel.phrases import for_others
from nosayso.kernel.project import Project
from nosayso.loop import CONFINEMENT, journal
from nosayso.loop.goal import GoalJob
from nosayso.loop.job import Brief, Ending, Job
from nosayso.loop.journal import Loop, Step
from nosayso.loop.models import model_for
from nosayso.loop.tasks import FlowJob
from nosayso.loop.worktree import Worktree, clear, keep_runs, new_top

QUESTION = "question"
"""The kind of a loop's items in the inbox."""
OURS = (
    "!/.nosayso/config.toml",
    "!/.nosayso/rules/",
    "!/.nosayso/shared/",
    "!/.nosayso/flow/**/*.jsonl",
    "!/.nosayso/flow/routes/",
)
TRIES_TOLD, FAILURES = 12, 2
RULES = """\
Nobody is watching. Do not commit, push or switch branches. The checks are run for you, so do without a command that is
refused. End with one sentence on what you changed.
If only a person can decide something, change nothing, and end with a line `QUESTION: ...`."""
_ASKED = re.compile(r"(?m)^\W{0,4}QUESTION\W{0,3}:[\s*]*(.+)")


def drive(home: Project, loop: Loop, tell: Callable[[Loop], None]) -> Loop:
    """Goes on from the last step that was kept. `tell` hears of the start, and of each step."""
    with journal.alone(home, loop):
        clear(home, loop)
        loop = journal.save(home, loop.replace(top=new_top(home), ending=""))
        try:
            worktree = Worktree(home, loop)
            with _environment(worktree.environment):
                return Driver(worktree, loop, tell).run()
        finally:
            clear(home, loop)
            if (git := Git(home)).commit(loop.ref):  # No unjudged commit stays on it.
                git.run("update-ref", loop.ref, journal.find(home, loop.name).tip)


def drop(home: Project, loop: Loop) -> None:
    """Deletes its worktree, its branch, its questions and its record."""
    with journal.alone(home, loop):
        clear(home, journal.find(home, loop.name))
        if (git := Git(home)).commit(loop.ref):
            git.run("branch", "-D", loop.branch)
    withdraw_questions(home, loop)
    journal.forget(home, loop)


def answers(home: Project, loop: Loop) -> dict[str, str]:
    notes = {item.id: item.note for item in listing.resolved(home) if item.note}
    return {text: notes[id] for text in loop.questions if (id := question_id(loop, text)) in notes}


def withdraw_questions(home: Project, loop: Loop) -> None:
    """Nobody would hear an answer to them any more."""
    for text in loop.questions:
        store.drop(home, "alerts", question_id(loop, text))


def question_id(loop: Loop, text: str) -> str:
    return store.new_item(QUESTION, f"{loop.name} {text}", "").id


class Driver:
    def __init__(self, worktree: Worktree, loop: Loop, tell: Callable[[Loop], None]) -> None:
        self.worktree, self.home, self.loop, self.tell = worktree, worktree.home, loop, tell
        self.job: Job = GoalJob(worktree, loop.goal) if loop.goal else FlowJob(worktree)

    def run(self) -> Loop:
        self.loop = self.job.begin(self.loop)
        self.worktree.note_ignored()
        self.worktree.reset(self.loop.tip)
        self.tell(self._save())
        while True:
            known = answers(self.home, self.loop)
            brief = self.job.next(self.loop, known)
            self._keep("Record an answer")
            if isinstance(brief, Ending):
                if brief.reached:
                    withdraw_questions(self.home, self.loop)
                return self._save(ending=brief.why, reached=brief.reached, top="")
            if spent := _spent(self.loop):
                return self._save(ending=spent, top="")
            self._step(brief, known)
            self.tell(self.loop)

    def _step(self, brief: Brief, known: Mapping[str, str]) -> None:
        """It is on record before it begins, so that a step which kills the loop still counts against the budget."""
        before, began = self.loop, time.monotonic()
        self._save(steps=[*before.steps, Step(brief.about, "dropped", "the loop was stopped during it")])
        step = self._try(before, brief, known)
        step = step.replace(seconds=time.monotonic() - began)
        self.loop = before.replace(steps=[*before.steps, step])
        if step.result == "kept":
            subject = one_line(step.said if before.goal else brief.about, 72)
            self._keep(f"{subject}\n\nStep {len(self.loop.steps)} of the loop {before.name}: {step.why}.")
            return
        self.worktree.reset(self.loop.tip)
        if asked := self.job.question(self.loop, step.why if step.result == "asked" else ""):
            inbox.alert(self.home, QUESTION, f"{before.name} {asked}", f"{before.name}: {asked}")
            self.loop = self.loop.replace(questions=list(dict.fromkeys([*before.questions, asked])))
        self._keep("Set a step aside")

    def _try(self, loop: Loop, brief: Brief, known: Mapping[str, str]) -> Step:
        project, scope = self.worktree.project, [*brief.scope, *OURS]
        earlier = {ledger.name for ledger in Ledger.all_of(project)}
        prompt = "\n\n".join(filter(None, (brief.prompt.strip(), _history(loop, brief, known), RULES)))
        seconds = min(60 * loop.budget.step_minutes, 60 * (loop.budget.minutes or 1e9) - loop.seconds)
        with _environment({harnesses.LOOP: loop.name, policy.SCOPE: ",".join(scope if loop.goal else ())}):
            answer = headless.run(
                loop.agent,
                prompt,
                project.root,
                read_only=False,
                shell=loop.shell,
                model=(model := model_for(loop, brief)),
                effort=loop.effort,
                seconds=seconds,
            )
        said = for_others(answer.text[-8000:])
        step = Step(brief.about, "dropped", "", one_line(" ".join(said.split()), 300), cost=answer.cost, model=model)
        runs = [ledger for ledger in Ledger.all_of(project) if ledger.name not in {PERSON, *earlier}]
        keep_runs(self.home, loop)
        step = step.replace(run=runs[0].name if runs else "")
        if answer.error:
            return step.replace(result="dropped" if answer.timed_out else "failed", why=answer.error)
        enter = _sandbox_entry(runs)
        paths, allowed = self.worktree.stage(loop.tip), compile_globs(scope)
        step = step.replace(files=paths[:20])
        if asked := _ASKED.search(said):
            return step.replace(result="asked", why=one_line(asked[1], 360))
        if stray := next((path for path in paths if path.startswith("../") or not in_globs(path, allowed)), ""):
            return step.replace(why=f"it changed {one_line(stray)}, which it may not")
        if loop.goal and not paths:
            return step.replace(why="it changed nothing")
        trial = self.job.judge(loop, said, enter)
        return step.replace(result="kept" if trial.kept else "dropped", why=for_others(trial.why), value=trial.value)

    def _keep(self, message: str) -> None:
        """Commits what is staged, if anything is. The journal is written first, and the branch follows it."""
        self._save(tip=self.worktree.commit(self.loop.tip, for_others(message)))
        self.worktree.reset(self.loop.tip)

    def _save(self, **changes: object) -> Loop:
        self.loop = journal.save(self.home, self.loop.replace(**changes))
        return self.loop


def _spent(loop: Loop) -> str:
    budget, recent = loop.budget, loop.fruitless[-FAILURES:]
    if len(recent) == FAILURES and all(step.result == "failed" for step in recent):
        return f"the agent keeps failing: {recent[-1].why}"
    if len(loop.steps) >= budget.steps:
        return f"its budget of {plural(budget.steps, 'step')} is spent"
    if budget.minutes and loop.seconds >= 60 * budget.minutes:
        return f"its budget of {budget.minutes:g} min is spent"
    if budget.cost and any(step.said and step.cost is None for step in loop.steps[loop.resumed_at :]):
        return f"{loop.agent} does not say what a step costs, so --cost cannot be held"
    return f"its budget of ${budget.cost:.2f} is spent" if budget.cost and loop.cost >= budget.cost else ""


def _history(loop: Loop, brief: Brief, known: Mapping[str, str]) -> str:
    steps = [step for step in loop.steps if step.about == brief.about and step.result != "asked" and step.said]
    tries = [f'- {s.result} ({s.why}): "{s.said}" [{", ".join(s.files[:5])}]' for s in steps[-TRIES_TOLD:]]
    asked = loop.questions[-TRIES_TOLD:] if loop.goal else ()  # A flow tells a task of its own.
    questions = [f"- {text} Answer: {known.get(text, 'none yet, so take another way.')}" for text in asked]
    parts = (("Tried so far. What was dropped is gone, so do not repeat it:", tries), ("Put to the person:", questions))
    return "\n".join(line for title, lines in parts if lines for line in (title, *lines))


def _sandbox_entry(ledgers: Sequence[Ledger]) -> Sequence[str]:
    """How to run a command as confined as the agent was."""
    notes = [note for ledger in ledgers if (note := state.load(os.path.join(ledger.folder, CONFINEMENT)))]
    if not notes:
        raise Problem("the agent's hooks did not run in the loop's worktree, so nothing is kept. Run `nosayso doctor`.")
    sandboxes = [note["sandbox"] for note in notes if note["sandbox"]]
    if closed := [sandbox["name"] for sandbox in sandboxes if not sandbox["enter"]]:
        raise Problem(f"the agent works in {closed[0]}, which nosayso cannot enter to judge it. Use another --agent.")
    return sandboxes[-1]["enter"] if sandboxes else ()


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    """An empty value leaves the person's own in place."""
    before = dict(os.environ)
    os.environ.update({name: value for name, value in values.items() if value})
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
