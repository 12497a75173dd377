from __future__ import annotations

import os

import click

from nosayso.cli.memory.shared import bundle_option, shown, sources
from nosayso.cli.shared import here, json_option, print_json
from nosayso.kernel import render
from nosayso.kernel.finding import as_text, plural
from nosayso.memory.bundle import Bundle
from nosayso.memory.lint import lint


@click.command()
@bundle_option
@json_option
def command(bundle: str | None, as_json: bool) -> None:
    """Find entries that are broken, hold a secret, are doubled or may be out of date.

    Exits 1 for the first two. A team's bundle is looked at only if it is named.
    """
    project = here()
    chosen = [
        one for one in sources(bundle) if (bundle or one.tier != "team" or not one.url) and os.path.isdir(one.folder)
    ]
    found = [finding for source in chosen for finding in lint(source, project)]
    findings = [one.replace(message=shown(one.message), path=shown(one.path)) for one in found]
    errors = sum(finding.action == "stop" for finding in findings)
    if as_json:
        print_json(findings)
    else:
        count = sum(len(Bundle(source.folder).ids()) for source in chosen)
        summary = f"{count:,} {'entry' if count == 1 else 'entries'}, {plural(errors, 'error')}, "
        click.echo(render.inert(f"{as_text(findings)}\n{summary}{plural(len(findings) - errors, 'warning')}.".lstrip()))
    raise SystemExit(1 if errors else 0)
