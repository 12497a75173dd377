"""Reads rule files. A rule is refused unless it agrees with its own examples."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from nosayso.kernel import packs, plugins
from nosayso.kernel.finding import ACTIONS, MARKS
from nosayso.kernel.globs import compile_globs
from nosayso.kernel.lean import Json
from nosayso.kernel.rule import TESTS, Fact, Rule, command_values
from nosayso.kernel.table import Table

if TYPE_CHECKING:
    from nosayso.kernel.rule import Condition

_FIELDS: Json = {"on": "", "when": {}, "unless": {}, "action": "warn", "outcome": "", "message": "", "brief": ""}
_FIELDS |= {"override": ""}
_OVERRIDES = {"harm": "ask", "breach": "ask", "command": "allow", "path": "allow"}
"""The usual one, by subject. A team's rule on a command is there for the model to read, so nobody is asked."""
_EXAMPLES: Json = {"matches": [], "passes": []}
_OF_CODE: Json = {"confirmed": "", "undermines": [], "needs": [], "excused_by": [], "syntax": {}}
_CLAIMS = ("tests", "lint", "types", "fixed", "done", "changed", "added-tests")
_SIGNS = ("alone", "named", "fault", "instead", "idle", "carries")
_ACTS = "removed skipped edited renamed mocked suppressed swallowed stubbed special-cased configured"


def read_rules(files: Iterable[str]) -> dict[str, tuple[str, Rule]]:
    """Each rule, by id, with its subject. No file can replace a rule of an earlier one."""
    subjects = packs.parse(packs.path("facts"))
    rules: dict[str, tuple[str, Rule]] = {}
    for file in files:
        document = Table.of(file)
        for name, table in document.tables("rules", document.read_file({"rules": {}})["rules"]):
            if name in rules:
                table.fail("", f"there is already a rule `{name}`", "Give this one another name.")
            rules[name] = _read_rule(name, table, subjects)
    return rules


def _read_rule(name: str, table: Table, subjects: Json) -> tuple[str, Rule]:
    of_code = any(f"{key} {value}".lower() == "on code" for key, value in table.content.items())
    values = table.read(
        _FIELDS | (_OF_CODE if of_code else _EXAMPLES), ("on", "message", *(() if of_code else _EXAMPLES))
    )
    subject = table.choice("on", values["on"], subjects, "subject")
    blank = subjects[subject]
    when, unless = (_conditions(table, key, values[key], blank) for key in ("when", "unless"))
    action = table.choice("action", values["action"], ACTIONS, "action")
    usual = "failed" if action == "stop" else "passed"
    outcome = table.choice("outcome", values["outcome"] or usual, MARKS, "outcome")
    override = values["override"] or _OVERRIDES.get(subject, "never")
    override = table.choice("override", override, ("ask", "allow", "never"), "override")
    rule = Rule(name, when, unless, action, outcome, values["message"], values["brief"], override)
    try:
        rule.finding(Fact(subject, blank))
    except (KeyError, IndexError, ValueError, AttributeError):
        table.fail("message", f"the message can name only {', '.join(f'{{{field}}}' for field in blank)}")
    if of_code:
        return subject, _of_code(rule, values, table)
    for key, wanted in (("matches", True), ("passes", False)):
        for example in values[key]:
            facts = [Fact(subject, blank | stated) for stated in _stated(example, subject, blank, table, key)]
            if any(map(rule.matches, facts)) != wanted:
                table.fail(key, f"rule `{name}` {'misses' if wanted else 'matches'} its example {example!r}")
    return subject, rule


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
    return rule.replace(syntax=plugins.imported("nosayso.diff.examples").read_syntax(rule, values["syntax"], table))


def _stated(example: Any, subject: str, blank: Json, table: Table, key: str) -> list[Json]:
    """An example is a table of the fact's fields, or text: a command line, or else the fact's first field."""
    if isinstance(example, dict):
        return [Table(table.file, example, *table.keys, key).read(blank)]
    return command_values(str(example)) if subject == "command" else [{next(iter(blank)): str(example)}]


def _conditions(table: Table, key: str, content: Json, blank: Json) -> list[Condition]:
    conditions = []
    for spelled, tests in content.items():
        field = table.choice(key, spelled, blank, "field")
        for test, wanted in (tests if isinstance(tests, dict) else {"any": tests}).items():
            test = table.choice(key, test, TESTS, "test")
            wanted = wanted if isinstance(wanted, list) else [wanted]
            try:
                wanted = compile_globs(wanted) if test == "glob" else wanted
                TESTS[test]([""] if isinstance(blank[field], list) else [blank[field]], wanted)
            except (re.error, TypeError, ValueError, IndexError) as error:
                table.fail(key, f"`{test}` cannot be used on `{field}` like this ({error})")
            conditions.append((field, test, wanted))
    return conditions
