"""The vices that the survey of a project found, as faults."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from nosayso.audit.fault import Fault, Gap
from nosayso.audit.subject import Subject, pack
from nosayso.kernel.lean import digest

if TYPE_CHECKING:
    from nosayso.kernel.finding import Action

Homes = Mapping[str, tuple[str, "Action"]]
"""The dimension and the action of each vice that counts."""


def faults(subject: Subject, homes: Homes) -> Iterator[Fault | Gap]:
    for path, file in subject.files.items():
        for vice in filter(homes.__contains__, file.unsought):
            yield Gap(f"{vice} in {path}", "A part of it is too long to search. Split it.", (homes[vice][0],))
    found = subject.survey.vices
    suppressions = {(one["path"], one["line"]): one["text"] for one in found if one["vice"] == "complaint-suppressed"}
    subject.load(one["path"] for one in found if one["vice"] == "secret-added")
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
