"""One step of the fold in a hook, with the real repository and a memory that is kept in the run's folder."""

from __future__ import annotations

import os

from nosayso.conduct import CUES_FILE
from nosayso.conduct.facts import Unknown
from nosayso.conduct.fold import Fold
from nosayso.conduct.memory import Memory
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding, Verdict, one_line
from nosayso.kernel.lean import digest, to_json
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json
    from nosayso.kernel.session import Session

MEMORY_FILE = "conduct.json"
TAIL = 1 << 19
"""Bytes of a transcript."""
PATIENCE = 5
"""Seconds for the validator."""


class Live:
    def __init__(self, session: Session) -> None:
        self.session, self.project, self.checks = session, session.project, session.policy.checks

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def context(self, event: Event) -> int:
        """What was billed for the latest request, which after a compaction is small again."""
        from nosayso.harnesses.transcript import Request, readers
        from nosayso.harnesses.transcript_rows import Place

        if event.agent not in readers() or not os.path.isfile(event.transcript):
            raise Unknown("context")
        tail = Place(offset=max(0, os.path.getsize(event.transcript) - TAIL))
        for item in reversed(list(readers()[event.agent](event.transcript, tail).read())):
            if item.actor == event.actor and (isinstance(item, Request) or item.kind == "compact"):
                return item.context
        raise Unknown("context")

    def git(self) -> Json:
        from nosayso.kernel.git import Git
        from nosayso.kernel.tree import Workspace

        git = Git(self.project) if self.project.top else None
        if not git or not git.text("remote"):
            raise Unknown("git")
        tree = Workspace(self.project).capture(None)
        committed = git.fields("log", "-z", "--name-only", "--format=", "HEAD", "--not", "--remotes", check=False)
        return {
            "branch": git.text("branch", "--show-current"),
            "unpublished": sorted({*tree.files, *filter(None, committed)}),
            "state": digest(tree.fingerprint),
        }

    def objection(self, text: str) -> str:
        """The validator is the project's code, so it needs the person's trust, and runs in the agent's sandbox."""
        import tempfile

        from nosayso.kernel import process

        check, sandbox = self.session.policy.command("validator"), self.session.sandbox()
        if not (check and self.project.trusts(check)) or (sandbox and not sandbox.enter):
            raise Unknown("objection")
        with tempfile.TemporaryFile() as given:
            given.write(text.encode(errors="replace"))
            given.seek(0)
            enter = sandbox.enter if sandbox else ()
            status, output = process.run(check.run, self.project.root, os.environ, PATIENCE, enter, stdin=given)
        if status is None:
            raise Unknown("objection")
        return one_line(redact(output[:4000]), 600) or f"exit status {status}" if status else ""


def recalled(session: Session) -> Fold:
    try:
        memory = Memory(**state.load(os.path.join(session.ledger.folder, MEMORY_FILE)))
    except (Problem, TypeError):  # At worst a note is said again.
        memory = Memory()
    return Fold(session.policy.rules, Live(session), memory)


def judge(event: Event, session: Session) -> Verdict:
    try:
        findings = _step(event, session)
    except OSError:  # With no memory, a stop that is meant to come once would come for ever.
        rules = session.policy.rules
        plain = {on: [r for r in rules[on] if not (r.get("once") or r.get("without"))] for on in rules}
        findings = Fold(plain, Live(session)).step(event) if event.kind == "call" else []
    findings = [finding for finding in findings if not _is_put_to_the_judge(finding, event, session)]
    remarks = [finding.brief for finding in findings if finding.action != "stop" and event.kind == "stop"]
    return Verdict(tuple(findings), f"nosayso ! {' · '.join(remarks)}" if remarks and not event.actor else "")


def _is_put_to_the_judge(finding: Finding, event: Event, session: Session) -> bool:
    rules = (rule for rules in session.policy.rules.values() for rule in rules)
    if question := next((rule.get("ask") for rule in rules if rule["id"] == finding.rule), None):
        from nosayso.review.asking import submit

        submit(question, finding, event, session)
    return bool(question)


def _step(event: Event, session: Session) -> list[Finding]:
    """The calls of one reply are hooked at the same time, hence the lock."""
    folder = session.ledger.folder
    with state.Lock(os.path.join(folder, "conduct.lock")):
        fold = recalled(session)
        before = to_json(fold.memory.fields())
        findings = fold.step(event, session.refused)
        if to_json(fold.memory.fields()) != before:
            state.save(os.path.join(folder, MEMORY_FILE), fold.memory.fields())
            _keep(os.path.join(folder, CUES_FILE), fold.cues())
    return findings


def _keep(file: str, cues: Json) -> None:
    if cues:
        state.save(file, cues)
    elif os.path.exists(file):
        os.unlink(file)
