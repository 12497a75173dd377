from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from nosayso.cli.setup_shared import agent_option, change_lines, printable, scope_of, short
from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.githooks import setup as githooks
from nosayso.harnesses.setup import Scope
from nosayso.install import actions
from nosayso.install.site import of_plugin
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.project import Project
from nosayso.teach import record
from nosayso.teach.place import Place

NAMED = 4


@click.command()
@agent_option
@click.option("--user", is_flag=True, help="Take out the hooks that serve all your repositories.")
@click.option("--shared", is_flag=True, help="Take out the team's hooks, even if they are committed.")
@click.option("--git-hooks", is_flag=True, help="Take out the git hooks alone.")
@click.option("--mcp", is_flag=True, help="Take out the MCP server alone.")
@click.option(
    "--purge",
    is_flag=True,
    help="Also delete the config, the runs on record and the trust. Your rules and memory stay.",
)
@dry_run_option
@json_option
def command(
    agents: tuple[str, ...],
    user: bool,
    shared: bool,
    git_hooks: bool,
    mcp: bool,
    purge: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Take this project's hooks out. Your files are as they were, with any edits that you have made since."""
    if purge and agents:
        raise click.UsageError("--purge deletes what all agents use, so it does not go with --agent.")
    if (git_hooks and (agents or user or shared or purge or mcp)) or (mcp and purge):
        raise click.UsageError(f"{'--git-hooks' if git_hooks else '--mcp'} takes out that alone. Give it by itself.")
    project, scope = here(), scope_of(user, shared)
    changes = [] if agents or mcp or scope != "local" else githooks.uninstall(project, dry_run)
    if git_hooks:
        done = actions.Done([], [])
    elif mcp:
        done = actions.unregister(project, agents, scope, dry_run)
    else:
        done = actions.uninstall(project, agents, scope, purge, dry_run, partial(click.echo, err=True))
    done.changes += changes
    place = Place(None if user else project)
    generated = [] if agents or git_hooks or mcp else _generated(place)
    if as_json:
        left = {"left": done.sites, "servers_left": done.servers, "kept": list(map(str, done.kept))}
        print_json({"root": project.root, "changes": done.changes, **left, "generated": generated})
    else:
        lines = change_lines(done.changes, project.root, dry_run)
        lines += _about_generated(place, generated) if generated else []
        click.echo("\n".join([f"In {project.root}", "", *lines, *_what_remains(project, done)]))


def _what_remains(project: Project, done: actions.Done) -> Iterator[str]:
    for site in done.sites:
        way = f"{_command(site.scope)}{' in that checkout' if site.borrowed else ''}"
        yield f"Hooks remain in {short(site.path, project.root)}; {way} takes them out."
    for one in done.servers:
        way = f"; {_command(one.scope)} takes it out" if one.note or one.scope != "user" else ", where you put it"
        yield f"The MCP server remains in {short(one.path, project.root)}{way}."
    for site in of_plugin(project):
        yield f"The plugin's hooks remain in {site.setup.title}. Its own `plugin` command takes them out."
    if done.kept:
        yield "Kept, as it is your own work. Delete what you no longer want:"
        yield from (f"  {short(path, project.root)}" for path in done.kept)


def _generated(place: Place) -> list[str]:
    """The files at the root come first."""
    paths: set[str] = set()
    for file in Path(place.file(place.ours), "generated").glob("*.tsv"):
        with suppress(OSError, Problem):  # That is for `sync` to report.
            paths |= {entry.path for entry in record.parse(file.read_bytes(), file.name) if entry.kind != record.EMPTY}
    return sorted((path for path in paths if Path(place.file(path)).exists()), key=lambda path: ("/" in path, path))


def _about_generated(place: Place, paths: list[str]) -> list[str]:
    more = f" and {plural(len(paths) - NAMED, 'other')}" if paths[NAMED:] else ""
    sync = "`nosayso sync`" if place.project else "`nosayso sync --user`"
    return [
        printable(f"What {sync} generated stays, and works without nosayso: {', '.join(paths[:NAMED])}{more}."),
        f"  To keep it, do nothing. To take it out, delete its sources in {place.ours} and run {sync}.",
        "  That also takes out any text of yours that `sync --adopt` has moved into them.",
    ]


def _command(scope: Scope) -> str:
    return "`nosayso uninstall`" if scope == "local" else f"`nosayso uninstall --{scope}`"
