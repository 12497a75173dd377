"""A site is one agent's hooks file in one scope. The file itself says what is installed."""

from __future__ import annotations

import json
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from nosayso import harnesses
from nosayso.harnesses import setup as setups
from nosayso.harnesses.setup import SCOPES, Command, Scope, Setup
from nosayso.install import launcher
from nosayso.install.changes import Plan, read
from nosayso.install.checkout import Checkout, worktrees
from nosayso.install.settings import OURS, Settings
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.project import Project


@dataclass(frozen=True)
class Site:
    agent: str
    scope: Scope
    path: Path

    @property
    def setup(self) -> Setup:
        return setups.load(self.agent)

    @property
    def command(self) -> Command:
        return launcher.command(self.agent, self.scope)

    def fields(self) -> Json:
        return {"agent": self.agent, "scope": self.scope, "path": str(self.path)}

    @property
    def _note_file(self) -> str:
        return state.folder("installs", f"{digest(os.path.realpath(self.path))[:16]}.json")

    def note(self) -> Json:
        """What `init` remembers of the file: that it wrote there, and what the text cannot tell of how it was."""
        return state.load(self._note_file)

    def _settings(self, text: str | None) -> Settings:
        return Settings(self.path, text, self.setup, self.note().get("vacancies", {}) if has_hooks(text) else {})

    def text_with_hooks(self, text: str | None) -> tuple[str, dict[str, str]]:
        if self.setup.entries:
            settings = self._settings(text)
            return settings.with_hooks(self.setup.entries(self.command)), settings.vacancies
        if text is not None and not has_hooks(text):
            raise Problem(f"{self.path} is not nosayso's. Move it away and try again.")
        assert self.setup.content
        return self.setup.content(self.command), {}

    def add(self, plan: Plan) -> None:
        text, vacancies = self.text_with_hooks(plan.read(self.path))
        note = {"format": state.FORMAT, **self.fields(), "program": self.command.argv[0], "vacancies": vacancies}
        plan.set(Path(self._note_file), json.dumps(note))
        if self.scope != "user":
            Checkout(self.path).hide(plan, self.scope == "local")
        plan.set(self.path, text)

    def remove(self, plan: Plan) -> None:
        text = plan.read(self.path)
        if has_hooks(text):
            plan.set(self.path, self._settings(text).without_hooks() if self.setup.entries else None)
        checkout = Checkout(self.path)
        if self.scope != "user" and not any(has_hooks(plan.read(twin)) for twin in checkout.twins()):
            checkout.hide(plan, False)
        plan.set(Path(self._note_file), None)


def has_hooks(text: str | None) -> bool:
    return bool(OURS.search(text or ""))


def _is_portable(text: str | None) -> bool:
    found = OURS.search(text or "")
    return bool(found and found["shared"])


def _site(project: Project, agent: str, scope: Scope) -> Site:
    setup = setups.load(agent)
    root = worktrees(project)[0] if scope == "local" and setup.main_checkout else Path(project.root)
    return Site(agent, scope, (setup.folder() if scope == "user" else root) / setup.files[scope])


def choose(project: Project, agent: str, scope: Scope) -> Site:
    """Where hooks asked for in this scope go. A file that git tracks gets the portable form, which is fit to commit."""
    site = _site(project, agent, scope)
    if scope == "local" and (_is_portable(read(site.path)) or Checkout(site.path).is_tracked()):
        return replace(site, scope="shared")
    return site


def installed(project: Project) -> list[Site]:
    """The sites whose hooks apply here, and those that `init` wrote and something else has since emptied."""
    found: dict[Path, Site] = {}
    for site in (_site(project, agent, scope) for agent in harnesses.known() for scope in SCOPES):
        text = read(site.path)
        if has_hooks(text):
            scope = "shared" if _is_portable(text) and site.scope == "local" else site.scope
        elif not (scope := site.note().get("scope")):
            continue
        if site.scope == "user" or site.path not in found:
            found[site.path] = replace(site, scope=scope)
    return list(found.values())


def noted() -> list[Path]:
    """Each file on this machine that `init` wrote hooks in, and that still has them."""
    paths = (Path(state.load(str(file))["path"]) for file in Path(state.folder("installs")).glob("*.json"))
    return [path for path in paths if has_hooks(read(path))]


def present() -> list[str]:
    """The agents on this machine."""
    known = {agent: setups.load(agent) for agent in harnesses.known()}
    return [agent for agent, setup in known.items() if shutil.which(setup.program) or setup.folder().is_dir()]
