"""The commit to compare with, when nobody has named one."""

from __future__ import annotations

import json
import os
import re

from nosayso.kernel import state
from nosayso.kernel.git import TRUNKS, Git

LASTING = re.compile(rf"{'|'.join(TRUNKS)}|dev|next|stable.*|release.*|v?\d[\d.x]*")
"""Branches that are not waiting to be merged into another."""
# GitHub, GitLab, Azure Pipelines, Bitbucket, Jenkins and Buildkite.
TARGETS = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "SYSTEM_PULLREQUEST_TARGETBRANCH",
    "BITBUCKET_PR_DESTINATION_BRANCH",
    "CHANGE_TARGET",
    "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
)


def usual_base(git: Git, unattended: bool) -> str:
    """A name for it. Work counts as new until it is shared, so that a commit does not make a fault old."""
    if not (head := git.commit("HEAD")):
        return "HEAD"
    if unattended and (named := _named_by_ci(git)):
        return named
    nearest = _nearest_trunk(git)
    if unattended and (not nearest or git.commit(nearest) == head):
        has_parent = "\nparent " in git.text("cat-file", "commit", head).partition("\n\n")[0]
        return "HEAD~1" if has_parent else "HEAD"
    return nearest or "HEAD"


def _named_by_ci(git: Git) -> str:
    """The target of a pull request, or else where the branch stood before this push."""
    if target := next(filter(None, map(os.environ.get, TARGETS)), ""):
        return f"origin/{target.removeprefix('refs/heads/')}"
    event = json.loads(state.read(os.environ.get("GITHUB_EVENT_PATH", "")) or b"{}")
    before = str(event.get("before") or os.environ.get("CI_COMMIT_BEFORE_SHA", ""))
    return before[:12] if before and git.commit(before) else ""


def _nearest_trunk(git: Git) -> str:
    branch = git.text("branch", "--show-current")
    names = [f"{remote}{name}" for remote in ("upstream/", "origin/", "") for name in ("HEAD", *TRUNKS)]
    names = [f"origin/{branch}", f"upstream/{branch}"] if LASTING.fullmatch(branch) else names
    refs = [f"refs/{'remotes' if '/' in name else 'heads'}/{name}" for name in names]
    # `origin/HEAD` is given as the branch that it stands for.
    shape = "--format=%(if)%(symref)%(then)%(symref:short)%(else)%(refname:short)%(end)"
    found = list(dict.fromkeys(git.text("for-each-ref", shape, *refs).split()))
    if len(found) > 1:
        found.sort(key=lambda name: int(git.text("rev-list", "--count", "HEAD", f"^{name}", "--") or 0))
    return next((name for name in found if git.text("merge-base", name, "HEAD")), "")
