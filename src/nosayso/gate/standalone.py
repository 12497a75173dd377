"""The gate without an agent: the working tree against a commit, and the claims of any text."""

from __future__ import annotations

from nosayso.gate import claims
from nosayso.gate.judge import judge
from nosayso.gate.report import Report
from nosayso.gate.turn import Turn
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project
from nosayso.kernel.tree import Tree, Workspace


def check(project: Project, policy: Policy, base: str, message: str, run: bool, unattended: bool) -> Report:
    """Asking for it by name is consent to run the configured commands, so it needs no trust."""

    def refusal(check: Check) -> str:
        if not run:
            return "--no-run"
        return "it is the agent's to run" if check.by == "agent" and not unattended else ""

    workspace = Workspace(project)
    tree = workspace.capture()
    changes = workspace.changes(Tree(_fork_point(workspace, base, tree.head), {}), tree)
    return judge(Turn(workspace, policy, tree, changes, message, claims.read(message), refusal))


def _fork_point(workspace: Workspace, base: str, head: str) -> str:
    """What a branch has gained since this one left it is not a change of this one's."""
    if base == "HEAD":
        return head
    if not (commit := workspace.git.commit(base)):
        raise Problem(f"--base {base} is not a commit in {workspace.top}. In a shallow clone, fetch it first.")
    return workspace.git.text("merge-base", commit, head) or commit
