"""A project's copy of its team's policy, and the file that says which commit it is a copy of."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from posixpath import dirname

import tomlkit

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Record
from nosayso.kernel.policy import SHARED
from nosayso.kernel.project import CONFIG, Project
from nosayso.kernel.table import Table
from nosayso.memory.registry_files import address
from nosayso.teach.record import seal
from nosayso.teach.skills.stores import MOST_BYTES, Store

OWN = dirname(CONFIG)
FOLDER, NAME = f"{OWN}/{SHARED}", "pin.toml"
LAST_OFFER = "policy-branch.json"
"""In a project's state: the branch that `sync` made last, and its commit."""
_HEADING = "# Written by `nosayso fleet sync`, as is all of this folder. Commit it, and make your changes outside it.\n"


class Pin(Record):
    source: str
    commit: str
    files: dict[str, str]
    """Each one's seal, by its path in the folder."""

    def dump(self) -> bytes:
        return (_HEADING + tomlkit.dumps({"version": state.FORMAT, **self.fields()})).encode()


def read(file: str) -> Pin | None:
    if not os.path.isfile(file):
        return None
    table = Table.of(file)
    values = table.read_file({"source": "", "commit": "", "files": {}})
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", values["commit"]):
        table.fail("commit", "`commit` must be a commit's full id", "Restore the file from git.")
    try:
        address(values["source"])
    except ValueError as error:
        table.fail("source", f"`source` {error}")
    return Pin(values["source"], values["commit"], values["files"])


def of(project: Project) -> Pin | None:
    folder = os.path.join(project.root, FOLDER)
    found = read(os.path.join(folder, NAME))
    if not found and os.path.lexists(folder):
        raise Problem(f"{folder} has no {NAME}. Restore it from git, or delete the folder.")
    return found


def seals_in(project: Project) -> dict[str, str]:
    """Of the copy as it is now. Hidden files are an editor's or the system's."""
    items = Store(os.path.join(project.root, FOLDER)).items
    names = (name for name in items if name != NAME and "/." not in f"/{name}")
    return {name: seal(state.peek(items[name].key, MOST_BYTES)) for name in names}


def branch_for(commit: str) -> str:
    """A number is added to it if the name is taken."""
    return f"nosayso/policy-{commit[:7]}"


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*one, *other} if one.get(name) != other.get(name))
