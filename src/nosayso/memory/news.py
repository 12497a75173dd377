"""What has changed in a bundle since a commit, so that nobody has to read it all again."""

from __future__ import annotations

import os
from contextlib import suppress

from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json
from nosayso.memory.bundle import Bundle
from nosayso.memory.files import entry_files

KINDS = ("new", "changed", "deprecated", "removed")
MOST_NAMED = 10


def since(git: Git, commit: str, folder: str) -> Json:
    """A count for each kind, and the first few `entries`. Without a commit that git knows, all are new."""
    bundle, present = Bundle(folder), {name for name, _ in entry_files(folder)}
    if commit and git.commit(commit):
        prefix = os.path.relpath(folder, git.top).replace(os.sep, "/")
        diff = ("diff-tree", "-r", "-z", "--name-only", *([f"--relative={prefix}/"] if prefix != "." else []))
        added, modified, deleted = (git.fields(*diff, f"--diff-filter={kind}", commit, "HEAD") for kind in "AMD")
        restated = present.intersection(git.fields(*diff, "-i", "-Gstatus.*deprecated", commit, "HEAD"))
        kinds = dict.fromkeys(added, "new") | dict.fromkeys(modified, "changed")
        kinds |= {name: "deprecated" for name in sorted(restated) if _field(bundle, name, "status") == "deprecated"}
        kinds = {name: kind for name, kind in kinds.items() if name in present}
        kinds |= {name: "removed" for name in deleted if name.lower().endswith(".md")}
    else:
        kinds = dict.fromkeys(sorted(present), "new")
    named = list(kinds.items())[:MOST_NAMED]
    entries = [{"id": name[:-3], "kind": kind, "title": _field(bundle, name, "title")} for name, kind in named]
    return {kind: list(kinds.values()).count(kind) for kind in KINDS} | {"entries": entries}


def summary(news: Json) -> str:
    return ", ".join(f"{news[kind]:,} {kind}" for kind in KINDS if news.get(kind))


def _field(bundle: Bundle, name: str, field: str) -> str:
    with suppress(Problem):
        return str(getattr(bundle.load(name), field))
    return ""
