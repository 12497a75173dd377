"""What a document points at: its links, and what it sets as code. Blocks of code are examples, and are passed over."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from nosayso.diff import files
from nosayso.kernel import fences

NEAR = 200
"""Characters on each side of a name in which its sentence is looked for."""
_BREAK = re.compile(r"[.!?]\s|\n(?=\s*(?:[-*+|]|\d+\.) )")
_RST_BLOCK = re.compile(r"\s*(?:\.\. (?:source)?code[\w-]*::|(?!\s|\.\. ).*::$)")
_CODE = re.compile(r"(?::(?:\w+:)?(\w+):|\{(?:\w+:)?(\w+)\})?(?<!`)(``?)([^`]{1,200})\3(?!`)(_?)")
_LINKS = re.compile(
    r"\]\(\s*(?:<([^<>]{1,300})>|((?:[^\s()]|\([^\s()]{0,99}\)){1,300}))(?:\s+[\"'][^)]{0,300})?\)"
    r"|^ {0,3}\[[^\]^]{1,200}\]:\s*<?([^\s>]+)>?\s*(?:[\"'(].*)?$"
    r"|<(?:a|img|source)\s[^<>]{0,300}?(?:href|src)=\"([^\"]{1,300})\""
    r"|^\s*\.\. (?:include|literalinclude|image|figure):: *(\S+)"
    r"|^@([\w./-]{1,300}\.md)\s*$"  # An import in an agent's instructions.
)
_AUTODOC = re.compile(r"\s*(?:\.\. auto(?:class|function|module|method|exception|data)::|:::) ([\w.]+)\s*$")
_MAY_NAME = re.compile(r"[`\]<@]|::")
_UNDERLINE = re.compile(r"([=~^-])\1{2,}")
_ROLES = {"class", "func", "meth", "attr", "exc", "data", "mod", "obj", "const", "file", ""}
_NAME = re.compile(r"[\w$@.~][\w$@./:#-]{1,200}")


class Mention(NamedTuple):
    kind: str
    """`link`, `code`, or `reference` for a name that a documentation tool looks up."""
    text: str
    line: int
    tense: str = ""
    """`past` if the words around it tell of what is no more, and `future` if of what may or may not be."""


def is_document(path: str) -> bool:
    return path.lower().endswith((".md", ".mdx", ".markdown", ".mdc", ".rst"))


def of(path: str, text: str) -> Iterator[Mention]:
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: "\n" * comment[0].count("\n"), text)
    headings: dict[int, str] = {}
    lines = list(prose(text.split("\n"), path.lower().endswith(".rst")))
    for at, line in enumerate(lines):
        before, after = lines[at - 1] if at else "", lines[at + 1] if at + 1 < len(lines) else ""
        if level := len(line) - len(line.lstrip("#")) or (2 if _UNDERLINE.fullmatch(after) else 0):
            headings = {depth: title for depth, title in headings.items() if depth < level} | {level: line[:100]}
        for kind, name, column in _in_line(line) if _MAY_NAME.search(line) else ():
            start = _BREAK.split(f"{before[-NEAR:]}\n{line[max(column - NEAR, 0) : column]}")[-1]
            end = _BREAK.split(f"{line[column : column + NEAR]}\n{after[:NEAR]}")[0]
            words = " ".join([*headings.values(), _CODE.sub("", start + end)])
            tenses = (tense for tense in ("past", "future") if re.search(files.pack()["documents"][tense], words))
            yield Mention(kind, name, at + 1, next(tenses, ""))


def prose(lines: list[str], is_rst: bool) -> Iterator[str]:
    """Each line, or nothing in place of one that is in a block of code."""
    if is_rst:
        return _rst_prose(lines)
    labelled = zip(lines, fences.labels(lines), strict=True)
    return (line if label in (None, "{eval-rst}") else "" for line, label in labelled)


def _rst_prose(lines: list[str]) -> Iterator[str]:
    """A block of code is all that is indented further than the line that opens it."""
    opened_at = None
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if opened_at is not None and (indent > opened_at or not line.strip()):
            yield ""
        else:
            yield line
            opened_at = indent if _RST_BLOCK.match(line) else None


def _in_line(line: str) -> Iterator[tuple[str, str, int]]:
    if found := _AUTODOC.match(line):
        yield "reference", found[1], 0
    for code in _CODE.finditer(line):
        role, name = code[1] or code[2] or "", code[4].strip()
        name = re.sub(r"^.*<(.*)>$", r"\1", name).lstrip("~.") if role and role != "file" else name
        name = re.sub(r"(?<=\w)\(.*\)$|:\d+(?:[:-]\d+)?$", "", name)
        if role in _ROLES and not code[5] and _NAME.fullmatch(name):
            yield "reference" if role not in ("", "file") else "code", name, code.start()
    for link in _LINKS.finditer(_CODE.sub(lambda code: " " * len(code[0]), line)):
        target = unquote(re.split(r"[#?]", link[link.lastindex or 0])[0])
        if target and not re.search(r"^(?:[\w+.-]+:|//|www\.)|[{}<>$*|@\0]", target):
            yield "link", target, link.start()
