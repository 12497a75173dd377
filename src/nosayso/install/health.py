"""Tells installed from active. Only reads."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from nosayso.install import launcher, probe, servers, site
from nosayso.install.changes import read
from nosayso.install.checkout import Checkout
from nosayso.install.permissions import Permission, over_broad
from nosayso.install.servers import Registration
from nosayso.install.site import Site
from nosayso.kernel import packs, policy, state
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project, find

REPAIR = "Run `nosayso repair`."


@dataclass(frozen=True)
class Hooks:
    site: Site
    faults: list[str]
    last_heard: float | None
    """When this agent last wrote to a run in this working tree."""

    def fields(self) -> Json:
        return self.site.fields() | {"active": not self.faults, "faults": self.faults, "last_heard": self.last_heard}


@dataclass(frozen=True)
class Server:
    registration: Registration
    faults: list[str]

    def fields(self) -> Json:
        return self.registration.fields() | {"faults": self.faults}


class GitHook(Record):
    hook: str
    path: str
    manager: str
    fault: str


@dataclass(frozen=True)
class Health:
    root: str
    hooks: list[Hooks]
    checks: list[Check]
    faults: list[str]
    """Those of the project, not of one agent."""
    without_hooks: list[str]
    """Agents on this machine that have none."""
    servers: list[Server]
    git_hooks: Sequence[GitHook] = ()

    @property
    def is_well(self) -> bool:
        faults = [one.faults for one in self.hooks] + [one.faults for one in self.servers]
        return not (self.faults or any(faults) or any(one.fault for one in self.git_hooks))

    @cached_property
    def permissions(self) -> list[Permission]:
        """They are the person's to choose, so they are no fault."""
        return over_broad(find(self.root))

    def fields(self) -> Json:
        return {"ok": self.is_well, **vars(self), "permissions": self.permissions}


def examine(project: Project, needs_agent: bool = True, loaded: policy.Policy | None = None) -> Health:
    sites = site.installed(project)
    sites += [one for one in site.of_plugin(project) if all(one.agent != other.agent for other in sites)]
    faults = [] if sites or not needs_agent else ["No hooks are installed. Run `nosayso init`."]
    checks: list[Check] = []
    try:
        checks = checks_of(project, loaded)
        untrusted = [check for check in checks if not project.trusts(check)]
        faults += [f"`{c.run}` ({c.name}) is not trusted, so no hook runs it. Run `nosayso init`." for c in untrusted]
    except Problem as problem:
        faults.append(str(problem))
    if os.path.exists(state.folder()) and not os.access(state.folder(), os.W_OK):
        faults.append(f"{state.folder()} cannot be written, so no stop can be judged. Make it writable.")
    if not shutil.which("git"):
        faults.append("git is not on PATH, so no stop can be judged. Install it.")
    bare = [agent for agent in site.present() if all(one.agent != agent for one in sites)]
    hooks, listed = [hooks_at(project, one) for one in sites], servers_at(project, servers.registered(project))
    return Health(project.root, hooks, checks, faults, bare, listed)


def servers_at(project: Project, registrations: Sequence[Registration]) -> list[Server]:
    return [Server(one, list(one.faults(project))) for one in registrations]


@contextmanager
def uncached() -> Iterator[None]:
    """Loading a policy or a pack caches it, so the state folder is swapped for a throwaway one."""
    pinned, lender = state.pinned, packs.lender
    packs.lender = lender or state.folder()
    try:
        with tempfile.TemporaryDirectory(prefix="nosayso-") as state.pinned:
            yield
    finally:
        state.pinned, packs.lender = pinned, lender


def checks_of(project: Project, loaded: policy.Policy | None = None) -> list[Check]:
    if not loaded:
        with uncached():
            loaded = policy.load(project.replace(configured=os.path.exists(project.config)))
    if loaded.problem:
        raise Problem(loaded.problem)
    return loaded.runnable


def hooks_at(project: Project, one: Site) -> Hooks:
    try:
        faults = [*_faults(one)] or [*one.setup.obstacles(project, one.path, one.scope)]
    except Problem as problem:
        faults = [str(problem)]
    return Hooks(one, faults, _last_heard(project, one.agent))


def _faults(one: Site) -> Iterator[str]:
    if one.scope == "plugin":
        yield from () if shutil.which("nosayso") else [probe.NOT_ON_PATH]
        return
    text = read(one.path)
    wanted, _ = one.text_with_hooks(text)
    program = one.note().get("program", one.command.argv[0])
    if not site.has_hooks(text):
        yield f"The hooks that `init` wrote are gone from the file. {REPAIR}"
    elif one.command.portable and not shutil.which(one.command.argv[0]):
        yield probe.NOT_ON_PATH
    elif not one.command.portable and not shutil.which(program):
        yield f"The hooks' interpreter, {program}, is gone. {REPAIR}"
    elif wanted != text:
        yield f"The hooks are incomplete, were edited, or start another copy of nosayso. {REPAIR}"
    elif not one.command.portable and not launcher.is_current():
        yield f"The launcher, {launcher.file()}, is {'out of date' if launcher.file().exists() else 'gone'}. {REPAIR}"
    elif one.scope == "local" and Checkout(one.path).is_tracked():
        yield f"Git tracks this file, and it has this machine's paths in it. {REPAIR}"


def _last_heard(project: Project, agent: str) -> float | None:
    runs = (ledger for ledger in Ledger.all_of(project) if next(ledger.records(), {}).get("agent") == agent)
    return next(map(Ledger.last_written, runs), None)
