"""The config's JSON Schema, drawn from the packs that hold its defaults and from their comments."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from pathlib import Path

from nosayso.flow.routes import SIZES
from nosayso.harnesses.headless import EFFORTS
from nosayso.install.changes import Plan
from nosayso.kernel import config, packs, policy, screens, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside
from nosayso.kernel.finding import ACTIONS, one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.project import CONFIG, SCHEMA, Project
from nosayso.kernel.rulebook import Rulebook, read_rules
from nosayso.kernel.write_policy import TIERS
from nosayso.review.run import FEWEST_TOKENS
from nosayso.teach.settings import CHECKS

DIRECTIVE = f"#:schema ./{Path(SCHEMA).name}"
"""Taplo and Tombi read it in the comments that open a file, and take the path from that file's folder."""
_TYPES = {bool: "boolean", int: "number", str: "string"}


def of(project: Project) -> Json:
    """In draft 7, which Taplo and Tombi both know. It has the usual letter case only, though nosayso takes any."""
    book, standard = read_rules(policy.rule_files(project.config)), packs.load("profiles")["standard"]
    notes, limits = _comments("profiles") | _comments("tables"), _limits(book)
    defaults = {name: table for name, table in standard.items() if isinstance(table, dict)} | packs.load("tables")
    tables = {
        name: _table({key: _setting(value, notes[name, key], limits.get((name, key))) for key, value in table.items()})
        for name, table in defaults.items()
    }
    tables["checks"]["required"] = ["run"]
    for name in ("checks", "roles"):
        tables[name] = {"type": "object", "additionalProperties": tables[name]}
    action = _one_of([*ACTIONS, "on", "off"])
    tables["rules"] = _table({name: {"description": _about(name, book)} | action for name in book})
    top = tables.pop("top")["properties"]
    top |= {name: {"description": notes[name, ""]} | table for name, table in tables.items()}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": CONFIG} | _table(top)


def beside_config(project: Project) -> Plan:
    """The schema's file, and the line that leads an editor to it."""
    plan, file = Plan(), inside(project, CONFIG)
    if (text := plan.read(file)) is None:
        raise Problem(f"{project.root} has no {CONFIG}. Run `nosayso init` first.")
    plan.set(inside(project, SCHEMA), json.dumps(of(project), separators=(",", ":")) + "\n")
    mark, end = "\ufeff" * text.startswith("\ufeff"), "\r\n" if "\r\n" in text else "\n"
    named, count = re.subn(r"(?m)^#:schema [^\r\n]*", DIRECTIVE, text.removeprefix(mark), count=1)
    plan.set(file, mark + (named if count else f"{DIRECTIVE}{end}{end}{named}"))
    return plan


def _limits(book: Rulebook) -> dict[tuple[str, str], Json]:
    """What a value must meet besides its type. For a list, what each item must."""
    profiles = packs.load("profiles")
    return {
        ("top", "version"): {"enum": [state.FORMAT]},
        ("top", "profile"): _one_of(profiles),
        ("checks", "run"): {"minLength": 1},
        ("checks", "kind"): _one_of(["", *config.KINDS]),
        ("checks", "by"): _one_of(config.RUN_BY),
        ("gate", "budget"): {"exclusiveMinimum": 0, "maximum": config.LONGEST_BUDGET},
        ("write", "tier"): _one_of(TIERS),
        ("roles", "tier"): _one_of(TIERS),
        ("visual", "width"): {"minimum": screens.NARROWEST, "maximum": screens.WIDEST},
        ("visual", "wait"): {"exclusiveMinimum": 0},
        ("edits", "stop"): _one_of(name for name, (subject, _) in book.items() if subject == "code"),
        ("flow", "size"): _one_of(SIZES),
        ("review", "effort"): _one_of(["", *EFFORTS]),
        ("review", "tokens"): {"minimum": FEWEST_TOKENS},
        ("review", "seconds"): {"exclusiveMinimum": 0},
        ("sync", "agents"): _one_of(profiles["standard"]["sync"]["agents"]),
        ("sync", "warn"): _one_of(CHECKS),
    }


def _comments(pack: str) -> dict[tuple[str, str], str]:
    """The comment on the line of each key, by table and key. A table's own is under "". tomllib drops them."""
    found, table = {}, ""
    for line in Path(packs.path(pack)).read_text("utf-8").splitlines():
        if head := re.match(r"\[(?:standard\.)?([\w-]+)\]", line):
            table = head[1]
        if note := re.match(r"(?:(\w+) =|\[).*? # (.*)", line):
            found[table, note[1] or ""] = note[2]
    return found


def _setting(default: object, note: str, limit: Json | None) -> Json:
    """One text may stand for a list of one."""
    one = {"type": _TYPES.get(type(default), "string")} | (limit or {})
    shape = {"anyOf": [{"type": "array", "items": one}, one]} if isinstance(default, list) else one
    return {"description": note} | shape | ({} if default == "" else {"default": default})


def _about(name: str, book: Rulebook) -> str:
    rule = book[name][1]
    return f"Usually {'off' if rule.off else rule.action}. It says: {one_line(rule.message, 200)}"


def _table(properties: Json) -> Json:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _one_of(choices: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(choices)}
