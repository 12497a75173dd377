"""Routes are data: which stages a kind of work has, what each asks for, and what closes it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.phrases import is_portable
from nosayso.kernel.project import Project
from nosayso.kernel.table import Table
from nosayso.kernel.team import TIERS
from nosayso.work.flows import FOLDER

SIZES = ("small", "medium", "large")
GATES = ("memory", "spec", "plan", "tasks", "checks", "sources", "mindmap")
DEFAULT, FINISH = "change", "finish"
_ROUTE: Json = {"about": "", "cues": [], "size": "medium", "stages": {}}
_STAGE: Json = {"instruction": "", "artifact": "", "sections": {}, "items": {}, "paths": [], "cited": [], "gates": []}
_STAGE |= {"size": "small", "tier": "medium", "review": "", "remember": False, "like": "", "openspec": {}}


class Stage(Record):
    """`docs/flow.md` explains each field."""

    name: str
    instruction: str
    sections: dict[str, str]
    items: dict[str, int]
    artifact: str = ""
    paths: Sequence[str] = ()
    cited: Sequence[str] = ()
    gates: Sequence[str] = ()
    size: str = "small"
    tier: str = "medium"
    review: str = ""
    remember: bool = False
    openspec: Stage | None = None
    """The same stage where the change is kept in OpenSpec's format."""

    @property
    def is_work(self) -> bool:
        """It changes the project, and not only the flow's papers."""
        return bool({"tasks", "checks"} & set(self.gates))


class Route(Record):
    name: str
    about: str
    cues: list[str]
    size: str
    stages: dict[str, Stage]

    def stages_for(self, size: str) -> list[Stage]:
        return [stage for stage in self.stages.values() if reaches(size, stage.size)]


def reaches(size: str, least: str) -> bool:
    return bool(least) and SIZES.index(size) >= SIZES.index(least)


def files(project: Project) -> dict[str, str]:
    """By name, the project's own first. One of those takes the place of a built-in one of its name."""
    own = {Path(file).stem.lower(): file for file in packs.files_in(os.path.join(project.root, FOLDER, "routes"))}
    return own | {name: file for name, file in _built_in().items() if name not in own}


def _built_in() -> dict[str, str]:
    return {Path(file).stem: file for file in packs.files_in(os.path.join(packs.FOLDER, "routes"))}


def load(project: Project, name: str) -> Route:
    known = files(project)
    if name.lower() not in known:
        raise Problem(f"there is no route `{name}`. Choose from {', '.join(known)}.")
    return _read(known[name.lower()])


def choose(project: Project, intent: str) -> Route:
    """The route whose cue comes first in the intent: "research how to fix it" is research."""
    places = [(len(intent), load(project, DEFAULT))]
    for route in map(_read, files(project).values()):
        places += [(place, route) for cue in route.cues if (place := _place(cue, intent)) is not None]
    return min(places, key=lambda pair: pair[0])[1]


def size_of(route: Route, intent: str) -> str:
    cues = packs.load("sizes")
    told = [size for size in SIZES if any(_place(cue, intent) is not None for cue in cues.get(size, ()))]
    by_length = "medium" if len(intent.split()) > cues["most_words_of_small"] else "small"
    return max(told[-1] if told else route.size, by_length, key=SIZES.index)


def _place(cue: str, intent: str) -> int | None:
    found = re.search(rf"(?i)(?<![\w-]){re.escape(cue)}(?:s|es|ed|ing)?(?![\w-])", intent)
    return found.start() if found else None


def _read(file: str) -> Route:
    table = Table.of(file)
    values = table.read_file(_ROUTE)
    stages = [_stage(name.lower(), inner) for name, inner in table.tables("stages", values["stages"])]
    if not stages:
        table.fail("", "a route needs a stage", "Head each [stages.NAME].")
    planned = False
    for stage in stages:
        if "tasks" in stage.gates and not planned:
            Table(file, {}, "stages", stage.name).fail("gates", "`tasks` needs an earlier stage with the gate `plan`")
        planned = planned or "plan" in stage.gates
    size = table.choice("size", values["size"], SIZES, "size")
    cues = [str(cue).strip() for cue in values["cues"] if str(cue).strip()]
    return Route(Path(file).stem.lower(), values["about"], cues, size, {stage.name: stage for stage in stages})


def _stage(name: str, table: Table, defaults: Json = _STAGE) -> Stage:
    if name == FINISH or not re.fullmatch(r"[\w-]+", name):
        table.fail("", f"a stage cannot be called `{name}`", "Use one word, other than `finish`.")
    if like := table.read(defaults)["like"]:
        routes = {route: packs.parse(file)["stages"] for route, file in _built_in().items()}
        models = {f"{route}.{key}": stage for route, stages in routes.items() for key, stage in stages.items()}
        defaults = defaults | models[table.choice("like", like, models, "built-in stage")]
    values = table.read(defaults, required=["instruction"])
    variant, _ = values.pop("openspec"), values.pop("like")
    values["gates"] = [table.choice("gates", gate, GATES, "gate") for gate in values["gates"]]
    values["size"] = table.choice("size", values["size"], SIZES, "size")
    values["tier"] = table.choice("tier", values["tier"], TIERS, "tier")
    values["review"] = table.choice("review", values["review"], ("", *SIZES), "size")
    _check(stage := Stage(name, **values), table)
    stage = _with_exact_titles(stage, table)
    inner = Table(table.file, variant, *table.keys, "openspec")
    return stage.replace(openspec=_stage(name, inner, _STAGE | values) if variant else None)


def _with_exact_titles(stage: Stage, table: Table) -> Stage:
    """Other keys may name a section in any letter case."""
    titles = {title.lower(): title for title in stage.sections}

    def exact(key: str) -> list[str]:
        return [titles[table.choice(key, title, titles, "section")] for title in getattr(stage, key)]

    items = dict(zip(exact("items"), stage.items.values(), strict=True))
    return stage.replace(items=items, paths=exact("paths"), cited=exact("cited"))


def _check(stage: Stage, table: Table) -> None:
    if not (stage.sections or set(stage.gates) - {"memory"}):
        table.fail("", f"nothing shows when `{stage.name}` is done", "Give it `sections` or `gates`.")
    if not all(isinstance(hint, str) for hint in stage.sections.values()):
        table.fail("sections", "each of `sections` must be a title with its hint in quotes")
    if not all(type(count) is int for count in stage.items.values()):
        table.fail("items", "each of `items` must be a section's title with a whole number")
    if not stage.artifact and (stage.sections or stage.remember or {"spec", "sources", "mindmap"} & {*stage.gates}):
        table.fail("", f"`{stage.name}` needs an `artifact`, the file that it asks for")
    if stage.artifact and not is_portable(PurePosixPath(stage.artifact.replace("\\", "/")).as_posix()):
        table.fail("artifact", "`artifact` must be a file's name that every system takes, such as notes.md")
