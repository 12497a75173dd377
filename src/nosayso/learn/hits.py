"""What each rule has done in this project's runs, and where the person or the config has overruled it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from nosayso.kernel import packs, policy
from nosayso.kernel.finding import one_line
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.parallel import Pace
from nosayso.kernel.project import Project
from nosayso.kernel.rulebook import read_rules
from nosayso.learn import rule_files
from nosayso.learn.reflect.detectors import overrides


class Hit(NamedTuple):
    time: float
    run: str
    rule: str
    kind: str
    """`stop`, `warn` or `note`; or `allowed` for a stop that the person lifted, and `wrong` if they called it so."""
    text: str
    reason: str = ""


class Standing(NamedTuple):
    subject: str
    message: str
    action: str
    """As it is in force, or `off`."""
    written: str
    """As its own file has it."""
    set_by: str
    """Where the two differ: `config`, `team`, or the profile."""
    is_own: bool
    """The project's or its team's, and not built in."""


@dataclass
class Tally:
    hits: list[Hit] = field(default_factory=list)
    """The latest first."""
    counts: Counter[str] = field(default_factory=Counter)
    """By kind."""

    @property
    def fired(self) -> int:
        return self.counts.total() - self.lifted

    @property
    def lifted(self) -> int:
        return self.counts["allowed"] + self.counts["wrong"]


class Hits:
    """For a process that asks again and again: a ledger is read anew only once it has changed."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, int], list[Hit]] = {}

    def by_rule(self, project: Project, pace: Pace = iter) -> dict[str, Tally]:
        ledgers = {(ledger.file, ledger.size()): ledger for ledger in Ledger.all_of(project)}
        self._kept = {key: self._kept[key] if key in self._kept else _sound(ledgers[key]) for key in pace(ledgers)}
        tallies = defaultdict[str, Tally](Tally)
        for hit in sorted((hit for hits in self._kept.values() for hit in hits), reverse=True):
            tallies[hit.rule].hits.append(hit)
            tallies[hit.rule].counts[hit.kind] += 1
        return dict(tallies)


def standings(project: Project) -> dict[str, Standing]:
    """Of every rule, also those that are off."""
    rules, profile = rule_files.chosen(project, (), off_too=True), policy.load(project).profile
    config = project.config if project.configured else ""
    files, found = policy.rule_files(config), {}
    written, own = read_rules(files), read_rules(file for file in files if not file.startswith(packs.FOLDER))
    setters = {name: "config" if file == config else "team" for file in policy.layers(config) for name in _set_in(file)}
    for name, (subject, rule) in rules.items():
        action, usual = ("off" if one.off else str(one.action) for one in (rule, written[name][1]))
        set_by = "" if action == usual else setters.get(name.lower(), f"profile {profile}")
        found[name] = Standing(subject, rule.message, action, usual, set_by, name in own)
    return found


def _set_in(config: str) -> list[str]:
    return [name.lower() for key, table in packs.parse(config).items() if key.lower() == "rules" for name in table]


def _sound(ledger: Ledger) -> list[Hit]:
    """Up to a record that an edit has left without its fields. The inbox tells of such a ledger."""
    hits: list[Hit] = []
    with suppress(LookupError, TypeError):
        hits.extend(_read(ledger))
    return hits


def _read(ledger: Ledger) -> Iterator[Hit]:
    may_be_lifted = False
    for record in ledger.having(b'"findings":', b'"kind":"allow"'):
        may_be_lifted |= record["kind"] == "allow" or bool(record.get("asked"))
        for finding in record.get("findings", ()) if record["kind"] == "verdict" else ():
            yield Hit(record["time"], ledger.name, finding["rule"], finding["action"], one_line(finding["message"]))
    for lifted in overrides.in_ledger(ledger) if may_be_lifted else ():
        facts, kind = lifted.facts, "wrong" if lifted.facts["wrong"] else "allowed"
        yield Hit(lifted.time, ledger.name, facts["rule"], kind, facts["command"], facts["why"])
