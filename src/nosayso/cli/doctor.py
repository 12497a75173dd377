from __future__ import annotations

import sys
import time
from collections.abc import Iterator

import click

from nosayso import services
from nosayso.cli.setup_shared import check_lines, hook_lines, printable, short
from nosayso.cli.shared import here, json_option, print_json
from nosayso.gate import pause
from nosayso.harnesses import setup
from nosayso.install.health import Health, examine


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Say whether the hooks are installed and really active. Changes nothing, and exits 1 if something is wrong."""
    project = here()
    health, paused = examine(project), pause.reason(project)
    if as_json:
        print_json(health.fields() | {"paused": paused, "services": services.statuses()})
    else:
        click.echo("\n".join([*lines(health), *([f"! The gate is {paused}."] if paused else [])]))
    sys.exit(not health.is_well)


def lines(health: Health) -> Iterator[str]:
    yield from (f"In {health.root}", "", "Agents")
    for hooks in health.hooks:
        when = hooks.last_heard and time.strftime("%Y-%m-%d %H:%M", time.localtime(hooks.last_heard))
        heard = f"last heard {when}" if when else "not heard from here yet"
        yield from hook_lines(hooks, health.root, f"{'installed, not active' if hooks.faults else 'active'}; {heard}")
    for agent in health.without_hooks:
        yield f"  - {setup.load(agent).title:12} no hooks; `nosayso init --agent {agent}` adds them"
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
