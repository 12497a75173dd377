"""The dimensions of `packs/audit/dimensions.toml`, and a module here for each that needs code of its own.

A module has `faults(subject)`. That of a live dimension has `faults(subject, since)`, where `since` is the time of the
base, and gives None if there is nothing to look at.
"""

from __future__ import annotations

import importlib
import pkgutil
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from nosayso.audit.fault import Fault, Found, Gap
from nosayso.audit.subject import Subject, pack
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import digest

OF_OWN_RULES = "integrity"
"""Where the findings of a project's own rules go."""


def chosen(only: Sequence[str], subject: Subject) -> list[str]:
    known = pack()["dimensions"]
    for name in (name for name in only if name not in known):
        close = get_close_matches(name, known, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"Choose from {', '.join(known)}."
        raise Problem(f"there is no dimension `{name}`. {hint}")
    names = [name for name in known if name in only or not (only or name in subject.off)]
    return [name for name in names if name == "debt" or not (subject.is_commit and known[name].get("live"))]


def of_files(names: Sequence[str], subject: Subject) -> Found:
    """All that nosayso finds by itself in one version of the files."""
    found: list[Fault | Gap] = [*_vices(subject)]
    for name in _with_modules(names, live=False):
        try:
            for one in _module(name).faults(subject):
                found.append(one._replace(dimension=name) if isinstance(one, Fault) else one)
        except Problem as error:
            found.append(Gap(name, str(error), (name,)))
    return Found.of(found, names)


def of_machine(names: Sequence[str], now: Subject, base: Subject | None, records: str) -> tuple[list[Fault], list[str]]:
    """The faults of the live dimensions, and those of them that had nothing to look at."""
    since = int(now.workspace.git.text("log", "-1", "--format=%ct", base.tree.head)) if base else 0
    pinned, state.pinned = state.pinned, records or state.pinned
    try:
        found = {name: _module(name).faults(now, since) for name in _with_modules(names, live=True)}
    finally:
        state.pinned = pinned
    faults = [fault._replace(dimension=name) for name, ones in found.items() for fault in ones or ()]
    return faults, [name for name, ones in found.items() if ones is None]


def _with_modules(names: Sequence[str], live: bool) -> list[str]:
    present = {module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)}
    return [name for name in names if name in present and pack()["dimensions"][name].get("live", False) == live]


def _module(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}")


def _vices(subject: Subject) -> Iterator[Fault | Gap]:
    homes = {name: (OF_OWN_RULES, rule.action) for name, rule in subject.rules.items() if rule.syntax}
    for name, table in pack()["dimensions"].items():
        homes |= dict.fromkeys(table.get("stop", ()), (name, "stop"))
        homes |= dict.fromkeys(table.get("warn", ()), (name, "warn"))
    for path, file in subject.files.items():
        for vice in filter(homes.__contains__, file.unsought):
            yield Gap(f"{vice} in {path}", "A function there is too long to search. Split it.", (homes[vice][0],))
    found = [fact.values for fact in subject.survey.vices]
    suppressions = {(one["path"], one["line"]): one["text"] for one in found if one["vice"] == "complaint-suppressed"}
    for values in (one for one in found if one["vice"] in homes):
        vice, path, line = values["vice"], values["path"], values["line"]
        wording = pack()["wording"].get(vice) or subject.rules[vice].message.removeprefix("{path}:{line}  ")
        about = _secret(subject.lines(path)[line - 1 : line]) if vice == "secret-added" else ""
        dimension, action = homes[vice]
        action = "warn" if _is_mild(values, suppressions) else action
        yield Fault(vice, wording.format_map(values), path, line, about, dimension=dimension, action=action)


def _is_mild(hit: Mapping[str, Any], suppressions: Mapping[tuple[str, int], str]) -> bool:
    milder, meant = (pack()[table].get(hit["vice"], "(?!)") for table in ("milder", "meant"))
    near = (suppressions.get((hit["path"], hit["line"] - above), "") for above in (0, 1))
    return bool(re.fullmatch(milder, hit["text"])) or any(re.search(meant, text) for text in near)


def _secret(lines: Sequence[str]) -> str:
    """Another secret in the same place is a new one. Sixteen bits tell that, and nothing of the secret."""
    words = "".join(char if char.isalnum() else " " for line in lines for char in line).split()
    return digest(max(words, key=len, default=""))[:4]
