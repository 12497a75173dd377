"""Runs a policy's checks on a commit's tree, in a scratch copy."""

from __future__ import annotations

import time

from nosayso.attest.tree_id import committed
from nosayso.checks.run import execute
from nosayso.checks.scratch import Scratch
from nosayso.kernel import state
from nosayso.kernel.base import Terms
from nosayso.kernel.check import Check, Result
from nosayso.kernel.config import LONGEST_BUDGET
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.tree import REPOSITORY, Tree, Workspace


def rerun(terms: Terms, commit: str, unattended: bool) -> list[tuple[Check, Result]]:
    project, workspace = terms.project, Workspace(terms.project)
    if not terms.policy.checks:
        raise Problem(f"{project.root} has no checks to run again. Run `nosayso init`.")
    now = workspace.capture(keep=False)
    _require_submodules(workspace, now, commit)
    undone = [change for change in workspace.changes(Tree(commit, {}), now) if not change.after.startswith(REPOSITORY)]
    with state.Lock(project.shared_state("check.lock"), wait=LONGEST_BUDGET):
        scratch, deadline = Scratch(workspace, commit), time.monotonic() + LONGEST_BUDGET
        try:
            copy = scratch.show(undone, {})

            def result(check: Check) -> Result:
                if check.by == "agent" and not unattended:
                    return Result("unchecked", reason="it is the agent's to run, unless CI is set")
                return execute(check, copy, seconds=deadline - time.monotonic(), origin=project.root)

            return [(check, result(check)) for check in terms.policy.checks]
        finally:
            scratch.close()


def _require_submodules(workspace: Workspace, now: Tree, commit: str) -> None:
    """The copy takes each submodule as it is now."""
    for path, entry in committed(workspace.git, commit).items():
        if entry.startswith(REPOSITORY) and path in now.files:
            git = Git(Project(folder := f"{workspace.top}/{path}", folder))
            if f"{REPOSITORY} {git.commit('HEAD')}" != entry or git.text("status", "-s", "--ignore-submodules=all"):
                raise Problem(f"the submodule {path} is not as {commit[:10]} has it. Check it out, with no changes.")
