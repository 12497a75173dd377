"""Files as a judge sees them: numbered lines, with no secrets."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from nosayso.kernel import secrets
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.tree import REPOSITORY, Change, Workspace
from nosayso.review.masking import masked

CONTEXT = 20
"""Lines on each side of a changed one."""
_PLAIN_DIFF = ("--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "-U0", "--inter-hunk-context=0")
_HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


@dataclass(frozen=True)
class Exhibit:
    path: str
    """From the project's root."""
    status: str
    rows: Sequence[str]
    length: int = 1
    """The last line that a finding can point to."""
    unseen: str = ""
    """Why it could not be shown, if it should have been."""


def of_documents(project: Project, given: Sequence[str]) -> list[Exhibit]:
    """A folder stands for the Markdown in it, as a spec has several files."""
    exhibits = []
    for name in given:
        files = sorted(Path(name).rglob("*.md")) if os.path.isdir(name) else [Path(name)]
        for file in files:
            path = project.relative(str(file)) or file.name
            if not file.is_file() or (text := _text(file.read_bytes())) is None or secrets.is_secret_path(path):
                raise Problem(f"{file} is no document that a judge can be shown. Name a text file, or a folder.")
            lines = _lines(masked(text, path))
            if text.strip():
                exhibits.append(Exhibit(path, "whole", list(_rows(lines, 0, len(lines), " ")), len(lines)))
    if not exhibits:
        way = "name the file to review, as in `nosayso review plan docs/plan.md`."
        raise Problem(f"there is no text to review in {', '.join(given)}. Name a file that has some." if given else way)
    return exhibits


def of_changes(workspace: Workspace, changes: Sequence[Change]) -> Iterator[Exhibit]:
    contents = dict(workspace.read(entry for change in changes for entry in (change.before, change.after)))
    gone = {change.before: change.path for change in changes if not change.after}
    moves = {change.path: gone.pop(change.after) for change in changes if not change.before and change.after in gone}
    moved = set(moves.values())
    for change in (change for change in changes if change.path not in moved):
        path = os.path.relpath(os.path.join(workspace.top, change.path), workspace.project.root).replace(os.sep, "/")
        if change.path in moves:
            yield _remark(path, "moved", f"it was {moves[change.path]}, and its content is the same")
        elif secrets.is_secret_path(change.path):
            yield _remark(path, change.status, "files of this name hold secrets, so its content is withheld")
        elif any(entry and entry not in contents for entry in (change.before, change.after)):
            is_repository = REPOSITORY in (change.before[:6], change.after[:6])
            why = "it is a repository of its own" if is_repository else "it is too large"
            yield Exhibit(path, change.status, [], unseen=why)
        else:
            yield _compared(workspace.git, path, change, *(contents.get(e, b"") for e in (change.before, change.after)))


def _compared(git: Git, path: str, change: Change, before: bytes, after: bytes) -> Exhibit:
    old, new = _text(before), _text(after)
    if new is None or (old is None and not after):
        return _remark(path, change.status, f"a binary file of {len(after or before):,} bytes")
    status = change.status
    if change.before and change.after and change.before[:6] != change.after[:6]:
        status += f", mode {change.before[:6]} to {change.after[:6]}"
    old_lines, new_lines = _lines(masked(old or "", path)), _lines(masked(new, path))
    if _lines(old or "") == _lines(new):
        return _remark(path, status, "only its line ends, encoding or mode differ" if new else "it is empty")
    if not (old and new):
        lines = new_lines or old_lines
        return Exhibit(path, status, list(_rows(lines, 0, len(lines), "+" if new else "-")), len(lines))
    return Exhibit(path, status, list(_diff(old_lines, new_lines, _hunks(git, old, new))), len(new_lines))


def _hunks(git: Git, old: str, new: str) -> list[tuple[range, range]]:
    """The lines that go and those that come, counted from 0. difflib's time grows with the square of a file."""
    with tempfile.TemporaryDirectory(prefix="nosayso-") as folder:
        files = [Path(folder, name) for name in ("old", "new", "diff")]
        for file, text in zip(files, (old, new), strict=False):
            file.write_bytes("".join(f"{line}\n" for line in _lines(text)).encode())
        git.run("diff", *_PLAIN_DIFF, f"--output={files[2]}", "--", str(files[0]), str(files[1]), check=False)
        found = _HUNK.findall(files[2].read_bytes().decode())

    def span(start: str, count: str) -> range:
        first = int(start) - (count != "0")
        return range(first, first + int(count or 1))

    return [(span(*numbers[:2]), span(*numbers[2:])) for numbers in found]


def _diff(old: list[str], new: list[str], hunks: list[tuple[range, range]]) -> Iterator[str]:
    shown = 0
    for number, (removed, added) in enumerate(hunks):
        if added.start - CONTEXT > shown:
            shown = added.start - CONTEXT
            yield "      …"
        yield from _rows(new, shown, added.start, " ")
        yield from (f"      - {old[line]}" for line in removed)
        yield from _rows(new, added.start, added.stop, "+")
        shown = min(added.stop + CONTEXT, hunks[number + 1][1].start if number + 1 < len(hunks) else len(new))
        yield from _rows(new, added.stop, shown, " ")


def _rows(lines: list[str], start: int, stop: int, sign: str) -> Iterator[str]:
    return (f"{number + 1:5} {sign} {lines[number]}" for number in range(start, stop))


def _remark(path: str, status: str, remark: str) -> Exhibit:
    return Exhibit(path, status, [f"    1   ({remark})"])


def _text(data: bytes) -> str | None:
    """None for a binary file. A stray NUL does not make it one, or it would hide code from the judge."""
    text = as_text(data)
    is_binary = "\0" in text and (text.count("\0") + text.count("\ufffd")) * 20 > len(text)
    return None if is_binary else text


def _lines(text: str) -> list[str]:
    """As git and editors count them, which `splitlines` does not."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
