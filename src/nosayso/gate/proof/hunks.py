"""Puts back one piece of the changed source at a time, to see whether any test notices."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from nosayso import diff
from nosayso.gate.proof.study import Study
from nosayso.kernel.check import Result
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Record
from nosayso.kernel.rule import Fact

LONGEST = 5000
"""Lines between a file's first change and its last. Past that they are one hunk, as matching them is quadratic."""
LITERAL = r"""["'`]([^"'`\n]{2,})["'`]|(?<![\w.])(\d+(?:\.\d+)?)"""


class Hunk(Record):
    path: str
    line: int
    old: Sequence[bytes]
    new: Sequence[bytes]

    def spans(self, line: int) -> bool:
        return self.line <= line <= self.line + len(self.new)

    def put_back(self, content: bytes) -> bytes:
        lines = content.splitlines(keepends=True)
        return b"".join([*lines[: self.line - 1], *self.old, *lines[self.line - 1 + len(self.new) :]])


def of(file: diff.FileChange) -> list[Hunk]:
    old, new = ((side or b"").splitlines(keepends=True) for side in (file.before, file.after))
    a, b = ([line.rstrip() for line in side] for side in (old, new))
    start = next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    while min(len(a), len(b)) > start and a[-1] == b[-1]:
        del a[-1], b[-1]
    spans = [(0, len(a) - start, 0, len(b) - start)]
    if max(len(a), len(b)) - start <= LONGEST:
        spans = [span[1:] for span in SequenceMatcher(None, a[start:], b[start:]).get_opcodes() if span[0] != "equal"]
    return [
        Hunk(file.path, start + k + 1, old[start + i : start + j], new[start + k : start + m]) for i, j, k, m in spans
    ]


def new_values(study: Study, paths: Sequence[str]) -> set[str]:
    """The literals and the names, as a message would write them, that took the place of others in these files."""

    def values(lines: Sequence[bytes]) -> set[str]:
        code = b"".join(lines)
        literals = re.findall(LITERAL, code.decode(errors="replace"))
        return names_in(code) | {string or number for string, number in literals}

    pieces = [hunk for path in paths if path in study.files for hunk in of(study.files[path]) if hunk.old]
    return {value for hunk in pieces for value in values(hunk.new) - values(hunk.old)}


def names_in(code: bytes) -> set[str]:
    return {f"`{name}{call}`" for name in re.findall(r"\w+", code.decode(errors="replace")) for call in ("", "()")}


def lost_words(file: diff.FileChange) -> set[str]:
    """Those that it no longer has anywhere."""
    old, new = (re.findall(r"\w{3,}", (side or b"").decode(errors="replace")) for side in (file.before, file.after))
    return set(old).difference(new)


def is_noticed(study: Study, hunk: Hunk) -> bool | None:
    """Whether a test that passes now does not without this hunk. None if that could not be tried."""
    answers = []
    for evidence in study.runs:
        if study.concerning(evidence, {hunk.path}):
            files = study.examiner.nearest(evidence.check, [hunk.path]) if study.is_slow(evidence) else ()
            contents = {hunk.path: hunk.put_back(study.files[hunk.path].after or b"")}
            result = study.run("putting back hunks", evidence, files, set(), contents)
            answers.append(_is_worse(result, evidence.result))
    return True if any(answers) else None if None in answers or not answers else False


def _is_worse(result: Result, now: Result) -> bool | None:
    if result.outcome == "unchecked" and not result.tally:
        return None
    return bool({case.id for case in result.failures} - {case.id for case in now.failures})


def facts(study: Study) -> Iterator[Fact]:
    files = [study.files[path] for path in sorted(study.source & study.files.keys()) if study.files[path].after]
    unnoticed = []
    for file, hunk in [(one, hunk) for one in files for hunk in of(one)]:
        if diff.alters_behaviour(file.replace(before=hunk.put_back(file.after or b""))):
            if (noticed := is_noticed(study, hunk)) is False:
                unnoticed.append(hunk)
            elif noticed is None and study.examiner.left <= 0:
                break
    if unnoticed:
        values = {"hunks": plural(len(unnoticed), "hunk"), "path": unnoticed[0].path, "line": unnoticed[0].line}
        details = tuple(map(_describe, unnoticed))
        yield Fact("unnoticed", values, details, details)


def _describe(hunk: Hunk) -> str:
    first = next((line for line in (*hunk.new, *hunk.old) if line.strip()), b"").decode(errors="replace").strip()
    return one_line(f"{hunk.path}:{hunk.line}  {'' if hunk.new else 'removed: '}{first}")
