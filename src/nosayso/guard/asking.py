"""Whether a prompt plainly asks for a loss: in one clause that denies nothing, by the command or by what would go."""

from __future__ import annotations

import os

from nosayso.guard.scene import LOSSES
from nosayso.kernel import packs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.guard.effect import Effect

    Vocabulary = dict[str, set[str]]
    """The words of the `asking` pack in each role, of all languages."""

BREAKS = (". ", "! ", "? ", "; ", "。", "！", "？", "；", "，")
OPENERS, CLOSERS = "`\"'(@¿¡«「", "`\"'),.:!?»」、"
LONGEST_PROMPT = 20_000
FIRST_UNSPACED = "\u3000"
"""From here on are the scripts that put no blanks between words."""


def is_asked(prompt: str, effect: Effect, kind: str, paths: Sequence[str], names: Sequence[str]) -> bool:
    if not prompt or len(prompt) > LONGEST_PROMPT:
        return False
    words = _vocabulary()
    targets = [_names_of(path) for path in paths[:200]] + [{name.lower()} for name in names]
    known = set[str]().union(*targets, *(words[key] for key in ("fillers", "narrowers", *LOSSES)))
    wishes: list[set[str]] = []
    for clause in _clauses(prompt, words):
        said = [word.rstrip(CLOSERS).lstrip(OPENERS).removeprefix("./").rstrip("/") for word in clause.split()]
        if not words["doubts"].isdisjoint(said):
            if any(not target.isdisjoint(said) for target in targets):
                return False
        elif any(command.lower() in clause for command in (effect.command, effect.via) if " " in command):
            wishes += targets or [words[kind]]
        elif not words["whole_verbs"].isdisjoint(said):
            rest = [word for word in said if word and word not in words["whole_verbs"]]
            wishes += [set(rest)] if all(word in known or _is_path(word) for word in rest) else []
        else:
            verbs = [at for at, word in enumerate(said) if word in words["verbs"]]
            wishes += [_object(said[at + 1 : at + 50], known, words) for at in verbs]
    wished = set[str]().union(*wishes)
    if targets and all(not wished.isdisjoint(target) for target in targets):
        return True
    # "Discard my changes" covers them all; "revert the changes to cart.py" does not.
    return any(not wish.isdisjoint(words[kind]) for wish in wishes if not any(map(_is_path, wish)))


def _vocabulary() -> Vocabulary:
    words: Vocabulary = {}
    for language in packs.load("asking").values():
        for role, text in language.items():
            words.setdefault(role, set()).update(text.split())
    return words


def _clauses(prompt: str, words: Vocabulary) -> list[str]:
    """In Chinese and Japanese, blanks are put around the words that are known. The longest is taken first."""
    text = prompt.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if max(text) >= FIRST_UNSPACED:
        import re

        unspaced = (word for listed in words.values() for word in listed if word >= FIRST_UNSPACED)
        text = re.sub("|".join([*sorted(unspaced, key=len, reverse=True), "[、「」]"]), r" \g<0> ", text)
    for mark in (*BREAKS, *(f" {but} " for but in words["buts"])):
        text = text.replace(mark, "\n")
    return text.splitlines()


def _object(following: list[str], known: set[str], words: Vocabulary) -> set[str]:
    """What a verb acts on. In "remove the dead code in cart.py" that is not the file."""
    end = next((at for at, word in enumerate(following) if word not in known and not _is_path(word)), None)
    named = set(following[:end])
    is_narrowed = end is not None and not words["narrowers"].isdisjoint(named)
    return named.difference(*(words[kind] for kind in LOSSES)) if is_narrowed else named


def _is_path(word: str) -> bool:
    return word.isascii() and ("/" in word or "." in word)


def _names_of(path: str) -> set[str]:
    """What a file can be called: any end of its path, or of the path of the folder that it is in."""
    parts = path.lower().rstrip(os.sep).split(os.sep)
    ends = {"/".join(parts[start:stop]) for stop in (len(parts), len(parts) - 1) for start in range(stop)}
    return ends | {f"~/{end}" for end in ends}
