"""`.agent-os`. KnowledgeOS reads its YAML line by line, so a file that serves it well may be no YAML."""

from __future__ import annotations

import posixpath
import re

from nosayso.importing.found import Found, Task, Work, headline, listed, mapping, words
from nosayso.importing.globs import from_fnmatch
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json

FOLDER = ".agent-os"
LIMITS = {"immutable": "immutable", "forbiddenwithouthumangate": "consent"}
"""What is `controlled`, or not listed, may be written there too."""
SPEC_PARTS = ("spec.md", "acceptance.md", "non-goals.md")


def read(found: Found) -> None:
    readers = {
        "tasks.yaml": _tasks,
        "decisions.yaml": _decisions,
        "write-policy.yaml": _policy,
        "runs/*/run.yaml": _run,
    }
    for pattern, reader in readers.items():
        for source in found.files(f"{FOLDER}/{pattern}"):
            with found.reading(source):
                reader(found, source, found.data(source))
    for source in found.files(f"{FOLDER}/specs/*/spec.md"):
        with found.reading(source):
            _spec(found, source)


def _rows(found: Found, source: str, data: Json, key: str) -> list[Json]:
    if data and key not in data:
        raise Problem(f"it has no `{key}`. List them under that key.")
    rows = []
    for number, row in enumerate(listed(data.get(key)), 1):
        with found.reading(source):
            rows.append(mapping(row, f"item {number} of `{key}`"))
    return rows


def _tasks(found: Found, source: str, data: Json) -> None:
    tasks = [_task(row) for row in _rows(found, source, data, "tasks")]
    if claimed := [task.text for task in tasks if task.is_claimed]:
        found.claim(source, "Tasks that KnowledgeOS says are done", claimed)
    if left := [task for task in tasks if task.id and not (task.is_claimed or task.is_dropped)]:
        found.works.append(Work(source, "agent-os-tasks", f"The tasks that were open in {source}.", left))


def _task(row: Json) -> Task:
    files = [pattern for output in listed(row.get("outputs")) for pattern in from_fnmatch(words(output))]
    notes = [f"Accepted when: {words(item)}" for item in listed(row.get("acceptance"))]
    title = words(row.get("title"))
    return Task(words(row.get("id")) or title, title, words(row.get("status")), files, notes)


def _decisions(found: Found, source: str, data: Json) -> None:
    for row in _rows(found, source, data, "decisions"):
        if decision := words(row.get("decision") or row.get("title")):
            found.learn(source, "Decision", decision, f"{decision}\n\n{words(row.get('rationale'))}")


def _policy(found: Found, source: str, data: Json) -> None:
    lists = mapping(data.get("writepolicy"), "`write_policy`")
    for theirs, ours in LIMITS.items():
        found.limits[ours] = [pattern for glob in listed(lists.get(theirs)) for pattern in from_fnmatch(words(glob))]


def _spec(found: Found, source: str) -> None:
    """A draft, as a spec stays "active" there long after its work is over. Its alignment is the agent's own report."""
    folder = posixpath.dirname(source)
    files = filter(found.has, (f"{folder}/{name}" for name in SPEC_PARTS))
    text = "\n\n".join(found.text(file).strip() for file in files)
    if not text.strip():
        raise Problem("it is empty. Write it, or delete it.")
    title = headline(text.strip().lstrip("# "))
    found.learn(source, "Spec", f"{title} ({posixpath.basename(folder)})", text, status="draft")


def _run(found: Found, source: str, run: Json) -> None:
    """Its evaluation looked only at whether the declared outputs exist."""
    folder = posixpath.dirname(source)
    if not (run.get("taskid") or run.get("status")):
        raise Problem("it has neither `task_id` nor `status`. Add one.")
    lines = [f"Status: {words(run.get('status'))}"]
    if found.has(file := f"{folder}/eval.md") and (status := re.search(r"(?im)^\W*Status: *(\w+)", found.text(file))):
        lines.append(f"Its own evaluation: {status[1]}")
    found.claim(source, f"Run {posixpath.basename(folder)} of task {words(run.get('taskid'))}", lines)
