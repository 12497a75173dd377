"""The addresses, and what answers at each."""

from __future__ import annotations

import importlib
import os
from functools import partial
from types import ModuleType

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.log.index import Index
from nosayso.workbench import VIEWS, pages
from nosayso.workbench.background import Background
from nosayso.workbench.run.evidence import picture
from nosayso.workbench.visit import Missing, Visit


def application(project: Project) -> Starlette:
    """What every page needs is read now, so that the first is as quick as the rest."""
    background = Background()
    background.ask("runs", Index.of(project).runs, 0).future.result()  # If it is slow, no page will wait for it again.
    for view in VIEWS:
        _module(view.name)
    pages.compile_all()
    return Starlette(
        routes=[
            Mount("/static", StaticFiles(directory=pages.FOLDER / "static")),
            Route("/pulse", partial(_pulse, project, background)),
            Route("/pictures/{sha256}", partial(_picture, project)),
            Route("/{address:path}", partial(_page, project, background)),
        ]
    )


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"nosayso.workbench.views.{name}")


def _page(project: Project, background: Background, request: Request) -> Response:
    if request.headers.get("sec-fetch-mode") == "navigate":  # Not a page's own refresh, which waits for that work.
        background.hush()
    name, _, part = (request.path_params["address"] or VIEWS[0].name).partition("/")
    visit = Visit(project, part, dict(request.query_params), background)
    view = next((view for view in VIEWS if view.name == name), None)
    shell = {"visit": visit, "view": view, "project_name": os.path.basename(project.root)}
    try:
        if not view:
            raise Missing("There is no such page.")
        values = _module(name).page(visit)
        return HTMLResponse(pages.render(values.get("template", name), shell | values))
    except (Missing, Problem, OSError) as error:
        is_missing = isinstance(error, Missing)
        page = pages.render("trouble", shell | {"is_missing": is_missing, "cause": redact(str(error))})
        return HTMLResponse(page, 404 if is_missing else 500)


def _pulse(project: Project, background: Background, _request: Request) -> Response:
    """A text that changes when there is something new to show. Replacing a file dates its folder."""
    index, folders = Index.of(project), (project.state(), project.state("snapshots"), state.folder("blocks"))
    index.runs()
    times = [os.path.getmtime(folder) for folder in folders if os.path.exists(folder)]
    return PlainTextResponse(str([index.version, background.late, *times]))


def _picture(project: Project, request: Request) -> Response:
    if data := picture(project, request.path_params["sha256"]):
        return Response(data, media_type="image/png")
    return PlainTextResponse("There is no such picture.", 404)
