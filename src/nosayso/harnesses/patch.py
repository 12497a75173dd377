"""The `*** Begin Patch` format, in which OpenAI's models write their edits under any agent."""

from __future__ import annotations

import os

from nosayso.kernel.event import Edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event, How

HEADERS: dict[str, How] = {"*** Add File": "replace", "*** Update File": "change", "*** Delete File": "delete"}


def edits(patch: str, cwd: str) -> tuple[Edit, ...]:
    files: list[tuple[str, How, list[str]]] = []
    for line in patch.splitlines():
        if line[:1] in ("+", "-", " ", "@", "") and files and not line.lstrip().startswith("*** "):
            files[-1][2].append(line or " ")
        elif "*** " in line:
            header, _, name = line.strip().partition(": ")
            if header in HEADERS:
                files.append((name, HEADERS[header], []))
            elif header == "*** Move to" and files:
                files[-1:] = [(files[-1][0], "move", []), (name, "replace", [])]
    return tuple(_edit(os.path.join(cwd, name), how, lines) for name, how, lines in files)


def _edit(path: str, how: How, lines: list[str]) -> Edit:
    hunks: list[list[str]] = [[]]
    for line in lines:
        hunks.append([]) if line[0] == "@" else hunks[-1].append(line)
    swaps = tuple((_side(hunk, " -"), _side(hunk, " +")) for hunk in hunks if hunk)
    is_whole = how != "change" and not any(old for old, _ in swaps)
    return Edit(path, how, _side(lines, "+"), _side(lines, "-"), () if is_whole else swaps)


def _side(lines: list[str], signs: str) -> str:
    return "\n".join(line[1:] for line in lines if line[0] in signs)


def applying(event: Event, patch: str) -> Event:
    """The event as the write that a patch makes."""
    found = edits(patch, event.cwd)
    return event.replace(action="write", paths=tuple(edit.path for edit in found), edits=found)
