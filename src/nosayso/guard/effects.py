"""From a tool call to its effects. Nothing is executed to find them."""

from __future__ import annotations

import os

from nosayso.guard.arguments import is_dry_run, matches, name_of
from nosayso.guard.effect import Effect
from nosayso.guard.line import Line, is_unset, spec_of
from nosayso.guard.tables import table
from nosayso.kernel import shell
from nosayso.kernel.shell import Arg, wrappers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from nosayso.guard.runners import Elsewhere
    from nosayso.kernel.project import Project
    from nosayso.kernel.shell import Command

DEEPEST = 8
MOST_SCRIPTS = 1_000
TOP = ("$(git rev-parse --show-toplevel)", "`git rev-parse --show-toplevel`")


class Reader:
    """Follows one shell call into the scripts that it runs."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.effects: list[Effect] = []
        self.trail: list[str] = []
        """The commands that led to the script being read."""
        self.elsewhere: Elsewhere | None = None
        self.scripts = 0

    def read(self, text: str, folder: str | None, dialect: str = "posix", env: dict[str, Arg] | None = None) -> Line:
        variables = self.variables(folder)
        if "show-toplevel" in text and self.project.top:
            text = text.replace(TOP[0], "${GIT_TOP}").replace(TOP[1], "${GIT_TOP}")
        try:
            commands = self.commands(text, variables | (env or {}), dialect)
        except shell.Unreadable:
            from nosayso.guard.salvage import salvage

            commands, complete = salvage(text, variables, dialect)
            if self.trail and not complete:
                self.effects.append(Effect("unread", what="a script too large to follow", command=self.trail[0]))
            else:
                self.effects.append(Effect("unknown" if complete else "unjudged", command=text[:200]))
        line = Line(commands, folder, self.effects, text)
        for command in commands:
            self.command(line, command.replace(env=env | command.env) if env and not command.captured else command)
        return line

    def commands(self, text: str, variables: dict[str, str], dialect: str) -> list[Command]:
        """A first reading shows whether a second would learn from unset variables, or from the files that it tests."""
        commands = shell.commands(text, variables, dialect)
        targets = [word for command in commands if command.program == "cd" for word in command.argv if word.unknown]
        unset = {name: "" for word in targets for name in word.variables[:5] if is_unset(name, text)}
        if (_follows_true(text, dialect) or any(map(_may_settle_a_branch, commands))) and not self.elsewhere:
            from nosayso.guard.conditions import Deciding

            return Deciding(variables.get("PWD"), self.effects).commands(text, unset | variables, dialect)
        return shell.commands(text, unset | variables, dialect) if unset else commands

    def variables(self, folder: str | None) -> dict[str, str]:
        known = {name: os.environ[name] for name in table()["variables"].split() if name in os.environ}
        return known | ({"PWD": folder.replace(os.sep, "/"), "GIT_TOP": self.project.top} if folder else {})

    def command(self, line: Line, command: Command) -> None:
        if any(redirect.writes for redirect in command.redirects):
            from nosayso.guard.files import redirected

            self.add(command, redirected(line, command))
        if command.argv and not is_dry_run(command):
            line.cut = ""
            self.run(line, command)
            self.note_cut(line, command)

    def note_cut(self, line: Line, command: Command) -> None:
        if line.cut:
            self.add(command, [Effect("unread", what=line.cut)])

    def run(self, line: Line, command: Command) -> None:
        name = name_of(command.program)
        if _handles_data(command, name):
            from nosayso.guard import files, flow

            self.add(command, files.on_files(line, command))
            if spec_of(command).get("operands") != "show":  # A wide search or edit can lose nothing.
                self.note_cut(line, command)
            self.add(command, flow.printed(line, command))
            line.cut = ""
        self.add(command, _outside(line, command, name))
        if name == "git" and (not shell.reads_only(command) or "diff" in command.argv or "reflog" in command.argv):
            from nosayso.guard.git_effects import follow_git

            follow_git(self, line, command)
        if name in table()["interpreters"].split():
            from nosayso.guard.downloads import download_run

            self.add(command, download_run(line, command))
        if name in table()["sql"]:
            from nosayso.guard.sql import of_client

            self.add(command, of_client(line, command, table()["sql"][name], not self.elsewhere))
        if _may_run_code(command, name):
            from nosayso.guard.snippets import follow_code

            follow_code(self, line, command)
        if name in table()["tasks"] or name in wrappers.table()["shells"] or "/" in command.argv[0]:
            from nosayso.guard.scripts import follow_script

            if follow_script(self, line, command, name):
                return
        if name in table()["runners"]:
            from nosayso.guard.runners import follow_runner

            follow_runner(self, line, command, name)

    def add(self, command: Command, effects: Iterable[Effect]) -> None:
        for effect in list(effects):
            if seen := self.elsewhere.seen_from_here(effect) if self.elsewhere else effect:
                self.effects.append(seen.replace(command=_spelled(command), via=self.trail[0] if self.trail else ""))

    def enter(self, command: Command) -> bool:
        """Goes into the script that a command runs, unless there are too many. The caller pops the trail."""
        self.scripts += 1
        if len(self.trail) >= DEEPEST or self.scripts > MOST_SCRIPTS:
            what = f"over {MOST_SCRIPTS:,} scripts" if self.scripts > MOST_SCRIPTS else f"scripts over {DEEPEST} deep"
            is_again = _spelled(command) in self.trail  # A script that runs itself has been read.
            self.add(command, [Effect("unknown") if is_again else Effect("unread", what=what)])
            return False
        self.trail.append(_spelled(command))
        return True

    def follow(self, command: Command, text: str, folder: str | None, dialect: str = "posix") -> None:
        if self.enter(command):
            self.read(text, folder, dialect, command.env)
            self.trail.pop()


def _follows_true(text: str, dialect: str) -> bool:
    """The everyday `|| true` settles nothing, and is spared a second reading."""
    return dialect == "posix" and any(f"{word}||" in text.replace(" ", "") for word in ("true", ":"))


def _may_settle_a_branch(command: Command) -> bool:
    tests_file = command.program in ("[", "[[", "test") and not {"-e", "-f", "-d", "-s"}.isdisjoint(command.argv)
    return tests_file or command.program == "false"


def _may_run_code(command: Command, name: str) -> bool:
    """An awk that only picks fields is an everyday filter."""
    if name not in table()["inline"].split():
        return False
    return any("system" in word for word in command.argv) if name.endswith("awk") else command.argv[1:2] != ("-m",)


def _handles_data(command: Command, name: str) -> bool:
    """A filter that is given nothing but options, as in `| tail -20`, touches no file of its own."""
    spec = table()["programs"].get(name)
    if spec and spec.get("operands") == "show" and command.piped_from and not command.redirects:
        return not all(word.startswith("-") for word in command.argv[1:])
    return spec is not None


def _outside(line: Line, command: Command, name: str) -> Iterator[Effect]:
    for pattern, group in table()["patterns"].get(name, ()):
        if matches(pattern, command.argv[1:]):
            if group["kind"] == "reveal":
                from nosayso.guard.flow import followed

                yield from followed(line, command, Effect("show", what=group["what"]))
            elif not (group.get("spares_tests") and names_test_data(command)):
                folder = line.folder(command) or ""
                yield Effect(group["kind"], what=group["what"], safer=group.get("safer", ""), folder=folder)
            return


def names_test_data(command: Command) -> bool:
    """`shop_test`, `RAILS_ENV=test`, `--env=testing`."""
    names = [word for word in (*command.argv[1:], *command.env.values()) if " " not in word and len(word) < 300]
    parts = {part for name in names for part in name.lower().translate(dict.fromkeys(b"_-=/.:?", " ")).split()}
    return not parts.isdisjoint(("test", "testing", "testdb", "scratch")) and parts.isdisjoint(("prod", "production"))


def _spelled(command: Command) -> str:
    redirects = [f"{redirect.operator} {redirect.target}" for redirect in command.redirects if redirect.writes]
    return " ".join(word[:200] for word in (*command.argv[:20], *redirects[:2]))
