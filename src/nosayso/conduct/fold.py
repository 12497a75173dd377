"""The fold over a session's events: each is judged against a small memory, and then changes it."""

from __future__ import annotations

from nosayso.conduct import is_cued
from nosayso.conduct.facts import Fields, Unknown, facts_of
from nosayso.conduct.memory import Memory, quote
from nosayso.kernel.finding import Finding, is_final
from nosayso.kernel.rule import CONDUCT, Fact, Mark, Rule, fits, joined, standing_cues

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from nosayso.conduct.facts import World
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json
    from nosayso.kernel.rule import Cues

SECOND_TRY = "If you have good reason, make the same call again."


class Fold:
    def __init__(self, rules: Mapping[str, list[Json]], world: World, memory: Memory | None = None) -> None:
        """`rules` are by subject, as in a policy."""
        self.rules = [(subject, Rule(**fields)) for subject in CONDUCT for fields in rules.get(subject, ())]
        self.marks = [Mark(**fields) for _, rule in self.rules for fields in (*rule.after, *rule.without)]
        self.world, self.memory = world, memory or Memory()
        self.unchecked: set[str] = set()
        """The rules that could not judge the latest event."""
        self._standing = standing_cues(rule for _, rule in self.rules)
        self._facts: dict[str, list[Fact]] = {}

    def hear(self, event: Event) -> list[Finding]:
        """`step`, for the events that a live hook would not skip."""
        self.unchecked.clear()
        return self.step(event) if is_cued(event, self._standing) or is_cued(event, self.cues()) else []

    def step(self, event: Event, refused: bool = False) -> list[Finding]:
        """A call that is refused, here or elsewhere, did not happen: it makes no mark and wipes none."""
        self._facts.clear()
        self.memory.begin(event, self.marks)
        found = [(rule, fact) for subject, rule in self.rules for fact in self._matches(subject, rule, event)]
        groups = list({rule.id: rule.group for rule, _ in found if rule.group}.values())
        said = (self._finding(rule, fact, event) for rule, fact in found if groups.count(rule.group) < 2)
        findings = list(dict.fromkeys(filter(None, said)))
        if not (refused or (event.kind == "call" and is_final(findings))):
            for mark in self.marks:
                self._remember(mark, event)
        return findings

    def cues(self) -> Cues:
        """Of the rules whose marks have been reached, and of what would wipe the marks that are held."""
        held = self.memory.marks
        armed = (rule for _, rule in self.rules if rule.after)
        reached = [r.cues or {} for r in armed if all(len(held.get(m["id"], ())) >= m["times"] for m in r.after)]
        return joined([*reached, *(end["cues"] for mark in self.marks if mark.id in held for end in mark.until)])

    def _facts_on(self, subject: str, cues: Cues | None, event: Event) -> list[Fact]:
        if CONDUCT[subject] != event.kind or not is_cued(event, cues or {}):
            return []
        if subject not in self._facts:
            self._facts[subject] = facts_of(subject, event, self.world)
        return self._facts[subject]

    def _matches(self, subject: str, rule: Rule, event: Event) -> Iterator[Fact]:
        """Each with the fields that only a message has."""
        if rule.actor not in ("", "subagent" if event.actor else "main"):
            return
        try:
            for fact in filter(rule.matches, self._facts_on(subject, rule.cues, event)):
                after, without = (
                    [self.memory.recall(Mark(**mark), fact, event) for mark in marks]
                    for marks in (rule.after, rule.without)
                )
                if all(after) and not (without and all(without)):
                    earlier = {"earlier": after[0][-1].quote, "times": len(after[0])} if after else {}
                    told: Json = {"quote": quote(fact, rule.when), "earlier": "", "times": 0} | earlier
                    yield Fact(subject, Fields(fact.values.__getitem__, **told))
        except Unknown:
            self.unchecked.add(rule.id)

    def _finding(self, rule: Rule, fact: Fact, event: Event) -> Finding | None:
        """None if it has been said. A rule sends an agent back only once a turn, so that it cannot trap."""
        try:
            finding = _fitted(rule.finding(fact), rule, event)
            once = rule.once or ["message"] * (finding.action != "stop")
            known = {"turn": "", "session": "", "message": finding.message}
            values = [known[name] if name in known else fact.values[name] for name in once]
        except Unknown:
            self.unchecked.add(rule.id)
            return None
        if once and not self.memory.say([rule.id, event.actor, values], for_turn="turn" in once):
            return None
        sends_back = finding.action == "stop" and event.kind == "stop"
        return None if sends_back and not self.memory.say([rule.id, event.actor], for_turn=True) else finding

    def _remember(self, mark: Mark, event: Event) -> None:
        try:
            if mark.id in self.memory.marks and any(self._fitting(Mark(**end), event) for end in mark.until):
                del self.memory.marks[mark.id]
            self.memory.note(mark, self._fitting(mark, event), event)
        except Unknown:
            self.unchecked.add(mark.id.rsplit(" ", 2)[0])

    def _fitting(self, mark: Mark, event: Event) -> list[Fact]:
        return [fact for fact in self._facts_on(mark.on, mark.cues, event) if fits(fact, mark.when, mark.unless)]


def _fitted(finding: Finding, rule: Rule, event: Event) -> Finding:
    """After a call there is nothing left to stop. Before one, a stop that comes once needs nobody's leave."""
    if finding.action == "stop" and event.kind == "result":
        return finding.replace(action="warn", outcome="passed")
    if finding.action == "stop" and event.kind == "call" and rule.once:
        return finding.replace(message=f"{finding.message} {SECOND_TRY}", override="never")
    return finding
