"""`nosayso mcp` in an agent's list of servers. It is looked up on PATH, so the entry is always fit to commit."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from nosayso.harnesses import settings as agent_settings
from nosayso.harnesses import setup as setups
from nosayso.harnesses.setup import SERVER, Scope, Servers
from nosayso.install import notes, site
from nosayso.install.changes import Plan, read
from nosayso.install.checkout import Checkout
from nosayso.install.server_lists import JsonList, TomlList
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project

_OURS = re.compile(r'\bnosayso(\.exe)?".*"mcp"')
"""In an entry as JSON, whatever the person has added to it or started it through."""


@dataclass(frozen=True)
class Registration:
    agent: str
    scope: Scope
    path: Path
    servers: Servers

    def fields(self) -> Json:
        return {"agent": self.agent, "scope": self.scope, "path": str(self.path)}

    @property
    def note(self) -> Json:
        return notes.load(self.path, "server")

    @property
    def entry(self) -> object:
        return agent_settings.read(self.path, f"{self.servers.key}.{SERVER}")

    def _list(self, text: str | None, vacancies: dict[str, str]) -> JsonList | TomlList:
        kind = TomlList if self.path.suffix == ".toml" else JsonList
        return kind(self.path, text, self.servers, vacancies)

    def add(self, plan: Plan) -> None:
        """An entry that starts the server already stays as it is, since the person may have tuned it."""
        text, note = plan.read(self.path), self.note
        listed = self._list(text, note.get("vacancies", {}) if self.entry else {})
        if listed.entry is not None and not (note or _is_ours(listed.entry)):
            raise Problem(f"{self.path} has another server named {SERVER}. Rename that and try again.")
        if not _is_ours(listed.entry):
            plan.set(self.path, listed.with_server())
        elif not note:
            return
        notes.keep(plan, self.path, "server", {"vacancies": listed.vacancies, **self.fields()})
        if self.scope == "shared" or (self.scope == "local" and text is None):
            Checkout(self.path).hide(plan, self.scope == "local")

    def remove(self, plan: Plan) -> None:
        listed = self._list(plan.read(self.path), self.note.get("vacancies", {}))
        if _is_ours(listed.entry):
            plan.set(self.path, listed.without_server())
        notes.keep(plan, self.path, "server", None)
        checkout = Checkout(self.path)
        twins = [twin for twin in checkout.twins() if twin != Path(os.path.realpath(self.path))]
        is_wanted = site.has_hooks(plan.read(self.path)) or any(notes.load(twin, "server") for twin in twins)
        if self.scope != "user" and not is_wanted:
            checkout.hide(plan, False)

    def is_in(self, scope: Scope) -> bool:
        """Whether `uninstall` for this scope takes it out. One that the person wrote goes only with --shared."""
        if scope == "user" or self.scope == "user":
            return scope == self.scope and bool(self.note)
        return scope == "shared" or (bool(self.note) and not self.is_committed())

    def is_committed(self) -> bool:
        with suppress(Problem):
            return _is_ours(self._list(Checkout(self.path).committed(), {}).entry)
        return False

    def faults(self, project: Project) -> Iterator[str]:
        try:
            entry = self._list(read(self.path), {}).entry
        except Problem as problem:
            yield str(problem)
            return
        if not _is_ours(entry):
            yield "The server that `init --mcp` registered is gone from the file. Run `nosayso repair`."
        elif entry.get("command") == self.servers.entry["command"] and not shutil.which("nosayso"):
            yield "`nosayso` is not on PATH, where the agent looks for the server. Put it there."
        elif entry.get("enabled") is False:
            yield "The server is switched off in the file. Take `enabled` out."
        else:
            yield from self.servers.obstacles(project)


def _is_ours(entry: object) -> bool:
    return isinstance(entry, dict) and bool(_OURS.search(json.dumps([entry.get("command"), entry.get("args")])))


def place(project: Project, agent: str, scope: Scope) -> Registration | None:
    """None if the agent takes no servers."""
    if not (servers := setups.load(agent).servers):
        return None
    return Registration(agent, scope, servers.user() if scope == "user" else Path(project.root, servers.file), servers)


def registered(project: Project) -> list[Registration]:
    """Those that apply here, and those that `init` wrote and something else has since taken out."""
    found: dict[Path, Registration] = {}
    for agent in setups.agents():
        for one in filter(None, (place(project, agent, "shared"), place(project, agent, "user"))):
            if one.note or _is_ours(one.entry):
                is_local = one.note.get("scope") == "local" and not one.is_committed()
                found[one.path] = replace(one, scope="local") if is_local else one
    return list(found.values())
