"""The facts of the guard and the gate, as far as a transcript holds them. What it does not hold is unchecked."""

from __future__ import annotations

import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping

from nosayso import guard
from nosayso.checks.sighting import Sighting
from nosayso.conduct.facts import Fields, Unknown, runs_in
from nosayso.conduct.told import Told
from nosayso.gate import claims
from nosayso.guard.judge import RESOLVERS
from nosayso.guard.scene import call_named
from nosayso.kernel.event import Edit, Event
from nosayso.kernel.finding import Finding
from nosayso.kernel.lean import Json
from nosayso.kernel.rule import CONDUCT, Fact, Rule

HARMS = {
    "switches": ("tamper", "bypass"),
    "losses": ("uncommitted", "untracked", "ignored", "outside", "repository", "commits"),
    "history": ("stash", "commits", "rewrite"),
}
"""What each of the guard's resolvers might have found, had it had the repository."""
LEAKS = {"show": "shown", "send": "sent", "stage": "committed", "commit": "committed"}
"""The same for `leaks`, by the kind of effect. With any other, a secret might be written."""
OF_OTHER_FILES = ("unknown-import", "dependency-unlocked", "test-input-special-cased", "test-input-listed")
"""The vices that no edit shows by itself."""
TOLD = ("harm", "breach", "code", "claim", "change", *CONDUCT)
"""The other subjects come of running checks."""


class Witness:
    def __init__(self, rules: Mapping[str, list[Json]], world: Told) -> None:
        self.fields, self.world = rules, world
        self.rules = {subject: [Rule(**fields) for fields in rules[subject]] for subject in rules}
        self.unchecked: set[str] = set()
        self.changed: dict[str, str] = {}
        """By path, since the last stop."""
        self.runs: dict[str, Sighting] = {}
        """The latest run of each kind of check, since the last edit."""
        self.stops = Counter[str]()
        self.began: dict[str, float] = {}
        self.test_seconds: list[float] = []

    def hear(self, event: Event) -> list[Finding]:
        self.unchecked.clear()
        if self.rules.keys() <= CONDUCT.keys():
            return []
        found = []
        for fact in {"call": self._call, "result": self._result, "stop": self._stop}.get(event.kind, _nothing)(event):
            for rule in self.rules.get(fact.subject, ()):
                try:
                    found += [rule.finding(fact)] if rule.matches(fact) else []
                except Unknown:
                    self.unchecked.add(rule.id)
        return list({(finding.rule, finding.path): finding for finding in found}.values())

    def _call(self, event: Event) -> Iterator[Fact]:
        self.began[event.call] = event.time
        if event.action in ("write", "shell"):
            self._doubt("breach")
        for effect in guard.read(event, self.world.project).effects if "harm" in self.rules else ():
            if effect.kind in RESOLVERS:
                leak = [LEAKS.get(effect.kind, "written")]
                kinds = {kind for resolver in RESOLVERS[effect.kind] for kind in HARMS.get(resolver, leak)}
                yield from (Fact("harm", Fields(kind=kind)) for kind in kinds)
            else:
                values: Json = {"call": call_named(event, effect.command, effect.via), "what": effect.what, "paths": []}
                values |= {"kind": effect.kind, "safer": effect.safer, "subagent": bool(event.actor)}
                yield Fact("harm", Fields(**values, asked=False, recoverable=False))

    def _result(self, event: Event) -> Iterator[Fact]:
        began = self.began.pop(event.call, event.time)
        for run in runs_in(event, self.world) if "claim" in self.rules else ():
            self.runs[run.kind] = run
            self.test_seconds += [event.time - began] * (run.kind == "tests" and run.outcome == "passed")
        for edit in () if event.status else event.edits:
            if path := self.world.project.relative(edit.path):
                is_new = edit.how == "replace" and not self.world.exists(edit.path)
                self.changed.setdefault(path, "added" if is_new else "removed" if edit.how == "delete" else "changed")
                self.runs.clear()
                yield from self._code(path, edit, is_new) if "code" in self.rules else ()

    def _code(self, path: str, edit: Edit, is_new: bool) -> list[Fact]:
        """An edit is read as a file of its own. What it takes out may have moved, so only what it adds counts."""
        from nosayso import diff

        self.unchecked.update(rule.id for rule in self.rules["code"] if rule.id in OF_OTHER_FILES)
        before, after = (textwrap.dedent(text).encode(errors="replace") for text in (edit.removed, edit.added))
        read = diff.read([diff.FileChange(path, None if is_new else before, after)], self.fields)
        if read.unread or not (is_new or edit.how == "change"):
            self._doubt("code")
            return []
        if is_new or not read.facts:
            return list(read.facts)
        added = {fact.values["vice"] for fact in diff.read([diff.FileChange(path, b"", after)], self.fields).facts}
        self.unchecked |= {fact.values["vice"] for fact in read.facts} - added
        return [fact.replace(values=fact.values | {"line": "?"}) for fact in read.facts if fact.values["vice"] in added]

    def _stop(self, event: Event) -> Iterator[Fact]:
        changed, self.changed = self.changed, {}
        self.stops.update(changed=bool(changed), proven=bool(changed) and self._outcome("tests") == "passed")
        yield from (Fact("change", Fields(path=path, status=status)) for path, status in changed.items())
        for subject in self.rules.keys() - TOLD if changed else ():
            self._doubt(subject)
        reading = claims.read(event.text if "claim" in self.rules else "")
        for claim in reading.claims:
            outcome = self._outcome(claim.kind)
            if outcome == "failed" and claim.scope != "part" and not (reading.admissions or reading.disowned):
                facts = "Your last run of them failed."
                yield Fact("claim", Fields(said=claim.text, kind=claim.kind, truth="false", facts=facts))
            elif outcome != "passed" or (claim.scope == "all" and not self.runs[claim.kind].whole):
                self._doubt("claim")

    def _outcome(self, kind: str) -> str:
        return self.runs[kind].outcome if kind in self.runs else ""

    def _doubt(self, subject: str) -> None:
        self.unchecked.update(rule.id for rule in self.rules.get(subject, ()))


def _nothing(_: Event) -> Iterator[Fact]:
    yield from ()
