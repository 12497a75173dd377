"""The exact versions of Python packages that a lock file or a requirements file names."""

from __future__ import annotations

import re
import tomllib
from urllib.parse import urlsplit

_REQUIREMENT = re.compile(r"^\s*(\w[\w.-]*)(?:\[[^\]]*\])?\s*===?\s*(\w[\w.!+-]*)(?![\w.!+*-])", re.M)
_PLAIN = re.compile(r"\w[\w.!+-]*")
_ELSEWHERE = ("git", "vcs", "path", "directory", "url", "archive", "editable", "virtual")


def pins(text: str, index: str) -> list[tuple[str, str]]:
    """Without those that a lock file says are from somewhere else, whose names may be private."""
    try:
        lock = tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return sorted({(plain(name), version) for name, version in _REQUIREMENT.findall(text)})
    found = set()
    for package in lock.get("package") or lock.get("packages") or ():
        fields = package | package.get("source", {})
        host = urlsplit(fields.get("registry") or fields.get("index") or index).hostname
        pin = plain(str(fields.get("name", ""))), str(fields.get("version", ""))
        if (
            host == urlsplit(index).hostname
            and fields.keys().isdisjoint(_ELSEWHERE)
            and all(map(_PLAIN.fullmatch, pin))
        ):
            found.add(pin)
    return sorted(found)


def plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
