"""Reads tests and their counts from what a runner prints, by the patterns in `packs/runners/`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from nosayso.checks.runners import table
from nosayso.kernel.check import Case, Tally
from nosayso.kernel.lean import Json

Status = Literal["passed", "failed", "skipped"]
STATUSES: tuple[Status, ...] = ("passed", "failed", "skipped")
ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
NOT_FOUND = (127, 9009)
"""The exit statuses of sh, and of a batch file, for a program that is not there."""
LONGEST_LINE = 1000
LONGEST_DETAIL = 200
EXPLAINED = 50
"""Each failure's reason takes a search of the output, so only so many get one."""


def plain(output: str) -> str:
    """Without colours, a task runner's prefixes, and the excess of lines so long that patterns would crawl."""
    lines = (line[:LONGEST_LINE].rstrip() for line in ESCAPES.sub("", output).splitlines())
    return re.sub(table()["output"]["prefix"], "", "\n".join(lines), flags=re.M) + "\n"


def headline(text: str) -> str:
    first = " ".join(ESCAPES.sub("", text).strip().partition("\n")[0].split())
    return first.removeprefix("AssertionError: ")[:LONGEST_DETAIL]


def telling(text: str) -> list[str]:
    """The lines that say what went wrong, or else the last."""
    noise, tells = (re.compile(table()["output"][key]) for key in ("noise", "telling"))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    quiet = [line for line in lines if not noise.match(line)] or lines[:1]
    return [line for line in quiet if tells.search(line)] or quiet[-1:]


def missing(text: str, status: int) -> str:
    """What a failed command lacked to do its job, if that is why it failed."""
    for reason, patterns in table()["output"]["missing"].items():
        for pattern in patterns:
            if match := re.search(pattern, text, re.M):
                return str(reason.format(*match.groups()))
    return "a program that it needs is not installed" if status in NOT_FOUND else ""


def status_of(word: str) -> Status | None:
    return next((status for status in STATUSES if word.lower() in table()["output"][status]), None)


def count(cases: Iterable[Case]) -> Tally:
    statuses = [case.status for case in cases]
    return Tally(*map(statuses.count, STATUSES))


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*(tally.fields().values() for tally in tallies), strict=True)))


def summaries(text: str, runner: Json) -> list[re.Match[str]]:
    return list(re.finditer(runner["summary"], text, re.M)) if "summary" in runner else []


def tally(found: Iterable[re.Match[str]]) -> Tally | None:
    """The sum of the counts in a runner's summaries, if they have any."""
    said = [" ".join(filter(None, match.groups())) for match in found]
    return total(map(_counts, said)) if any(said) else None


def _counts(summary: str) -> Tally:
    """Reads "1 failed, 2 passed" as well as "fail 1" and "Ran 3 (failures=1)"."""
    if summary.lstrip()[:1].isdigit():
        pairs = [(word, number) for number, word in re.findall(r"(\d+) ([a-z]+)", summary)]
    else:
        pairs = re.findall(r"((?:\w*expected )?[A-Za-z]+)[:= ]+(\d+)", summary)
    passed, failed, skipped = (sum(int(n) for word, n in pairs if status_of(word) == status) for status in STATUSES)
    ran = sum(int(number) for word, number in pairs if word.lower() in ("ran", "run"))
    return Tally(max(passed, ran - failed - skipped), failed, skipped)


def case_id(runner: Json, file: str, section: str, name: str) -> str:
    form: str = runner.get("id", "{file} > {name}")
    if not name:
        return section or file
    lacking = ("{file}" in form and not file) or ("{section}" in form and not section)
    return name if lacking else form.format(file=file, section=section, name=name)


def cases(text: str, runner: Json, locate: Callable[[str, str], str]) -> Iterator[Case]:
    """`locate` makes a path from the root of the file and the section that a test is printed under."""
    explained, errors = 0, _compiler_errors(text) if "section" in runner else {}
    for heading, body in _sections(text, runner):
        rows = [heading | _groups(m) for pattern in runner.get("cases", ()) for m in re.finditer(pattern, body, re.M)]
        for row in rows:
            row["status"] = status_of(row.get("status", "failed")) or "skipped"
        if "passed" in heading:
            rows = [row for row in rows if row["status"] != "failed"]
        elif "failed" in heading and all(row["status"] != "failed" for row in rows):
            rows.append(heading | {"status": "failed", "broken": "", "detail": _why_broken(errors, body, heading)})
        for row in rows:
            is_unexplained = row["status"] == "failed" and "why" in runner and "name" in row
            if is_unexplained and (explained := explained + 1) <= EXPLAINED:
                row |= _why(runner["why"], row, body)
            yield _case(row, runner, locate(row.get("file", ""), row.get("section", "")))


def _sections(text: str, runner: Json) -> Iterator[tuple[Json, str]]:
    marks = list(re.finditer(runner["section"], text, re.M)) if "section" in runner else []
    starts, ends = [0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), len(text)]
    headings = [*marks, None] if runner.get("section_ends") else [None, *marks]
    for heading, start, end in zip(headings, starts, ends, strict=True):
        yield _groups(heading), text[start:end]


def _groups(match: re.Match[str] | None) -> Json:
    return {name: text for name, text in match.groupdict().items() if text is not None} if match else {}


def _why(pattern: str, row: Json, body: str) -> Json:
    """In its headings pytest joins a class and a test with a dot."""
    name, file = re.escape(row["name"]).replace("::", r"(?:::|\.)"), re.escape(row.get("file", ""))
    return _groups(re.search(pattern.replace("{file}", file).replace("{name}", name), body, re.M))


def _compiler_errors(text: str) -> dict[str, str]:
    """Go prints them ahead of all results, under the package's name, or cgo's. This is the first of each."""
    return dict(reversed(re.findall(r"(?m)^# (\S+?)(?:[._]test)?(?: .*)?\n(?!#)(.+)", text)))


def _why_broken(errors: dict[str, str], body: str, heading: Json) -> str:
    return errors.get(heading.get("section", "")) or errors.get("runtime/cgo") or "\n".join(telling(body))


def _case(row: Json, runner: Json, file: str) -> Case:
    title = " ".join(row.get("name", "").split()).replace(" › ", " > ")
    name = re.split(r" > |::", title)[-1]
    return Case(
        id=case_id(runner, file, row.get("section", ""), title),
        status=row["status"],
        name=name or file.rpartition("/")[2],
        file=file,
        line=int(row.get("line", 0)),
        detail=headline(" ".join(row.get("detail", "").split()) if "name" in row else row.get("detail", "")),
        broken="broken" in row,
    )
