"""Which outside tools a project calls for, in which folders, and what keeps any from running."""

from __future__ import annotations

import os
import posixpath
import re
import sysconfig
from collections.abc import Collection
from pathlib import PurePosixPath

from nosayso.audit.fault import Gap
from nosayso.audit.subject import Subject
from nosayso.audit.tools import Job, table
from nosayso.checks import venvs
from nosayso.checks.site import Site
from nosayso.diff import files
from nosayso.kernel import process
from nosayso.kernel.lean import Json

OFFLINE = "It would ask the network. Pass --online."


def plan(subject: Subject, dimensions: Collection[str], run: bool) -> tuple[list[Job], list[Gap]]:
    """A tool that `covers` nothing is a bonus, and is not missed."""
    jobs, gaps = [], []
    for name, tool in table().items():
        if name in subject.off or set(tool["rules"]).isdisjoint(dimensions):
            continue
        covered = tuple(dimension for dimension in tool.get("covers", ()) if dimension in dimensions)
        for marker in markers(tool, subject):
            site = Site(subject.project.root, posixpath.dirname(marker))
            program = process.which(tool["run"].split()[0], _search_path(site, tool, run)) or ""
            if not (reason := _obstacle(tool, program, run, subject.online)):
                jobs.append(Job(name, marker, os.path.abspath(program)))
            elif covered:
                gaps.append(Gap(name, reason, covered))
    return jobs, gaps


def _obstacle(tool: Json, program: str, run: bool, online: bool) -> str:
    """All that is in the way, so that one more try is enough."""
    reasons = [
        OFFLINE if tool.get("online") and not online else "",
        "It would run the project's code. Pass --run." if tool.get("runs_code") and not run else "",
    ]
    is_missing = not program and (run or not tool.get("runs_code"))  # Without `run`, the project was not searched.
    return " ".join(filter(None, [*reasons, f"It is not installed. {tool.get('install', '')}" * is_missing]))


def markers(tool: Json, subject: Subject) -> list[str]:
    """The files that call for a tool: one in each folder that it is to run in."""
    found = subject.matching(tool.get("needs") or tool["reads"])
    if "needs" not in tool:
        return [""] if found else []
    found = list(filter(_is_own, found))
    if "says" in tool:
        found = [path for path in found if re.search(tool["says"], subject.text(path), re.M)]
    if tool.get("nested"):
        return found
    first = {PurePosixPath(path).parent: path for path in sorted(found, key=_plainness, reverse=True)}
    return sorted(path for folder, path in first.items() if first.keys().isdisjoint(folder.parents))


def _plainness(path: str) -> tuple[int, str]:
    """`tsconfig.json` goes before `tsconfig.build.json`."""
    return len(PurePosixPath(path).suffixes), path


def _is_own(path: str) -> bool:
    return files.role(path) == "source" and not (files.is_a("fixtures", path) or files.is_a("foreign", path))


def _search_path(site: Site, tool: Json, run: bool) -> str:
    """A program inside the project is the project's code."""
    inside = [os.path.join(up, "node_modules", ".bin") for up in site.upward()]
    inside += [os.path.join(venv, venvs.BIN) for venv in filter(None, [venvs.own(site)])]
    ours = [sysconfig.get_path("scripts")]
    theirs = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    return os.pathsep.join([*(inside if run else ()), *ours * tool.get("bundled", 0), *theirs, *ours])
