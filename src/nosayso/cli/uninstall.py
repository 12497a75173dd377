from __future__ import annotations

import click

from nosayso.cli.setup_shared import agent_option, change_lines, scope_of, short
from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.githooks import setup as githooks
from nosayso.install import actions
from nosayso.install.site import of_plugin


@click.command()
@agent_option
@click.option("--user", is_flag=True, help="Take out the hooks that serve all your repositories.")
@click.option("--shared", is_flag=True, help="Take out the team's hooks, even if they are committed.")
@click.option("--git-hooks", is_flag=True, help="Take out the git hooks alone.")
@click.option("--purge", is_flag=True, help="Also delete the config, the runs on record and the trust.")
@dry_run_option
@json_option
def command(
    agents: tuple[str, ...], user: bool, shared: bool, git_hooks: bool, purge: bool, dry_run: bool, as_json: bool
) -> None:
    """Take this project's hooks out. Your files are as they were, with any edits that you have made since."""
    if purge and agents:
        raise click.UsageError("--purge deletes what all agents use, so it does not go with --agent.")
    if git_hooks and (agents or user or shared or purge):
        raise click.UsageError("--git-hooks goes with no other choice of what to take out.")
    project, scope = here(), scope_of(user, shared)
    changes = [] if agents or scope != "local" else githooks.uninstall(project, dry_run)
    done = actions.Done([], []) if git_hooks else actions.uninstall(project, agents, scope, purge, dry_run)
    done.changes += changes
    if as_json:
        print_json({"root": project.root, "changes": done.changes, "left": done.sites})
        return
    lines = [f"In {project.root}", "", *change_lines(done.changes, project.root, dry_run)]
    for site in done.sites:
        option = "" if site.scope == "local" else f" --{site.scope}"
        way = f"`nosayso uninstall{option}`{' in that checkout' if site.borrowed else ''}"
        lines.append(f"Hooks remain in {short(site.path, project.root)}; {way} takes them out.")
    for site in of_plugin(project):
        lines.append(f"The plugin's hooks remain in {site.setup.title}. Its own `plugin` command takes them out.")
    click.echo("\n".join(lines))
