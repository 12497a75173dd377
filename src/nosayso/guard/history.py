"""Which commits and stashes a call would leave unreachable, here or on a remote."""

from __future__ import annotations

import os

from nosayso.guard.effect import fits_any
from nosayso.guard.repository import batches
from nosayso.guard.tables import words
from nosayso.kernel.finding import plural
from nosayso.kernel.shell.command import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.guard.effect import Effect
    from nosayso.guard.repository import Repository
    from nosayso.guard.scene import Scene

MOST_STASHES = 20
APPLIED = "stash"
"""Stands among the held commits once the call has applied a stash."""


def on_switch(scene: Scene, effect: Effect) -> None:
    if (repository := scene.repository(effect.folder)) and effect.names[0] != "HEAD":
        repository.branch = effect.names[0]


def on_hold(scene: Scene, effect: Effect) -> None:
    if repository := scene.repository(effect.folder):
        repository.held += map(repository.resolved, effect.names)
        if effect.text and repository.stashed:  # What the call stashed is back in the working tree.
            repository.saved.remove(repository.stashed.pop() if effect.text == "pop" else repository.stashed[-1])


def on_unstash(scene: Scene, effect: Effect) -> None:
    repository = scene.repository(effect.folder)
    if not repository or (effect.names and APPLIED in repository.held):
        return
    numbers = [name.removeprefix("stash@{").rstrip("}") for name in effect.names]
    if repository.stashed and numbers in ([], ["0"]):
        from nosayso.guard.losses import report

        report(scene, effect, repository, repository.status(*repository.stashed.pop()))
        if numbers:
            return
    entries = repository.ask("log", "-z", "--walk-reflogs", "--format=%ct %H %gs", "refs/stash", "--")
    every = not numbers or not numbers[0].isdecimal()
    chosen = [entry.split(" ", 2) for number, entry in enumerate(entries) if every or str(number) in numbers]
    newest = chosen[:MOST_STASHES]
    lost = [title for time, commit, title in newest if _is_persons_stash(scene, repository, int(time), commit)]
    if chosen != newest and not lost:
        scene.leave_unread(effect, f"over {MOST_STASHES} stashes")
    if chosen:
        scene.threaten()
    if lost:
        what = f'drop the stash "{lost[0]}"' + (f" and {len(lost) - 1} more" if lost[1:] else "")
        scene.harm(
            effect, "stash", f"{what}, with edits made outside this session", "Leave it, or `git stash apply` it first."
        )


def _is_persons_stash(scene: Scene, repository: Repository, time: int, commit: str) -> bool:
    """One from this session is the person's if it took their edits along. None is, once the tree has it all again."""
    names = repository.ask("diff-tree", "-r", "-z", "--name-only", f"{commit}^", commit)
    untracked = repository.ask("ls-tree", "-r", "-z", "--name-only", f"{commit}^3")
    if time > scene.owners.began:
        theirs = scene.owners.work.theirs if scene.owners.work else {}
        names, untracked = ([name for name in listed if name in theirs] for listed in (names, untracked))
    if not all(os.path.lexists(os.path.join(repository.top, name)) for name in untracked):
        return True
    question = ("diff", "-z", "--name-only", "--ignore-submodules=all", commit, "--")
    return any(repository.ask(*question, *batch) for batch in batches([f":(literal){name}" for name in names]))


def on_unref(scene: Scene, effect: Effect) -> None:
    repository = scene.repository(effect.folder)
    if not repository or not effect.names or UNKNOWN in (effect.text or ""):
        return
    branches = _filtered(repository, effect.spares) if effect.names == ("*",) else effect.names
    branches = [repository.resolved(name) for name in branches]
    tips = [name if name == "HEAD" else f"refs/heads/{name}" for name in branches]
    held = [repository.resolved(effect.text), *repository.held] if effect.text else repository.held
    others = [*(f"--exclude={name}" for name in branches), "--branches", "--remotes", "--tags"]
    query = ("log", "-z", "--no-merges", "--ignore-missing", "--format=%at %s", *tips, "--not", *others)
    commits = repository.ask(*query, "--end-of-options", *(name for name in held if name != APPLIED), "--")
    if commits:
        scene.threaten()
    lost = [title for time, _, title in (c.partition(" ") for c in commits) if int(time) <= scene.owners.began]
    if lost and tips and not (effect.text is None and len(tips) == 1 and _was_squashed(repository, tips[0])):
        which = f"{plural(len(lost), 'commit')} of {', '.join(branches[:3])}"
        what = f'drop {which} that no other branch or remote has ("{lost[0]}")'
        scene.harm(effect, "commits", what, "Push them, or keep them on another branch.", names=branches)


def _filtered(repository: Repository, filters: tuple[str, ...]) -> list[str]:
    """`git branch` indents the names that it lists, and `git for-each-ref` does not."""
    from nosayso.guard.search import INVERTED, line_test

    names = repository.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split()
    for pattern in filters:
        test, agree = line_test(pattern), all if pattern.startswith(INVERTED) else any
        names = [name for name in names if agree(map(test, (name, f"  {name}")))]
    return [name for name in names if name != repository.branch]


def _was_squashed(repository: Repository, tip: str) -> bool:
    """Whether HEAD has each file that a branch changed as the branch left it."""
    options = ("diff", "-z", "--name-only", "--ignore-submodules=all")
    changed = repository.ask(*options, f"HEAD...{tip}", "--")
    return bool(changed) and set(changed).isdisjoint(repository.ask(*options, "HEAD", tip, "--"))


def on_push(scene: Scene, effect: Effect) -> None:
    """The remote may have moved since the last fetch, so without a lease a shared branch is never forced."""
    repository = scene.repository(effect.folder)
    if not repository:
        return
    remote, named = effect.names
    branch = repository.branch if UNKNOWN in named else repository.resolved(named)
    if not remote:
        upstream = repository.text("rev-parse", "--symbolic-full-name", f"{branch}@{{push}}")
        remote, _, branch = (upstream.removeprefix("refs/remotes/") or f"origin/{branch}").partition("/")
    verb = "delete" if effect.text is None else "rewrite"
    source = repository.branch if UNKNOWN in (effect.text or "") else repository.resolved(effect.text or "")
    authors = _authors_dropped(repository, f"{remote}/{branch}", source)
    me = repository.text("var", "GIT_AUTHOR_IDENT").lower() if authors else ""
    if others := [name for email, name in authors if f"<{email.lower()}>" not in me]:
        what = f"{verb} {remote}/{branch} and drop {plural(len(others), 'commit')} by {others[0]}"
        scene.harm(effect, "rewrite", what)
    elif (authors or not effect.states) and _is_shared(repository, remote, branch):
        scene.harm(effect, "rewrite", f"{verb} {branch.removeprefix('refs/')} on {remote}, which others build on")


def _authors_dropped(repository: Repository, target: str, source: str) -> list[list[str]]:
    """The address and the name on each commit that a remote branch loses to `source`, or by being deleted."""
    ref = f"refs/remotes/{target}"
    if source:
        span = ["--cherry-pick", "--right-only", "--end-of-options", f"{source}...{ref}"]
    else:
        span = [ref, "--not", f"--exclude={target}", "--exclude=*/HEAD", "--remotes", "--branches"]
    entries = repository.ask("log", "-z", "--no-merges", "--format=%ae%n%an", *span, "--")
    return [entry.split("\n") for entry in entries]


def _is_shared(repository: Repository, remote: str, branch: str) -> bool:
    if branch.startswith("refs/tags/") or fits_any(branch, words("git", "shared_branches")):
        return True
    query = ("for-each-ref", "--format=%(refname) %(symref)", f"refs/tags/{branch}", f"refs/remotes/{remote}/HEAD")
    return not {f"refs/tags/{branch}", f"refs/remotes/{remote}/{branch}"}.isdisjoint(repository.text(*query).split())


def on_filter(scene: Scene, effect: Effect) -> None:
    if (repository := scene.repository(effect.folder)) and repository.text("for-each-ref", "--count=1", "refs/remotes"):
        scene.harm(effect, "rewrite", "rewrite commits that are already on a remote")
