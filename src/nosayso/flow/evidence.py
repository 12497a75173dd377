"""Runs what a step must pass, on the tree as it is. Only a foreground command comes here, and never a hook."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from nosayso import diff, guard
from nosayso.checks.run import execute
from nosayso.flow import store
from nosayso.flow.run import Run
from nosayso.gate import standalone
from nosayso.gate.formatting import is_formatting
from nosayso.gate.turn import LARGEST_READ
from nosayso.kernel import state
from nosayso.kernel.check import Check, Result
from nosayso.kernel.config import LONGEST_BUDGET
from nosayso.kernel.errors import Problem
from nosayso.kernel.event import Event
from nosayso.kernel.files import write_whole
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.lean import Json, Record, digest, to_json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.sandboxed import writable_state
from nosayso.kernel.session import Session
from nosayso.kernel.tree import CLOCK_SLACK, REPOSITORY, Change, Tree, Workspace, changed_at
from nosayso.work.flows import moment
from nosayso.work.limits import PAPERS

DIALECT = "cmd" if os.name == "nt" else "posix"
"""Of the shell that runs a check."""
MOST_INHERITED = 200


class Work(Record):
    """What differs from a commit, less the flow's own papers. A later commit of the same files changes nothing."""

    head: str
    changes: dict[str, Change]
    """By path from the project's root."""
    fingerprint: str

    @property
    def mark(self) -> Json:
        entries = [(path, change.after) for path, change in self.changes.items()]
        return {"head": self.head, "work": digest(to_json(entries))[:12]}


class Proof(Record):
    faults: Sequence[Finding] = ()
    checks: Sequence[Json] = ()
    """Each has `run` and `outcome`."""
    remarks: Sequence[str] = ()


def missing(message: str, *details: str) -> Finding:
    """A fault that keeps a step open."""
    return Finding("flow", "stop", message, details=details)


def work(run: Run, since: Json | None = None) -> Work:
    """The changes since the commit of an earlier mark, if git still has it. Else those since HEAD."""
    with writable_state(run.project):
        workspace = Workspace(run.project)
        tree = workspace.capture(keep=False)
        head = since["head"] if since else tree.head
        if head not in ("", tree.head) and not workspace.git.commit(head):
            head = tree.head
        changes = workspace.changes(Tree(head, {}), tree)
    prefix, papers = f"{run.project.folder}/".lstrip("/"), (*PAPERS, f"{run.flow.start['place']}/")
    local = {change.path.removeprefix(prefix): change for change in changes if change.path.startswith(prefix)}
    return Work(head, {p: change for p, change in local.items() if not p.startswith(papers)}, tree.fingerprint)


def inheritance(now: Work, scope: Sequence[str] = ()) -> dict[str, str]:
    """The entries of the files that are uncommitted, those in the scope first."""
    paths = list(dict.fromkeys([*within(list(now.changes), scope), *now.changes]))[:MOST_INHERITED]
    return {path: now.changes[path].after for path in paths}


def starting_point(run: Run, scope: Sequence[str]) -> Json:
    """For the record of a step that begins. What is uncommitted now is not its work, and is kept to compare with."""
    now = work(run)
    inherited = inheritance(now, scope)
    for path, entry in inherited.items():
        file, copy = Path(run.project.root, path), store.copy_of(run.project, entry)
        if file.is_file() and file.stat().st_size <= LARGEST_READ and not (file.is_symlink() or copy.exists()):
            copy.parent.mkdir(exist_ok=True)
            write_whole(copy, file.read_bytes())
    return {"tree": now.mark, "inherited": inherited}


def of_step(now: Work, began: Json) -> Work:
    """With each file compared to what the step found, and not to the commit."""
    found = began.get("inherited", {})
    changes = {path: change.replace(before=found.get(path, change.before)) for path, change in now.changes.items()}
    return now.replace(changes={path: change for path, change in changes.items() if change.before != change.after})


def touched(run: Run, now: Work, began: Json) -> list[str]:
    """The files that have changed since a record. Where it does not list all that was uncommitted, their times tell."""
    if now.mark == began["tree"]:
        return []
    files = {path: os.path.join(run.project.root, path) for path in of_step(now, began).changes}
    if began["kind"] == "began" and len(began.get("inherited", ())) < MOST_INHERITED:
        return list(files)
    since = moment(began) - CLOCK_SLACK
    return [path for path, file in files.items() if not os.path.lexists(file) or changed_at(os.lstat(file)) >= since]


def of_other_flows(run: Run, began: Json) -> set[str]:
    """The files of the steps that a child, or a flow begun in a pause, has closed since then."""
    others = (flow for flow in store.load(run.project, ended=True) if flow.name != run.name)
    closed = (record for flow in others for record in flow.all("closed") if record["order"] > began["order"])
    return {path for record in closed for path in record.get("files", ())}


def is_untested(run: Run, now: Work, paths: Sequence[str]) -> bool:
    """Whether these alter what code does, and no test with it."""
    files = _contents(run, now, paths)
    has_tests = any(diff.serves_tests(file.path) or diff.with_new_tests(file) for file in files)
    return not has_tests and any(map(diff.alters_behaviour, files))


def is_cosmetic(run: Run, now: Work, paths: Sequence[str]) -> bool:
    """Whether these are all code in which only comments or layout have changed."""
    return all(
        file.before and file.after and (diff.only_comments(file) or is_formatting(file.path, file.before, file.after))
        for file in _contents(run, now, paths)
    )


def passed_before(run: Run, commands: Sequence[str], now: Work, paths: Sequence[str]) -> bool:
    """Whether they all pass on the old code with the new tests. False if that cannot be told."""
    code = _contents(run, now, [path for path in paths if not diff.serves_tests(path)])
    undone = [now.changes[file.path] for file in code]
    if not (commands and undone) or any(change.after.startswith(REPOSITORY) for change in undone):
        return False
    from nosayso.checks.scratch import Scratch

    copied = [file for file in code if store.copy_of(run.project, now.changes[file.path].before).exists()]
    grafts = {now.changes[file.path].path: file.before or b"" for file in copied}
    grafts |= {now.changes[file.path].path: text for file in code if (text := diff.with_new_tests(file))}
    with (
        suppress(Problem, OSError),
        writable_state(run.project),
        state.Lock(run.project.shared_state("check.lock"), wait=LONGEST_BUDGET),
        closing(Scratch(Workspace(run.project), now.head)) as scratch,
    ):
        copy = scratch.show(undone, grafts)
        return all(_execute(run, Check("check", line), copy).outcome == "passed" for line in commands)
    return False


def _contents(run: Run, now: Work, paths: Sequence[str]) -> list[diff.FileChange]:
    entries = {path: now.changes[path].before for path in paths}
    with writable_state(run.project):
        old = dict(Workspace(run.project).read(entries.values(), LARGEST_READ))
    copies = {entry: store.copy_of(run.project, entry) for entry in entries.values()}
    old |= {entry: copy.read_bytes() for entry, copy in copies.items() if copy.exists()}
    return [
        diff.FileChange(path, old.get(entry), state.peek(os.path.join(run.project.root, path), LARGEST_READ) or None)
        for path, entry in entries.items()
    ]


def within(paths: Sequence[str], scope: Sequence[str]) -> list[str]:
    globs = compile_globs(scope)
    return [path for path in paths if not scope or in_globs(path, globs)]


def prove(run: Run, commands: Sequence[str], before: Work, note: str, every_check: bool = False) -> Proof:
    """The step's own checks, then the project's, as the gate judges them."""
    for check in run.terms.policy.checks:
        _require_permit(run, check)
    own = passes(run, commands)
    if own.faults:
        return own
    notes = dict.fromkeys([*(record.get("note", "") for record in run.flow.all("closed")), note])
    every_check = every_check or run.terms.policy.every_check or not before.head  # No commit to tell changes by.
    terms = run.terms.replace(policy=run.terms.policy.replace(budget=LONGEST_BUDGET, every_check=every_check))
    request = standalone.Request(before.head or "HEAD", "\n".join(notes).strip(), unattended=True, permit=run.permit)
    with writable_state(run.project):
        report, _ = standalone.check(terms, request.replace(is_unmoved=not commands))
    # What an earlier note claims was judged on its own tree.
    findings = [f for f in report.findings if note or not f.rule.endswith("-claim")]
    faults = [f.replace(action="stop") for f in findings if f.action == "stop" or f.outcome == "failed"]
    # An old failure is nobody's fault. But with no check of the step's own, it may be the very thing to mend.
    doubts = () if note else ("unchecked",) if commands else ("unchecked", "old-failure")
    noted = (record for record in run.flow.all("closed", "refused") if "note" in record)
    excused = {("unchecked", text) for r in noted for text in r.get("remarks", ())}
    for doubt in (f for f in findings if f.rule in doubts and f.action != "stop" and (f.rule, f.brief) not in excused):
        faults.append(missing(f"{doubt.message} Mend that, or say why it can stay: --note WHY.", *doubt.details))
    checks = [*own.checks, *({"run": found.check.run, "outcome": found.result.outcome} for found in report.evidence)]
    is_checked = any(check["outcome"] != "unchecked" for check in checks)
    if not (faults or is_checked or all(in_globs(path, terms.policy.prose) for path in before.changes)):
        faults.append(missing('Nothing checks this work. Add a check: nosayso flow goal "WHAT HOLDS" --check COMMAND'))
    remarks = [f.brief for f in findings if f.brief and (f.rule != "left-to-agent")]
    return Proof([*faults, *_moved(run, before)], checks, list(dict.fromkeys(remarks)))


def _moved(run: Run, before: Work) -> Iterator[Finding]:
    """Whether the work changed while the checks ran. A new file outside the task's own is taken for their output."""
    now, scope = work(run, before.mark).changes, run.flow.scope
    moved = [c for path, c in (before.changes | now).items() if now.get(path) != before.changes.get(path)]
    paths = within([c.path.removeprefix(f"{run.project.folder}/") for c in moved if scope or c.before], scope)
    if paths:
        yield missing(f"{paths[0]} changed while the checks ran, so they say nothing of this tree. Try again.")


def passes(run: Run, commands: Sequence[str]) -> Proof:
    """Runs these commands alone, without the project's checks."""
    faults, checks = [], []
    with writable_state(run.project):
        for command in dict.fromkeys(commands):
            fault = _objection(run, command) or failure(run, Check("check", command))
            faults += [fault] if fault else []
            checks.append({"run": command, "outcome": "failed" if fault else "passed"})
    return Proof(faults, checks)


def failure(run: Run, check: Check) -> Finding | None:
    result, shown = _execute(run, check), one_line(check.run)
    if result.outcome == "unchecked":
        return missing(f"`{shown}` showed nothing: {result.reason}.")
    details = (one_line(f"{case.id if case.name != check.name else ''}   {case.detail}") for case in result.failures)
    return missing(f"`{shown}` fails.", *filter(None, details)) if result.outcome == "failed" else None


def _execute(run: Run, check: Check, copy: str = "") -> Result:
    _require_permit(run, check)
    root, sandbox = run.project.root, run.permit.sandbox if run.permit else None
    return execute(check, copy or root, seconds=LONGEST_BUDGET, origin=copy and root, sandbox=sandbox)


def _require_permit(run: Run, check: Check) -> None:
    """A check that the caller may not run is no fault of the work. So it raises, and leaves no record."""
    if reason := run.permit and run.permit.refusal(check):
        raise Problem(f"`{one_line(check.run)}` was not run: {reason}. Run `nosayso flow next` in your shell.")


def _objection(run: Run, command: str) -> Finding | None:
    """An agent wrote this command, and the guard has seen only `nosayso flow next`."""
    session = Session(run.project, run.terms.policy, Ledger.of(run.project, "flow"), lambda: None)
    event = Event("call", "", "flow", time.time(), run.project.root, text=command, action="shell", dialect=DIALECT)
    findings = guard.assess(event, session).findings
    stops = [finding.message for finding in findings if finding.action == "stop" and finding.rule != "out-of-task"]
    return missing(f"The check `{one_line(command)}` was not run: the guard stops it.", *stops) if stops else None
