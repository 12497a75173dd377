"""What holds in a project: its profile, its checks and its rules."""

from __future__ import annotations

import os

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Check
    from nosayso.kernel.globs import Globs
    from nosayso.kernel.project import Project


class Policy(Record):
    """Plain data throughout, so that it can be cached, and kept with the work that began under it.

    `packs/profiles.toml` explains the settings.
    """

    profile: str
    budget: float
    slow: float
    rerun: bool
    every_check: bool
    deep: bool
    max_blocks: int
    prose: Globs
    check_tables: list[Json]
    check_globs: dict[str, Globs]
    rules: dict[str, list[Json]]
    """By subject."""
    problem: str = ""
    """Why the project's own files could not be used. The built-in policy then stands in."""

    @property
    def checks(self) -> list[Check]:
        from nosayso.kernel.check import Check

        return [Check(**table) for table in self.check_tables]


def load(project: Project) -> Policy:
    """The project's policy, or the built-in one with `problem` set."""
    try:
        if project.configured:
            return _load(project.config, packs.files_in(os.path.join(os.path.dirname(project.config), "rules")))
    except (Problem, OSError) as error:
        return _load("", []).replace(problem=str(error))
    return _load("", [])


def _load(config: str, own_rules: list[str]) -> Policy:
    rule_files = [*packs.files_in(os.path.join(packs.FOLDER, "rules")), *own_rules]

    def build() -> Json:
        from nosayso.kernel.config import read_policy

        return read_policy(config, rule_files)

    return Policy(**packs.cached(f"policy {config}", [config, packs.path("profiles"), *rule_files], build))
