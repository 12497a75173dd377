from __future__ import annotations

import time
from pathlib import Path

import click

from nosayso.cli.shared import here, json_option, limit_option, print_json, write_output
from nosayso.kernel import policy
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import MARKS, one_line
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.render.columns import columns
from nosayso.log import entries, every_run, find_run
from nosayso.log.index import Summary, faults_of, short, summarise
from nosayso.log.lanes import Lane, content, lanes
from nosayso.log.story import Step, steps


@click.command()
@click.argument("run", required=False)
@limit_option("Runs to list.", 20)
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Write the lanes to FOLDER/RUN.",
)
@click.option("--html", is_flag=True, help="Write the run as one page to share, with secrets and home paths masked.")
@click.option("--output", "-o", metavar="FILE", help='Where --html writes, or "-".  [default: nosayso-RUN.html]')
@json_option
def command(run: str | None, limit: int, export: Path | None, html: bool, output: str | None, as_json: bool) -> None:
    """List this working tree's runs, or tell the story of RUN: the start of its id, or "last"."""
    if (html and (export or as_json)) or (output and not html):
        raise click.UsageError("--html goes with --output, and with neither --export nor --json.")
    project = here()
    if html:
        _share(project, find_run(project, run or "last"), output)
    elif run or export:
        _tell(project, find_run(project, run or "last"), export, as_json)
    else:
        _list(project, limit, as_json)


def _tell(project: Project, ledger: Ledger, export: Path | None, as_json: bool) -> None:
    if faults := faults_of(ledger):
        damage = f"{ledger.file} is damaged: {faults[0]}."
        if export:
            raise Problem(f"{damage} It vouches for nothing, so nothing was exported.")
        click.echo(f"nosayso: {damage}", err=True)
    story = steps(project, entries.read(ledger)[0])
    evidence = lanes(ledger.name, story, policy.load(project).settings["flow"]["postflight"])
    evidence = [lane.replace(marker="") for lane in evidence] if faults else evidence
    if export:
        (export / ledger.name).mkdir(parents=True, exist_ok=True)
        for lane in evidence:
            (export / ledger.name / lane.file).write_bytes(content(lane).encode(errors="replace"))
    if as_json:
        print_json(
            {"run": summarise(ledger), "ledger": ledger.file, "faults": faults, "steps": story, "lanes": evidence}
        )
    elif export:
        click.echo("\n".join(f"{lane.marker or 'pending':14}{export / ledger.name / lane.file}" for lane in evidence))
    else:
        click.echo(
            "\n".join([f"Run {ledger.name} in {project.root}", "", *map(_step, story), "", _markers(evidence, faults)])
        )


def _share(project: Project, ledger: Ledger, output: str | None) -> None:
    from nosayso.workbench.share import single_page

    name = short(ledger.name, (other.name for other in every_run(project)))
    write_output(file := output or f"nosayso-{name}.html", single_page(project, ledger))
    if file != "-":
        click.echo(
            f"Wrote {file}. It holds the run's prompts, commands, output and diffs, so read it before you share it."
        )


def _list(project: Project, limit: int, as_json: bool) -> None:
    ledgers = every_run(project)
    runs = [(summarise(ledger), faults_of(ledger)) for ledger in ledgers[:limit]]
    if as_json:
        print_json([run.fields() | {"faults": faults} for run, faults in runs])
    elif runs:
        names = [ledger.name for ledger in ledgers]
        rows = (_row(run, short(run.id, names), bool(faults)) for run, faults in runs)
        click.echo(columns(rows, ["run", "started", "agent", "prompts", "calls", "blocks", "about"]))
    else:
        click.echo(f"No runs yet in {project.root}. `nosayso doctor` says whether the hooks are active.")


def _row(run: Summary, name: str, is_damaged: bool) -> list[object]:
    mark = MARKS.get("failed" if is_damaged or run.was_sent_back else "unchecked" if run.wrote_since else run.outcome)
    started, about = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started)), one_line(run.about, 50)
    if is_damaged:
        about = f"[damaged] {about}"
    elif run.is_undone:
        mark, about = "", f"[undone] {about}"
    return [f"{mark or '-'} {name}", started, run.agent, run.prompts, run.calls, run.blocks, about]


def _step(step: Step) -> str:
    lines = step.text.splitlines() if step.kind == "verdict" else [step.text]
    text = f"\n{'':20}".join(" " * (len(line) - len(line.lstrip(" "))) + one_line(line, 140) for line in lines)
    kind = {"verdict": step.status}.get(step.kind, step.kind)
    is_marked = step.status == "stale" or ((step.tool or step.kind == "claim") and step.status != "completed")
    remark = f"  [{step.note or step.status}]" if is_marked or step.note else ""
    return f"{time.strftime('%H:%M:%S', time.localtime(step.time))} {'›' if step.actor else ' '}{kind:10}{text}{remark}"


def _markers(evidence: list[Lane], faults: list[str]) -> str:
    if faults:
        return "This record is damaged, so it vouches for nothing. `nosayso verify` lists its faults."
    return "  ".join(f"{lane.name}: {lane.marker or 'pending'}" for lane in evidence)
