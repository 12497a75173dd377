"""The exact versions of Python packages that a lock file or a requirements file names."""

from __future__ import annotations

import re
import tomllib
from urllib.parse import urlsplit

from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json

_REQUIREMENT = re.compile(r"^\s*(\w[\w.-]*)(?:\[[^\]]*\])?\s*===?\s*(\w[\w.!+-]*)(?![\w.!+*-])", re.M)
_PLAIN = re.compile(r"\w[\w.!+-]*")
_ELSEWHERE = ("git", "vcs", "path", "directory", "url", "archive", "editable", "virtual")


def pins(path: str, text: str, index: str) -> list[tuple[str, str]]:
    """Without those that a lock file says are from somewhere else, whose names may be private."""
    if "requirements" in path:
        return sorted({(plain(name), version) for name, version in _REQUIREMENT.findall(text)})
    try:
        lock = tomllib.loads(text)
        packages = [one | one.get("source", {}) for one in lock.get("package") or lock.get("packages") or ()]
        found = {(plain(one["name"]), one.get("version", "")) for one in packages if _is_from(index, one)}
        return sorted(pin for pin in found if all(map(_PLAIN.fullmatch, pin)))
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        raise Problem(f"{path} is damaged ({error}). Make it again.") from error


def _is_from(index: str, package: Json) -> bool:
    host = urlsplit(package.get("registry") or package.get("index") or index).hostname
    return host == urlsplit(index).hostname and package.keys().isdisjoint(_ELSEWHERE)


def plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
