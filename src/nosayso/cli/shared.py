"""What the commands have in common."""

from __future__ import annotations

import json
import os

import click

from nosayso.kernel import project

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


def here() -> project.Project:
    return project.find(os.getcwd())


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=lambda record: record.fields()))
