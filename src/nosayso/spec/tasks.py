"""Markdown files of boxes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nosayso.spec.page import LIST_ITEM, Page
from nosayso.spec.records import Issue, Task

# `[x](…)` and `[x][…]` are links.
_TASK = re.compile(r"\ufeff?\s*(?:[-*+]|[0-9]{1,9}[.)])\s*(?P<box>\[(?:\s*+(?P<mark>[^\]\s]?)\s*+\](?![(\[])|\s+\]))")
_DETAIL = re.compile(r"(?i)\s*[-*+]\s+\**(check|file|requirement)s?(?:\*+ ?:| ?:(?:\*+(?=\s))?)(.*)")
_CODE = re.compile(r"(?<!`)(`++)(.+?)(?<!`)\1(?!`)")
_ITEM = re.compile(r'\s*+(?:`([^`]+)`|"([^"]+)"|([^,]+))')
_PATTERN = re.compile(r'`([^`]+)`|"([^"]+)"|\([^()]*\)[.:]?(?![^\s,;])|and(?!\S)|([^\s,;]+)')
"""A remark such as "(new)" is none, while `(auth)/page.tsx` is one."""
_NONE = re.compile(r"(?i)\(?(?:none|n/a|[-–—])\)?\.?(?: \(.*\))?")
_GROUP = re.compile(r" {0,3}##(?:[ \t]+([0-9]+)\.)?(?:[ \t]|$)")
_LABEL = re.compile(r"([0-9]+)(?:\.[0-9]+)+[A-Za-z]*(?!\S)")
_COMMENT = re.compile(r"(?ms)\A\ufeff?---[ \t\r]*\n.*?^---[ \t\r]*$|^[ \t]*<!--.*?(?:-->[^\n]*|\Z)")


def boxes(text: str, file: str) -> Iterator[Task]:
    """Every box, as yet without an id. OpenSpec counts nested ones, fenced ones and those with no description."""
    page = Page(text)
    found: list[tuple[int, re.Match[str], dict[str, list[str]]]] = []
    above: list[tuple[int, dict[str, list[str]]]] = []
    for at, line in enumerate(page.lines):
        indent = _indent(line)
        while above and line.strip() and above[-1][0] >= indent:
            above.pop()
        if box := _TASK.match(line):
            found.append((at, box, {"check": [], "file": [], "requirement": []}))
            above.append((indent, found[-1][2]))
        elif above and at not in page.fenced and (detail := _DETAIL.match(line)):
            key = detail[1].lower()
            above[-1][1][key] += filter(None, _values(key, detail[2].strip()))
    for at, box, details in found:
        description = box.string[box.end() :].strip()
        yield Task("", description, box["mark"] in ("x", "X"), file, at + 1, *map(tuple, details.values()))


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _values(key: str, text: str) -> list[str]:
    if key == "check":
        return [(code[2] if (code := _CODE.match(text)) else text).strip()]
    if _NONE.fullmatch(text):
        return []
    return ["".join(item).strip() for item in (_PATTERN if key == "file" else _ITEM).findall(text)]


def ticked(text: str, line: int) -> str:
    pieces = re.split(r"(\r\n?|\n)", text)
    old = pieces[2 * (line - 1)]
    box = _TASK.match(old)
    assert box
    rest = old[box.end() :]
    pieces[2 * (line - 1)] = old[: box.start("box")] + ("[x] " if rest.startswith(("(", "[")) else "[x]") + rest
    return "".join(pieces)


def boxless(files: dict[str, str]) -> Iterator[Issue]:
    """A list that was meant as tasks, in files that have none."""
    if any(_TASK.match(line) for text in files.values() for line in Page(text).lines):
        return
    for path, text in files.items():
        page = Page(_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text))
        items = (at for at, line in page.prose(range(len(page.lines))) if LIST_ITEM.match(line) and _indent(line) < 4)
        if (at := next(items, None)) is not None:
            yield Issue("WARNING", path, "No item has a box, so there are no tasks. Write `- [ ] 1.1 Text`.", at + 1)


def misnumbered(path: str, text: str) -> Iterator[Issue]:
    """Labels such as 2.1, under headings such as `## 2. Group`."""
    group = None
    first: dict[str, int] = {}
    for number, line in enumerate(Page(text).lines, 1):
        if heading := _GROUP.match(line):
            group = heading[1]
        elif group and (box := _TASK.match(line)) and (label := _LABEL.match(line[box.end() :].lstrip())):
            if label[1].lstrip("0") != group.lstrip("0"):
                yield Issue("WARNING", path, f"Task {label[0]} is in group {group}. Move or renumber it.", number)
            if (line_before := first.setdefault(label[0], number)) != number:
                yield Issue("WARNING", path, f"Task {label[0]} is on line {line_before} too. Renumber one.", number)
