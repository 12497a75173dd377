"""What a check's command line will run, and that line with our arguments added."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from nosayso.kernel.check import Check, process
from nosayso.kernel.check.runners import Call, entry, identify, script_words, scripts, table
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
    steps = list(_steps(line, cwd, frozenset()))
    calls = tuple(call for call, _ in steps)
    names = {check.runner} if check.runner else {call.runner for call in calls}
    if any(not entry(name) or entry(name).get("wraps") for name in names):
        names = set(table()["runner"])
    runners = {name: runner for name, runner in table()["runner"].items() if name in names and "kind" not in runner}
    call, lead = steps[-1] if steps else (Call("", "", ()), None)
    last = {} if lead is None else runners.get(call.runner, {})
    return Plan(line, calls, runners if check.kind == "tests" else {}, last, lead or ())


def _steps(line: str, cwd: str, inside: frozenset[str]) -> Iterator[tuple[Call, tuple[str, ...] | None]]:
    """Each program that a line runs, with the words that would pass it an argument put after the line."""
    for argv in _commands(line):
        call = identify(argv)
        words = script_words(call) if call.runner == "script" else []
        script = scripts(cwd).get(words[0]) if words and words[0] not in inside else None
        open_ended = argv[-1] == line.split()[-1].strip("'\"")
        if script is None:
            direct = identify(words) if words and call.program != "npm" else call
            yield direct if entry(direct.runner) else call, () if open_ended else None
            continue
        passing = () if "--" in call.args else tuple(table()["managers"][call.program].split())
        for inner, lead in _steps(script, cwd, inside | {words[0]}):
            yield inner, (*passing, *lead) if open_ended and lead is not None else None


def _commands(line: str) -> list[list[str]]:
    import shlex

    parts = [
        shlex.split(part)
        for part in re.split(r"&&|\|\|?|;|\n", line)
        if part.count('"') % 2 == part.count("'") % 2 == 0
    ]
    return [argv for part in parts if (argv := [w for w in part if not re.match(r"[A-Z_]+=", w)])]


def _unwatched(line: str, cwd: str) -> str:
    """A script that would watch for changes is run by its text, without that option."""
    commands = _commands(line)
    if len(commands) == 1 and (call := identify(commands[0])).runner == "script":
        name, *rest = script_words(call) or [""]
        if WATCH.search(script := scripts(cwd).get(name, "")):
            line = f"{script} {_words(rest)}".strip()
    return WATCH.sub("", line)


def _dotted(path: str, cwd: str) -> str:
    return "./" + os.path.relpath(path, cwd).replace(os.sep, "/")


def _words(args: Sequence[str]) -> str:
    return " ".join(map(process.quote, args))
