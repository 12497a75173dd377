"""What an entry loses on its way into a team's log: private paths, and reviews, which were of another text."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Any

from nosayso.kernel import secrets
from nosayso.kernel.errors import Problem
from nosayso.memory.bundle import Bundle
from nosayso.memory.entry import LINEAGE, Entry, path_of

_LEFT_BEHIND = ("verified", "sources", "deprecated")
_PRIVATE = (
    r"/(?:home|Users|root|mnt|media|Volumes|tmp|private|var/folders|workspaces?)",
    r"[A-Za-z]:(?![/\\]+(?:Windows|Program))",
    r"\\\\[\w.-]+",
    r"(?:~\w*|\$HOME|%USERPROFILE%)(?!/\.)",
)
"""Where people keep their own things. `/etc/hosts`, `~/.npmrc` and `/api/users` give nothing away."""
_NAME = r"""[^\s/\\`'"<>|()\[\],;]+"""


def crossed(entry: Entry, team: Bundle, roots: Sequence[str] = (), home: str = "") -> Entry:
    """A copy for the team, not yet saved. `home` is the address of the entry's repository, if that may be told."""
    if found := secrets.find(entry.document.text):
        where = f"{entry.document.file}, line {found[0].line}"
        raise Problem(f"{where}: this holds a secret ({found[0].kind}). Take it out, and say where it is kept.")
    fields = {key.lower(): value for key, value in entry.document.values.items() if key.lower() not in _LEFT_BEHIND}
    if path_of(entry.text("resource")):
        del fields["resource"]
    # A path in one project names nothing in the next.
    cited = [one for one in entry.sources if not path_of(one["resource"]) and one["resource"] != entry.origin]
    fields = redacted(fields | {"title": entry.title, "sources": cited}, roots)
    fields["sources"].insert(0, {"resource": entry.origin} | ({"title": f"An entry of {home}"} if home else {}))
    return team.draw_up(fields, redacted(entry.body, roots))


def lineage(entry: Entry) -> set[str]:
    """The names of the entry, and of all that it was copied or merged from."""
    return {entry.urn, *(urn for one in entry.sources if (urn := str(one["resource"])).startswith(LINEAGE))}


def redacted(value: Any, roots: Sequence[str]) -> Any:
    """A path in one of the roots becomes relative. Any other private one keeps only the name of its file."""
    if isinstance(value, dict):
        return {redacted(key, roots): redacted(inner, roots) for key, inner in value.items()}
    if isinstance(value, list):
        return [redacted(inner, roots) for inner in value]
    if not isinstance(value, str):
        return value
    start = r"(?:file://|(?<![\w./\\~%-]))"
    for root in filter(os.path.basename, roots):
        value = re.sub(rf"{start}{_spelled(root)}(?:([/\\]+)|(?![\w-]|\.\w))", lambda at: "" if at[1] else ".", value)
    beside = filter(os.path.basename, (os.path.expanduser("~"), *map(os.path.dirname, roots)))
    private = "|".join((*map(_spelled, beside), *_PRIVATE))
    # A name with spaces counts only where more of the path follows.
    return re.sub(rf"{start}(?:{private})(?:[/\\]+(?:{_NAME}(?: [A-Z]{_NAME}){{1,3}}(?=[/\\])|{_NAME}))+", _cut, value)


def _spelled(folder: str) -> str:
    return r"[/\\]+".join(map(re.escape, re.split(r"[/\\]", folder)))


def _cut(path: re.Match[str]) -> str:
    text = path[0].rstrip(".:!?")
    *folders, name = re.split(r"[/\\]+", text)
    is_file = "." in name and folders[-1] not in ("home", "Users")
    return ("[path]/" + name if is_file else "[path]") + path[0][len(text) :]
