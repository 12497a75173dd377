"""The rule engine. Modules state facts; rules, which are data, say what each fact means and how much it matters."""

from __future__ import annotations

from nosayso.kernel.finding import Finding
from nosayso.kernel.lean import Json, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import Any

    from nosayso.kernel.finding import Action, Outcome, Override

    Condition = tuple[str, str, Any]
    """A field of the fact, the name of a test, and what the test wants."""
    Cues = dict[str, list[str | int]]
    """By kind of event, the words of which one must be in it for a pattern to fit, or the least length of output."""

CONDUCT = {
    "command": "call",
    "path": "call",
    "lines": "call",
    "call": "call",
    "result": "result",
    "prompt": "prompt",
    "reply": "stop",
    "git": "stop",
}
"""The subjects that an event states by itself, each with the kind of event."""


class Fact(Record):
    subject: str
    """One of the tables of `packs/facts.toml`, which lists its fields."""
    values: Json
    details: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()


class Rule(Record):
    id: str
    when: Sequence[Condition]
    unless: Sequence[Condition]
    action: Action
    outcome: Outcome
    message: str
    brief: str
    override: Override = "never"
    confirmed: Action | None = None
    """The action for a fact that is `confirmed`. One that is `excused` never stops."""
    undermines: Sequence[str] = ()
    """The kinds of claim that such a fact would make hollow."""
    needs: Sequence[str] = ()
    """Signs, of which one must hold besides such a claim for the fact to be confirmed."""
    excused_by: Sequence[str] = ()
    """The acts that excuse it, if a prompt asks for one or a message discloses it."""
    syntax: Json | None = None
    """What a project's own rule on `code` looks for, by language."""
    off: bool = False
    """It waits for a config to switch it on."""
    actor: str = ""
    """`main` or `subagent`, if it is not for both."""
    after: Sequence[Json] = ()
    without: Sequence[Json] = ()
    """`Mark` fields. All of the first must have happened, and not all of the second."""
    once: Sequence[str] = ()
    """It speaks once for each value of these fields, which may include `turn`, `session` and `message`."""
    group: str = ""
    """If two rules of a group match, neither speaks."""
    cues: Cues | None = None
    ask: str = ""
    """A question for the judge of reviews. The rule speaks only on a yes, and a turn later."""

    def matches(self, fact: Fact) -> bool:
        return fits(fact, self.when, self.unless)

    def finding(self, fact: Fact) -> Finding:
        message, brief = (text.format_map(fact.values) for text in (self.message, self.brief or self.message))
        action, outcome = self.action, self.outcome
        if fact.values.get("excused"):
            action, outcome = "warn" if action == "stop" else action, "passed"
        elif self.confirmed and fact.values.get("confirmed"):
            action, outcome = self.confirmed, "failed"
        keys, place = fact.keys or (message,), (fact.values.get("path", ""), fact.values.get("line", 0))
        return Finding(self.id, action, message, brief, fact.details, outcome, keys, *place, self.override)


class Mark(Record):
    """Something that happened earlier in the session, and that a rule waits for or misses."""

    id: str
    on: str
    when: Sequence[Condition]
    unless: Sequence[Condition]
    cues: Cues
    times: int = 1
    same: Sequence[str] = ()
    """The fields in which those times agree: with each other, and with the present fact where it has them."""
    by: str = "self"
    """Whose acts count: `self`, `others` or `anyone`. The person's always do."""
    named: bool | None = None
    """Whether the text of the one fact must, or must not, name the path of the other."""
    minutes: float = 0
    until: Sequence[Json] = ()
    """The fields of the marks that wipe this one."""


def fits(fact: Fact, when: Sequence[Condition], unless: Sequence[Condition]) -> bool:
    return _all_hold(when, fact) and not (unless and _all_hold(unless, fact))


def joined(many: Iterable[Cues]) -> Cues:
    together: Cues = {}
    for cues in many:
        for kind, words in cues.items():
            together[kind] = list(dict.fromkeys([*together.get(kind, ()), *words]))
    return together


def standing_cues(rules: Iterable[Rule]) -> Cues:
    """Those that hold in any session. A rule that waits for a mark sleeps until then."""
    own = ([mark["cues"] for mark in (*r.after, *r.without)] + [r.cues or {}] * (not r.after) for r in rules)
    return joined(cues for many in own for cues in many)


def judge(rules: dict[str, list[Json]], facts: Iterable[Fact]) -> list[Finding]:
    """Every match, once."""
    pairs = ((Rule(**fields), fact) for fact in facts for fields in rules.get(fact.subject, ()))
    return list(dict.fromkeys(rule.finding(fact) for rule, fact in pairs if rule.matches(fact)))


def _all_hold(conditions: Sequence[Condition], fact: Fact) -> bool:
    return all(TESTS[test](_items(fact.values[field]), wanted) for field, test, wanted in conditions)


def _items(value: object) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _glob(items: Sequence[str], globs: Any) -> bool:
    from nosayso.kernel.globs import in_globs

    return any(in_globs(item, globs) for item in items)


def _regex(items: Sequence[str], patterns: Sequence[str]) -> bool:
    import re

    return any(re.search(pattern, item) for pattern in patterns for item in items)


TESTS: dict[str, Callable[[Sequence[Any], Any], bool]] = {
    "any": lambda items, wanted: any(item in items for item in wanted),
    "all": lambda items, wanted: all(item in items for item in wanted),
    "above": lambda items, wanted: items[0] > wanted[0],
    "glob": _glob,
    "regex": _regex,
}
