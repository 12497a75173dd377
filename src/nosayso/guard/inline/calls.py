"""Carries out a script's calls as the `inline` pack describes them, by handing commands to the shell's walk."""

from __future__ import annotations

import posixpath

from nosayso.guard.inline.values import (
    CONTENT,
    ENVIRONMENT,
    FOUND,
    Handle,
    Name,
    blurred,
    concatenated,
    formatted,
    path_of,
    texts_of,
)
from nosayso.kernel.shell.command import Arg, derived, glued, unknown
from nosayso.kernel.shell.forms import filled, placed
from nosayso.kernel.shell.scope import Scope
from nosayso.kernel.shell.walk import Place, Walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from nosayso.guard.inline.values import Value
    from nosayso.kernel.shell import Command, Redirect


class Calls:
    """Each `do_` method is a verb of the pack."""

    def __init__(self, command: Command, variables: Mapping[str, str]) -> None:
        self.walk = Walk()
        self.scope = Scope(variables).child(command.env, command.cwd)
        self.scope.fallbacks = command.fallbacks
        wrappers = (*command.wrappers, command.program)
        self.place = Place(False, False, wrappers=wrappers, sink=[] if command.captured else None)
        self.read: set[str] = set()

    def call(self, entry: Sequence[str], arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
        for options in arguments:
            named = {**named, **options} if isinstance(options, dict) else named
        given = {name.lower(): texts_of(value) for name, value in named.items() if value not in ("false", "none")}
        loose = [texts_of(value) for value in arguments if not isinstance(value, dict)]
        argv, redirects = filled(entry[1:], placed(given, loose, entry[0].split()))
        scope = self.scope
        if given.get("cwd"):
            self.scope = scope.copy()
            self.scope.change_folder("cd", given["cwd"])
        try:
            verb = getattr(self, f"do_{argv[0]}", None) if argv else None
            result: Value = verb(argv[1:]) if verb else self.command(argv, redirects)
            return result
        finally:
            self.scope = scope

    def command(self, argv: Sequence[Arg], redirects: tuple[Redirect, ...] = ()) -> Value:
        """Writing a file that the script has read is an edit."""
        if redirects and redirects[0].operator == ">" and posixpath.normpath(redirects[0].target) in self.read:
            argv, redirects = [Arg("sed"), Arg("-i"), Arg("s/⟦old⟧/⟦new⟧/"), redirects[0].target], ()
        self.run(argv, self.place.replace(redirects=redirects, inside=redirects))
        return blurred([])

    def run(self, argv: Sequence[Arg], place: Place) -> None:
        self.walk.budget.spend(4 + len(argv))
        if argv:
            self.walk.run(argv, self.scope.environment(), self.scope, place)

    def shell(self, argv: Sequence[Arg], place: Place) -> None:
        """One word is a line for the shell, and several are a program with its arguments."""
        if len(argv) == 1:
            self.run([Arg("sh"), Arg("-c"), *argv], place)
        else:
            self.run(argv, place)

    def do_run(self, argv: Sequence[Arg]) -> Value:
        self.shell(argv, self.place)
        return blurred([])

    def do_capture(self, argv: Sequence[Arg]) -> Arg:
        sink: list[Command] = []
        self.shell(argv, self.place.replace(sink=sink))
        return unknown(CONTENT[1:-1], tuple(sink))

    def do_read(self, paths: Sequence[Arg]) -> Value:
        self.read.update(map(posixpath.normpath, paths))
        return self.do_capture([Arg("cat"), *paths]) if paths else blurred([])

    def do_print(self, texts: Sequence[Arg]) -> Value:
        text = glued(texts)
        if ENVIRONMENT in text:
            self.run([Arg("env")], self.place)
        for name in text.variables:
            self.run([Arg("printenv"), Arg(name)], self.place)
        for source in text.sources if CONTENT in text else ():
            self.walk.found.append(source.replace(captured=self.place.sink is not None))
        return blurred([])

    def do_sql(self, words: Sequence[Arg]) -> Value:
        return self.command([Arg("psql"), Arg("-c"), concatenated(words, " ")])

    def do_evaluate(self, texts: Sequence[Arg]) -> Value:
        if sources := glued(texts).sources:
            self.run([Arg("sh")], self.place.reading(sources))
        return blurred([])

    def do_variable(self, names: Sequence[Arg]) -> Value:
        if not names or names[0].unknown:
            return unknown("variable")
        name = names[0]
        folder = self.scope.get("HOME") if name == "USERPROFILE" else None
        value = derived(glued(self.scope.get(name) or folder or names[1:2] or (unknown(name),)))
        value.variables = (name,)
        return value

    def do_is(self, pieces: Sequence[Arg]) -> Value:
        return concatenated(pieces, " ")

    def do_each(self, pieces: Sequence[Arg]) -> Value:
        return pieces[0] if len(pieces) == 1 else list(pieces)

    def do_format(self, texts: Sequence[Arg]) -> Value:
        return formatted(glued(texts[:1]), "{}", texts[1:])

    def do_module(self, names: Sequence[Arg]) -> Value:
        return Name("".join(names).removeprefix("node:").replace("/", "."))

    def do_path(self, pieces: Sequence[Arg]) -> Arg:
        if pieces and pieces[0][:2] in ("~", "~/"):
            pieces = [*(self.scope.get("HOME") or ()), derived(pieces[0][2:], pieces[0]), *pieces[1:]]
        return path_of(pieces)

    def do_glob(self, pieces: Sequence[Arg]) -> Value:
        pattern = derived(whole := path_of(pieces), whole)
        folder, deep, name = pattern.partition("**/")
        if deep:
            return self.found(Arg(folder.rstrip("/") or "."), "-name", name)
        pattern.glob = str(pattern) if any(char in pattern for char in "*?[") else ""
        return pattern

    def found(self, folder: Arg, *tests: str) -> Arg:
        return derived(FOUND, self.do_capture([Arg("find"), folder, *map(Arg, tests)]))

    def do_walk(self, folders: Sequence[Arg]) -> Value:
        """The folder is left empty, so that joining a name to it gives what was found."""
        top = glued(folders)
        return [[Arg(), self.found(top, "-mindepth", "1", "-type", "d"), self.found(top, "-type", "f")]]

    def do_temporary(self, _: Sequence[Arg]) -> Value:
        return derived(unknown("mktemp"), self.do_capture([Arg("mktemp"), Arg("-d")]))

    def do_join(self, texts: Sequence[Arg]) -> Value:
        return concatenated(texts[1:], glued(texts[:1]))

    def do_handle(self, words: Sequence[Arg]) -> Value:
        kind, target = words[0], glued(words[1:2])
        if kind == "url":
            kind = Arg(target.partition(":")[0].partition("+")[0].removesuffix("ql").replace("mys", "mysql"))
            target = derived(target.removeprefix("sqlite:///"), target)
        return Handle(kind, target)
