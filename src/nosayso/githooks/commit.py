"""Before a commit, its own diff is read and nothing is run. After it, a commit that was not read is an alert."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from nosayso import inbox
from nosayso.githooks import Call, judging
from nosayso.kernel import policy, state
from nosayso.kernel.finding import Finding, Verdict, plural
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.status import STATUS, is_litter, rows
from nosayso.kernel.tree import REPOSITORY, Change, raw_changes


def before_commit(call: Call) -> Verdict:
    project, git = call.project, Git(call.project)
    index, head = git.aside(project.top, call.index or os.path.join(project.git_dir, "index")), git.commit("HEAD")
    findings, merged = list(judging.vices(index, head, staged(index, head))), _merged(project)
    for parent in merged:  # What a merge brings is other people's work, so only what neither side had counts.
        theirs = {(finding.rule, finding.keys) for finding in judging.vices(index, parent, staged(index, parent))}
        findings = [finding for finding in findings if (finding.rule, finding.keys) in theirs]
    if policy.load(project).settings["git-hooks"]["refuse_partial"] and not merged:
        findings += _left_out(index)
    verdict = judging.refuse_once(project, "commit", findings)
    judging.remember(project, passed_on=None if verdict.blocks else head)
    return verdict


def after_commit(call: Call) -> Verdict:
    """Git runs this even under `--no-verify`. A rebase or a cherry-pick runs it too, but never pre-commit."""
    git = Git(call.project)
    deed, _, about = git.text("reflog", "-1", "--format=%gs%n%h %s", "HEAD").partition("\n")
    passed_on = judging.memo(call.project).get("passed_on")
    judging.remember(call.project, passed_on=None)
    if not deed.startswith("commit") or passed_on == git.commit("HEAD@{1}"):
        return Verdict()
    inbox.alert(call.project, "skipped-hook", git.commit("HEAD"), f"Committed without the pre-commit hook: {about}")
    return Verdict(receipt="nosayso ? the pre-commit hook did not pass this commit. It is noted in `nosayso inbox`.")


def _merged(project: Project) -> list[str]:
    """The commits that are being merged. `merge --squash` names its own only in the message that it drafts."""
    heads, draft = (state.read(os.path.join(project.git_dir, name)) or b"" for name in ("MERGE_HEAD", "SQUASH_MSG"))
    return os.fsdecode(heads).split() or re.findall(r"(?m)^commit ([\da-f]{40,})", os.fsdecode(draft))[:1]


def staged(index: Git, parent: str) -> Sequence[Change]:
    tree = parent or index.text("hash-object", "-t", "tree", "--stdin")
    fields = index.fields("diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index", tree)
    return [change for change in raw_changes(fields) if REPOSITORY not in (change.before[:6], change.after[:6])]


def _left_out(index: Git) -> list[Finding]:
    listed = rows(index.fields(*STATUS, "--untracked-files=normal"))
    paths = tuple(row.path for row in listed if row.code[1] != "." and not is_litter(row.path))
    message = f"This commit leaves out changes to {plural(len(paths), 'file')}. Stage them, or stash them."
    return [Finding("partial-commit", "stop", message, "partial commit", paths)] if paths else []
