"""Branches, tags, stash entries and HEAD. Undo never moves one: it tells the command that would."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from nosayso.kernel.git import Git

BRANCH, STASH = "branch", "stash "


def read(git: Git, head: str, branch: str) -> dict[str, str]:
    """Ids by the ref's name. "branch" has the name of the one checked out, and "stash ID" that entry's message."""
    lines = git.text("for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags", "refs/stash")
    refs = {name: value for name, _, value in (line.partition(" ") for line in lines.split("\n") if line)}
    if refs.pop("refs/stash", ""):
        entries = git.text("reflog", "--format=%H %gs", "refs/stash").split("\n")
        refs |= {STASH + commit: message for commit, _, message in (line.partition(" ") for line in entries if line)}
    return refs | {"HEAD": head, BRANCH: branch}


def now(git: Git) -> dict[str, str]:
    return read(git, git.commit("HEAD"), git.text("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/"))


def moved(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, Sequence[str]]:
    """What was lost or moved, with its two values. A new ref is no loss."""
    names = [name for name, value in before.items() if after and after.get(name, "") != value]
    if {"HEAD", BRANCH} & set(names):
        names += ["HEAD", BRANCH]
    return {name: (before[name], after.get(name, "")) for name in names}


def advice(git: Git, moves: Mapping[str, Sequence[str]]) -> list[tuple[str, list[str]]]:
    """For each move that still stands: what happened, and the commands that take it back and touch no file."""
    from shlex import join

    present, told = now(git), []
    branch = moves.get(BRANCH, ("", ""))[0]
    for name, (before, after) in moves.items():
        if name in ("HEAD", BRANCH) or present.get(name, "") != after:
            continue
        short = name.split("/", 2)[-1]
        if name.startswith(STASH):
            target = name.removeprefix(STASH)
            what, command = f'The stash entry "{before}" is gone', ["stash", "store", "-m", before, target]
        elif name == f"refs/heads/{present[BRANCH]}" and after:
            target, what, command = before, f"The branch {short} has moved", ["reset", before]
        else:
            kind = "tag" if name.startswith("refs/tags/") else "branch"
            target, what = before, f"The {kind} {short} {'has moved' if after else 'was deleted'}"
            command = [kind, *["--force"] * bool(after), short, before]
        told.append((what, target, [command]))
    if "HEAD" in moves and (present["HEAD"], present[BRANCH]) == (moves["HEAD"][1], moves[BRANCH][1]):
        told += _head(moves["HEAD"][0], branch, present[BRANCH])
    return [
        (what, [join(["git", *command]) for command in commands])
        if not target or git.text("cat-file", "-t", target)
        else (f"{what}, and git has since pruned {target[:10]}", [])
        for what, target, commands in told
    ]


def _head(commit: str, branch: str, present: str) -> list[tuple[str, str, list[list[str]]]]:
    if branch and branch == present:
        return [] if commit else [("The first commit was made", "", [["update-ref", "-d", "HEAD"], ["reset"]])]
    point = ["symbolic-ref", "HEAD", f"refs/heads/{branch}"] if branch else ["update-ref", "--no-deref", "HEAD", commit]
    return [(f"HEAD has left {branch or commit[:10]}", commit, [point, ["reset"]])]
