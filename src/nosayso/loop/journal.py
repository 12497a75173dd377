"""What a loop was asked for, and what it has tried. The kept steps themselves are commits."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from nosayso.kernel import clock, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record, to_json
from nosayso.kernel.phrases import is_portable, numbered, slug
from nosayso.kernel.project import Project

BRANCHES = "nosayso/loop/"


class Budget(Record):
    steps: int
    patience: int
    """Steps in a row that may come to nothing."""
    step_minutes: float
    minutes: float | None = None
    cost: float | None = None


class Goal(Record):
    text: str
    measure: str
    lower: bool
    target: float | None = None
    margin: float = 0
    edit: Sequence[str] = ()
    protect: Sequence[str] = ()


class Step(Record):
    about: str
    result: str
    """kept, dropped, asked, or failed: the agent's turn did not end well."""
    why: str
    said: str = ""
    files: Sequence[str] = ()
    value: float | None = None
    seconds: float = 0
    cost: float | None = None
    run: str = ""
    """The agent's session, as `nosayso log` knows it."""
    model: str = ""
    """As it was asked for."""


class Loop(Record):
    name: str
    agent: str
    budget: Budget
    start: str
    tip: str
    """The last commit that was kept. The branch follows this, and never the other way round."""
    goal: Goal | None = None
    flow: str = ""
    models: Sequence[str] = ()
    """The weakest first. With none, the agent has its usual one."""
    effort: str = ""
    shell: bool = False
    setup: str = ""
    top: str = ""
    """The worktree, while there is one."""
    baseline: float | None = None
    steps: Sequence[Step] = ()
    questions: Sequence[str] = ()
    resumed_at: int = 0
    ending: str = ""
    """Why it stopped. Empty while it runs, and after a kill."""
    reached: bool = False

    @property
    def branch(self) -> str:
        return BRANCHES + self.name

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"

    @property
    def kept(self) -> list[Step]:
        return [step for step in self.steps if step.result == "kept"]

    @property
    def best(self) -> float | None:
        return self.kept[-1].value if self.kept else self.baseline

    @property
    def fruitless(self) -> list[Step]:
        """The steps since the last that was kept, or since the person last resumed it."""
        last = max((at + 1 for at, step in enumerate(self.steps) if step.result == "kept"), default=0)
        return list(self.steps[max(last, self.resumed_at) :])

    @property
    def seconds(self) -> float:
        return sum(step.seconds for step in self.steps)

    @property
    def cost(self) -> float:
        return sum(step.cost or 0 for step in self.steps)


def new_name(project: Project, about: str) -> str:
    names, git = filter(is_portable, numbered(slug(about, 32, words=4) or "loop")), Git(project)
    return next(n for n in names if not (os.path.exists(_file(project, n)) or git.commit(f"refs/heads/{BRANCHES}{n}")))


def save(project: Project, loop: Loop) -> Loop:
    state.save(_file(project, loop.name), loop.fields())
    return loop


def every(project: Project) -> list[Loop]:
    """The one last heard of comes last."""
    files = Path(_file(project, "")).parent.glob("*.json")
    return [_loop(str(file)) for file in sorted(files, key=lambda file: clock.order(file.stat().st_mtime))]


def find(project: Project, name: str | None) -> Loop:
    found = [loop for loop in every(project) if name is None or name in (loop.name, loop.branch)]
    if not found:
        raise Problem(f"there is no loop{f' `{name}`' if name else ''} here. `nosayso loop status` lists them.")
    return found[-1]


def forget(project: Project, loop: Loop) -> None:
    for file in (_file(project, loop.name), _lock(project, loop)):
        os.unlink(file)


@contextmanager
def alone(project: Project, loop: Loop) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(state.Lock(_lock(project, loop), wait=0))
        except TimeoutError:
            raise Problem(f"the loop {loop.name} is running. Stop it first, with Ctrl-C where it runs.") from None
        yield


def is_running(project: Project, loop: Loop) -> bool:
    try:
        with alone(project, loop):
            return False
    except Problem:
        return True
    except OSError:  # A sandbox forbids the lock, so there is no telling.
        return not loop.ending


def _loop(file: str) -> Loop:
    fields = state.load(file)
    try:
        goal, steps = fields["goal"] and Goal(**fields["goal"]), [Step(**step) for step in fields["steps"]]
        loop = Loop(**fields).replace(budget=Budget(**fields["budget"]), goal=goal, steps=steps)
        to_json(loop)  # A field that is missing shows only when it is read.
    except (AttributeError, KeyError, TypeError) as error:
        raise Problem(f"{file} is damaged ({error}). Delete it: the kept steps are on the loop's branch.") from error
    return loop


def _file(project: Project, name: str) -> str:
    return project.shared_state("loops", *project.folder.split("/"), f"{name}.json")


def _lock(project: Project, loop: Loop) -> str:
    return f"{_file(project, loop.name)}.lock"
