"""A commit is an agent's if the reflog shows that it was made while one of the agent's calls was running.

An amend or a rebase keeps a commit's author and date, by which it is found again. A review is of the lines that it
changes, so it outlasts a rebase and a new message, but not new content.
"""

from __future__ import annotations

import os

from nosayso.inbox import store
from nosayso.inbox.store import COMMIT, Item
from nosayso.kernel import state
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json, Record, digest
from nosayso.kernel.prune import DAY
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.kernel.ledger import Ledger
    from nosayso.kernel.project import Project

MAKERS = ("commit", "revert", "cherry-pick")
"""How the reflog's entries begin for a commit that was made here."""
STEPS_READ = 200
_FORMAT = "--format=%H%x09%at %ae%x09%s"


class Commit(Record):
    id: str
    birth: str
    """The author's date and address."""
    subject: str


def note_new(project: Project, ledger: Ledger, agent: str, is_start: bool = False) -> None:
    """Looks at the reflog's entries since this session last did."""
    file, reflog = os.path.join(ledger.folder, "reflog.json"), _reflog_size(project)
    last = state.load(file)
    if reflog and reflog == last.get("size"):
        return
    git = Git(project)
    question = ("reflog", "--date=unix", "--format=%H %gd %gs")
    steps = git.text(*question, f"-{STEPS_READ}", "HEAD").splitlines()
    if not is_start and len(steps) == STEPS_READ and last.get("step") not in (None, *steps):
        steps = git.text(*question, "HEAD").splitlines()
    new = steps[: steps.index(last["step"])] if last.get("step") in steps else steps
    if not is_start and (made := _during_calls(project, ledger, new)):
        recent = _log(git, min(made.values()), *made)
        for commit in (commit for commit in recent if commit.id in made):
            twins = [other.subject for other in recent if other.birth == commit.birth and other != commit]
            about = {"agent": agent, "run": ledger.name, "time": made[commit.id]}
            store.put(project, "commits", commit.id, about | {"commit": commit, "twins": twins})
    state.save(file, {"size": reflog, "step": steps[0] if steps else ""})


def items(project: Project) -> list[Item]:
    """Each noted commit as it is now, if a branch, a tag or a worktree still has it."""
    notes = store.read(project, "commits")
    if not (notes and project.top):
        return []
    git, born = Git(project), dict[str, list[Commit]]()
    since = min(note["time"] for note in notes)
    for commit in _log(git, since, "--exclude=refs/remotes/*", "--exclude=refs/stash", "--all"):
        born.setdefault(commit.birth, []).append(commit)
    current: dict[Commit, Json] = {}
    for note in sorted(notes, key=lambda note: note["time"]):
        if heir := _heir(note, born.get(note["commit"]["birth"], [])):
            current[heir] = note
    changes = _changes(git, [commit.id for commit in current])
    return [
        store.new_item(COMMIT, f"{commit.birth} {changes[commit.id]}", commit.subject).replace(
            commit=commit.id, time=note["time"], agent=note["agent"], run=note["run"]
        )
        for commit, note in current.items()
    ]


def _reflog_size(project: Project) -> int:
    """0 where there is no such file: the repository may keep its refs in tables."""
    file = os.path.join(project.git_dir, "logs", "HEAD")
    return os.path.getsize(file) if os.path.isfile(file) else 0


def _during_calls(project: Project, ledger: Ledger, steps: Iterable[str]) -> dict[str, int]:
    """By commit, when it was made. The reflog keeps whole seconds."""
    rows = [(*step.split(" ", 2), "")[:3] for step in steps]
    made = {commit: int(at.rpartition("{")[2][:-1]) for commit, at, deed in rows if deed.startswith(MAKERS)}
    if not made:
        return {}
    from nosayso.work.calls import recent_calls

    calls = [call for call in recent_calls(project, ledger) if call.writers]
    return {commit: at for commit, at in made.items() if any(int(c.start) <= at <= (c.end or at) for c in calls)}


def _log(git: Git, since: int, *arguments: str) -> list[Commit]:
    """A commit's date is from before its hooks ran and its message was written."""
    rows = (row.split("\t", 2) for row in git.fields("log", "-z", _FORMAT, f"--max-age={since - DAY}", *arguments))
    return [Commit(commit, birth, redact(subject[:400])) for commit, birth, subject in rows]


def _heir(note: Json, alike: Sequence[Commit]) -> Commit | None:
    """Several commits may be made in one second. Their subjects tell them apart."""
    noted = Commit(**note["commit"])
    heirs = [commit for commit in alike if commit.subject == noted.subject or commit.subject not in note["twins"]]
    return max(heirs, key=lambda commit: (commit.id == noted.id, commit.subject == noted.subject), default=None)


def _changes(git: Git, commits: Sequence[str]) -> dict[str, str]:
    """By commit, a digest of what it changes. `git patch-id` would take new indentation for no change."""
    request, found = "".join(f"{commit}\n" for commit in commits).encode(), {}
    options = ("--stdin", "--always", "--root", "--cc", "-U0", "--binary", "--no-renames", "--format=%x00%H")
    for patch in (b"\n" + git.run("diff-tree", *options, stdin=request)).split(b"\n\0")[1:]:
        commit, *lines = patch.split(b"\n")
        kept = (line for line in lines if line and not line.startswith((b"@@", b"index ")))
        found[commit.decode()] = digest(b"\n".join(kept))
    return found
