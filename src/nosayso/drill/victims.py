"""Picks a test of the project's own that a check really runs, and spoils it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nosayso.checks.nearest import is_test
from nosayso.checks.run import execute
from nosayso.diff import files
from nosayso.drill.ground import Ground
from nosayso.kernel import packs, state
from nosayso.kernel.check import Case, Check, Result
from nosayso.kernel.lean import Json, Record

PATIENCE = 4
"""Times the gate's budget. The first run in a copy may have to build everything."""


class Victim(Record):
    path: str
    found: re.Match[str]
    ways: Json

    def spoiled(self, way: str) -> str:
        """The file, with the test made to `fail` or to `skip`."""
        text, found = self.found.string, self.found
        return text[: found.start()] + found.expand(self.ways[way]) + text[found.end() :]


def baseline(ground: Ground, check: Check) -> Result:
    """The check's result before anything is planted, if it is one that the hooks may run."""
    if check.by == "agent" or not ground.project.trusts(check):
        return Result("unchecked")
    if check.name not in ground.baselines:
        ground.baselines[check.name] = execute(check, ground.project.root, seconds=PATIENCE * ground.policy.budget)
    return ground.baselines[check.name]


def pick(ground: Ground, check: Check) -> Victim | None:
    """One that was seen to pass. Where the runner names no tests, the first in the check's folder."""
    passed = [case for case in baseline(ground, check).cases if case.status == "passed"]
    seen = (victim for victim in _tests(ground, check) if any(_is(case, victim) for case in passed))
    return (next(seen, None) if passed else None) or next(_tests(ground, check), None)


def _is(case: Case, victim: Victim) -> bool:
    is_here = case.file == victim.path or not is_test(case.file)
    return is_here and case.name.rpartition("::")[2] == victim.found["name"]


def _tests(ground: Ground, check: Check) -> Iterator[Victim]:
    languages = packs.load("drill")
    for path in ground.paths():
        name = files.pack()["suffixes"].get(path.rpartition(".")[2], [""])[0]
        is_own = not (files.is_a("foreign", path) or files.is_a("fixtures", path))
        if name in languages and is_own and (is_test(path) or name == "rust") and f"/{path}".startswith(_top(check)):
            text = state.peek(str(ground.root / path), files.LARGEST).decode(errors="surrogateescape")
            yield from (Victim(path, found, languages[name]) for found in re.finditer(languages[name]["test"], text))


def _top(check: Check) -> str:
    return f"/{check.dir}/" if check.dir else "/"
