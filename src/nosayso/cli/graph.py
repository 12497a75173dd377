from __future__ import annotations

from functools import partial

import click

from nosayso import graph
from nosayso.cli.shared import json_option, print_json, project_here
from nosayso.graph import render
from nosayso.graph.mermaid import as_mermaid
from nosayso.kernel.errors import Problem
from nosayso.kernel.sandboxed import writable_state


@click.command()
@click.argument("path", required=False)
@click.option("--mermaid", is_flag=True, help="Print a Mermaid flowchart.")
@click.option("--all", "everything", is_flag=True, help="Cut no list short.")
@click.option("--commit", "revision", default="", metavar="REF", help="Read a commit, and not the working tree.")
@json_option
def command(path: str | None, mermaid: bool, everything: bool, revision: str, as_json: bool) -> None:
    """Show import cycles, hubs, and what documents name that is gone.

    With PATH, all that touches that file or folder.
    """
    if mermaid and as_json:
        raise click.UsageError("Give --mermaid or --json, not both.")
    project = project_here()
    focus = project.relative(path) if path else ""
    if focus is None:
        raise Problem(f"{path} lies outside {project.root}. Name a file or a folder of this project.")
    with writable_state(project):
        whole = graph.Graph(graph.survey(project, revision=revision))
        if as_json:
            print_json(render.as_json(_view(whole, focus, path)))
            return
        draw = as_mermaid if mermaid else partial(render.as_text, everything=everything)
        given = [whole.survey.key, whole.gone, focus, mermaid, everything]
        click.echo(whole.survey.once("shown", lambda: draw(_view(whole, focus, path)), given))


def _view(whole: graph.Graph, focus: str, path: str | None) -> render.View:
    view = render.View(whole, focus)
    if focus and not view.has(*whole.files):
        raise Problem(f"{path} is not a file or a folder that git would keep. Check its spelling.")
    if not any(file not in view.unread for file in view.modules or ([] if view.unread else view.documents)):
        causes = "".join(f"\n  {file}: {reason}" for file, reason in list(view.unread.items())[: render.ROWS])
        advice = "The graph reads Python, JavaScript, TypeScript, Go, Rust, Markdown and reStructuredText."
        place = path or whole.survey.workspace.project.root
        raise Problem(f"nothing in {place} could be read, so there is no graph. {advice}{causes}")
    return view
