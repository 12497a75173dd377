"""With `handoff.required`, a commit that changes more than prose must bring a fresh HANDOFF.md, or say it won't."""

from __future__ import annotations

import os
import re
from pathlib import Path

from nosayso import inbox
from nosayso.githooks import Call, commit, judging
from nosayso.handoff import file
from nosayso.kernel.base import Terms
from nosayso.kernel.finding import Finding, Verdict
from nosayso.kernel.git import Git, is_merging
from nosayso.kernel.globs import in_globs
from nosayso.kernel.project import Project
from nosayso.kernel.tree import Change

ESCAPE, VARIABLE = "[skip-handoff]", "NOSAYSO_SKIP_HANDOFF"


def at_message(call: Call) -> Verdict:
    project, git = call.project, Git(call.project)
    if is_merging(project) or not call.arguments:
        return Verdict()
    index, head = git.aside(project.top, call.index or os.path.join(project.git_dir, "index")), git.commit("HEAD")
    shares = judging.by_project(index, head, commit.staged(index, head))
    if not (lacking := [terms for terms, changes in shares if _lacks_one(index, terms, changes)]):
        return Verdict()
    name = file.inside(lacking[0].project)
    message = without_comments(project, Path(call.arguments[0]).read_bytes().decode(errors="replace"))
    if ESCAPE in message.lower() or os.environ.get(VARIABLE, "0") not in ("", "0"):
        subject = message.partition("\n")[0]
        inbox.alert(project, "skipped-handoff", f"{head} {subject}", f"Committed without a fresh {name}: {subject}")
        return Verdict(receipt="nosayso ? no fresh hand-off. It is noted in `nosayso inbox`.")
    way = f"Run `nosayso handoff --write` and stage it, or put {ESCAPE} in the message."
    is_written = file.is_fresh(lacking[0].project, file.read(lacking[0].project))
    told = (
        f"{name} is not staged. Run `git add {name}`." if is_written else f"{name} does not tell of this change. {way}"
    )
    return Verdict((Finding("stale-handoff", "warn" if lacking[0].policy.profile == "observe" else "stop", told),))


def _lacks_one(index: Git, terms: Terms, changes: list[Change]) -> bool:
    name, folder = file.inside(terms.project), terms.project.folder
    paths = (change.path.removeprefix(folder).lstrip("/") for change in changes if change.path != name)
    if not terms.policy.settings["handoff"]["required"] or all(in_globs(path, terms.policy.prose) for path in paths):
        return False
    return not file.is_fresh(terms.project, index.text("cat-file", "blob", f":{name}"))


def without_comments(project: Project, message: str) -> str:
    """A commit-msg hook gets the editor's whole file, and after `git commit -v` the diff below a scissors line."""
    above = re.split(r"(?m)^\S+ -{24} >8 -{24}", message, maxsplit=1)[0].encode(errors="replace")
    return Git(project).run("stripspace", "--strip-comments", stdin=above).decode()
