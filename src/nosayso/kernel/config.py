"""Reads `.nosayso/config.toml` over the team's and over its profile. All that can be wrong is found here, once."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import ACTIONS
from nosayso.kernel.globs import compile_globs
from nosayso.kernel.lean import Json
from nosayso.kernel.policy import VICE_LISTS, layers
from nosayso.kernel.rule import CONDUCT, Rule, standing_cues
from nosayso.kernel.rulebook import Rulebook, read_rules
from nosayso.kernel.screens import read_screens
from nosayso.kernel.table import Table
from nosayso.kernel.write_policy import GUARDED, read_write_policy

KINDS = ("tests", "lint", "types")
RUN_BY = ("nosayso", "agent")
LONGEST_BUDGET = 1200
"""Seconds. The stop hook's own time limit leaves room for this and for the runs that follow a failure."""
_TABLES = ("checks", "gate", "rules", "write", "roles", "visual")


def read_policy(file: str, rule_files: Sequence[str]) -> Json:
    """The fields of a `Policy`."""
    return _read_layers(layers(file), rule_files)


def _read_layers(files: Sequence[str], rule_files: Sequence[str]) -> Json:
    """A fault is blamed on the topmost file only if what lies under it is sound."""
    book = read_rules(rule_files)
    content: Json = {}
    for file in files:
        content = _laid_over(content, packs.parse(file))
    try:
        return _read(Table(files[-1] if files else "", content), book)
    except Problem:
        if files[:-1]:
            _read_layers(files[:-1], rule_files)
        raise


def _laid_over(under: Json, over: Json, table: str = "") -> Json:
    """Key by key, in any letter case. The lists of files that are guarded add up."""
    merged, names = dict(under), {key.lower(): key for key in under}
    for key, value in over.items():
        old = merged.get(name := names.get(key.lower(), key))
        if isinstance(old, dict) and isinstance(value, dict):
            value = _laid_over(old, value, key.lower())
        elif table == "write" and key.lower() in GUARDED and old and isinstance(value, list | str):
            value = [item for side in (old, value) for item in ([side] if isinstance(side, str) else side)]
        merged[name] = value
    return merged


def _read(config: Table, book: Rulebook) -> Json:
    profiles, file = packs.load("profiles"), config.file
    modules = [key for key, value in profiles["standard"].items() if isinstance(value, dict) and key not in _TABLES]
    top = config.read_file(packs.load("tables")["top"] | {name: {} for name in (*_TABLES, *modules)})
    name = config.choice("profile", top["profile"], profiles, "profile")
    profile = _flatten(profiles, name)
    gate_table = Table(file, top["gate"], "gate")
    gate = gate_table.read(profile["gate"])
    if not 0 < gate["budget"] <= LONGEST_BUDGET:
        gate_table.fail("budget", f"`budget` must be above 0 and at most {LONGEST_BUDGET} seconds")
    checks = [_read_check(check, table) for check, table in config.tables("checks", top["checks"])]
    settings = {module: _read_settings(Table(file, top[module], module), profile[module], book) for module in modules}
    rules = _rules(book, Table(file, profile["rules"] | top["rules"], "rules"), profile["strictest"])
    return gate | {
        "profile": name,
        "prose": compile_globs(gate_table.patterns("prose", gate["prose"])),
        "write": read_write_policy(config, top["write"], top["roles"]),
        "interface": compile_globs(gate_table.patterns("interface", gate["interface"])),
        "screens": read_screens(Table(file, top["visual"], "visual")),
        "settings": settings,
        "check_tables": checks,
        "check_globs": {check["name"]: compile_globs(check["paths"]) for check in checks},
        "rules": rules,
        "cues": standing_cues(Rule(**fields) for subject in CONDUCT for fields in rules.get(subject, ())),
    }


def salvage_policy(files: Sequence[str], rule_files: Sequence[str]) -> Json:
    """`read_policy`, less the files that are broken, so that one typo does not lift every other rule."""
    try:
        return _read_layers(files, rule_files)
    except Problem as error:
        sound: list[str] = []
        for rule_file in rule_files:
            with suppress(Problem):
                read_rules([*sound, rule_file])
                sound.append(rule_file)
        for kept in (files, files[:-1], files[1:]):
            folders = {packs.FOLDER, *map(os.path.dirname, files if files[-1:] == kept[-1:] else kept)}
            with suppress(Problem):
                beside = [file for file in sound if os.path.dirname(os.path.dirname(file)) in folders]
                return _read_layers(kept, beside) | {"problem": str(error)}
        return read_policy("", [file for file in sound if file.startswith(packs.FOLDER)]) | {"problem": str(error)}


def _flatten(profiles: Json, name: str) -> Json:
    own: Json = profiles[name]
    base = _flatten(profiles, own["extends"]) if "extends" in own else {}
    tables = ["rules", *(key for key, value in own.items() if isinstance(value, dict))]
    return base | own | {key: base.get(key, {}) | own.get(key, {}) for key in tables}


def _read_settings(table: Table, defaults: Json, book: Rulebook) -> Json:
    values, vices = table.read(defaults), [name for name, (subject, _) in book.items() if subject == "code"]
    for key in map(str.lower, table.content):
        if (VICE_LISTS.get(key),) == table.keys:
            values[key] = [table.choice(key, name, vices, "vice") for name in values[key]]
    return values


def _read_check(name: str, table: Table) -> Json:
    values = table.read(packs.load("tables")["checks"], required=["run"])
    for key in ("run", "affected"):
        if "\xa0" in values[key]:
            table.fail(key, f"`{key}` has a no-break space, which a shell takes for a letter", "Type it again.")
    kind = values["kind"] or next((kind for kind in KINDS if name.lower().endswith(kind)), "tests")
    return values | {
        "name": name,
        "kind": table.choice("kind", kind, KINDS, "kind"),
        "by": table.choice("by", values["by"], RUN_BY, "`by` value"),
        "dir": table.folder("dir", values["dir"]),
        "paths": tuple(table.patterns("paths", values["paths"])),
    }


def _rules(rules: Rulebook, overrides: Table, strictest: str) -> dict[str, list[Json]]:
    actions = {name: "off" if rule.off else str(rule.action) for name, (_, rule) in rules.items()}
    for key, action in overrides.content.items():
        name = key if key in rules else overrides.choice(key, key, rules, "rule")
        subject, rule = rules[name]
        choice = overrides.choice(key, action, (*ACTIONS, "on", "off"), "action")
        actions[name] = rule.action if choice == "on" else choice
        rules[name] = subject, rule if choice == "on" else rule.replace(confirmed=None)
    by_subject: dict[str, list[Json]] = {}
    for name, (subject, rule) in rules.items():
        if actions[name] != "off":
            action = min(actions[name], strictest, key=ACTIONS.index)
            outcome = "failed" if actions[name] == "stop" and rule.outcome == "passed" else rule.outcome
            confirmed = min(str(rule.confirmed), strictest, key=ACTIONS.index) if rule.confirmed else None
            rule = rule.replace(action=action, outcome=outcome, confirmed=confirmed, off=False)
            by_subject.setdefault(subject, []).append(_without_defaults(rule))
    return by_subject


def _without_defaults(rule: Rule) -> Json:
    """Each hook loads every rule."""
    return {name: value for name, value in rule.fields().items() if value or not hasattr(Rule, name)}
