from __future__ import annotations

import os
import sys
from collections.abc import Callable

import click

from nosayso.cli.shared import format_options, here, print_json, printed, project_here, write_output
from nosayso.harnesses.headless import EFFORTS
from nosayso.kernel import render
from nosayso.kernel.finding import as_text
from nosayso.kernel.project import Project
from nosayso.kernel.render.markdown import as_markdown
from nosayso.kernel.render.sarif import as_sarif
from nosayso.kernel.sandboxed import writable_state
from nosayso.review.report import Review
from nosayso.review.run import KINDS, Request, prepare, review


@click.command()
@click.argument("words", nargs=-1, metavar=f"[{'|'.join(KINDS)}] [PATHS]...")
@click.option("--base", default="HEAD", metavar="REF", help="Review what has changed since this.  [default: HEAD]")
@click.option("--intent", default="", metavar="TEXT", help="What was asked for, if not your prompts; - reads stdin.")
@click.option(
    "--judge", "judges", multiple=True, metavar="NAME", help="A model, or agent:NAME[:MODEL]. Repeatable: several vote."
)
@click.option(
    "--critic", "critics", multiple=True, metavar="NAME", help="Steps in for a judge that cannot serve. Repeatable."
)
@click.option(
    "--producer", "producers", multiple=True, metavar="MODEL", help="Whose work it is, if no hook saw it. Repeatable."
)
@click.option("--gateway", default="", metavar="URL", help="An OpenAI-compatible endpoint.")
@click.option("--effort", type=click.Choice(EFFORTS, case_sensitive=False), help="How long a judge may think.")
@click.option("--remember", is_flag=True, help="Put the decision in the project's memory, and not in your own.")
@click.option("--dry-run", is_flag=True, help="Print what would be sent, and send nothing.")
@format_options
def command(
    words: tuple[str, ...],
    base: str,
    intent: str,
    judges: tuple[str, ...],
    critics: tuple[str, ...],
    producers: tuple[str, ...],
    gateway: str,
    effort: str | None,
    remember: bool,
    dry_run: bool,
    shape: str,
    as_json: bool,
    output: list[tuple[str, str]],
) -> None:
    """Have a model that did not do the work look for its faults.

    Exit status: 0 passed, 1 blocked, 2 unchecked, 3 the gateway is down, 4 there is no judge.
    """
    kind, paths = _kind_and_paths(words)
    project, outputs = project_here() if kind == "diff" else here(), printed(shape, as_json, output)
    intent = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if intent == "-" else intent
    who = (producers, judges, critics, gateway)
    request = Request(kind, paths, base, intent, *who, remember=remember, tell=_progress, effort=effort or "")
    with writable_state(project):
        if dry_run:
            prompts = [part.prompt for part in prepare(project, request).parts]
            texts = [f"{prompt.instructions}\n\n{prompt.material}" for prompt in prompts]
            print_json(texts) if as_json else click.echo(render.inert("\n\n".join(texts)) or "Nothing to review.")
            return
        result = review(project, request)
    for name, file in outputs:
        write_output(file, FORMATS[name](project, result))
    sys.exit(result.status)


def _kind_and_paths(words: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    if words and words[0].lower() in KINDS:
        return words[0].lower(), words[1:]
    if words and not os.path.lexists(words[0]):
        raise click.UsageError(f"{words[0]} is no file, and none of {', '.join(KINDS)}.")
    return "diff", words


def _progress(line: str) -> None:
    """A model may take minutes."""
    if sys.stderr.isatty():
        click.echo(render.line(line), err=True)


def _text(_: Project, result: Review) -> str:
    return render.inert(f"{as_text(render.shown(result.findings))}\n{render.line(result.receipt)}".lstrip())


def _markdown(_: Project, result: Review) -> str:
    votes = (vote for vote in result.account()["judges"] if vote["counted"])
    rows = [(vote["name"], vote["model"], vote["verdict"], vote["cross_model_check"]) for vote in votes]
    return as_markdown(result.findings, result.receipt, [("Judge", "Model", "Verdict", "Independence"), *rows])


FORMATS: dict[str, Callable[[Project, Review], str]] = {
    "text": _text,
    "json": lambda _, result: render.as_json(result.account()),
    "sarif": lambda project, result: as_sarif(
        result.findings, project, [f"{project.folder}/{path}".lstrip("/") for path in result.files]
    ),
    "markdown": _markdown,
}
