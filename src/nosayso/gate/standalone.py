"""The gate without an agent: the working tree against a commit, and the claims of any text."""

from __future__ import annotations

from collections.abc import Sequence

from nosayso.gate import claims
from nosayso.gate.judge import judge
from nosayso.gate.permit import Permit
from nosayso.gate.report import Report
from nosayso.gate.turn import Turn
from nosayso.gate.unjudged import MERGING, unjudged
from nosayso.kernel.base import WORKING, Terms, fork_point
from nosayso.kernel.check import Check
from nosayso.kernel.finding import Finding
from nosayso.kernel.git import is_merging
from nosayso.kernel.lean import Record
from nosayso.kernel.project import CONFIG, Project
from nosayso.kernel.tree import Tree, Workspace


class Request(Record):
    base: str = "HEAD"
    message: str = ""
    run: bool = True
    unattended: bool = False
    committing: bool = False
    """A commit holds no untracked file, and a merge is other people's work."""
    outputs: Sequence[str] = ()
    """The files that the result will be written to. What an earlier run left in them is not work."""
    permit: Permit | None = None
    """Limits a request that did not come through a shell."""
    is_unmoved: bool = False
    """The caller has just captured the tree, and has run nothing since."""


def check(terms: Terms, request: Request) -> tuple[Report, Tree]:
    """Asking for it by name is consent to run the configured commands, so it needs no trust."""

    def refusal(check: Check) -> str:
        if not request.run:
            return "--no-run"
        if request.permit:
            return request.permit.refusal(check)
        return "it is the agent's to run" if check.by == "agent" and not request.unattended else ""

    workspace = Workspace(terms.project)
    tree = workspace.capture(is_unmoved=request.is_unmoved)
    outputs = set(map(Project(workspace.top).relative, request.outputs))
    tree = tree.replace(files={path: file for path, file in tree.files.items() if file[1] or path not in outputs})
    if request.committing and is_merging(terms.project):
        return Report((), (), [unjudged(MERGING)], 0), tree
    changes = workspace.changes(Tree(fork_point(workspace.git, request.base, tree.head), {}), tree)
    if request.committing:
        untracked = {path.rstrip("/") for path in workspace.git.fields("ls-files", "-z", "-o", "--exclude-standard")}
        changes = [change for change in changes if change.path not in untracked]
    reading, sandbox = claims.read(request.message), request.permit.sandbox if request.permit else None
    report = judge(Turn(workspace, terms.policy, tree, changes, request.message, reading, refusal, sandbox=sandbox))
    findings = [f for f in report.findings if f.rule != "policy-changed" or terms.source != WORKING]
    return report.replace(findings=[*_which_policy(terms), *findings]), tree


def _which_policy(terms: Terms) -> list[Finding]:
    if not terms.remark:
        return []
    if terms.source == WORKING:
        message, brief = terms.remark, "by the working tree's policy"
    else:
        message = f"{terms.remark} `--policy working` tries that one."
        brief = f"by the policy of {terms.source.partition(':')[0]}"
    return [Finding("which-policy", "note", message, brief, outcome="passed", path=CONFIG)]
