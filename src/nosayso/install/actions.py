"""`init`, `repair` and `uninstall`. Each plans all its changes before it makes any."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nosayso.harnesses import setup
from nosayso.harnesses.setup import Scope
from nosayso.install import first_config, health, launcher, probe, servers, site
from nosayso.install.changes import Change, Plan
from nosayso.install.checkout import Checkout
from nosayso.install.detect import detect
from nosayso.install.servers import Registration
from nosayso.install.site import Site
from nosayso.kernel import plugins, prune, state
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import worktrees
from nosayso.kernel.project import SCHEMA, Project
from nosayso.kernel.removal import remove

_MACHINE_STATE = (
    "transcripts",
    "launchers",
    "installs",
    "cache",
    "builds",
    "calls",
    "blocks",
    "memory/indexes",
    prune.TRASH,
)
_MACHINE_FILES = ("plugins.json", "clock.json")
_PROJECTS_STATE = ("projects", "repositories", "memory")


@dataclass
class Done:
    changes: list[Change]
    sites: list[Site]
    """Those written; after `uninstall`, those left."""
    checks: list[Check] = field(default_factory=list)
    silent: dict[Site, str] = field(default_factory=dict)
    """Why a hook did not fire when it was tried."""
    servers: list[Registration] = field(default_factory=list)
    """As `sites`."""
    kept: list[Path] = field(default_factory=list)
    """What a purge has left, as it is the person's own work."""


def init(
    project: Project, agents: Sequence[str], scope: Scope, dry_run: bool, needs_agent: bool = True, mcp: bool = False
) -> Done:
    """With `--user`, a folder that is neither in git nor configured is not taken for a project."""
    is_project = scope != "user" or bool(project.top or project.configured)
    if Path(project.root) == Path.home().resolve() and not project.configured:
        if scope != "user":
            raise Problem("this is your home folder. Run `nosayso init` in a project, or `nosayso init --user`.")
        is_project = False
    if not dry_run:
        plugins.resolve()
    agents = list(dict.fromkeys(agent.lower() for agent in agents)) or site.present()
    if needs_agent and not agents:
        raise Problem(f"found no agent on this machine. Name one with --agent: {', '.join(setup.agents())}.")
    plan, checks = Plan(), []
    if project.configured:
        checks = health.checks_of(project)
    elif is_project:
        with health.uncached():
            checks = detect(project.root)
        plan.set(Path(project.config), first_config.text(checks))
    sites = [one for agent in agents for one in site.choose(project, agent, scope)]
    for one in sites:
        one.add(plan, "" if scope == "user" else project.root)
    listed = [place for agent in agents if mcp and (place := servers.place(project, agent, scope))]
    done = _finish(project, sites, listed, plan, dry_run)
    if is_project and not dry_run:
        project.trust(health.checks_of(project))
    done.checks = checks
    return done


def repair(project: Project, dry_run: bool, needs_agent: bool = True) -> Done:
    """Trusts no command: that takes `init`, which shows them."""
    if not dry_run:
        plugins.resolve()
    plan, sites = Plan(), list(map(site.fit, site.installed(project)))
    listed = [one for one in servers.registered(project) if one.note]
    if needs_agent and not (sites or listed or site.of_plugin(project)):
        raise Problem(f"no hooks are installed for {project.root}. Run `nosayso init`.")
    for one in sites:
        one.add(plan)
    return _finish(project, sites, listed, plan, dry_run)


def _finish(project: Project, sites: list[Site], listed: list[Registration], plan: Plan, dry_run: bool) -> Done:
    for registration in listed:
        registration.add(plan)
    done = Done(_shown(plan), sites, servers=listed)
    if not launcher.is_current():
        done.changes.append(Change(launcher.file(), "" if launcher.file().exists() else None, "launcher"))
    if not dry_run:
        launcher.write()
        plan.apply()
        done.silent = {one: why for one in sites if (why := probe.failure(project, one))}
    return done


def uninstall(
    project: Project,
    agents: Sequence[str],
    scope: Scope,
    purge: bool,
    dry_run: bool,
    tell: Callable[[str], None],
) -> Done:
    """Hooks that the team has committed stay, unless `scope` is shared."""
    plan, left, named = Plan(), [], _named(agents)
    listed = _unregister(project, named, scope, plan)  # First, as it came last, and may share its file with hooks.
    for one in site.installed(project):
        is_meant = one.agent in named and _is_in(one, scope)
        if is_meant and (not one.borrowed or one.release(plan, project.root)):
            one.remove(plan)
        else:
            left.append(one)
    if purge and scope != "user":
        plan.set(Path(project.config), None)
        plan.set(Path(project.root, SCHEMA), None)
    doomed = _state_to_purge(project, scope, plan) if purge else []
    if not dry_run:
        plan.apply()
        if any((path / "copy").is_dir() or any(path.glob("*/copy")) for path in doomed):
            tell("Removing the scratch copy that checks ran in. For a large project that takes minutes.")
        for path in doomed:
            remove(str(path))
    changes = [*_shown(plan), *(Change(path, "", None) for path in doomed)]
    return Done(changes, left, servers=listed, kept=_own_work(project, scope, doomed) if purge else [])


def unregister(project: Project, agents: Sequence[str], scope: Scope, dry_run: bool) -> Done:
    """Takes out the MCP server alone."""
    plan = Plan()
    left = _unregister(project, _named(agents), scope, plan)
    if not dry_run:
        plan.apply()
    return Done(_shown(plan), [], servers=left)


def _unregister(project: Project, named: list[str], scope: Scope, plan: Plan) -> list[Registration]:
    """Returns those that stay."""
    left = []
    for one in servers.registered(project):
        one.remove(plan) if one.agent in named and one.is_in(scope) else left.append(one)
    return left


def _named(agents: Sequence[str]) -> list[str]:
    """All, if none is."""
    for agent in agents:
        setup.load(agent.lower())
    return [agent.lower() for agent in agents] or list(setup.agents())


def _is_in(one: Site, scope: Scope) -> bool:
    if scope == "local" and one.scope == "shared":
        return not site.has_hooks(Checkout(one.path).committed())
    return one.scope == scope


def _state_to_purge(project: Project, scope: Scope, plan: Plan) -> list[Path]:
    """What other checkouts or projects still use stays."""
    in_use = [path for path in site.noted() if site.has_hooks(plan.read(path))]
    paths = [] if scope == "user" else [project.state()]
    tops = worktrees(project.replace(root=project.top or project.root))
    if scope != "user" and not any(path.is_relative_to(top) for path in in_use for top in tops):
        paths.append(project.shared_state())
    if not in_use:
        paths += map(state.folder, (*_MACHINE_STATE, *_MACHINE_FILES, *(_PROJECTS_STATE if scope == "user" else ())))
        paths += map(state.data_folder, ("copies", "indexes"))
    return [Path(path) for path in paths if os.path.lexists(path)]


def _own_work(project: Project, scope: Scope, doomed: list[Path]) -> list[Path]:
    """Rules, memory, flows, archives and the like cannot be made again, so only the person deletes them."""
    folders = [] if scope == "user" else [Path(project.config).parent]
    folders += [Path(state.data_folder()), Path(state.config_folder())] if scope == "user" else []
    paths = [path for folder in folders for path in sorted(folder.glob("*"))]
    paths += [] if scope == "user" else [Path(state.data_folder("archives", os.path.basename(project.state())))]
    gone = {*doomed, Path(project.config), Path(project.root, SCHEMA)}
    return [path for path in paths if path not in gone and (path.is_file() or any(path.glob("*")))]


def _shown(plan: Plan) -> list[Change]:
    """Our own notes are of no interest."""
    return [change for change in plan.changes if not change.path.is_relative_to(state.folder("installs"))]
