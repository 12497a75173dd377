from __future__ import annotations

import click

from nosayso.attest import envelope, statement
from nosayso.cli.shared import here, sign_option, write_output
from nosayso.log import find_run


@click.command()
@click.argument("run", default="last")
@click.option("--output", "-o", default="-", metavar="FILE", help="Where to write it.  [default: standard output]")
@sign_option
@click.option("--json", is_flag=True, expose_value=False, help="A statement is JSON anyway.")
def command(run: str, output: str, sign: str | None) -> None:
    """Export the receipt of RUN's last judged stop as an in-toto statement about the tree."""
    project = here()
    write_output(output, envelope.seal(statement.of_run(project, find_run(project, run)), sign))
