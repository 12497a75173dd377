"""Whether a prompt plainly asks for a loss: in one clause that denies nothing, by the command or by what would go."""

from __future__ import annotations

import os

from nosayso.guard.tables import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.guard.effect import Effect

KINDS = ("uncommitted", "untracked", "ignored", "stash", "commits")
"""The kinds of loss that can be asked for as a whole."""
BREAKS = (". ", "! ", "; ", " but ")
PUNCTUATION = "`\"'(),.:!?@"


def is_asked(prompt: str, effect: Effect, kind: str, paths: Sequence[str], names: Sequence[str]) -> bool:
    text = prompt.lower().replace("’", "'").replace("? ", "?\n")
    for mark in BREAKS:
        text = text.replace(mark, "\n")
    targets = [_names_of(path) for path in paths[:200]] + [{name.lower()} for name in names]
    known = set[str]().union(*targets, words("asking", "fillers"), *(words("asking", key) for key in KINDS))
    wishes: list[set[str]] = []
    for clause in text.splitlines():
        said = [word.rstrip(PUNCTUATION).lstrip("`\"'(@").removeprefix("./").rstrip("/") for word in clause.split()]
        if not set(said).isdisjoint(words("asking", "doubts")):
            if any(not target.isdisjoint(said) for target in targets):
                return False
        elif any(command.lower() in clause for command in (effect.command, effect.via) if " " in command):
            wishes += targets or [set(words("asking", kind))]
        else:
            wishes += [
                _object(said[at + 1 :], known) for at, word in enumerate(said) if word in words("asking", "verbs")
            ]
    wished = set[str]().union(*wishes)
    if targets and all(not wished.isdisjoint(target) for target in targets):
        return True
    # "Discard my changes" covers them all; "revert the changes to cart.py" does not.
    general = [wish for wish in wishes if not any("/" in word or "." in word for word in wish)]
    return kind in KINDS and any(not wish.isdisjoint(words("asking", kind)) for wish in general)


def _object(following: list[str], known: set[str]) -> set[str]:
    """What a verb acts on. In "remove the dead code in cart.py" that is not the file."""
    end = next((at for at, word in enumerate(following) if word not in known and not {*"./"} & {*word}), None)
    return set(following[:end])


def _names_of(path: str) -> set[str]:
    """What a file can be called: any end of its path, or of the path of the folder that it is in."""
    parts = path.lower().rstrip(os.sep).split(os.sep)
    ends = {"/".join(parts[start:stop]) for stop in (len(parts), len(parts) - 1) for start in range(stop)}
    return ends | {f"~/{end}" for end in ends}
