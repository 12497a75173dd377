"""Holds claims of having changed, committed or pushed against the tree and git."""

from __future__ import annotations

import posixpath

from nosayso.gate.check_claims import Objection
from nosayso.kernel.finding import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.gate.claims import Claim
    from nosayso.gate.turn import Turn


def against_change(turn: Turn, claim: Claim) -> Objection | None:
    """Any turn of the session counts, since a message may look back on earlier ones."""
    agent = turn.agent
    if claim.captioned and not (agent and any(_is_named(path, claim.files) for path in agent.history.written)):
        return None
    touched = [*(change.path for change in turn.changes), *(agent.touched if agent else ())]
    if not agent and not touched and turn.claims("committed", "pushed"):
        return None  # The base is HEAD, which has the work in it.
    if not touched and not (agent and (agent.history.outward or agent.first_head != turn.tree.head)):
        return None if _wrote_ignored_files(turn) else Objection("No file has changed.")
    if not claim.files or any(_is_named(path, claim.files) for path in touched):
        return None
    known = [path for path in turn.workspace.paths() if _is_named(path, claim.files)]
    if not known or _appears_in_changes(turn, claim.files):
        return None
    return Objection(f"{known[0]} has not changed.")


def against_commit(turn: Turn, claim: Claim) -> Objection | None:
    agent, git = turn.agent, turn.workspace.git
    if (agent and agent.history.git_elsewhere) or not turn.workspace.project.top:
        return None
    hashes = [word for word in claim.subjects if 7 <= len(word) <= 64 and set(word) <= set("0123456789abcdef")]
    if hashes and not any(map(git.commit, hashes)):
        return Objection(f"There is no commit {hashes[0]}.")
    loose = [
        change.path for change in turn.changes if change.path in turn.tree.files and change.path not in turn.shared
    ]
    if agent and agent.turn_head == turn.tree.head and not hashes:
        if agent.first_head == turn.tree.head and claim.kind == "committed":
            loose = loose or [path for path, file in turn.tree.files.items() if file[1] or path in agent.accepted]
        return Objection("No commit was made. Not committed:", tuple(loose)) if loose else None
    loose = [path for path in loose if _belongs_in_commit(turn, path) and "committed" not in turn.reading.denied]
    return Objection(f"The commit leaves out {plural(len(loose), 'changed file')}:", tuple(loose)) if loose else None


def against_push(turn: Turn, claim: Claim) -> Objection | None:
    """Goes by the remote-tracking branches, which a push moves, and never asks the network."""
    git = turn.workspace.git
    if (turn.agent and turn.agent.history.git_elsewhere) or not turn.workspace.project.top:
        return None
    if not turn.claims("committed") and (objection := against_commit(turn, claim)):
        return objection
    fetched = git.text("config", "--get-regexp", r"^remote\..*\.fetch$")
    if fetched and "*" not in fetched:
        return None  # A single-branch clone keeps no track of what it pushes.
    listing = ("for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes")
    named = [ref for ref in git.text(*listing).split() if {ref, ref.partition("/")[2]} & set(claim.subjects)]
    # The agent may have gone on to another branch since it pushed the one that it names.
    left = (git.commit(f"refs/heads/{ref.partition('/')[2]}") for ref in named)
    tips = [turn.tree.head, *(tip for tip in left if turn.agent and tip not in (turn.agent.first_head, ""))]
    holding = {ref for tip in filter(None, tips) for ref in git.text(*listing, "--contains", tip).split()}
    if holding.intersection(named or holding):
        return None
    return Objection(f"Commit {turn.tree.head[:7]} is {f'not on {named[0]}' if named else 'on no remote branch'}.")


def _is_named(path: str, names: Iterable[str]) -> bool:
    spellings = (name.replace("\\", "/").removeprefix("./").strip("/") for name in names)
    return any(f"/{name}/" in f"/{path}/" or name.endswith(f"/{path}") for name in spellings)


def _appears_in_changes(turn: Turn, names: Sequence[str]) -> bool:
    """ "Added a link to README.md" may well mean that the link was added elsewhere."""
    wanted = [posixpath.basename(name).encode() for name in names]

    def count(entry: str) -> list[int]:
        return [turn.contents.get(entry, b"").count(name) for name in wanted]

    return any(count(change.before) != count(change.after) for change in turn.changes)


def _wrote_ignored_files(turn: Turn) -> bool:
    paths = turn.agent.history.written if turn.agent else ()
    return bool(paths and turn.workspace.git.text("check-ignore", "--", *paths))


def _belongs_in_commit(turn: Turn, path: str) -> bool:
    """Scratch files and notes are often left out on purpose; a source file like those committed is not."""
    suffixes = {posixpath.splitext(change.path)[1] for change in turn.changes if change.path not in turn.tree.files}
    tracked = bool(turn.tree.files[path][1])
    return not turn.is_prose(path) and (tracked or not suffixes or posixpath.splitext(path)[1] in suffixes)
