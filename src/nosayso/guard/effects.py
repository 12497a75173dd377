"""From a tool call to its effects. Nothing is executed to find them."""

from __future__ import annotations

import os

from nosayso.guard import files, flow
from nosayso.guard.arguments import ends, is_dry_run, is_known, matches, name_of, next_operands
from nosayso.guard.effect import Effect
from nosayso.guard.line import Line
from nosayso.guard.tables import table
from nosayso.kernel import shell
from nosayso.kernel.shell import Arg, wrappers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nosayso.kernel.project import Project
    from nosayso.kernel.shell import Command

DEEPEST = 8
MOST_SCRIPTS = 100
TOP = ("$(git rev-parse --show-toplevel)", "`git rev-parse --show-toplevel`")
TASK_RUNNERS = ("npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "make", "gmake", "just")
INLINE = ("python", "node", "perl", "ruby", "bun", "deno")
BEYOND_FILES = ("destroy", "publish", "download")
"""The kinds that count wherever a command runs."""


class Reader:
    """Follows one shell call into the scripts that it runs."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.effects: list[Effect] = []
        self.trail: list[str] = []
        """The commands that led to the script being read."""
        self.where = "here"
        self.scripts = 0

    def read(self, text: str, folder: str | None, dialect: str = "posix", env: dict[str, Arg] | None = None) -> None:
        variables = self.variables(folder)
        if "show-toplevel" in text and self.project.top:
            text = text.replace(TOP[0], "${GIT_TOP}").replace(TOP[1], "${GIT_TOP}")
        try:
            commands = shell.commands(text, variables | (env or {}), dialect=dialect)
        except shell.Unreadable:
            from nosayso.guard.salvage import salvage

            commands, complete = salvage(text, variables, dialect)
            too_many = Effect("unjudged", what="more destructive commands than can be judged", command=text[:200])
            self.effects.append(Effect("unknown", command=text[:200]) if complete or self.trail else too_many)
        line = Line(commands, folder, self.effects, text)
        for command in commands:
            self.command(line, command.replace(env=env | command.env) if env and not command.captured else command)

    def variables(self, folder: str | None) -> dict[str, str]:
        known = {name: os.environ[name] for name in table()["variables"].split() if name in os.environ}
        return known | ({"PWD": folder.replace(os.sep, "/"), "GIT_TOP": self.project.top} if folder else {})

    def command(self, line: Line, command: Command) -> None:
        self.add(command, files.redirected(line, command))
        if command.argv and not is_dry_run(command):
            self.run(line, command)

    def run(self, line: Line, command: Command) -> None:
        name = name_of(command.program)
        self.add(command, files.on_files(line, command))
        self.add(command, flow.printed(line, command))
        self.add(command, _outside(line, command, name))
        if name == "git" and not shell.reads_only(command):
            from nosayso.guard.git_effects import follow_git

            follow_git(self, line, command)
        if name in table()["interpreters"].split():
            self.add(command, flow.download_run(line, command))
        if name in table()["sql"]:
            from nosayso.guard.sql import of_client

            self.add(command, of_client(line, command, table()["sql"][name], self.where == "here"))
        if name in INLINE and (command.stdin or command.piped_from or any(w[:1] == "-" for w in command.argv[1:3])):
            from nosayso.guard.inline import commands_in

            self.follow_commands(line, command, commands_in(command, self.variables(line.start)))
        if (
            name in TASK_RUNNERS
            or name in wrappers.table()["shells"]
            or name in ("source", ".")
            or "/" in command.argv[0]
        ):
            from nosayso.guard.scripts import follow_script

            if follow_script(self, line, command, name):
                return
        self.through_runner(line, command, name)

    def add(self, command: Command, effects: Iterator[Effect]) -> None:
        for effect in list(effects):
            if self.where == "host" and effect.kind == "delete" and effect.deep:
                effect = _on_host(effect)
            if self.where == "here" or effect.kind in BEYOND_FILES:
                self.effects.append(effect.replace(command=_spelled(command), via=self.trail[0] if self.trail else ""))

    def follow(self, command: Command, text: str, folder: str | None) -> None:
        """Reads the text of a script that a command runs."""
        self.scripts += 1
        if len(self.trail) >= DEEPEST or self.scripts > MOST_SCRIPTS:
            self.add(command, iter([Effect("unknown")]))
            return
        self.trail.append(_spelled(command))
        self.read(text, folder, env=command.env)
        self.trail.pop()

    def follow_commands(self, line: Line, command: Command, commands: list[Command]) -> None:
        if len(self.trail) < DEEPEST:
            self.trail.append(_spelled(command))
            inner = Line(commands, line.start, self.effects, line.text)
            for one in commands:
                self.command(inner, one)
            self.trail.pop()

    def through_runner(self, line: Line, command: Command, name: str) -> None:
        """`npx`, `uv run`, `docker exec` and `ssh` run the first of their operands that is a known program."""
        args = command.argv[1:]
        for verbs, where in table()["runners"].get(name, ()):
            for end in ends(args, verbs.split())[:1]:
                outer, self.where = self.where, where if self.where == "here" else self.where
                self._inner(line, command, args[end:], where)
                self.where = outer
                return

    def _inner(self, line: Line, command: Command, args: Sequence[Arg], where: str) -> None:
        places = next_operands(args, 0)
        if where != "here" or command.program in ("flock", "cross-env", "su"):  # A host, a lock or a user comes first.
            places = [*places[command.program != "su" :], *next_operands(args, places[-1] + 1)] if places else []
        if "--" in args[:-1] and not any(is_known(args[at]) for at in places if at < args.index(Arg("--"))):
            places = [args.index(Arg("--")) + 1]
        for at in places:
            if command.program in ("ssh", "watch", "su") and is_known(args[at].partition(" ")[0].replace("cd", "sh")):
                self.follow(command, " ".join(args[at:]), line.folder(command) if where == "here" else "/remote")
                return
            if is_known(args[at]) and len(command.wrappers) < 20:
                if command.program in INLINE and args[at - 1] != "-m" and name_of(args[at]) not in table()["patterns"]:
                    return
                argv = (*args[at:], command.input) if command.program == "parallel" else tuple(args[at:])
                self.run(line, wrappers.peeled(command.replace(argv=argv, wrappers=(*command.wrappers, "runner"))))
                return


def _outside(line: Line, command: Command, name: str) -> Iterator[Effect]:
    for pattern, group in table()["patterns"].get(name, ()):
        if matches(pattern, command.argv[1:200]):
            if group["kind"] == "reveal":
                yield from flow.followed(line, command, Effect("show", what=group["what"]))
            elif not (group.get("spares_tests") and names_test_data(command)):
                yield Effect(
                    group["kind"], what=group["what"], safer=group.get("safer", ""), folder=line.folder(command) or ""
                )
            return


def names_test_data(command: Command) -> bool:
    """`shop_test`, `RAILS_ENV=test`, `--env=testing`."""
    names = [word for word in (*command.argv[1:], *command.env.values()) if " " not in word and len(word) < 300]
    parts = {part for name in names for part in name.lower().translate(dict.fromkeys(b"_-=/.:?", " ")).split()}
    return not parts.isdisjoint(("test", "testing", "testdb", "scratch")) and parts.isdisjoint(("prod", "production"))


def _on_host(effect: Effect) -> Effect:
    from nosayso.guard.places import is_output

    kept = [path for path in effect.paths if not path.startswith("/tmp/") and not is_output(os.path.basename(path))]
    what = f"{kept[0].removeprefix('/remote/')} on another machine" if kept else ""
    return Effect("destroy", what=what, safer="Leave that to the user.") if kept else effect


def _spelled(command: Command) -> str:
    redirects = [f"{redirect.operator} {redirect.target}" for redirect in command.redirects if redirect.writes]
    return " ".join(word[:200] for word in (*command.argv[:20], *redirects[:2]))
