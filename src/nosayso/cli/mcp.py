from __future__ import annotations

import sys

import click

from nosayso.cli.terminal import is_terminal


@click.command()
@click.option(
    "--no-sandbox", is_flag=True, help="For a client without hooks: it has no sandbox, so trusted checks may run."
)
def command(no_sandbox: bool) -> None:
    """Serve check, flow, memory and review to an agent, over MCP on standard input and output.

    An agent starts this by itself, once `nosayso init --mcp` has registered it.
    """
    from nosayso.mcp.server import build

    if is_terminal(sys.stdin):
        click.echo("nosayso: waiting for an MCP client. `nosayso init --mcp` has your agents start this.", err=True)
    build(no_sandbox).run()
