from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import suppress

import click

from nosayso.checks import lacks
from nosayso.cli.setup_shared import (
    agent_option,
    change_lines,
    check_lines,
    git_hook_lines,
    hook_lines,
    printable,
    scope_of,
    server_lines,
)
from nosayso.cli.shared import dry_run_option, here, is_unattended, json_option, print_json
from nosayso.cli.terminal import is_terminal
from nosayso.githooks import setup as githooks
from nosayso.install import actions, health
from nosayso.install.checkout import Checkout
from nosayso.install.health import Hooks, Server
from nosayso.kernel.check import Check
from nosayso.kernel.project import CONFIG, Project


@click.command()
@agent_option
@click.option("--user", is_flag=True, help="Install for all your repositories.")
@click.option("--shared", is_flag=True, help="Write a portable form for the team to commit.")
@click.option("--git-hooks", is_flag=True, help="Also judge each commit and push in this clone, whoever makes it.")
@click.option("--mcp", is_flag=True, help="Also register `nosayso mcp` with each of these agents.")
@dry_run_option
@json_option
def command(
    agents: tuple[str, ...], user: bool, shared: bool, git_hooks: bool, mcp: bool, dry_run: bool, as_json: bool
) -> None:
    """Put the hooks in your agents, find this project's checks, and trust them."""
    project, scope = here(), scope_of(user, shared)
    if git_hooks:
        githooks.install(project, dry_run=True)  # What stands in its way stops all of it.
    needs_agent = mcp or not (git_hooks or githooks.is_installed(project))
    done = actions.init(project, agents, scope, dry_run, needs_agent, mcp)
    done.changes += githooks.install(project, dry_run) if git_hooks else []
    in_git = githooks.examine(project)
    servers = [Server(one, []) for one in done.servers] if dry_run else health.servers_at(project, done.servers)
    hooks = [
        Hooks(site, [done.silent[site]] if site in done.silent else [], None)
        if dry_run or site in done.silent
        else health.hooks_at(project, site)
        for site in done.sites
    ]
    if as_json:
        tried = [
            one.fields() | ({"active": None} if dry_run else {"fired": one.site not in done.silent}) for one in hooks
        ]
        found = {"hooks": tried, "servers": servers, "git_hooks": in_git, "checks": done.checks}
        gaps = list(_gaps(done.checks, project.root))
        print_json({"root": project.root, "changes": done.changes, **found, "gaps": gaps})
    else:
        lines = [f"In {project.root}", "", *["Agents"] * bool(hooks), *_agents(hooks, done, project.root, dry_run)]
        if scope == "local" and any(site.scope == "shared" for site in done.sites):
            lines.append("  A file that is for committing got the portable form, with none of this machine's paths.")
        lines += [*server_lines(servers, project.root), *git_hook_lines(in_git, project.root)]
        if done.checks or os.path.exists(project.config):
            lines += [
                "Checks" if dry_run else "Checks, now trusted to run at each stop",
                *check_lines(done.checks, project.root),
                *(printable(f"  ! {gap}") for gap in _gaps(done.checks, project.root)),
            ]
        click.echo("\n".join([*lines, "", *change_lines(done.changes, project.root, dry_run)]))
        if not dry_run:
            _offer_replay(project)
    # Portable hooks are meant to do nothing on some machines, and this may be one.
    sys.exit(2 if any(not site.command.portable for site in done.silent) else 0)


def _gaps(checks: list[Check], root: str) -> Iterator[str]:
    if checks and not any(check.kind == "tests" for check in checks):
        yield f"No check runs tests. Add yours to {CONFIG} as [checks.tests], then run `nosayso init` again."
    with health.uncached():
        names = ", ".join(check.name for check in checks if lacks.packages(check, root))
    if names:
        yield f"node_modules is missing. Install the project's packages, or {names} will be unchecked."


def _offer_replay(project: Project) -> None:
    from nosayso.learn.glance import has_history

    if not has_history(project):
        return
    offer = "this project's past sessions, to see what nosayso would have stopped"
    if is_unattended() or not (is_terminal(sys.stdin) and is_terminal(sys.stdout)):
        click.echo(f"\n`nosayso rule backtest` replays {offer}.")
        return
    with suppress(click.Abort):  # All that `init` was asked for is done.
        if click.confirm(f"\nReplay {offer}?", default=True):
            from nosayso.cli.history_options import Chosen
            from nosayso.cli.rule import replay

            replay(Chosen(project, 0.0, ()))


def _agents(hooks: list[Hooks], done: actions.Done, root: str, dry_run: bool) -> Iterator[str]:
    for one in hooks:
        fires = "the hook fires, but is not active yet" if one.faults else "the hook fires"
        remark = "not tried" if dry_run else "the hook did not fire" if one.site in done.silent else fires
        yield from hook_lines(one, root, remark)
        if one.site.scope == "shared" and not dry_run and Checkout(one.site.path).is_ignored():
            yield "      Git ignores this file, so commit it with `git add --force`."
