"""What a check's command line will run, and that line with our arguments added."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from nosayso.checks.runners import Call, entry, identify, script_words, scripts, table
from nosayso.checks.steps import configured_steps, parsed
from nosayso.kernel import process
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record

WATCH = re.compile(r" --watch(?:All)?(?:=true)?(?= |$)")


class Plan(Record):
    line: str
    calls: tuple[Call, ...]
    runners: dict[str, Json]
    """The entries whose output may turn up."""
    last: Json
    """The entry that would receive arguments put at the end of the line, if any would."""
    lead: tuple[str, ...]
    """What must come before those arguments to carry them there."""

    def has(self, trait: str) -> bool:
        return any(entry(call.runner).get(trait) for call in self.calls)

    @property
    def limit(self) -> str:
        """How the run can be held to some files, if it can."""
        how: str = self.last.get("limit", "")
        if how == "folders" and self.last["everything"] not in self.line.split():
            return ""
        ways = {runner.get("limit") for runner in self.runners.values()}
        return how or ("probe" if ways == {"probe"} else "")

    def command(self, paths: Sequence[str], cwd: str, reports: str) -> str:
        line, args = self.line, [arg.format(reports=reports) for arg in self.last.get("args", ())]
        args = [arg for arg in args if not any(arg in call.args for call in self.calls)]
        if paths and self.limit == "folders":
            folders = sorted({path if os.path.isdir(path) else os.path.dirname(path) for path in paths})
            line = line.replace(self.last["everything"], _words([_dotted(folder, cwd) for folder in folders]))
        elif self.limit == "files":
            args += [_dotted(path, cwd) for path in paths]
        if args and not self.lead and " -- " in line and self.calls[-1].args.count("--"):
            before, _, after = line.rpartition(" -- ")
            return f"{before} {_words(args)} -- {after}"
        return f"{line} {_words([*self.lead, *args])}" if args else line


def plan(check: Check, root: str) -> Plan:
    cwd, line = os.path.join(root, check.dir), check.run.strip()
    if check.runner and not entry(check.runner):
        known = ", ".join(table()["runner"])
        raise Problem(f'[checks.{check.name}] has runner = "{check.runner}". Remove it, or use one of: {known}.')
    line = _unwatched(line, cwd)
    steps = configured_steps(line, cwd)
    calls = tuple(step.call for step in steps)
    names = {check.runner} if check.runner else {call.runner for call in calls}
    if any(not entry(name) or entry(name).get("wraps") for name in names):
        names = set(table()["runner"])
    runners = {name: runner for name, runner in table()["runner"].items() if name in names and "kind" not in runner}
    lead = steps[-1].lead if steps else None
    last = {} if lead is None else runners.get(calls[-1].runner, {})
    return Plan(line, calls, runners if check.kind == "tests" else {}, last, lead or ())


def _unwatched(line: str, cwd: str) -> str:
    """A script that would watch for changes is run by its text, without that option."""
    commands = parsed(line)
    if len(commands) == 1 and commands[0].argv and (call := identify(commands[0].argv)).runner == "script":
        name, *rest = script_words(call) or [""]
        if WATCH.search(script := scripts(cwd).get(name, "")):
            line = f"{script} {_words(rest)}".strip()
    return WATCH.sub("", line)


def for_cmd(line: str) -> str:
    """A config is shared between systems. cmd.exe takes the `/` in a program's path for the start of an option."""

    def native(word: re.Match[str]) -> str:
        path = re.sub(r"(?<![\w-])(v?env)/bin/", r"\1/Scripts/", word["path"] or "")
        return word["before"] + path.replace("/", "\\") if path else word[0]

    return re.sub(r'"[^"]*"|(?P<before>(?:^|[&|])\s*(?:cd +)?)(?P<path>[\w.@-]+/[\w./@-]*)', native, line)


def _dotted(path: str, cwd: str) -> str:
    return "./" + os.path.relpath(path, cwd).replace(os.sep, "/")


def _words(args: Sequence[str]) -> str:
    return " ".join(map(process.quote, args))
