"""Holds a statement against a commit, its signers, the repository's policy and a new run."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.attest import envelope, statement
from nosayso.attest.envelope import Envelope
from nosayso.attest.rerun import rerun
from nosayso.attest.statement import Statement, command_digest
from nosayso.gate.blame import Failure
from nosayso.gate.report import describe, summary
from nosayso.kernel import base, project
from nosayso.kernel.base import Terms
from nosayso.kernel.check import Check, Result
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import MARKS, Finding, outcome_of
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record


class Request(Record):
    file: str
    commit: str = "HEAD"
    base: str = ""
    """Whose policy counts; by default the commit's own."""
    allowed_signers: str = ""
    rerun: bool = False
    unattended: bool = False


class Verification(Record):
    commit: str
    findings: list[Finding]
    """What holds is among them, as notes that passed."""
    signer: str = ""
    result: str = ""
    """What the statement says of itself."""

    @property
    def receipt(self) -> str:
        return f"nosayso {MARKS[outcome_of(self.findings)]} " + " · ".join(f.brief for f in self.findings)


def verify(start: str, request: Request) -> Verification:
    git, sealed = Git(project.find(start)), envelope.load(request.file)
    if not (commit := base.commit_of(git, request.commit, "--commit")):
        raise Problem(f"{git.top} has no commit to hold {request.file} against.")
    signature, signer = _signature(sealed, request)
    if signature.action == "stop":
        return Verification(commit, [signature])
    label = f"the payload of {request.file}" if sealed.signatures else request.file
    said = statement.read(envelope.parse(sealed.payload, label), request.file)
    if (tree := git.text("rev-parse", f"{commit}^{{tree}}")) != said.tree:
        message = f"It is about the tree {said.tree[:12]}, and {request.commit} has the tree {tree[:12]}."
        return Verification(commit, [Finding("tree", "stop", message, "about another tree")], signer, said.result)
    terms = base.terms(start, request.base or request.commit)
    if terms.project.folder != said.folder:
        raise Problem(f"{request.file} is about the project in {said.folder or 'the top folder'}. Verify it there.")
    findings = [_holds("tree", f"the tree of {commit[:10]}"), signature, _result(said), *_policy(said, terms, request)]
    if request.rerun:  # Our own run needs nobody's word, and settles what the statement leaves open.
        findings = [f.replace(outcome="passed") if f.outcome == "unchecked" else f for f in findings]
        findings += [_rerun(check, result) for check, result in rerun(terms, commit, request.unattended)]
    return Verification(commit, findings, signer, said.result)


def _holds(rule: str, brief: str) -> Finding:
    return Finding(rule, "note", brief, brief, outcome="passed")


def _signature(sealed: Envelope, request: Request) -> tuple[Finding, str]:
    if sealed.signatures and not envelope.is_intact(sealed):
        return Finding("signature", "stop", "The signature does not fit the statement.", "bad signature"), ""
    if not request.allowed_signers:
        message, brief = "It is not signed, so anybody could have written it.", "unsigned"
        if sealed.signatures:
            message, brief = "Anybody can sign. Pass --allowed-signers to learn who did.", "signer unchecked"
        return Finding("signature", "warn", message, brief, outcome="unchecked"), ""
    if name := envelope.signer(sealed, request.allowed_signers):
        return _holds("signature", f"signed by {name}"), name
    brief = "unknown signer" if sealed.signatures else "unsigned"
    return Finding("signature", "stop", f"Nobody in {request.allowed_signers} has signed it.", brief), ""


def _result(said: Statement) -> Finding:
    brief, details = f"says {said.result}", tuple(said.caveats)
    if said.result == "FAILED":
        return Finding("result", "stop", "It says that the work failed.", brief, details)
    if said.result == "WARNED" or details:
        return Finding("result", "warn", "It does not vouch for all of the work.", brief, details, "unchecked")
    return _holds("result", brief)


def _policy(said: Statement, terms: Terms, request: Request) -> Iterator[Finding]:
    checks = terms.policy.checks
    if others := tuple(
        f"{c.name}: {c.run}" for c in checks if said.commands.get(c.name) != command_digest(c.dir, c.run)
    ):
        message = f"It was made without these checks of {terms.source}:"
        finding = Finding("policy", "stop", message, "other checks", others)
        yield finding if request.base and not request.rerun else finding.replace(action="warn", outcome="unchecked")


def _rerun(check: Check, result: Result) -> Finding:
    brief = f"rerun: {check.name} {result.outcome}"
    if result.outcome == "failed":
        details = describe([Failure(case, "unknown") for case in result.failures])
        return Finding("rerun", "stop", f"`{check.run}`, run again: {summary(check.kind, result)}.", brief, details)
    if result.outcome == "unchecked":
        message = f"{check.name} could not be run again: {result.reason}."
        return Finding("rerun", "warn", message, brief, outcome="unchecked")
    return _holds("rerun", brief)
