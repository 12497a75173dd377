"""The vices that need no grammar: secrets, conflict markers and litter."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from nosayso.diff import files
from nosayso.diff.records import Hit, Repository
from nosayso.kernel import secrets

_CONFLICT = re.compile(r"^<{7} .*\n(?:(?![<=]{7}).*\n)*+={7}\n(?:(?![<>]{7}).*\n)*+>{7} ", re.M)


def hits(texts: Mapping[str, tuple[str, str]], parsed: Collection[str]) -> Iterator[Hit]:
    """`parsed` are the files that read as sound code, where conflict markers can only be text in a string."""
    old = {line.strip() for before, _ in texts.values() for line in before.split("\n")}
    for path, (before, after) in texts.items():
        added = "\n".join("" if line.strip() in old else line for line in after.split("\n"))
        showing = files.role(path) != "source" or files.is_a("prose", path)
        for secret in () if files.is_a("locks", path) else secrets.find(added):
            if not (showing and secret.kind in files.pack()["secrets"]["often_made_up"]):
                yield Hit("secret-added", path, secret.line, secret.kind)
        found = _CONFLICT.search(after) if "<<<<<<< " in added and "<<<<<<< " not in before else None
        if found and path not in parsed and after.count("```", 0, found.start()) % 2 == 0:
            yield Hit("conflict-markers", path, after.count("\n", 0, found.start()) + 1, "")


def litter(added: Collection[str], repository: Repository | None) -> Iterator[Hit]:
    for path in added:
        original = re.sub(files.pack()["paths"]["copy"][0], "", path)
        if files.is_a("litter", path) or (original != path and repository and original in repository.paths()):
            yield Hit("litter", path, 1, "")
