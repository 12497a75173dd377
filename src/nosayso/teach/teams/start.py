"""From an outcome to the text of a first manifest."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.lean import Json
from nosayso.kernel.phrases import is_portable
from nosayso.kernel.policy import TEAMS
from nosayso.kernel.table import Table
from nosayso.kernel.team import NAME, NAMING, Team, read
from nosayso.teach.teams.export import render
from nosayso.teach.teams.faults import example

IMPLEMENTER = "implementer"
MOST_NAMED = 4
"""Beyond this many folders or files, a role owns the pattern that found them."""
_FILLERS = frozenset({"a", "an", "and", "for", "in", "of", "on", "our", "the", "to", "with"})


def presets() -> Json:
    return packs.load("teams/presets")


def name_for(outcome: str) -> str:
    words = [word[:15] for word in re.findall(r"\b[a-z][a-z0-9]*\b", outcome.lower()) if word not in _FILLERS]
    return "-".join(words[:3]) or "main"


def paths_for(role: str, files: Sequence[str]) -> list[str]:
    """Only what the repository has, and nothing that lies in a folder which is named already."""
    found: list[str] = []
    for pattern in presets().get(role, {}).get("paths", ()):
        globs, taken = compile_globs([pattern]), compile_globs(found)
        places = {_outermost(path, pattern) for path in files if in_globs(path, globs) and not in_globs(path, taken)}
        found += sorted(places) if len(places) <= MOST_NAMED and "*" not in pattern else [pattern] * bool(places)
    return found


def _outermost(path: str, folder: str) -> str:
    above = f"/{path}".partition(f"/{folder.lstrip('/')}")[0]
    return re.sub(r"[*?\[\]]", r"\\\g<0>", above) + f"/{folder.lstrip('/')}"


def suggested(outcome: str, files: Sequence[str]) -> list[str]:
    """The roles that the outcome speaks of, if they would have something of their own to do."""
    cued = [
        name for name, one in presets().items() if "cues" in one and re.search(rf"(?i)\b(?:{one['cues']})", outcome)
    ]
    return [name for name in cued if presets()[name].get("read_only") or paths_for(name, files)]


def roles(owned: Mapping[str, list[str]], files: Sequence[str], skills: set[str]) -> Json:
    """`owned` has the paths that were given for each role. Where two would own a file, the later one does."""
    made: Json = {}
    for name in dict.fromkeys([IMPLEMENTER, *owned]):
        preset = presets().get(name, {"description": f"Does the {name} part of the work.", "prompt": ""})
        with _unsaved():
            given = Table("", {}).patterns("owns", list(owned.get(name, ())))
        owns = given or (["*"] if name == IMPLEMENTER else paths_for(name, files))
        if not (owns or preset.get("read_only")):
            raise Problem(f"the role `{name}` needs paths of its own. Give them, as in --role {name}=src/{name}/")
        for earlier in made.values():
            earlier["owns"] += [f"!{pattern}" for pattern in owns if _takes(pattern, earlier["owns"], files)]
        known = [skill for skill in preset.get("skills", ()) if skill in skills]
        made[name] = preset | {"owns": list(owns), "read_only": not owns, "skills": known}
    writers = [name for name, role in made.items() if role["owns"]]
    return {name: role | {"after": [] if role["owns"] else writers} for name, role in made.items()}


def _takes(pattern: str, owns: list[str], files: Sequence[str]) -> bool:
    wanted, held = compile_globs([pattern]), compile_globs(owns)
    paths = [example(pattern), *files]
    return any(in_globs(path, wanted) and in_globs(path, held) for path in paths)


def manifest(name: str, values: Json) -> tuple[Team, str]:
    """The team with its text, which has been read as any manifest is."""
    if bad := [one for one in (name, *values["roles"]) if not (NAME.match(one) and is_portable(one))]:
        raise Problem(f"`{bad[0]}` cannot be the name of a team or a role on every system. {NAMING}")
    text, file = render("manifest", team=values).encode(errors="replace").decode(), f"{TEAMS}/{name}.toml"
    with _unsaved():
        return read(name, Table(file, tomllib.loads(text))), text


@contextmanager
def _unsaved() -> Iterator[None]:
    """There is no file yet, and so no line to point at."""
    try:
        yield
    except Problem as error:
        raise Problem(re.sub(r"^.*?, line \d+: ", "", str(error))) from error
