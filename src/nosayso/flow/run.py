"""A flow together with its route and its tasks: all that is needed to say where it stands."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from nosayso import spec
from nosayso.flow import routes, store
from nosayso.flow.routes import FINISH, Stage
from nosayso.gate.permit import Permit
from nosayso.kernel.base import working_terms
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.project import Project
from nosayso.spec.page import read
from nosayso.spec.requirements import Document, Requirement
from nosayso.work import flows
from nosayso.work.flows import FOLDER, Flow, step_of, task_key

_FINISH = Stage(FINISH, "Every stage is closed. What is left is to pass the last checks.", {}, {})


class Step(Record):
    """A stage, or one task of it."""

    stage: Stage
    task: spec.Task | None = None

    @property
    def key(self) -> tuple[str, str]:
        return self.stage.name, task_key(self.task.description) if self.task else ""

    @property
    def label(self) -> str:
        return f"task {self.task.id}" if self.task else self.stage.name


class Run:
    def __init__(self, project: Project, flow: Flow) -> None:
        self.project, self.flow, self.name = project, flow, flow.name
        self.terms = working_terms(project)
        self.backend = spec.detect(project.root, flow.start["backend"])
        self.change: str = flow.start["change"]
        self.notes = f"{FOLDER}/notes/{self.name}"
        self.permit: Permit | None = None

    @classmethod
    def active(cls, project: Project) -> Run | None:
        flow = flows.active(store.load(project))
        return cls(project, flow) if flow else None

    @classmethod
    def required(cls, project: Project) -> Run:
        if run := cls.active(project):
            return run
        if paused := [flow.name for flow in store.load(project) if flow.status == "paused"]:
            raise Problem(f"{paused[-1]} is paused. `nosayso flow resume {paused[-1]}` goes on with it.")
        raise Problem('no flow is under way. Begin one with `nosayso flow start "INTENT"`.')

    @classmethod
    @contextmanager
    def held(cls, project: Project, name: str = "") -> Iterator[Run]:
        """The flow of this name, or else the active one, under the lock."""

        def find() -> Run:
            return cls(project, store.named(project, name)) if name else cls.required(project)

        find()  # Taking the lock makes a folder, which a project with no flow should not get.
        with store.alone(project):
            if (run := find()).flow.has_ended:
                raise Problem(f"{run.name} is {run.flow.status} already. `nosayso flow start` begins another.")
            yield run

    def record(self, kind: str, step: Step | None = None, **fields: object) -> None:
        """Hold the lock."""
        about = dict(zip(("stage", "task"), step.key, strict=True)) if step else {}
        self.flow = store.save(store.extended(self.project, self.flow, kind, **about, **fields))

    def about(self, step: Step, *kinds: str) -> list[Json]:
        return [record for record in self.flow.all(*kinds) if step_of(record) == step.key]

    @cached_property
    def stages(self) -> list[Stage]:
        route = routes.load(self.project, self.flow.start["route"])
        if gone := [name for name in self.flow.start["stages"] if name not in route.stages]:
            raise Problem(f"the route `{route.name}` has lost its stage `{gone[0]}`. Put it back, or cancel the flow.")
        stages = (route.stages[name] for name in self.flow.start["stages"])
        return [(stage.openspec or stage) if self.backend.name == "openspec" else stage for stage in stages]

    @property
    def has_change(self) -> bool:
        return os.path.exists(self.backend.place(self.change))

    @cached_property
    def tasks(self) -> list[spec.Task]:
        return self.backend.list_tasks(self.change) if self.has_change else []

    @property
    def open_tasks(self) -> list[spec.Task]:
        """A tick does not count. Only the record does."""
        done = self.flow.done_tasks
        return [task for task in self.tasks if task_key(task.description) not in done]

    @property
    def step(self) -> Step | None:
        """The one to work on. None while all that is left waits for an answer."""
        closed, aside = self.flow.closed, set(map(step_of, self.flow.questions))
        left = (s for s in self.stages if (s.name, "") not in closed or ("tasks" in s.gates and self.open_tasks))
        stage = next(left, _FINISH)
        steps = [Step(stage, task) for task in self.open_tasks if "tasks" in stage.gates] or [Step(stage)]
        free = [step for step in steps if step.key not in aside]
        present = step_of(self.flow.present)
        return next((step for step in free if step.key == present), free[0] if free else None)

    def checks(self, step: Step) -> list[str]:
        """A task's own. A stage of work that has no tasks is held to the goals."""
        if step.task:
            return list(step.task.checks)
        return [goal["check"] for goal in self.flow.all("goal") if "checks" in step.stage.gates]

    def expand(self, text: str) -> str:
        """A route's text, with the places that it names."""
        places = {"{notes}": self.notes, "{change}": self.flow.start["place"], "{tasks}": self.task_file}
        for name, place in places.items():
            text = text.replace(name, place)
        return text

    @cached_property
    def task_file(self) -> str:
        return self.project.relative(self.backend.task_files(self.change)[0]) or ""

    def artifact(self, stage: Stage) -> str:
        """From the project's root. Empty if the stage has none."""
        name = stage.artifact.replace("\\", "/")
        return self.expand(name) if name[:1] in ("", "{") else f"{self.notes}/{name}"

    def text(self, path: str) -> str:
        file = inside(self.project, path)
        return (read(str(file)) or "") if file.is_file() else ""

    @cached_property
    def requirements(self) -> list[Requirement]:
        if isinstance(self.backend, spec.OpenSpec):
            documents: list[Document] = [*self.backend.deltas(self.change).values()]
        else:
            documents = [Document(self.text(self.artifact(stage))) for stage in self.stages if "spec" in stage.gates]
        return [found for document in documents for found in document.requirements_in(range(len(document.lines)))]
