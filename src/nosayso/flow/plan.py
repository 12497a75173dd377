"""Gates on requirements and tasks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from nosayso.flow import prose
from nosayso.flow.evidence import DIALECT
from nosayso.flow.run import Run
from nosayso.kernel import secrets, shell
from nosayso.kernel.finding import one_line
from nosayso.kernel.globs import compile_globs, forward, in_globs
from nosayso.kernel.lean import Json
from nosayso.spec import Task
from nosayso.spec.requirements import fold
from nosayso.work.flows import task_key

_INERT = re.compile(
    r"true|:|exit 0|pwd|date|ls(?: -\S+)*(?: \.)?|(?:cat|head|tail|sort|wc)(?: -\S+| \d+)*"
    r"|(?:echo|printf|cd|sleep|touch|tee|git (?:status|log|show|diff)(?!.* --(?:exit-code|quiet|check)))(?: .*)?"
    r"|python[\d.]* -c (?:pass|print\([^()]*\))|(?:python[\d.]*|pytest|node|npm|go|cargo) (?:--)?version"
)
"""Commands whose status is the same whatever the project holds."""


def spec_faults(run: Run, artifact: str) -> Iterator[str]:
    if run.backend.name == "openspec":
        yield from _invalid(run)
        return
    if not run.requirements:
        yield f"{artifact} has no `### Requirement: NAME`."
    for requirement in run.requirements:
        where = f'{artifact}, line {requirement.line}: "{requirement.name}"'
        if not re.search(r"\b(?:SHALL|MUST)\b", requirement.text):
            yield f"{where} needs a sentence with SHALL or MUST."
        if not requirement.is_shown:
            yield f"{where} needs a `#### Scenario: NAME`, with WHEN and THEN under it."


def _invalid(run: Run) -> Iterator[str]:
    for issue in run.backend.verify(run.change) if run.has_change else ():
        if issue.level == "ERROR":
            file, line = run.project.relative(run.backend.locate(run.change, issue)), issue.line or issue.near
            yield f"{file}{f', line {line}' if line else ''}: {issue.message}"


def plan_faults(run: Run) -> Iterator[str]:
    if not run.tasks:
        yield f"{run.task_file} has no tasks. Write each as `- [ ] What to do`."
        return
    yield from _invalid(run)
    yield from task_faults(run, run.open_tasks)
    taken = {fold(name) for task in run.tasks for name in task.requirements}
    for requirement in () if run.flow.start.get("adopted") else run.requirements:
        if fold(requirement.name) not in taken:
            yield f'No task has `requirements: "{requirement.name}"`.'


def task_faults(run: Run, tasks: Iterable[Task]) -> Iterator[str]:
    first = {task_key(task.description): task.id for task in reversed(run.tasks)}
    known = {fold(requirement.name) for requirement in run.requirements}
    # A change that was written for another tool has no such lines. The project's own checks hold its tasks.
    is_lenient = run.flow.start.get("adopted") and run.terms.policy.checks
    for task in tasks:
        faults = [fault for check in task.checks if (fault := check_fault(check))]
        faults += [fault for pattern in task.files if (fault := pattern_fault(pattern))]
        faults += [f'the spec has no requirement "{n}"' for n in task.requirements if known and fold(n) not in known]
        if not (task.checks or is_lenient):
            faults.append("it needs a line `- check: COMMAND` under it")
        if not (task.files or run.flow.start.get("adopted")):
            faults.append("it needs a line `- files: PATTERNS` under it (one that only verifies is not needed)")
        if first[task_key(task.description)] != task.id or prose.placeholder(task.description):
            faults.append("it needs words of its own")
        if faults:
            yield f"{run.task_file}, line {task.line}, task {task.id}: {'; '.join(faults)}."


def check_fault(command: str) -> str:
    if secrets.find(command):
        return "its check holds a secret, and would be committed"
    return "" if _can_fail(command) else f"`{one_line(command, 80)}` cannot fail"


def _can_fail(line: str) -> bool:
    """Only a command whose status reaches the end counts: not that of `make | tail`, nor of `make || true`."""
    try:
        commands = shell.commands(line, dialect=DIALECT)
    except shell.Unreadable:
        return True
    heeded = [command for command in commands if command.decides] or commands[-1:]
    return not all(_INERT.fullmatch(" ".join([command.program, *command.argv[1:]])) for command in heeded)


def pattern_fault(pattern: str) -> str:
    try:
        takes_any = in_globs("~/~.~", compile_globs([spelled(pattern)]))
    except (ValueError, re.error):
        return f"`{one_line(pattern, 80)}` is not a pattern as in .gitignore"
    return f"`{one_line(pattern, 80)}` takes in every file" if takes_any else ""


def spelled(pattern: str) -> str:
    """As people write paths: with backslashes, or from `./`."""
    return re.sub(r"^\./(?=.)", "/", forward(pattern))


def terms_of(run: Run) -> Json:
    """What each task is held to."""
    return {task_key(task.description): {"checks": [*task.checks], "files": [*task.files]} for task in run.tasks}


def departures(run: Run) -> Iterator[str]:
    """A task may be added freely. To drop one or change its terms is a way round its check, so it takes a reason."""
    now = terms_of(run)
    for key, terms in run.flow.plan.items():
        if now.get(key) != terms:
            yield f'"{one_line(key, 60)}" {"has other checks or files" if key in now else "is gone or reworded"}'
