"""A push publishes each of its commits, so a secret counts even if a later one takes it out."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from nosayso.diff import files
from nosayso.githooks import judging
from nosayso.kernel import policy, secrets
from nosayso.kernel.finding import Finding
from nosayso.kernel.project import Project
from nosayso.kernel.tree import Workspace

RULE = "secret-added"
COMMITS_READ = 1000
_PATCHES = ("-p", "-U0", "--root", "--no-ext-diff", "--no-textconv", "--no-color", "--no-notes")


def findings(project: Project, pushed: str, out: Sequence[str]) -> Iterator[Finding]:
    """In the commits that are not `out` already. One patch of them all tells which are worth the gate's reading."""
    rule = next((rule for rule in policy.load(project).rules.get("code", ()) if rule["id"] == RULE), None)
    if not rule:
        return
    workspace = Workspace(project)
    git, form = workspace.git, "--format=%x00%H%x00%P%x00%B%x00"
    log = os.fsdecode(git.run("log", f"-{COMMITS_READ}", *_PATCHES, form, pushed, "--not", *out, "--")).split("\0")
    messages = {f"tag {pushed[:10]}": git.text("cat-file", "tag", pushed)} if git.commit(pushed) != pushed else {}
    for commit, parent, message, patch in zip(log[1::4], log[2::4], log[3::4], log[4::4], strict=False):
        messages[f"commit {commit[:10]}"] = message
        if secrets.find("\n".join(line[1:] for line in patch.split("\n") if line.startswith("+"))):
            for found in judging.vices(git, parent, list(workspace.between(parent, commit))):
                if found.rule == RULE:
                    yield _leak(found.replace(path="", line=0), f"commit {commit[:10]}", f"{found.path}:{found.line}")
    if git.text("rev-list", "-1", f"--skip={COMMITS_READ}", pushed, "--not", *out, "--"):
        yield Finding("partly-checked", "warn", f"Only the latest {COMMITS_READ:,} commits were searched for secrets.")
    for holder, message in messages.items():
        if any(found.kind not in files.pack()["secrets"]["often_made_up"] for found in secrets.find(message)):
            yield _leak(Finding(RULE, rule["action"], ""), holder, "its message")


def _leak(finding: Finding, holder: str, place: str) -> Finding:
    message = f"The {holder} has a secret in {place}, which a later commit cannot take back. Rewrite it."
    return finding.replace(message=message, brief=f"secret in {holder}", keys=(message,))
