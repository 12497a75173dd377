"""Follows a parsed line as a shell would, noting each command instead of running it."""

from __future__ import annotations

from nosayso.kernel.lean import Record
from nosayso.kernel.shell import status, wrappers
from nosayso.kernel.shell.command import (
    FOREIGN,
    Arg,
    Command,
    Redirect,
    Unreadable,
    derived,
    destination,
    glued,
    unknown,
)
from nosayso.kernel.shell.expand import Expander, printed
from nosayso.kernel.shell.scope import Scope
from nosayso.kernel.shell.syntax import Chain, Compound, Parser, Pipeline, Simple
from nosayso.kernel.shell.words import Budget, Substitution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from nosayso.kernel.shell.syntax import Script

MOST_TURNS = 50


def commands(line: str, variables: Mapping[str, str] | None = None, dialect: str = "posix") -> list[Command]:
    """Every simple command that a line could run, in order. Give `PWD` among the variables to have `$PWD` known.

    A line in the dialect `powershell` or `cmd` gives the POSIX commands of the same effect.
    """
    return Walk().commands(line, variables or {}, dialect)


class Place(Record):
    """What a command inherits from those around it."""

    decides: bool = True
    """If the line succeeds, this ran and succeeded."""
    certain: bool = True
    """If the line succeeds, this ran, and the shell that ran it did not exit with a failure."""
    tested: bool = False
    """Its status is being tested, which suspends `set -e`."""
    wrappers: tuple[str, ...] = ()
    redirects: tuple[Redirect, ...] = ()
    piped_from: tuple[Command, ...] = ()
    sink: list[Command] | None = None
    """Collects the commands that write to the enclosing pipe or substitution."""
    inside: tuple[Redirect, ...] = ()
    """The redirects made inside that pipe or substitution."""

    def aside(self) -> Place:
        return self.replace(decides=False, certain=False)

    def reading(self, piped_from: Sequence[Command]) -> Place:
        outputs = tuple(redirect for redirect in self.redirects if redirect.fd != 0)
        return self.replace(piped_from=tuple(piped_from), redirects=outputs)


class Walk:
    def __init__(self) -> None:
        self.found: list[Command] = []
        self.budget = Budget()
        self.calling: list[str] = []

    def commands(self, line: str, variables: Mapping[str, str], dialect: str) -> list[Command]:
        try:
            self.text(line.removeprefix("\ufeff").replace("\r\n", "\n"), Scope(variables), Place(), dialect)
        except RecursionError:
            raise Unreadable("The command is nested too deeply to follow. Put it in a script.") from None
        return self.found

    def text(self, text: str, scope: Scope, place: Place, dialect: str = "posix") -> None:
        if dialect in ("powershell", "cmd"):
            from nosayso.kernel.shell.windows.launch import parsed

            self.script(parsed(text, dialect, scope, self.budget), scope, place)
        else:
            self.script(Parser(text, self.budget).script(), scope, place)

    def fork(self, scope: Scope) -> Scope:
        self.budget.spend(2 + (len(scope.values) + len(scope.functions)) // 4)
        return scope.copy()

    def script(self, script: Script, scope: Scope, place: Place) -> None:
        for chain in script:
            cwd = scope.cwd
            if chain.background:
                self.chain(chain, self.fork(scope), place.aside())
            else:
                self.chain(chain, scope, place if chain is script[-1] else place.replace(decides=False))
            if scope.cwd != cwd and not status.stops_on_failure(chain.pipelines, "errexit" in scope.options):
                scope.fallbacks = (cwd, *scope.fallbacks[:7])

    def chain(self, chain: Chain, scope: Scope, place: Place) -> None:
        """The scope is carried along `&&` as if each command succeeded, unless the first is a test."""
        pipelines, options = chain.pipelines, scope.options
        proven = status.proven(pipelines, place.decides, place.certain, "errexit" in options and not place.tested)
        if len(pipelines) == 1:
            self.pipeline(pipelines[0], scope, place if place.decides == proven[0] else place.replace(decides=True))
            return
        skipped = self.fork(scope) if status.final_words(pipelines[0])[0] in ("[", "[[", "test", "grep") else None
        for pipeline, decides in zip(pipelines, proven, strict=True):
            certain = place.certain and (decides or pipeline is pipelines[0])
            here = place.replace(decides=decides, certain=certain, tested=place.tested or pipeline is not pipelines[-1])
            branch = scope if pipeline.joint == "&&" else self.fork(scope)
            self.pipeline(pipeline, branch, here)
            if branch is not scope and not status.exits(pipeline):
                scope.merge(branch)
        if skipped:
            scope.merge(skipped)
        if not all(proven):
            scope.options &= options

    def pipeline(self, pipeline: Pipeline, scope: Scope, place: Place) -> None:
        if pipeline.negated:
            place = place.replace(decides=False, tested=True)
        if len(pipeline.stages) == 1:
            self.node(pipeline.stages[0], scope, place)
            return
        for stage in pipeline.stages[:-1]:
            sink: list[Command] = []
            decides = place.decides and "pipefail" in scope.options
            self.node(stage, self.fork(scope), place.replace(decides=decides, certain=decides, sink=sink, inside=()))
            place = place.reading(sink)
        self.node(pipeline.stages[-1], self.fork(scope), place.replace(certain=place.decides))

    def expander(self, scope: Scope, place: Place) -> Expander:
        def run(part: Substitution) -> tuple[Command, ...]:
            sink: list[Command] = []
            here = place if part.sign == ">" else place.replace(sink=sink, inside=())
            self.script(part.body, self.fork(scope), here.aside())
            return tuple(sink)

        return Expander(scope, self.budget, run)

    def node(self, node: Simple | Compound, scope: Scope, place: Place) -> None:
        self.budget.spend(4 + (len(place.redirects) + len(scope.values) + len(scope.redirects)) // 8)
        expander = self.expander(scope, place)
        argv = expander.argv(node.words) if isinstance(node, Simple) else []
        own = tuple(redirect for written in node.redirects for redirect in expander.redirects(written))
        if own:
            place = place.replace(redirects=place.redirects + own, inside=place.inside + own)
        before = len(self.found)
        if isinstance(node, Compound):
            self.compound(node, expander, place)
        elif argv:
            env = scope.environment() | {one.name: glued(expander.value(one)) for one in node.assignments}
            self.run(argv, env, scope, place)
        else:
            for assignment in node.assignments:
                scope.assign(assignment.name, expander.value(assignment))
        files = [redirect for redirect in own if not redirect.operator.startswith("<<")]
        if files and not any(files[-1] in command.redirects for command in self.found[before:][::-1]):
            self.note(Command((), scope.cwd, {}), scope, place)

    def compound(self, node: Compound, expander: Expander, place: Place) -> None:
        scope = expander.scope
        if node.kind == "(":
            self.script(node.bodies[0], self.fork(scope), place.replace(certain=place.decides))
        elif node.kind == "{":
            self.script(node.bodies[0], scope, place)
        elif node.kind == "function":
            scope.functions[expander.text(node.words[0])] = node.bodies[0]
        elif node.kind == "for":
            self.loop(node, expander, place)
        elif node.kind == "while":
            self.repeat(node.bodies[0] + node.bodies[1], scope, place)
        else:
            expander.text([part for word in node.words for part in word])
            self.branches(node, scope, place.aside())

    def loop(self, node: Compound, expander: Expander, place: Place) -> None:
        scope, name = expander.scope, expander.text(node.words[0])
        values = expander.argv(node.words[1:])
        if len(values) > MOST_TURNS:
            values[MOST_TURNS:] = [derived(unknown(name), *values[MOST_TURNS:])]
        outer = scope.skipping
        for element in values:
            scope.values[name] = (element,)
            if element.unknown or element.glob:
                self.repeat(node.bodies[0], scope, place)
            else:
                self.script(node.bodies[0], scope, place if element is values[-1] else place.replace(decides=False))
        scope.skipping -= {"break", "continue"} - outer

    def repeat(self, body: Script, scope: Scope, place: Place) -> None:
        """Follows a body that runs any number of times. A first, unnoted turn finds what it changes."""
        trial, before, outer = self.fork(scope), len(self.found), scope.skipping
        self.script(body, trial, place.replace(sink=[]))
        del self.found[before:]
        scope.merge(trial)
        self.script(body, self.fork(scope), place.aside())
        scope.skipping -= {"break", "continue"} - outer

    def branches(self, node: Compound, scope: Scope, place: Place) -> None:
        outcomes = []
        for index, body in enumerate(node.bodies):
            if node.kind == "if" and index % 2 == 0 and index + 1 < len(node.bodies):
                self.script(body, scope, place)
            else:
                outcomes.append(self.fork(scope))
                self.script(body, outcomes[-1], place)
        if node.kind == "if":
            vars(scope).update(vars(outcomes.pop()))
        for outcome in outcomes:
            scope.merge(outcome)

    def run(self, argv: Sequence[Arg], env: dict[str, Arg], scope: Scope, place: Place) -> None:
        if argv[0].startswith(FOREIGN):
            from nosayso.kernel.shell.windows import translate

            translate.run(self, argv, env, scope, place)
            return
        if argv[0] in scope.functions and argv[0] not in self.calling:
            self.calling.append(argv[0])
            caller = self.fork(scope)
            scope.enter(argv[1:], env)
            self.script(scope.functions[argv[0]], scope, place)
            scope.leave(caller)
            self.calling.pop()
            return
        command = wrappers.peeled(Command(tuple(argv), scope.cwd, env, (), place.redirects, place.piped_from))
        if command.wrappers:
            self.budget.spend(len(argv) * len(command.wrappers) // 8)
            place = place.replace(wrappers=place.wrappers + command.wrappers)
            place = place.aside() if wrappers.hides_status(command) else place
        builtin = {"command", "builtin", "time"}.issuperset(command.wrappers)
        if not self.interpret(command, scope, place):
            command = self.note(command, scope, place)
            for inner in wrappers.run_by_find(command):
                here = place.aside().replace(wrappers=(*place.wrappers, "find"))
                self.run(inner, command.env, scope.child(command.env, command.cwd), here)
            if builtin:
                scope.apply(command)
        if argv[0] == "exec" and not builtin:
            scope.skipping |= {"exit"}

    def note(self, command: Command, scope: Scope, place: Place) -> Command:
        redirects = scope.redirects + place.redirects
        fd = destination(redirects if place.sink is None else place.inside)
        command = command.replace(
            wrappers=place.wrappers,
            redirects=redirects,
            piped_from=place.piped_from,
            captured=fd is None or (fd == 1 and place.sink is not None),
            decides=place.decides and not scope.skipping,
            fallbacks=scope.fallbacks,
        )
        self.found.append(command)
        if place.sink is not None and fd == 1:
            place.sink.append(command)
        return command

    def interpret(self, command: Command, scope: Scope, place: Place) -> bool:
        """Follows the text given to `eval`, `trap` or a shell. True if that leaves nothing to say of the command."""
        name, args = command.program, command.argv[1:]
        dialect = wrappers.table()["other_shells"].get(name.lower(), "")
        if not dialect and name not in ("eval", "trap") and name not in wrappers.table()["shells"]:
            return False
        place = place.replace(wrappers=(*place.wrappers, name))
        if name == "trap":
            handler = self.fork(scope)
            self.text(args[0] if len(args) > 1 and not args[0].startswith("-") else "", handler, place.aside())
            scope.skipping |= handler.skipping
            return False
        text: Arg | None = Arg(" ".join(args))
        if name != "eval":
            redirected = any(redirect.fd == 0 for redirect in place.redirects)
            piped = command.stdin if redirected else printed(place.piped_from, scope)
            if dialect:
                from nosayso.kernel.shell.windows.launch import shell_arguments

            settings, text = shell_arguments(command, dialect) if dialect else wrappers.shell_arguments(args)
            if settings is None:
                return False
            if text is None:
                text, place = piped, place.reading(())
            scope = scope.child(command.env, command.cwd)
            scope.set_options(settings)
            place = place.replace(certain=place.decides, tested=False)
        if text is None or (text.startswith("⟦") and text.endswith("⟧") and " " not in text):
            return False
        self.text(text, scope, place, dialect)
        return not text.unknown
