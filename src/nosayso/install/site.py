"""A site is one agent's hooks file in one scope. The file itself says what is installed."""

from __future__ import annotations

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from nosayso.harnesses import setup as setups
from nosayso.harnesses.setup import OURS, SCOPES, Command, Scope, Setup
from nosayso.install import launcher, notes
from nosayso.install.changes import Plan, read
from nosayso.install.checkout import Checkout
from nosayso.install.hook_lists import HookLists
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import worktrees
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project


@dataclass(frozen=True)
class Site:
    agent: str
    scope: Scope
    path: Path
    borrowed: bool = False
    """It lies in the main checkout, and we are in a linked worktree."""

    @property
    def setup(self) -> Setup:
        return setups.load(self.agent)

    @property
    def command(self) -> Command:
        return launcher.command(self.agent, self.scope)

    def fields(self) -> Json:
        return {"agent": self.agent, "scope": self.scope, "path": str(self.path)}

    def note(self) -> Json:
        return notes.load(self.path, "hooks")

    def _settings(self, text: str | None) -> HookLists:
        return HookLists(self.path, text, self.setup, self.note().get("vacancies", {}) if has_hooks(text) else {})

    def text_with_hooks(self, text: str | None) -> tuple[str, dict[str, str]]:
        if self.setup.entries:
            settings = self._settings(text)
            return settings.with_hooks(self.setup.entries(self.command)), settings.vacancies
        if text is not None and not has_hooks(text):
            raise Problem(f"{self.path} is not nosayso's. Move it away and try again.")
        assert self.setup.content
        return self.setup.content(self.command), {}

    def add(self, plan: Plan, asker: str = "") -> None:
        """`asker` is the project whose `init` this is."""
        text, vacancies = self.text_with_hooks(plan.read(self.path))
        askers = sorted({*self.note().get("askers", ()), asker} - {""})
        note = {"program": self.command.argv[0], "vacancies": vacancies, "askers": askers}
        notes.keep(plan, self.path, "hooks", note | self.fields())
        if self.scope != "user":
            Checkout(self.path).hide(plan, self.scope == "local")
        plan.set(self.path, text)

    def release(self, plan: Plan, asker: str) -> bool:
        """Whether a worktree that no longer wants these hooks was the last that did."""
        askers = self.note().get("askers", [])
        if asker in askers:
            notes.keep(plan, self.path, "hooks", self.note() | {"askers": sorted(set(askers) - {asker})})
        return bool(askers == [asker])

    def remove(self, plan: Plan) -> None:
        text = plan.read(self.path)
        if has_hooks(text):
            plan.set(self.path, self._settings(text).without_hooks() if self.setup.entries else None)
        checkout = Checkout(self.path)
        if self.scope != "user" and not any(has_hooks(plan.read(twin)) for twin in checkout.twins()):
            checkout.hide(plan, False)
        notes.keep(plan, self.path, "hooks", None)


def has_hooks(text: str | None) -> bool:
    return bool(OURS.search(text or ""))


def _is_portable(text: str | None) -> bool:
    found = OURS.search(text or "")
    return bool(found and found["shared"])


def _places(project: Project, agent: str, scope: Scope) -> list[Site]:
    setup, root = setups.load(agent), Path(project.root)
    own = Site(agent, scope, (setup.folder() if scope == "user" else root) / setup.files[scope])
    if scope == "local" and setup.main_checkout and (main := worktrees(project)[0]) != root and main.is_dir():
        return [own, Site(agent, scope, main / setup.files[scope], borrowed=True)]
    return [own]


def fit(site: Site) -> Site:
    """A file that git tracks gets the portable form, which is fit to commit."""
    if site.scope == "local" and (_is_portable(read(site.path)) or Checkout(site.path).is_tracked()):
        return replace(site, scope="shared")
    return site


def choose(project: Project, agent: str, scope: Scope) -> list[Site]:
    """Where hooks asked for in this scope go. What another checkout commits is left alone."""
    sites = map(fit, _places(project, agent, scope))
    return [site for site in sites if not (site.borrowed and site.scope == "shared")]


def installed(project: Project) -> list[Site]:
    """The sites whose hooks apply here, and those that `init` wrote and something else has since emptied."""
    found: dict[Path, Site] = {}
    for site in (site for agent in setups.agents() for scope in SCOPES for site in _places(project, agent, scope)):
        text, scope = read(site.path), site.note().get("scope")
        if has_hooks(text):
            scope = "shared" if _is_portable(text) and site.scope == "local" else site.scope
        if scope and (site.scope == "user" or site.path not in found) and not (site.borrowed and scope == "shared"):
            found[site.path] = replace(site, scope=scope)
    return list(found.values())


def of_plugin(project: Project) -> list[Site]:
    """The agents that get hooks from the plugin, each with the file that switches it on."""
    return [Site(agent, "plugin", file) for agent, setup in setups.agents().items() if (file := setup.plugin(project))]


def noted() -> list[Path]:
    """Each file on this machine that `init` wrote hooks in, and that still has them."""
    return [path for path in notes.paths("hooks") if has_hooks(read(path))]


def present() -> list[str]:
    """The agents on this machine."""
    known = setups.agents()
    return [agent for agent, setup in known.items() if shutil.which(setup.program) or setup.folder().is_dir()]
