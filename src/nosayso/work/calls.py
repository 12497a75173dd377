"""What a session's tool calls did, gathered from its ledger."""

from __future__ import annotations

import os

from nosayso.kernel import shell
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.project import find

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.kernel.ledger import Ledger
    from nosayso.kernel.project import Project

KEPT = 40
RECENT_BYTES = 1 << 20
PULL_REQUESTS = (("gh", "pr", "create"), ("gh", "pr", "new"), ("gh", "pr", "ready"), ("glab", "mr", "create"))


class Call(Record):
    """A call that may have written files."""

    actor: str
    start: float
    end: float | None = None
    paths: Sequence[str] = ()
    """Real paths that it is known to write."""
    writers: int = 0
    """How many of its commands could write anywhere, not counting checks."""
    broad: bool = False
    """It is not limited to `paths`."""
    vague: bool = False
    """Nobody saw it end: it was declined, interrupted, or left running."""
    background: bool = False


class History(Record):
    """What is remembered of a session's calls once their records have been read."""

    offset: int = 0
    running: dict[str, Json] | None = None
    runs: Sequence[Json] = ()
    """`AgentRun` fields, the latest last."""
    writers: Sequence[str] = ()
    """The actors that did more than read."""
    written: Sequence[str] = ()
    """The last few paths that calls named for writing."""
    outward: bool = False
    """Some call may have changed something that the tree does not show."""
    git_elsewhere: bool = False
    """Some call may have committed or pushed where this repository's refs do not show it."""


def writing_commands(line: str, dialect: str) -> list[shell.Command] | None:
    """The commands of a line that may change something. None if it cannot be read."""
    try:
        return [command for command in shell.commands(line, None, dialect) if not shell.reads_only(command)]
    except shell.Unreadable:
        return None


def shares_work(command: shell.Command) -> bool:
    """Whether it pushes commits or opens a pull request."""
    args = command.argv[1:]
    if {"--dry-run", "--delete", "--help"}.intersection(args):
        return False
    if command.program == "git":
        from nosayso.kernel.shell.wrappers import leading_options, table

        rest = leading_options(args, table()["rules"]["git"]["values"])[1]
        return "push" in rest[:1] and not {"-n", "-d"}.intersection(rest)
    return (command.program, *args[:2]) in PULL_REQUESTS


def gather(project: Project, history: History, records: Iterable[Json]) -> tuple[History, list[Call]]:
    """The history after some more records, and the calls that were running at any time during them."""
    reader = _Reader(project, history)
    for record in records:
        if step := getattr(reader, f"on_{record['kind']}", None):
            step(record)
    calls = reader.calls
    history = history.replace(
        running={key: call.fields() for key, call in calls.items() if call.end is None},
        runs=reader.runs[-KEPT:],
        writers=sorted({*history.writers, *(call.actor for call in calls.values() if call.paths or call.writers)}),
        written=[*history.written, *(path for call in calls.values() for path in call.paths)][-KEPT:],
        outward=history.outward or any(count > 0 for count in reader.outward.values()),
        git_elsewhere=history.git_elsewhere or reader.git_elsewhere,
    )
    return history, list(calls.values())


def recent_calls(project: Project, ledger: Ledger) -> list[Call]:
    """Those of the last few thousand records."""
    return gather(project, History(), ledger.records(max(0, ledger.size() - RECENT_BYTES)))[1]


class _Reader:
    def __init__(self, project: Project, history: History) -> None:
        self.top = project.replace(root=project.top or project.root)
        self.calls = {key: Call(**fields) for key, fields in (history.running or {}).items()}
        self.runs = list(history.runs)
        self.outward: dict[str, int] = {}
        self.git_elsewhere = self.stashed = False

    def on_call(self, record: Json) -> None:
        key, call = record.get("call", ""), Call(record.get("actor", ""), record["time"])
        if key in self.calls:  # Where an agent gives no ids, the same call made again has the same one.
            earlier = f"{key} {record['time']}"
            self.calls[earlier], self.outward[earlier] = self.calls.pop(key), self.outward.pop(key, 0)
        if record.get("action") == "write":
            self.calls[key] = call.replace(paths=[os.path.realpath(path) for path in record.get("paths", ())])
            self.outward[key] = any(self.top.relative(path) is None for path in record.get("paths", ()))
        elif record.get("action") == "mcp" and not record.get("text"):
            self.calls[key] = call.replace(broad=True, writers=1)
            self.outward[key] = self.git_elsewhere = True
        elif (
            record.get("action") in ("shell", "mcp")
            and (commands := writing_commands(record.get("text", ""), record.get("dialect", ""))) != []
        ):
            cwd = record.get("cwd", "")
            paths = [path for command in commands or () for path in _written_by(command, cwd)]
            self.calls[key] = call.replace(broad=True, writers=len(commands) if commands else 1, paths=paths)
            stashes = {(*c.argv[2:3], "push")[0] for c in commands or () if c.argv[:2] == ("git", "stash")}
            self.stashed |= bool(stashes - {"pop", "apply", "drop"})
            if stashes & {"pop", "apply"} and not self.stashed:  # It may be anybody's stash.
                self.calls[key] = self.calls[key].replace(writers=0)
            self.outward[key] = sum(not shell.stays_local(command) for command in commands) if commands else 1
            self.outward[key] += any(self.top.relative(path) is None for path in paths)
            self.git_elsewhere |= any(self._is_git_elsewhere(command, cwd) for command in commands or ())

    def on_result(self, record: Json) -> None:
        if call := self.calls.get(key := record.get("call", "")):
            going_on = {"vague": True, "background": True}
            ended = {"end": record["time"], "vague": False}
            self.calls[key] = call.replace(**going_on | {"end": None} if record.get("background") else ended)

    def on_verdict(self, record: Json) -> None:
        """A call that was stopped runs only if the person says so, and then its result ends it again."""
        if record.get("blocked") and record.get("on") == "call" and (call := self.calls.get(record.get("call", ""))):
            self.calls[record.get("call", "")] = call.replace(end=record["time"], vague=True)

    def on_ran(self, record: Json) -> None:
        if call := self.calls.get(key := record.get("call", "")):
            self.calls[key] = call.replace(writers=max(0, call.writers - 1))
            self.outward[key] = self.outward.get(key, 0) - 1
        self.runs.append(record["run"] | {"seconds": call.end - call.start if call and call.end else 0})

    def on_stop(self, record: Json) -> None:
        if not record.get("background"):
            self._close(record, background_too=True)

    def on_prompt(self, record: Json) -> None:
        if record.get("human"):
            self._close(record, background_too=False)

    def _close(self, record: Json, background_too: bool) -> None:
        for key, call in self.calls.items():
            if call.end is None and call.actor == record.get("actor", "") and (background_too or not call.background):
                self.calls[key] = call.replace(end=record["time"], vague=True)

    def _is_git_elsewhere(self, command: shell.Command, cwd: str) -> bool:
        arguments = command.argv[1:]
        if command.program != "git" or not {"commit", "push"} & set(arguments):
            return False
        if command.cwd is None or ("push" in arguments and any("://" in a or "@" in a for a in arguments)):
            return True
        folder = os.path.join(cwd, command.cwd, arguments[1] if arguments[0] == "-C" else "")
        return find(folder).top != self.top.root


def _written_by(command: shell.Command, cwd: str) -> list[str]:
    """The files that a plain file command names. Those that git or an unknown program names may only be read."""
    names = [redirect.target for redirect in command.redirects if redirect.writes]
    if command.program != "git" and shell.stays_local(command):
        names += [argument for argument in command.argv[1:] if not argument.startswith("-")]
    plain = [name for name in names if "\0" not in name and len(name) < 1000]
    return [os.path.realpath(os.path.join(cwd, command.cwd or "", name)) for name in plain]
