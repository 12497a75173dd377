from __future__ import annotations

import sys
from dataclasses import asdict

import click

from nosayso.cli.history_options import Chosen, history_options
from nosayso.cli.shared import dry_run_option, json_option, print_json
from nosayso.export import runs
from nosayso.export.lines import Lines
from nosayso.export.transfer import Destination, Tally, transfer
from nosayso.kernel.finding import plural
from nosayso.kernel.render import inert


@click.command()
@click.option("--output", "-o", type=click.Path(dir_okay=False, allow_dash=True), help="Write the lines to this file.")
@click.option(
    "--otlp",
    is_flag=False,
    flag_value="",
    metavar="[URL]",
    help="Send spans to this collector, or to the one in OTEL_EXPORTER_OTLP_ENDPOINT.",
)
@click.option("--transcripts", is_flag=True, help="Export the agents' transcripts, not the ledgers. --from does too.")
@click.option(
    "--content", is_flag=True, help="Include prompts, commands, paths, edits and output, with secrets masked."
)
@click.option("--new", "only_new", is_flag=True, help="Only what no earlier --new has taken there. A file is added to.")
@history_options()
@dry_run_option
@json_option
def command(
    output: str | None,
    otlp: str | None,
    transcripts: bool,
    content: bool,
    only_new: bool,
    history: Chosen,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Print the runs as JSON Lines, or send them as OpenTelemetry spans.

    They hold no prompts, commands or file contents unless you ask. Exits 1 if a ledger is damaged or a span rejected.
    """
    to: Destination = Lines(output or "-", append=only_new)
    if otlp is not None:
        if output:
            raise click.UsageError("Give --output or --otlp, not both.")
        from nosayso.export.otlp import Collector

        to = Collector(otlp)
    if transcripts or history.paths:
        chosen = runs.of_transcripts(history.sessions())
    else:
        chosen = runs.of_ledgers(history.project, history.since)
    tally = transfer(chosen, to, content, only_new, dry_run)
    is_printing = to.name == "-" and not dry_run
    if as_json and not is_printing:
        print_json(asdict(tally))
    else:
        click.echo(inert(_summary(tally, to, dry_run, only_new)), err=is_printing)
    sys.exit(bool(tally.damaged or tally.rejected))


def _summary(tally: Tally, to: Destination, dry_run: bool, only_new: bool) -> str:
    lines = [f"✗ {file} is damaged: {faults[0]}." for file, faults in tally.damaged.items()]
    if tally.rejected:
        lines.append(f"✗ The collector rejected {plural(tally.rejected, 'span')}. Its log says why.")
    if tally.runs:
        deed = "Would export" if dry_run else "Exported"
        lines.append(f"{deed} {plural(tally.sent, to.noun)} of {plural(tally.runs, 'run')}.")
    else:
        lines.append("Nothing is new." if only_new else "No runs were found. Try --all, or --transcripts.")
    return "\n".join(lines)
