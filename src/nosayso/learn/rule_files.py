"""Rules as a person names them on a command line: to be drafted, tried on their examples, or replayed."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import Any

import tomlkit

from nosayso.kernel import packs, policy
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside, write_whole
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.kernel.rule import Rule
from nosayso.kernel.rulebook import Rulebook, read_rule, read_rules, tables_in
from nosayso.kernel.shell.command import program_name
from nosayso.kernel.table import Table
from nosayso.learn import rule_text

SAMPLE = """\
off = true
on = "command" # Or path, lines, call, result, prompt, reply, git.
when = { program = "npm", args = "publish" }
without = { on = "result", when = { passed = "tests" }, until = "edit" }
action = "stop" # Or note, warn.
message = "Run the tests before `{text}`."
matches = ["npm publish", [{ run = "npm test" }, { edit = "index.js" }, { run = "npm publish" }]]
passes = ["echo npm publish", [{ run = "npm test" }, { run = "npm publish" }]]
"""


def chosen(project: Project, names: Sequence[str], off_too: bool = False) -> Rulebook:
    """Each with the action that the project gives it, and marked `off` if it is not in force."""
    in_force = policy.load(project)
    if in_force.problem:
        raise Problem(in_force.problem)
    known = {name: (on, rule.replace(off=True)) for name, (on, rule) in read_rules(_files(project)).items()}
    known |= {fields["id"]: (on, Rule(**fields)) for on, many in in_force.rules.items() for fields in many}
    rules = {name: pair for name, pair in known.items() if not names and (off_too or not pair[1].off)}
    for name in names:
        rules |= read_rules([name]) if _is_file(name, known) else {name: known[_known(name, known)]}
    return rules


def try_examples(project: Project, names: Sequence[str], built_in: bool) -> dict[str, str]:
    """What is wrong with each rule, if anything."""
    known = list(tables_in(_files(project)))
    tables, subjects = dict(reversed(known)), packs.parse(packs.path("facts"))
    tried = [(name, table) for name, table in known if built_in or not (names or table.file.startswith(packs.FOLDER))]
    for name in names:
        tried += tables_in([name]) if _is_file(name, tables) else [(name, tables[_known(name, tables)])]
    faults = {}
    for name, table in tried:
        try:
            if (name, table) in known and tables[name] is not table:
                table.fail("", f"there is already a rule `{name}`", "Give this one another name.")
            read_rule(name, table, subjects)
            faults[name] = ""
        except Problem as error:
            faults[name] = str(error)
    return faults


def draft(project: Project, name: str, line: str, path: str, like: str, given: Json) -> tuple[str, str, bool]:
    """The file for a new rule, its text, and whether the rule is off."""
    if not project.configured:
        raise Problem("rules are read from beside a config, and this project has none. Run `nosayso init` first.")
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", name):
        raise Problem(f"{name!r} is no name for a rule. Use small letters, digits and hyphens.")
    file = os.path.join(os.path.dirname(project.config), "rules", f"{name}.toml")
    tables = dict(tables_in(_files(project)))
    if name in tables or os.path.lexists(file):
        raise Problem(f"there is already a rule or a file `{name}`. Choose another name.")
    if line or path:
        if not given["message"]:
            raise Problem("give --message: it tells the agent why, and what to do instead.")
        rule = _on_command(line) if line else _on_path(path)
    else:
        rule = _copy(tables[_known(like, tables)]) if like else {}
    document = tomlkit.parse(rule_text.written(name, rule) if rule else f"[rules.{name}]\n{SAMPLE}")
    rules: Any = document["rules"]
    given = given | {"message": rule_text.plain(given["message"] or "")}
    rules[name].update({key: value for key, value in given.items() if value})
    text = tomlkit.dumps(document).encode(errors="replace").decode()
    try:
        return file, text, rule_text.read(name, text)[1].off
    except Problem as error:
        raise Problem(f"{str(error).partition(': ')[2]} Write {os.path.basename(file)} by hand.") from error


def save(project: Project, file: str, text: str) -> None:
    inside(project, os.path.dirname(file)).mkdir(parents=True, exist_ok=True)
    write_whole(file, text.encode())


def _on_command(line: str) -> Json:
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if sys.platform == "win32" else "\\"  # There a backslash parts a path.
    try:
        program, *args = words
    except ValueError:
        raise Problem(f"{line!r} is not a program with arguments. Check its quotes.") from None
    if any(word.endswith(";") or re.fullmatch(r"\d?[|&<>]+\d?", word) for word in (program, *args)):
        raise Problem(f"a rule meets one command of a line at a time, and {line!r} is more. Give a program and words.")
    when, typed = rule_text.running(program_name(program), args), shlex.join([program, *args])
    return rule_text.stopping("command", when, "", [typed, f"cd sub && {typed}"], [f"echo {typed}"])


def _on_path(pattern: str) -> Json:
    pattern = pattern.replace("\\", "/").removeprefix("./")
    example = re.sub(r"\*+|\?", "x", re.sub(r"\[(\w).*?\]", r"\1", pattern)).lstrip("/")
    example += "file" * pattern.endswith("/")
    when = {"path": {"glob": pattern}, "action": "write"}
    return rule_text.stopping("path", when, "", [example], [[{"read": example}]])


def _copy(table: Table) -> Json:
    if table.content.get("on") == "code":
        raise Problem("a rule on code cannot be copied. docs/vices.md shows how to write one.")
    return {"off": True} | {key: value for key, value in table.content.items() if key.lower() != "off"}


def _files(project: Project) -> list[str]:
    return policy.rule_files(project.config if project.configured else "")


def _is_file(name: str, rules: Collection[str]) -> bool:
    return name not in rules and os.path.isfile(name)


def _known(name: str, rules: Collection[str]) -> str:
    if name not in rules:
        close = get_close_matches(name.lower(), rules, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else "`nosayso rule test --built-in --json` lists them."
        raise Problem(f"there is no rule or file `{name}`. {hint}")
    return name
