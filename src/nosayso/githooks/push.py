"""Before a push, every check runs on exactly what is pushed, and the commit to go back to is recorded."""

from __future__ import annotations

import shlex
import time
from collections.abc import Iterator
from functools import cache, partial

from nosayso.gate import claims
from nosayso.gate.judge import judge
from nosayso.gate.report import Report
from nosayso.gate.turn import Turn
from nosayso.githooks import Call, judging, leaks, script
from nosayso.inbox import reminder
from nosayso.kernel import policy, state
from nosayso.kernel.base import Terms, configs
from nosayso.kernel.check import Check
from nosayso.kernel.config import LONGEST_BUDGET
from nosayso.kernel.finding import Finding, Verdict
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.kernel.tree import REPOSITORY, Tree, Workspace

KEPT = 200
MESSAGES_READ = 50


class Push(Record):
    time: float
    remote: str
    ref: str
    pushed: str
    """Empty for a deletion."""
    rollback: str
    """What the remote had there; empty for a new branch or tag."""
    receipt: str = ""

    @property
    def way_back(self) -> str:
        lease = f"--force-with-lease={self.ref}:{self.pushed}"
        return shlex.join(["git", "push", lease, self.remote, f"{self.rollback}:{self.ref}"])


def before_push(call: Call) -> Verdict:
    project, git, remote = call.project, Git(call.project), redact("".join(call.arguments[:1]))
    findings: list[Finding] = []
    pushes: list[Push] = []
    reports = cache(lambda base, commit: list(_judge(project, base, commit)))  # A branch and its tag are one job.
    for *_, pushed, ref, had in (row.split() for row in call.stdin.splitlines() if len(row.split()) > 3):
        push = Push(time.time(), remote, ref, *(name if name.strip("0") else "" for name in (pushed, had)))
        if push.rollback and not git.text("cat-file", "-t", push.rollback):
            message = f"{ref} is at {had[:10]} on {remote}, which this clone lacks, so there would be no way back."
            findings.append(Finding("no-rollback", "stop", f"{message} Run `git fetch {remote} {ref}` first."))
            continue
        if commit := push.pushed and git.commit(push.pushed):  # A tag is judged as its commit.
            known = [git.commit(had)] if push.rollback and git.commit(had) else []
            judged = reports(_base(git, commit, known), commit)
            leaked = list(leaks.findings(project, push.pushed, ["--remotes", *known]))
            said = (finding for report in judged for finding in report.findings if finding.rule != "policy-changed")
            is_leak = any(finding.rule == leaks.RULE for finding in leaked)
            findings += [*leaked, *(finding for finding in said if not (is_leak and finding.rule == leaks.RULE))]
            findings += _unreviewed(call, commit, known)
            push = push.replace(receipt="\n".join(map(_receipt, judged)))
        pushes.append(push)
    verdict = judging.refuse_once(project, "push", list(dict.fromkeys(findings)))
    if verdict.blocks:
        return verdict
    _record(project, pushes)
    return verdict.replace(receipt="\n".join(dict.fromkeys(line for push in pushes for line in _lines(git, push))))


def _unreviewed(call: Call, commit: str, known: list[str]) -> Iterator[Finding]:
    if not policy.load(call.project).settings["git-hooks"]["refuse_unreviewed"]:
        return
    new = set(Git(call.project).text("rev-list", commit, "--not", "--remotes", *known).split())
    if new and call.is_confined:
        yield Finding("unreviewed", "stop", "From this sandbox the inbox cannot be kept. Ask the user to push.")
    elif new:
        yield from reminder.refusal(call.project, new)


def recorded(project: Project) -> list[Push]:
    """Those that the hook let through, the latest last. The remote may still have refused one."""
    return [Push(**fields) for fields in state.load(project.shared_state("pushes.json")).get("pushes", ())]


def _record(project: Project, pushes: list[Push]) -> None:
    with state.Lock(project.shared_state("pushes.lock")):
        state.save(project.shared_state("pushes.json"), {"pushes": [*recorded(project), *pushes][-KEPT:]})


def _receipt(report: Report) -> str:
    """It is shown only if the push goes ahead, and then a vice that stopped it before is a remark."""
    meant = [
        f.replace(outcome="passed") if f.action == "stop" and f.rule != judging.UNCLEAR else f for f in report.findings
    ]
    return report.replace(findings=meant).receipt


def _lines(git: Git, push: Push) -> Iterator[str]:
    """The way back is named only when the remote loses something."""
    yield from push.receipt.splitlines()
    if push.rollback and (not push.pushed or git.text("rev-list", "-1", push.rollback, f"^{push.pushed}")):
        yield f"nosayso: {push.ref.split('/', 2)[-1]} was at {push.rollback[:10]}. `nosayso pushes` shows the way back."


def _base(git: Git, commit: str, known: list[str]) -> str:
    """The latest ancestor that is out already, so that a merged or rebased `main` is not held against a branch."""
    rows = git.text("rev-list", "--boundary", "--topo-order", commit, "--not", "--remotes", *known).split()
    if not rows:  # No commit is new, but a branch that moves to one must still pass.
        return git.text("merge-base", commit, *known) if known else commit
    edges = [row[1:] for row in rows if row.startswith("-")]
    return git.text("merge-base", "--independent", *edges).partition("\n")[0] if edges else ""


def _judge(top: Project, base: str, commit: str) -> Iterator[Report]:
    if base == commit:
        return
    workspace, tree = Workspace(top), Tree(commit, {})
    git, changes = workspace.git, list(workspace.between(base, commit))
    aside = [c for c in workspace.changes(tree, workspace.capture(keep=False)) if not c.after.startswith(REPOSITORY)]
    message = git.text("log", f"-{MESSAGES_READ}", "--format=%B", commit, *([f"^{base}"] if base else []))
    reading = claims.read(message).replace(claims=())  # Each was about its own commit. What one admits still excuses.
    if not (git.text("merge-base", commit, "HEAD") or configs(git, commit)):  # Such as gh-pages, or git's notes.
        yield Report([change.path for change in changes], [], list(judging.vices(git, base, changes)), 0)
        return
    for terms, share in judging.by_project(git, base, changes):
        rules = terms.policy.replace(every_check=True, budget=LONGEST_BUDGET, visual=terms.policy.visual and not aside)
        refusal = partial(_refusal, terms.project)
        report = judge(Turn(Workspace(terms.project), rules, tree, share, message, reading, refusal, aside=aside))
        if not base:
            yield _without_old_vices(report, terms, git, commit)
        else:
            yield _audited(report, terms, base, commit) if rules.settings["git-hooks"]["audit"] else report


def _without_old_vices(report: Report, terms: Terms, git: Git, commit: str) -> Report:
    """To an empty remote all is new, but what was committed before the hooks came is old debt."""
    file = script.file(terms.project)
    old = file.exists() and git.text("rev-list", "-1", f"--min-age={int(file.stat().st_mtime) - 1}", commit)
    if not old:
        return report
    scope = f"--relative={terms.project.folder}/" if terms.project.folder else "--no-relative"
    touched, vices = git.fields("diff-tree", "-r", "-z", "--name-only", scope, old, commit), terms.policy.vices
    return report.replace(findings=[f for f in report.findings if f.rule not in vices or f.path in touched])


def _audited(report: Report, terms: Terms, base: str, commit: str) -> Report:
    """With what the audit finds new. The vices are left to the gate, which knows what excuses them."""
    from nosayso.audit.request import Request
    from nosayso.audit.run import audit

    vices = terms.policy.vices
    found = audit(terms.project, terms.policy, Request(base, commit)).findings()
    return report.replace(
        findings=[*report.findings, *(f for f in found if f.action == "stop" and f.rule not in vices)]
    )


def _refusal(project: Project, check: Check) -> str:
    if check.by == "agent":
        return "it is the agent's to run"
    return "" if project.trusts(check) else "`nosayso init` has not trusted its command"
