"""Writes what was found as flows, memory and config. What is there already is left as it is."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import tomlkit

from nosayso import spec
from nosayso.flow import evidence, routes, store
from nosayso.flow.run import Run
from nosayso.importing import kbd, knowledgeos, prometheus
from nosayso.importing.found import Found, Lesson, Task, Work
from nosayso.install.changes import Plan
from nosayso.kernel import policy
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside, write_whole
from nosayso.kernel.finding import one_line
from nosayso.kernel.globs import compile_globs
from nosayso.kernel.lean import Record
from nosayso.kernel.phrases import is_portable, numbered, slug
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.memory import recorder, registry
from nosayso.memory.bundle import Bundle

SYSTEMS = (kbd, prometheus, knowledgeos)


class Item(Record):
    kind: str
    """flow, lesson, spec, claim, event or limit."""
    name: str
    source: str
    new: bool


def take_over(project: Project, dry_run: bool) -> tuple[list[Item], list[str]]:
    """What was imported, and what is wrong with all that was not."""
    systems = [system for system in SYSTEMS if os.path.isdir(os.path.join(project.root, system.FOLDER))]
    if not systems:
        raise Problem(f"{project.root} has none of {', '.join(s.FOLDER for s in SYSTEMS)}. Go to a project that has.")
    found = Found(project)
    for system in systems:
        system.read(found)
    bundle = Bundle(inside(project, registry.BUNDLE))
    items = [*_flows(found, dry_run), *_limits(found, dry_run)]
    for lesson in found.lessons:
        with found.reading(lesson.source):
            items.append(_lesson(bundle, lesson, dry_run))
    for source, event in sorted(found.events, key=lambda pair: pair[1].time):
        with found.reading(source):
            items.append(
                Item("event", event.subject, source, recorder.record(project, event, dry_run).result != "duplicate")
            )
    return items, list(dict.fromkeys(found.problems))


def _lesson(bundle: Bundle, lesson: Lesson, dry_run: bool) -> Item:
    entry = bundle.draw_up(lesson.front | {"sources": [{"resource": lesson.source}]}, lesson.body, folder="imported")
    is_new = not os.path.exists(entry.document.file)
    if is_new and not dry_run:
        bundle.save(entry)
    return Item(
        {"Claim": "claim", "Spec": "spec"}.get(lesson.front["type"], "lesson"), entry.title, lesson.source, is_new
    )


def _flows(found: Found, dry_run: bool) -> Iterator[Item]:
    project, backend = found.project, spec.detect(found.project.root, spec.TaskList.name)
    flows = store.load(project, ended=True)
    names = {flow.start["imported"]: flow.name for flow in flows if "imported" in flow.start}
    taken = {flow.name for flow in flows}
    for work in sorted(found.works, key=lambda work: work.source.count("/")):  # A parent before its children.
        with found.reading(work.source):
            if is_new := work.source not in names:
                usable = filter(is_portable, numbered(slug(work.name, 36) or "imported"))
                name = next(name for name in usable if not (name in taken or os.path.exists(backend.place(name))))
                if not dry_run:
                    _begin(project, backend, work, name, names.get(work.parent, ""))
                taken.add(names.setdefault(work.source, name))
            yield Item("flow", names[work.source], work.source, is_new)


def _begin(project: Project, backend: spec.Backend, work: Work, name: str, parent: str) -> None:
    """Paused, so that no session is told of it unasked, and with no box ticked."""
    file = inside(project, backend.place(name))
    terms = {"name": name, "intent": work.intent, "route": routes.DEFAULT, "size": "small", "parent": parent}
    terms |= {"backend": backend.name, "change": name, "place": project.relative(str(file)) or ""}
    stages = [stage.name for stage in routes.load(project, routes.DEFAULT).stages_for("small")]
    text = "\n".join([f"# {name}", "", work.intent, "", *(line for task in work.tasks for line in _box(task)), ""])
    began = partial(
        store.extended, project, store.blank(project, name), "started", **terms, stages=stages, adopted=True
    )
    with store.alone(project):
        flow = began(imported=work.source, tree=evidence.work(Run(project, began())).mark)
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, redact(text).encode(errors="replace"))
        store.save(store.extended(project, flow, "paused", note=f"imported from {work.source}"))


def _box(task: Task) -> Iterator[str]:
    """Every note has a label in front, so that none can pass for a `check:` line, which would be run."""
    yield f"- [ ] {task.text}{' (said to be done: confirm it)' * task.is_claimed}"
    if task.status.lower() == "blocked" and not any(note.startswith("Blocked") for note in task.notes):
        yield "  - Blocked: no reason was given"
    if task.files:
        yield f"  - files: {', '.join(f'`{pattern}`' for pattern in task.files)}"
    yield from (f"  - {one_line(note, 400)}" for note in task.notes)


def _limits(found: Found, dry_run: bool) -> Iterator[Item]:
    project, source, plan = found.project, f"{knowledgeos.FOLDER}/write-policy.yaml", Plan()
    if not any(found.limits.values()):
        return
    with found.reading(source):
        if not project.configured:
            raise Problem("there is no config to put it in. Run `nosayso init`, and import again.")
        if problem := policy.load(project).problem:
            raise Problem(problem)
        text = plan.read(Path(project.config)) or ""
        config, items = tomlkit.parse(text.lstrip("\ufeff").replace("\r\n", "\n")), []
        for key, patterns in found.limits.items():
            compile_globs(patterns)
            for pattern in dict.fromkeys(patterns):
                known = config.setdefault("write", tomlkit.table()).setdefault(key, tomlkit.array().multiline(True))
                items.append(Item("limit", f"{key} {pattern}", source, pattern not in known))
                if pattern not in known:
                    known.append(pattern)
        if not dry_run and any(item.new for item in items):
            merged = tomlkit.dumps(config).replace("\n", "\r\n" if "\r\n" in text else "\n")
            plan.set(Path(project.config), "\ufeff" * text.startswith("\ufeff") + merged)
            plan.apply()
        yield from items
