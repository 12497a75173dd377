from __future__ import annotations

import signal
import threading
import webbrowser
from contextlib import suppress

import click

from nosayso.cli.shared import Number, here
from nosayso.kernel.phrases import tilde
from nosayso.kernel.project import Project
from nosayso.workbench.server import Server


@click.command()
@click.option("--port", type=Number(int, 0, 65535), default=0, help="Listen on this port.  [default: any free one]")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def command(port: int, no_open: bool) -> None:
    """See in your browser what the agents did, and what needs you.

    It only reads, and only this machine can reach it. The address holds a token that is new each time.
    """
    serve(here(), port, no_open)


def serve(project: Project, port: int, no_open: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the demo removes its scratch folder.
    with suppress(KeyboardInterrupt):
        server = Server(project, port)
        click.echo(f"The Workbench for {tilde(project.root)} is at\n\n  {server.start_url}\n\nCtrl-C stops it.")
        if not no_open:  # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(server.once_url,), daemon=True).start()
        server.run()
