"""The addresses, and what answers at each."""

from __future__ import annotations

import importlib
import os
from functools import partial

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.workbench import VIEWS, pages
from nosayso.workbench.visit import Background, Missing, Visit


def application(project: Project) -> Starlette:
    return Starlette(
        routes=[
            Mount("/static", StaticFiles(directory=pages.FOLDER / "static")),
            Route("/pulse", partial(_pulse, project)),
            Route("/{address:path}", partial(_page, project, Background())),
        ]
    )


def _page(project: Project, background: Background, request: Request) -> Response:
    name, _, part = (request.path_params["address"] or VIEWS[0].name).partition("/")
    visit = Visit(project, part, dict(request.query_params), background)
    view = next((view for view in VIEWS if view.name == name), None)
    shell = {"visit": visit, "view": view, "project_name": os.path.basename(project.root)}
    try:
        if not view:
            raise Missing("There is no such page.")
        values = importlib.import_module(f"nosayso.workbench.views.{name}").page(visit)
        return HTMLResponse(pages.render(values.get("template", name), shell | values))
    except (Missing, Problem, OSError) as error:
        is_missing = isinstance(error, Missing)
        page = pages.render("trouble", shell | {"is_missing": is_missing, "cause": redact(str(error))})
        return HTMLResponse(page, 404 if is_missing else 500)


def _pulse(project: Project, _request: Request) -> Response:
    """A text that changes when there is something new to show."""
    from nosayso.log import every_run

    return PlainTextResponse(str([ledger.size() for ledger in every_run(project)[:20]]))
