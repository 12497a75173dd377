"""The `effects` and `outside` packs, in the form in which they are looked up."""

from __future__ import annotations

from nosayso.kernel import packs
from nosayso.kernel.lean import Json

_table: Json = {}


def table() -> Json:
    if not _table:
        _table.update(packs.cached("effects", [packs.path("effects"), packs.path("outside")], _build))
    return _table


def words(section: str, key: str) -> list[str]:
    """A list is kept as one text, which loads faster than its words would."""
    return str(table()[section][key]).split()


def _build() -> Json:
    built = packs.parse(packs.path("effects"))
    for section in ("programs", "runners", "tasks", "managers", "sql"):
        built[section] = {name: entry for names, entry in built[section].items() for name in names.split("|")}
    runners: Json = {}
    for name, runner in sorted(built["runners"].items(), reverse=True):
        runners.setdefault(name.split()[0], []).append((name.partition(" ")[2], runner))
    patterns: Json = {}
    for group in packs.parse(packs.path("outside"))["effects"]:
        for line in group.pop("commands").strip().splitlines():
            programs, _, pattern = line.partition(" ")
            for program in programs.split("|"):
                patterns.setdefault(program, []).append((pattern, group))
    named = [*built["programs"], *runners, *patterns, *built["tasks"], *built["sql"]]
    known = " ".join({*named, *built["interpreters"].split(), *built["inline"].split(), "git", "sudo"})
    return built | {"runners": runners, "patterns": patterns, "known": f" {known} "}
