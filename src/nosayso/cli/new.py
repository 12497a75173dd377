from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from nosayso.cli.setup_shared import agent_option, check_lines, hook_lines, printable
from nosayso.cli.shared import dry_run_option, json_option, print_json
from nosayso.harnesses import setup
from nosayso.install import actions, health
from nosayso.install.health import Hooks
from nosayso.kernel import project as projects
from nosayso.kernel.errors import Problem
from nosayso.kernel.render.columns import columns
from nosayso.teach.projects import making, template
from nosayso.teach.projects.making import Made

_UNREAD = "Read the new files, then run `nosayso init` there, which installs the hooks and trusts the checks."


@click.command()
@click.argument("source", metavar="TEMPLATE", required=False)
@click.argument("folder", metavar="FOLDER", required=False)
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Set a variable. Repeatable.")
@click.option("--list", "listing", is_flag=True, help="List the templates and their variables.")
@click.option(
    "--ref", default="", metavar="REF", help="The commit, tag or branch of a template that is a git repository."
)
@agent_option
@dry_run_option
@json_option
def command(
    source: str,
    folder: str,
    settings: Sequence[str],
    listing: bool,
    ref: str,
    agents: Sequence[str],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Start a project from a template, with tests, a git repository and nosayso set up."""
    if listing:
        return _list([template.find(name, ref) for name in ([source] if source else template.folders())], as_json)
    if not (source and folder):
        raise click.UsageError("Name a template and a folder. `nosayso new --list` shows the templates.")
    if not all("=" in setting for setting in settings):
        raise click.BadParameter("write it as NAME=VALUE.", param_hint="--set")
    for agent in agents:
        setup.load(agent.lower())
    chosen, root = template.find(source, ref), Path(folder).resolve()
    values, files = chosen.filled(root.name, dict(setting.split("=", 1) for setting in settings))
    made = making.make(files, root, dry_run)
    hooks, undone = _init(root, agents) if chosen.is_built_in and not dry_run else ([], _UNREAD * (not dry_run))
    if as_json:
        about = {"root": str(root), "template": chosen, "written": not dry_run, "variables": values, **vars(made)}
        return print_json(about | {"hooks": hooks, "trusted": not (dry_run or undone), "left_to_do": undone})
    lines = [f"{'Would create' if dry_run else 'Created'} {values['name']} in {root}"]
    lines[0] += f", from commit {chosen.commit[:10]}" * bool(chosen.commit)
    lines += [f"  {path}" for path in made.files]
    if not dry_run:
        lines += _state_lines(made, hooks, undone, str(root))
        lines += ["", f"Next, in {root.name}: {', then '.join(chosen.next)}"] * bool(chosen.next)
    return click.echo("\n".join(map(printable, lines)))


def _list(templates: list[template.Template], as_json: bool) -> None:
    rows = [
        (Path(one.source).name, "built in" if one.is_built_in else "yours", one.description, ", ".join(one.variables))
        for one in templates
    ]
    if as_json:
        print_json(templates)
    else:
        click.echo(columns([[*map(printable, row)] for row in rows], ("template", "from", "makes", "variables")))


def _init(root: Path, agents: Sequence[str]) -> tuple[list[Hooks], str]:
    """The hooks, or what is left to do. The project is whole without them, as where a sandbox forbids them."""
    project = projects.find(str(root))
    try:
        done = actions.init(project, agents, "local", dry_run=False, needs_agent=False)
    except (Problem, OSError) as error:
        return [], f"The hooks could not be installed ({str(error).rstrip('.')}). Run `nosayso init` there."
    return [
        Hooks(site, [done.silent[site]], None) if site in done.silent else health.hooks_at(project, site)
        for site in done.sites
    ], ""


def _state_lines(made: Made, hooks: list[Hooks], undone: str, root: str) -> Iterator[str]:
    yield ""
    if not made.committed:
        why = "git could not commit for you" if made.own_repository else "the folder is in a repository already"
        yield f"Nothing is committed yet, as {why}."
    if not undone:
        yield "Agents" if hooks else "Found no agent on this machine. Run `nosayso init` there once you have one."
    for one in hooks:
        yield from hook_lines(one, root, "not active yet" if one.faults else "the hook fires")
    if made.checks:
        yield "Checks, not trusted yet" if undone else "Checks, now trusted to run at each stop"
        yield from check_lines(made.checks, root, is_built=False)
    yield from [undone] * bool(undone)
