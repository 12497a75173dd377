"""From an intent to a flow."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from functools import partial

from nosayso import spec
from nosayso.flow import evidence, lessons, plan, routes, store
from nosayso.flow.machine import Move, attempt, onward
from nosayso.flow.routes import SIZES, Stage
from nosayso.flow.run import Run
from nosayso.kernel import state
from nosayso.kernel.base import working_terms
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.phrases import is_portable, numbered
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.work import flows

_NAME_WORD = re.compile(
    r"\b(?!(?:an?|the|of|to|in|on|for|with|and|that|is|are|be|it|we|our|when|how|by|from|at)\b)[a-z0-9]+"
)


class Intent(Record):
    text: str
    route: str = ""
    size: str = ""
    name: str = ""
    change: str = ""
    """One that is written already. The flow takes it up at its plan."""
    checks: Sequence[str] = ()
    """Each becomes a goal."""
    relation: str = ""
    """To the active flow: `child`, or `next` for the phase after it."""


def start(project: Project, intent: Intent, dry_run: bool = False) -> Move:
    if not project.top:
        raise Problem(f"{project.root} is not in a git repository, and evidence is bound to a tree. Run `git init`.")
    if not intent.text.strip():
        raise Problem('say what the work is for: `nosayso flow start "INTENT"`.')
    if fault := next(filter(None, map(plan.check_fault, intent.checks)), ""):
        raise Problem(f"{fault}. Give --check a command that fails until the work is done.")
    if dry_run:
        return Move([_choice(_terms(project, intent), intent)])
    with store.alone(project):
        terms = _terms(project, intent)
        started = partial(store.extended, project, store.blank(project, terms["name"]), "started", **terms)
        now = evidence.work(Run(project, started()))
        flow = started(tree=now.mark, inherited=evidence.inheritance(now))
        for check in intent.checks:
            flow = store.extended(project, flow, "goal", text=intent.text, check=check)
        if earlier := _untouched(project, intent):
            state.replace(earlier.file, flow.file)
        run = Run(project, store.save(flow))
        if not earlier:
            lessons.boundary(run, "in_progress")
        move = onward(project, _choice(terms, intent))
        if intent.change and intent.relation != "next":
            move = attempt(Run.required(project), "", move.done)
        return move.replace(waypoint=None) if intent.relation == "next" else move


def _untouched(project: Project, intent: Intent) -> flows.Flow | None:
    """The same intent again, before any step was closed, is how another route or size is chosen."""
    flow = flows.active(store.load(project))
    if not flow or flow.start["intent"] != redact(intent.text.strip()):
        return None
    return flow if flow.all("started", "began", "refused", "goal") == flow.records else None


def _terms(project: Project, intent: Intent) -> Json:
    settings, text = working_terms(project).policy.settings["flow"], redact(intent.text.strip())
    if settings["size"].lower() not in SIZES:
        raise Problem(f"{project.config}: `size` under [flow] must be one of {', '.join(SIZES)}.")
    named = intent.route or (routes.DEFAULT if intent.change else "")
    route = routes.load(project, named) if named else routes.choose(project, text)
    size = max(intent.size or routes.size_of(route, text), settings["size"].lower(), key=SIZES.index)
    stages, backend = route.stages_for(size), spec.detect(project.root, settings["specs"].lower())
    if intent.change:
        backend.require(intent.change)
        stages = list(itertools.dropwhile(lambda stage: "plan" not in stage.gates, stages))
    elif not any("spec" in stage.gates for stage in stages):
        backend = spec.detect(project.root, spec.TaskList.name)
    _require_stages(stages, route.name, size)
    earlier = _untouched(project, intent)
    name = earlier.name if earlier and intent.name in ("", earlier.name) else _name(project, intent, backend)
    change = intent.change or name
    tasks = backend.list_tasks(change) if intent.change else []
    return {
        "name": name,
        "intent": text,
        "route": route.name,
        "size": size,
        "stages": [stage.name for stage in stages],
        "backend": backend.name,
        "change": change,
        "place": project.relative(str(inside(project, backend.place(change)))),
        "adopted": bool(intent.change),
        "ticked": [flows.task_key(task.description) for task in tasks if task.done],
    } | ({"parent": earlier.start.get("parent")} if earlier else _relatives(project, intent.relation))


def _require_stages(stages: Sequence[Stage], route: str, size: str) -> None:
    gates = {gate for stage in stages for gate in stage.gates}
    if not stages or ("tasks" in gates) != ("plan" in gates):
        lack = "no stage for this" if not stages else "only one of the gates `plan` and `tasks`"
        raise Problem(f"at size {size}, the route `{route}` has {lack}. Choose another --route or --size.")


def _relatives(project: Project, relation: str) -> Json:
    """The new flow's `parent`, and the phase that it comes `after`."""
    if not relation:
        if active := flows.active(store.load(project)):
            raise Problem(
                f"{active.name} is under way. Add --child to make this a part of it, or --next to do it afterwards; "
                "or run `nosayso flow pause` first."
            )
        return {}
    active = Run.required(project).flow
    if relation == "child":
        return {"parent": active.name}
    followers, last = {flow.start.get("after"): flow.name for flow in store.load(project)}, active.name
    while last in followers:
        last = followers.pop(last)
    return {"parent": active.start.get("parent"), "after": last}


def _name(project: Project, intent: Intent, backend: spec.Backend) -> str:
    taken = set(backend.changes()) - {intent.change} | {*store.files(project), "archive"}
    if intent.name:
        is_name = re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", intent.name) and is_portable(intent.name)
        if intent.name in taken or not is_name:
            raise Problem(f"`{intent.name}` is taken, or is no name. Use up to 40 small letters, digits and hyphens.")
        return intent.name
    words = _NAME_WORD.findall(re.sub(r"[^a-z0-9]", " ", redact(intent.change or intent.text).lower()))
    stem = "-".join(words[:4])[:36].strip("-") or "flow"
    return next(name for name in numbered(stem) if name not in taken and is_portable(name))


def _choice(terms: Json, intent: Intent) -> str:
    after = f" It begins after {terms['after']}." if terms.get("after") else ""
    other = " For another, start it again with --route or --size." if not (intent.route or after) else ""
    other += " The project allows no smaller size." * (intent.size not in ("", terms["size"]))
    return f"Route {terms['route']}, {terms['size']}: {' → '.join(terms['stages'])}.{after}{other}"
