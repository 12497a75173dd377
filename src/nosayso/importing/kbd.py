"""`.kbd-orchestrator`. Each version of its skills, and each model that ran them, has spelt the files in its own way."""

from __future__ import annotations

import posixpath
import re

from nosayso.importing.found import DONE, Found, Task, Work, headline, items, listed, mapping, sections, words
from nosayso.kernel.lean import Json

FOLDER = ".kbd-orchestrator"
LISTS = {"completedchanges": "done", "activechange": "in progress", "pendingchanges": "", "blockedchanges": "blocked"}
"""Some files have a list of names for each status, and no `changes`."""
ENDED = ("reflectioncomplete", "reflectcomplete", "executecomplete", "implementationcomplete")
_PHASE = re.compile(r"([^/]+/phases/[^/]+(?:/children/[^/]+)*)/(?:progress\.json|assessment\.md|plan\.md)")
_LEARNT = re.compile(r"(?i)lesson|corrective action")


def read(found: Found) -> None:
    waypoint: Json = {}
    for source in found.files(f"{FOLDER}/current-waypoint.json"):
        with found.reading(source):
            waypoint = found.data(source)
    for folder in dict.fromkeys(phase[1] for phase in map(_PHASE.fullmatch, found.files(f"{FOLDER}/**/*")) if phase):
        with found.reading(f"{folder}/progress.json"):
            _phase(found, folder, waypoint)
    for source in found.files(f"{FOLDER}/phases/**/reflection.md"):
        with found.reading(source):
            _reflection(found, source)


def _phase(found: Found, folder: str, waypoint: Json) -> None:
    """One that has only been assessed or planned has no progress yet."""
    source = f"{folder}/progress.json"
    progress = found.data(source) if found.has(source) else {"reflectcomplete": found.has(f"{folder}/reflection.md")}
    name, tasks = posixpath.basename(folder), [task for task in _changes(progress) if not task.is_dropped]
    counted = words(progress.get("changestotal"))
    is_short = counted.isdecimal() and len(tasks) < int(counted) and counted != words(progress.get("changescompleted"))
    has_ended = any(progress.get(key) is True for key in ENDED) or words(progress.get("status")).lower() in DONE
    if all(task.is_claimed for task in tasks) and (has_ended or (tasks and not is_short)):
        found.claim(source, f"Phase {name} is said to be done", [task.text for task in tasks])
        return
    if all(task.is_claimed for task in tasks):
        plan = f"{folder}/plan.md" if found.has(f"{folder}/plan.md") else folder
        tasks.append(Task(f"Do what is left of {plan}"))
    is_current = name in (words(waypoint.get(key)) for key in ("phase", "activephase", "activephaseid"))
    next_step = words(waypoint.get("exactnextcommand")) if is_current else ""
    intent = f"Phase {name}, as set out in {folder}." + (f" Its next step was: {next_step}" if next_step else "")
    found.works.append(Work(folder, name, intent, tasks, parent=folder.rpartition("/children/")[0]))


def _changes(progress: Json) -> list[Task]:
    changes = progress.get("changes")
    pairs = changes.items() if isinstance(changes, dict) else (("", change) for change in listed(changes))
    tasks = [_task(id, change) for id, change in pairs]
    tasks += [
        _task("", one).replace(status=status) for key, status in LISTS.items() for one in listed(progress.get(key))
    ]
    first: dict[str, Task] = {}
    for task in tasks:
        first.setdefault(task.id, task)
    return [task for task in first.values() if task.id]


def _task(id: str, change: object) -> Task:
    if not isinstance(change, dict):
        return Task(id, status=words(change)) if id else Task(words(change))
    fields = mapping(change, "a change")
    told = (("Next", "nexttaskpending"), ("Blocked by", "blockers"), ("After", "dependson"))
    notes = [f"{label}: {words(fields[key])}" for label, key in told if fields.get(key)]
    name = id or words(fields.get("id") or fields.get("name") or fields.get("title"))
    return Task(name, words(fields.get("title")), words(fields.get("status")), notes=notes)


def _reflection(found: Found, source: str) -> None:
    """Drafts, since nothing tells whether the reflection was accepted."""
    for heading, text in sections(found.text(source)):
        for item in (items(text) or filter(None, [text])) if _LEARNT.search(heading) else ():
            found.learn(source, "Lesson", headline(item), item, status="draft")
