from __future__ import annotations

import sys
import time
from collections.abc import Iterator

import click

from nosayso import services
from nosayso.cli.setup_shared import check_lines, git_hook_lines, hook_lines, printable, server_lines, short
from nosayso.cli.shared import here, json_option, print_json, project_here
from nosayso.gate import pause
from nosayso.githooks.setup import whole_health
from nosayso.harnesses import setup
from nosayso.install.health import Health
from nosayso.kernel import render
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project


@click.command()
@click.option(
    "--drill", is_flag=True, help="Also plant faults in a scratch copy, and see that this set-up catches each."
)
@json_option
def command(drill: bool, as_json: bool) -> None:
    """Say whether the hooks are installed and really active. Changes nothing, and exits 1 if something is wrong."""
    project = project_here() if drill else here()
    health, paused = whole_health(project), pause.reason(project)
    if not as_json:
        click.echo("\n".join([*lines(health), *([f"! The gate is {paused}."] if paused else [])]))
    trials = _drill(project, health, shown=not as_json) if drill else []
    is_well = health.is_well and all(trial["caught"] for trial in trials)
    if as_json:
        drilled = {"ok": is_well, "drill": trials} if drill else {}
        print_json(health.fields() | {"paused": paused, "services": services.statuses()} | drilled)
    sys.exit(not is_well)


def _drill(project: Project, found: Health, shown: bool) -> list[Json]:
    from nosayso import drill

    echo, trials = click.echo if shown else lambda _: None, []
    echo("\nDrill, in a scratch copy")
    for trial in drill.run(project, found):
        echo(f"  {'✓' if trial.caught else 'x'} {trial.fault:17} {render.line(trial.detail)}")
        trials.append(trial.fields())
    echo(f"This set-up caught {sum(trial['caught'] for trial in trials)} of {len(trials)} faults.")
    return trials


def lines(health: Health) -> Iterator[str]:
    yield from (f"In {health.root}", "", *["Agents"] * bool(health.hooks or health.without_hooks))
    for hooks in health.hooks:
        when = hooks.last_heard and time.strftime("%Y-%m-%d %H:%M", time.localtime(hooks.last_heard))
        heard = f"last heard {when}" if when else "not heard from here yet"
        yield from hook_lines(hooks, health.root, f"{'installed, not active' if hooks.faults else 'active'}; {heard}")
    for agent in health.without_hooks:
        yield f"  - {setup.load(agent).title:12} no hooks; `nosayso init --agent {agent}` adds them"
    yield from server_lines(health.servers, health.root)
    yield from git_hook_lines(health.git_hooks, health.root)
    if health.checks or not health.faults:
        yield from ("Checks", *check_lines(health.checks, health.root))
    if health.permissions:
        yield "Broad permissions in the agents' own settings"
    for one in health.permissions:
        where = f"{setup.load(one.agent).title:12} {short(one.path, health.root)}"
        yield printable(f"  ! {where}: `{one.setting}` {one.means}")
    yield f"Optional services: {_services()}"
    yield from (f"x {fault}" for fault in health.faults)


def _services() -> str:
    if not services.is_set_up():
        return "not installed"
    return ", ".join(f"{one['name']} {one['status']}" for one in services.statuses())
