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
        if line.startswith(("+", "-")) and files:
            files[-1][2].append(line)
        elif "*** " in line:
            header, _, name = line.strip().partition(": ")
            if header in HEADERS:
                files.append((name, HEADERS[header], []))
            elif header == "*** Move to" and files:
                files[-1:] = [(files[-1][0], "move", []), (name, "replace", [])]
    return tuple(Edit(os.path.join(cwd, name), how, _side(lines, "+"), _side(lines, "-")) for name, how, lines in files)


def _side(lines: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in lines if line[0] == sign)


def applying(event: Event, patch: str) -> Event:
    """The event as the write that a patch makes."""
    found = edits(patch, event.cwd)
    return event.replace(action="write", paths=tuple(edit.path for edit in found), edits=found)
