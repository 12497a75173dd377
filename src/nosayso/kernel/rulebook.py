"""Reads rule files. A rule is refused unless it agrees with its own examples."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

from nosayso.kernel import packs
from nosayso.kernel.finding import ACTIONS, MARKS
from nosayso.kernel.lean import Json
from nosayso.kernel.marks import cues_of, listed, read_conditions, read_marks
from nosayso.kernel.policy import SHARED
from nosayso.kernel.rule import CONDUCT, Fact, Rule
from nosayso.kernel.table import Table

Rulebook = dict[str, tuple[str, Rule]]
"""Each rule, by id, with its subject."""

_FIELDS: Json = {"on": "", "when": {}, "unless": {}, "action": "warn", "outcome": "", "message": "", "brief": ""}
_FIELDS |= {"override": "", "off": False}
_OVERRIDES = {"harm": "ask", "breach": "ask"} | {name: "allow" for name, kind in CONDUCT.items() if kind == "call"}
"""The usual one, by subject. A team's rule on a command is there for the model to read, so nobody is asked."""
_EXAMPLES: Json = {"matches": [], "passes": []}
_OF_CONDUCT: Json = {"actor": "", "reason": "", "after": [], "without": [], "once": [], "group": "", "hints": []}
_OF_CONDUCT |= {"ask": ""}
_OF_CODE: Json = {"confirmed": "", "undermines": [], "needs": [], "excused_by": [], "syntax": {}}
_CLAIMS = ("tests", "lint", "types", "fixed", "done", "changed", "added-tests")
_SIGNS = ("alone", "named", "fault", "instead", "idle", "carries")
_ACTS = "removed skipped edited renamed mocked suppressed swallowed stubbed special-cased configured"


def read_rules(files: Iterable[str]) -> Rulebook:
    """A name is taken only once. The examples of built-in rules and of a team's have been tried before."""
    files = list(files)
    ours = [file for file in files if file.startswith(packs.FOLDER)]

    def build() -> Json:
        return {name: (on, rule.fields()) for name, (on, rule) in _read(ours, {}).items()}

    kept = packs.cached(f"rules {ours}", [packs.path("facts"), *ours], build)
    built_in = {name: (on, Rule(**fields)) for name, (on, fields) in kept.items()}
    return _read([file for file in files if file not in ours], built_in)


def _read(files: Iterable[str], rules: Rulebook) -> Rulebook:
    subjects = packs.load("facts")
    for name, table in tables_in(files):
        if name in rules:
            table.fail("", f"there is already a rule `{name}`", "Give this one another name.")
        rules[name] = read_rule(name, table, subjects, tried=_is_own(table.file))
    return rules


def tables_in(files: Iterable[str]) -> Iterator[tuple[str, Table]]:
    """A project's own rule takes the place of its team's."""
    documents = map(Table.of, files)
    tables = [pair for one in documents for pair in one.tables("rules", one.read_file({"rules": {}})["rules"])]
    own = {name for name, table in tables if _is_own(table.file)}
    return ((name, table) for name, table in tables if not (name in own and _is_shared(table.file)))


def _is_own(rule_file: str) -> bool:
    return not (rule_file.startswith(packs.FOLDER) or _is_shared(rule_file))


def _is_shared(rule_file: str) -> bool:
    return os.path.basename(os.path.dirname(os.path.dirname(rule_file))) == SHARED


def read_rule(name: str, table: Table, subjects: Json, tried: bool = True) -> tuple[str, Rule]:
    on = next((str(value).strip().lower() for key, value in table.content.items() if key.lower() == "on"), "")
    subject = table.choice("on", on, subjects, "subject") if on else ""
    own = _OF_CODE if subject == "code" else _EXAMPLES | (_OF_CONDUCT if subject in CONDUCT else {})
    table = Table(table.file, listed(table.content, "after", "without"), *table.keys)
    values = table.read(_FIELDS | own, ("on", "message", *(key for key in _EXAMPLES if key in own)))
    blank = subjects[subject]
    rule = _of_any(name, subject, values, table, blank)
    if subject == "code":
        return subject, _of_code(rule, values, table)
    if subject in CONDUCT:
        rule = _of_conduct(rule, subject, values, table, subjects)
    for key, wanted in (("matches", True), ("passes", False)) if tried else ():
        for example in values[key]:
            if _fires(rule, subject, example, blank, Table(table.file, {}, *table.keys, key)) != wanted:
                table.fail(key, f"rule `{name}` {'misses' if wanted else 'matches'} its example {example!r}")
    return subject, rule


def _of_any(name: str, subject: str, values: Json, table: Table, blank: Json) -> Rule:
    when, unless = (read_conditions(table, key, values[key], blank) for key in ("when", "unless"))
    action = table.choice("action", values["action"], ACTIONS, "action")
    usual = "failed" if action == "stop" else "passed"
    outcome = table.choice("outcome", values["outcome"] or usual, MARKS, "outcome")
    override = values["override"] or _OVERRIDES.get(subject, "never")
    override = table.choice("override", override, ("ask", "allow", "never"), "override")
    rule = Rule(name, when, unless, action, outcome, values["message"], values["brief"], override, off=values["off"])
    fields = blank | ({"quote": "", "earlier": "", "times": 0} if subject in CONDUCT else {})
    try:
        rule.finding(Fact(subject, fields))
    except (KeyError, IndexError, ValueError, AttributeError, TypeError):
        table.fail("message", f"the message can name only {', '.join(f'{{{field}}}' for field in fields)}")
    return rule


def _of_conduct(rule: Rule, subject: str, values: Json, table: Table, subjects: Json) -> Rule:
    actor = table.choice("actor", values["actor"], ("", "main", "subagent"), "actor")
    if actor == "main" and CONDUCT[subject] == "stop" and not values["reason"].strip():
        table.fail("actor", "a rule at a stop also holds for subagents", "To spare them, say why in `reason`.")
    if values["ask"] and rule.action == "stop":
        table.fail("action", "a rule that asks a model can only advise", "Use `warn` or `note`.")
    keys = ("turn", "session", "message", *subjects[subject])
    return rule.replace(
        actor=actor,
        after=read_marks(table, "after", values["after"], subjects),
        without=read_marks(table, "without", values["without"], subjects),
        once=[table.choice("once", key, keys, "field") for key in values["once"]] or ["turn"] * bool(values["ask"]),
        ask=values["ask"],
        group=values["group"],
        cues=cues_of(subject, rule.when, values["hints"]),
    )


def _of_code(rule: Rule, values: Json, table: Table) -> Rule:
    """Such a rule names the vice that it judges. The built-in ones have their patterns in `packs/syntax`."""
    rule = rule.replace(
        when=[("vice", "any", [rule.id]), *rule.when],
        confirmed=table.choice("confirmed", values["confirmed"], ("", *ACTIONS), "action") or None,
        undermines=[table.choice("undermines", kind, _CLAIMS, "kind of claim") for kind in values["undermines"]],
        needs=[table.choice("needs", sign, _SIGNS, "sign") for sign in values["needs"]],
        excused_by=[table.choice("excused_by", act, _ACTS.split(), "act") for act in values["excused_by"]],
    )
    if table.file.startswith(packs.FOLDER):
        return rule
    # Only the module that reads code can try patterns, and it is too heavy to load for a project that has none.
    from nosayso.diff.examples import read_syntax

    return rule.replace(syntax=read_syntax(rule, values["syntax"], table))


def _fires(rule: Rule, subject: str, example: Any, blank: Json, place: Table) -> bool:
    """An example is a table of the fact's fields, or text for the first. One of conduct is played as a session."""
    if isinstance(example, dict):
        return rule.matches(Fact(subject, Table(place.file, example, *place.keys).read(blank))) and not rule.after
    if subject in CONDUCT:
        from nosayso.conduct.examples import fires

        return fires(rule, subject, example, place)
    return rule.matches(Fact(subject, blank | {next(iter(blank)): str(example)}))
