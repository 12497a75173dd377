"""Whether a prompt plainly asks for a loss: in one clause that denies nothing, by the command or by what would go."""

from __future__ import annotations

import os

from nosayso.guard.tables import table, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.guard.effect import Effect

BREAKS = (". ", "! ", "? ", "; ", " but ", " and then ")
PUNCTUATION = "`\"'(),.:!?@"


def is_asked(prompt: str, effect: Effect, kind: str, paths: Sequence[str], names: Sequence[str]) -> bool:
    text = prompt.lower().replace("’", "'")
    for mark in BREAKS:
        text = text.replace(mark, "\n")
    wishes: list[set[str]] = []
    spared: set[str] = set()
    for clause in text.splitlines():
        said = {word.rstrip(PUNCTUATION).lstrip("`\"'(@").removeprefix("./").rstrip("/") for word in clause.split()}
        if not said.isdisjoint(words("asking", "negations")):
            spared |= said
        elif any(command and command.lower() in clause for command in (effect.command, effect.via) if " " in command):
            return True
        elif not said.isdisjoint(words("asking", "verbs")):
            wishes.append(said)
    targets = [_names_of(path) for path in paths[:200]] + [{name.lower()} for name in names]
    if any(not spared.isdisjoint(target) for target in targets):
        return False
    wished = set[str]().union(*wishes)
    if targets and all(not wished.isdisjoint(target) for target in targets):
        return True
    # "Discard my changes" covers them all; "revert the changes to cart.py" does not.
    general = [said for said in wishes if not any("/" in word or "." in word for word in said)]
    return kind in table()["asking"] and any(not said.isdisjoint(words("asking", kind)) for said in general)


def _names_of(path: str) -> set[str]:
    """What a file can be called: any end of its path, or of the path of the folder that it is in."""
    parts = path.lower().rstrip(os.sep).split(os.sep)
    ends = {"/".join(parts[start:stop]) for stop in (len(parts), len(parts) - 1) for start in range(stop)}
    return ends | {f"~/{end}" for end in ends}
