from __future__ import annotations

import time

import click

from nosayso.cli.person import require_person
from nosayso.cli.shared import here, json_option, print_json
from nosayso.kernel import waiver
from nosayso.kernel.finding import one_line


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option("--wrong", is_flag=True, help="Also record that the call should not have been stopped.")
@click.option("--failures", is_flag=True, help="Waive the failing tests that sessions have left in this working tree.")
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
@json_option
def command(name: str | None, wrong: bool, failures: bool, reason: str, as_json: bool) -> None:
    """Let the call that was stopped with this ID through, once, within the hour. With no ID, list the last day's."""
    if failures:
        _waive_failures(reason, as_json)
        return
    blocks = [waiver.find(name)] if name else waiver.recent()
    if name:
        require_person("allowing a call")
        blocks[0].allow(wrong, reason)
    if as_json:
        print_json([{"id": block.id, "allowed": bool(name)} | block.fields() for block in blocks])
        return
    for block in blocks:
        click.echo(f"{block.id}  {time.strftime('%a %H:%M', time.localtime(block.time))}  in {one_line(block.folder)}")
        click.echo(f"      {block.command}")
        click.echo("\n".join(f"      {one_line(why, 400)}" for why in block.reasons))
    if name:
        click.echo(f"Allowed once{', and marked as a wrong block' if wrong else ''}. Tell the agent to try again.")
    elif not blocks:
        click.echo("No call was stopped in the last day.")


def _waive_failures(reason: str, as_json: bool) -> None:
    from nosayso.gate import unmended

    require_person("waiving failures")
    waived = unmended.waive(here(), reason)
    if as_json:
        print_json({"waived": waived})
    else:
        click.echo("\n".join(f"Waived: {one_line(key)}" for key in waived) or "No session has left a failure here.")
