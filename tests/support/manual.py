"""The manual, as Markdown reads it."""

import re
import shlex
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [page.relative_to(ROOT).as_posix() for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def inline(page, *kinds):
    return [child for token in tokens(page) for child in token.children or () if child.type in kinds]


def blocks(page, *languages):
    """The fenced blocks in these languages, or in any."""
    return [one for one in tokens(page) if one.type == "fence" and (one.info in languages or not languages)]


def commands(page):
    """The words of each simple command: every line of an `sh` block, and what follows `$ ` in any other."""
    for block in blocks(page):
        text = block.content.replace("\\\n", "")
        for line in text.splitlines() if block.info == "sh" else re.findall(r"(?m)^\$ (.*)", text):
            yield from filter(None, (shlex.split(part, comments=True) for part in line.split(" && ")))


def arguments(words):
    """What a command gives to nosayso, or None if it starts another program."""
    words = words[2:] if words[:2] == ["python", "dev.py"] else words
    words = words[: words.index(">")] if ">" in words else words
    return words[1:] if words[0] == "nosayso" else None
