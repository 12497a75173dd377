"""Runs the camera as a check is run: in the project's environment and the agent's sandbox, leaving no process."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from nosayso.checks import console, environment, tidy, venvs
from nosayso.checks.plan import plan
from nosayso.checks.site import Site
from nosayso.kernel import process
from nosayso.kernel.check import Check, Sandbox
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record

CAMERA = os.path.join(os.path.dirname(__file__), "camera.py")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
LINES_SHOWN = 5


class View(Record):
    """What the browser made of one page."""

    page: str
    fault: str = ""
    """Empty, or "does not load", "throws" or "is blank"."""
    details: Sequence[str] = ()
    refused: str = ""
    """Another host that it wanted code or data from, which may be the cause of its fault."""
    picture: bytes = b""


def shoot(camera: Check, screens: Json, root: str, seconds: float, sandbox: Sandbox | None) -> list[View]:
    """A `Problem` says why there is no telling."""
    with tempfile.TemporaryDirectory(prefix="nosayso-", ignore_cleanup_errors=True) as scratch:
        site = Site(os.path.realpath(root), camera.dir, scratch=os.path.realpath(scratch), sandbox=sandbox)
        if not os.path.isdir(site.cwd):
            raise Problem(f"there is no folder {site.dir}")
        job, answer = Path(site.scratch, "job.json"), Path(site.scratch, "answer.json")
        # A check's PATH starts with folders that the agent can write, so the browser is looked for on ours.
        job.write_text(json.dumps(screens | {"browser": next(filter(None, map(process.which, BROWSERS)), "")}))
        env = environment.variables(site, plan(Check("", ""), site.root), site.scratch, venvs.own(site))
        line = " ".join(map(process.quote, (sys.executable, "-E", "-P", CAMERA, str(job))))
        with tidy.without_litter(site.upward()):
            status, output = process.run(line, site.cwd, env, seconds, site.enter, thorough=True)
        if status is None:
            raise Problem(f"they took over {round(seconds, 1):g} s")
        output = console.plain(output)
        said = [line for line in output.splitlines() if line.strip()][-LINES_SHOWN:]
        if status or not answer.exists():
            where = f" in {sandbox.name}" if sandbox else ""
            raise Problem(f"they could not be taken{where} ({''.join(said[-1:])})")
        return _views(json.loads(answer.read_text()), screens, Path(site.scratch), output, said)


def _views(answer: Json, screens: Json, folder: Path, output: str, said: list[str]) -> list[View]:
    if "obstacle" in answer:
        raise Problem(answer["obstacle"])
    if "ended" in answer:
        if missing := console.missing(output, answer["ended"]):
            raise Problem(missing)
        details = [f"`{screens['serve']}` ended with status {answer['ended']}", *said]
        return [View(screens["pages"][0], "does not load", details)]
    pictures = (folder / f"{number}.png" for number in range(len(answer["views"])))
    return [
        View(**fields, picture=picture.read_bytes() if picture.exists() else b"")
        for fields, picture in zip(answer["views"], pictures, strict=True)
    ]
