from __future__ import annotations

import os
import re
import sys
import time
from contextlib import closing, suppress

import click

from nosayso.cli.memory.shared import bundle_option, shown, sources, writable
from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.memory import registry
from nosayso.memory.cited import fingerprint
from nosayso.memory.entry import moment, timestamp
from nosayso.memory.index import Index
from nosayso.memory.sweep import catch_up

TITLE_LENGTH = 100
DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}


@click.command()
@click.argument("text")
@click.option("--title", default="", help="By default, the first sentence.")
@click.option("--about", multiple=True, metavar="PATH", help="A file or folder. Touching it recalls the lesson.")
@click.option("--source", "evidence", multiple=True, metavar="URL", help="Where the evidence is.")
@click.option("--tag", "tags", multiple=True, help="Another word to find it by.")
@click.option("--type", "kind", default="Lesson", show_default=True, help="Such as Decision or Gotcha.")
@click.option("--expires", default="", metavar="WHEN", help="A date, or a span such as 90d, 6w, 3m or 1y.")
@click.option("--draft", is_flag=True, help="Keep it from agents until somebody has verified it.")
@bundle_option
@dry_run_option
@json_option
def command(
    text: str,
    title: str,
    about: tuple[str, ...],
    evidence: tuple[str, ...],
    tags: tuple[str, ...],
    kind: str,
    expires: str,
    draft: bool,
    bundle: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Write down a lesson in the project's memory. If TEXT is -, it is read from standard input.

    \b
    Examples:
      nosayso memory add "Test migrations on an empty database." --about db
      nosayso memory add "I review diffs in small commits." --bundle personal
    """
    text = (sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text).strip()
    if not text:
        raise Problem("the lesson is empty. Say what a later session should know.")
    title, body = (title, text) if title else _headed(text)
    project = here()
    fields = {
        "type": kind,
        "title": title,
        "tags": [tag.strip() for given in tags for tag in given.split(",") if tag.strip()],
        "status": "draft" if draft else None,
        "stale_after": expires and _expiry(expires),
        "sources": [*(_citation(project, path) for path in about), *({"resource": one} for one in evidence)],
    }
    if not (bundle or project.bounded):
        raise Problem(f"{project.root} is no project. Go to one, or keep the lesson with --bundle personal.")
    source = sources(bundle)[0] if bundle else registry.named(project, "project")
    target = writable(source)
    entry = target.draw_up(fields, body)
    file = entry.document.file
    is_new = not os.path.exists(file)
    if is_new and not dry_run:
        target.save(entry)
        with suppress(OSError), closing(Index(source)) as index:
            catch_up(index)
    if as_json:
        print_json({"id": entry.id, "file": file, "new": is_new, "status": entry.status})
    elif not is_new:
        click.echo(f"{shown(file)} says that already{', and is deprecated' * (entry.status == 'deprecated')}.")
    else:
        click.echo(f"Would add {shown(file)}:\n\n{entry.document.text}" if dry_run else f"Added {shown(file)}")


def _headed(text: str) -> tuple[str, str]:
    """A first sentence that is short enough becomes the title."""
    first, *rest = re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+|(?<=。)|\s*\n", text, maxsplit=1)
    if len(first) <= TITLE_LENGTH:
        return re.sub(r"^#+ +|[.。]$", "", first), "".join(rest)
    return f"{first[:TITLE_LENGTH].rsplit(' ', 1)[0]}…", text


def _citation(project: Project, given: str) -> Json:
    path = project.relative(given)
    if not path or not os.path.exists(given):
        raise Problem(f"`{given}` is no file or folder in {project.root}. For anything else, use --source.")
    return {"resource": path} | ({"fingerprint": mark} if (mark := fingerprint(project, path)) else {})


def _expiry(when: str) -> str:
    span = re.fullmatch(r"(\d{1,3}) *([dwmy])", when.strip().lower())
    seconds = time.time() + int(span[1]) * DAYS[span[2]] * 86_400 if span else moment(when)
    if seconds is None or seconds <= time.time():
        raise Problem(f"a lesson cannot expire at {when!r}. Give a date to come, as YYYY-MM-DD, or a span such as 90d.")
    return timestamp(seconds)
