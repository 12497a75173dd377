"""What can be wrong with a team whose manifest reads well."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from nosayso.kernel.finding import Finding
from nosayso.kernel.git import Git
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.policy import TEAMS
from nosayso.kernel.project import Project
from nosayso.kernel.table import Table
from nosayso.kernel.team import Team
from nosayso.teach.skills import library


def source(team: Team) -> str:
    return f"{TEAMS}/{os.path.basename(team.table.file)}"


def at(team: Team, table: Table, key: str, rule: str, cause: str) -> Finding:
    path, line = source(team), table.line(key)
    return Finding(rule, "stop", f"{path}:{line}  {cause}", path=path, line=line)


def of(project: Project, team: Team) -> list[Finding]:
    return [*_overlaps(project, team), *_unknown_skills(project, team), *_cycle(team)]


def files(project: Project) -> list[str]:
    """Those that git holds or would, from the project's root."""
    if not project.top:
        return []
    return Git(project).fields("-C", project.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")


def _overlaps(project: Project, team: Team) -> Iterator[Finding]:
    """Shown by a file that two roles own, or that they would as soon as one of them made it."""
    owners = {role.name: compile_globs(role.owns) for role in team.roles.values() if role.owns}
    if len(owners) < 2:
        return
    shared: dict[tuple[str, ...], str] = {}
    for path in [*files(project), *(example(pattern) for role in team.roles.values() for pattern in role.owns)]:
        shared.setdefault(tuple(name for name, globs in owners.items() if in_globs(path, globs)), path)
    for names, path in shared.items():
        if len(names) > 1:
            cause = f"{' and '.join(names)} own the same file, {path}. Narrow one, or except it there with `!`."
            yield at(team, team.roles[names[-1]].table, "owns", "shared-ownership", cause)


def example(pattern: str) -> str:
    path = re.sub(r"\[([^]!^])[^]]*\]", r"\1", pattern.lstrip("!/").replace("**/", ""))
    return re.sub(r"\*+|\?|(?<=/)$", "x", path)


def _unknown_skills(project: Project, team: Team) -> Iterator[Finding]:
    known = library.installed(project)
    for role in team.roles.values():
        for skill in (skill for skill in role.skills if skill not in known):
            close = difflib.get_close_matches(skill, known, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else "Add it with `nosayso skill add`, or take it out."
            yield at(team, role.table, "skills", "unknown-skill", f"the skill `{skill}` is not installed. {hint}")


def _cycle(team: Team) -> Iterator[Finding]:
    try:
        TopologicalSorter({role.name: role.after for role in team.roles.values()}).prepare()
    except CycleError as error:
        ring = error.args[1][::-1]
        cause = f"no role of these can begin: {' after '.join(ring)}. Take one out of an `after`."
        yield at(team, team.roles[ring[0]].table, "after", "role-cycle", cause)
