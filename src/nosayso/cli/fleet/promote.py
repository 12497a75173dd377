from __future__ import annotations

import click

from nosayso.cli.fleet.shared import publish_option, show
from nosayso.cli.shared import dry_run_option, json_option, print_json, project_here
from nosayso.fleet import team
from nosayso.fleet.promote import promote
from nosayso.kernel.phrases import tilde
from nosayso.kernel.process import quote


@click.command()
@click.argument("rule")
@click.option("--to", metavar="SOURCE", help="The team's repository.  [default: the one that this project extends]")
@publish_option
@dry_run_option
@json_option
def command(rule: str, to: str | None, publish: bool, dry_run: bool, as_json: bool) -> None:
    """Propose one of this project's rules to the team's repository, on a branch, with its hits as the reason."""
    done = promote(project_here(), rule, team.spelled(to) if to else "", dry_run, publish)
    where = f"the branch {done.branch} in {tilde(done.repository)}"
    if as_json:
        print_json({"written": not dry_run, **done.fields()})
    elif done.outcome == "current":
        show("The team has this very rule. `nosayso fleet sync` brings it, and takes out this project's copy.")
    elif dry_run and done.files:
        show(done.text.strip(), f"Would change {', '.join(done.files)}, on {where}.")
    else:
        verb = "push origin" if done.is_copy else "merge"
        push = f"Next:\n  git -C {quote(done.repository)} {verb} {done.branch}"
        show(done.text.strip(), f"{'Made' if done.files else 'There is already'} {where}. {done.url or push}")
