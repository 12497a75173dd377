"""What holds in a project: its profile, its checks and its rules."""

from __future__ import annotations

import marshal
import os

from nosayso.kernel import packs
from nosayso.kernel.lean import Json, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.check import Check
    from nosayso.kernel.globs import Globs
    from nosayso.kernel.project import Project
    from nosayso.kernel.rule import Cues, Rule

ROLE, SCOPE = "NOSAYSO_ROLE", "NOSAYSO_SCOPE"
"""Set where an agent is started, to narrow it for one task. Each takes a list with commas."""
TEAMS, ACTIVE, BOARD = ".nosayso/teams", "active", ".nosayso/board"
"""The folder of the teams' manifests, the file there that names one, and the folder of their tasks."""
SHARED = "shared"
"""The folder beside a config that holds a team's policy, as `nosayso fleet sync` copied it. The config lies over it."""
COMMANDS = {"postflight": "flow", "validator": "conduct"}
"""The settings that hold a command line, each with its table."""
VICE_LISTS = {"stop": "edits"}
"""The settings that list rules on code, each with its table."""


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
    visual: bool
    interface: Globs
    screens: Json
    check_tables: list[Json]
    check_globs: dict[str, Globs]
    rules: dict[str, list[Json]]
    """By subject."""
    cues: Cues
    """The words without which an event is nothing to the rules on conduct."""
    write: Json
    """See `write_policy`."""
    settings: dict[str, Json]
    """The other tables of the config, by the module that reads each."""
    problem: str = ""
    """Why one of the project's own files was left out. For its config, the built-in policy stands in."""

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            """The cache holds the rules packed: they are most of a policy, and few calls need them."""
            if name != "rules":
                raise AttributeError(name)
            self.rules = marshal.loads(self.packed_rules)
            return self.rules

    @property
    def vices(self) -> dict[str, Rule]:
        """The rules on code, by id."""
        from nosayso.kernel.rule import Rule

        return {fields["id"]: Rule(**fields) for fields in self.rules.get("code", ())}

    @property
    def checks(self) -> list[Check]:
        from nosayso.kernel.check import Check

        return [Check(**table) for table in self.check_tables]

    @property
    def camera(self) -> Check | None:
        """What taking screenshots runs. A page's scripts are code too."""
        from nosayso.kernel.check import Check

        if not self.screens:
            return None
        run = self.screens["serve"] or f"open {', '.join(self.screens['pages'])} in a browser"
        return Check("screenshots", run, dir=self.screens["dir"])

    @property
    def judges(self) -> Check | None:
        """Those that the project names, which work on the person's account."""
        from nosayso.kernel.check import Check

        names = ", ".join(map(str, self.settings["review"]["judge"] + self.settings["review"]["critic"]))
        return Check("review", f"ask {names} to review a flow's work", kind="lint") if names else None

    def command(self, name: str) -> Check | None:
        """One of the `COMMANDS`, if it is set."""
        from nosayso.kernel.check import Check

        run = self.settings[COMMANDS[name]][name]
        return Check(name, run, kind="lint") if run.strip() else None

    @property
    def runnable(self) -> list[Check]:
        """All that the config would have us run. `init` shows each, and nothing runs until it is trusted."""
        return [*self.checks, *filter(None, [self.camera, self.judges, *map(self.command, COMMANDS)])]


def load(project: Project) -> Policy:
    """The project's policy, or as much of it as can be read, with `problem` set."""
    try:
        if project.configured:
            return _load(project.config)
    except OSError as error:
        return _load("").replace(problem=str(error))
    return _load("")


def team_roles(project: Project, role: str) -> list[Json]:
    """The active team's limits for an agent in this role. If the team cannot be read, one with only a `problem`."""
    names = [name.lower() for name in (role, *listed(ROLE)) if name]
    if not (names and (files := packs.files_in(folder := os.path.join(project.root, TEAMS)))):
        return []

    def build() -> Json:
        from nosayso.kernel.team import limits

        return limits(project.root)

    roles = packs.cached(f"team {folder}", [os.path.join(folder, ACTIVE), *files], build)
    return [roles[name] for name in ("", *names) if name in roles]


def listed(variable: str) -> list[str]:
    return [item.strip() for item in os.environ.get(variable, "").split(",") if item.strip()]


def layers(config: str) -> list[str]:
    """The team's config, if the project extends one, and then its own. Either file may be absent."""
    folder, name = os.path.split(config)
    if config and os.path.isdir(shared := os.path.join(folder, SHARED)):
        return [os.path.join(shared, name), config]
    return [config] if config else []


def rule_files(config: str) -> list[str]:
    """The built-in ones, the team's, and then those beside a config."""
    return _rule_files(layers(config))


def _rule_files(configs: list[str]) -> list[str]:
    folders = [packs.FOLDER, *map(os.path.dirname, configs)]
    return [file for folder in folders for file in packs.files_in(os.path.join(folder, "rules"))]


def _load(config: str) -> Policy:
    configs = layers(config)
    rules = _rule_files(configs)

    def build() -> Json:
        from nosayso.kernel.config import salvage_policy

        fields = salvage_policy(configs, rules)
        fields["packed_rules"] = marshal.dumps(fields.pop("rules"))
        return fields

    return Policy(**packs.cached(f"policy {config}", [*configs, packs.path("profiles"), *rules], build))
