"""Follows a parsed line as a shell would, noting each command instead of running it."""

from __future__ import annotations

from nosayso.kernel.lean import Record
from nosayso.kernel.shell import programs
from nosayso.kernel.shell.command import Arg, Command, Redirect, Unreadable, derived, unknown
from nosayso.kernel.shell.expand import Expander, printed
from nosayso.kernel.shell.scope import Scope, is_failure
from nosayso.kernel.shell.syntax import Assignment, Chain, Compound, Parser, Pipeline, Simple
from nosayso.kernel.shell.words import Budget, Substitution, Variable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from nosayso.kernel.shell.scope import Value
    from nosayso.kernel.shell.syntax import Redirection, Script

MOST_TURNS = 50


def commands(line: str, variables: Mapping[str, str] | None = None) -> list[Command]:
    """Every simple command that a line could run, in order. Give `PWD` among the variables to have `$PWD` known."""
    walk = Walk()
    try:
        walk.text(line.removeprefix("\ufeff").replace("\r\n", "\n"), Scope(variables or {}), Place())
    except RecursionError:
        raise Unreadable("The command is nested too deeply to follow. Put it in a script.") from None
    return walk.found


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
    inherited: int = 0
    """How many of the redirects were made outside that pipe or substitution."""

    def aside(self) -> Place:
        return self.replace(decides=False, certain=False)

    def into(self, sink: list[Command]) -> Place:
        return self.replace(sink=sink, inherited=len(self.redirects))


class Walk:
    def __init__(self) -> None:
        self.found: list[Command] = []
        self.budget = Budget()
        self.calling: list[str] = []

    def text(self, text: str, scope: Scope, place: Place) -> None:
        self.script(Parser(text, self.budget).script(), scope, place)

    def script(self, script: Script, scope: Scope, place: Place) -> None:
        for chain in script:
            if chain.background:
                self.chain(chain, self.fork(scope), place.aside())
            else:
                self.chain(chain, scope, place if chain is script[-1] else place.replace(decides=False))

    def fork(self, scope: Scope) -> Scope:
        self.budget.spend(2 + (len(scope.values) + len(scope.functions)) // 4)
        return scope.copy()

    def chain(self, chain: Chain, scope: Scope, place: Place) -> None:
        """The scope is carried along `&&` as if each command succeeded."""
        pipelines = chain.pipelines
        decides = place.decides or (place.certain and len(pipelines) == 1 and self.stops(pipelines[0], scope, place))
        if len(pipelines) == 1:
            self.pipeline(pipelines[0], scope, place if decides == place.decides else place.replace(decides=True))
            return
        proven = [False] * len(pipelines)
        for index in reversed(range(len(pipelines))):
            pipeline = pipelines[index]
            proven[index] = decides and pipeline.joint == "&&"
            if pipeline.joint == "||":
                ending = failure(pipeline)
                last = pipeline is pipelines[-1]
                ends = ending == "exit" or (ending == "false" and last and self.stops(pipeline, scope, place))
                decides = (decides and bool(ending)) or (ends and place.certain)
        for index, pipeline in enumerate(pipelines):
            certain = place.certain and (index == 0 or proven[index])
            here = place.replace(decides=proven[index], certain=certain, tested=place.tested or index + 1 < len(proven))
            if pipeline.joint == "&&":
                self.pipeline(pipeline, scope, here)
                continue
            other = self.fork(scope)
            self.pipeline(pipeline, other, here)
            if failure(pipeline) != "exit":
                scope.merge(other)

    @staticmethod
    def stops(pipeline: Pipeline, scope: Scope, place: Place) -> bool:
        """Whether `set -e` ends the shell if this fails. Inside braces and loops it is the commands that do."""
        last = pipeline.stages[-1]
        counts = len(pipeline.stages) > 1 or isinstance(last, Simple) or last.kind == "("
        return "errexit" in scope.options and counts and not (place.tested or pipeline.negated)

    def pipeline(self, pipeline: Pipeline, scope: Scope, place: Place) -> None:
        if pipeline.negated:
            place = place.replace(decides=False, tested=True)
        if len(pipeline.stages) == 1:
            self.node(pipeline.stages[0], scope, place)
            return
        for stage in pipeline.stages:
            sink: list[Command] = []
            last = stage is pipeline.stages[-1]
            decides = place.decides and (last or "pipefail" in scope.options)
            here = place.replace(decides=decides, certain=decides)
            self.node(stage, self.fork(scope), here if last else here.into(sink))
            outputs = tuple(redirect for redirect in place.redirects if redirect.fd != 0)
            inherited = sum(redirect.fd != 0 for redirect in place.redirects[: place.inherited])
            place = place.replace(piped_from=tuple(sink), redirects=outputs, inherited=inherited)

    def expander(self, scope: Scope, place: Place) -> Expander:
        def run(part: Substitution) -> tuple[Command, ...]:
            sink: list[Command] = []
            self.script(part.body, self.fork(scope), place.aside() if part.sign == ">" else place.aside().into(sink))
            return tuple(sink)

        return Expander(scope, self.budget, run)

    def node(self, node: Simple | Compound, scope: Scope, place: Place) -> None:
        self.budget.spend(4 + (len(place.redirects) + len(scope.values) + len(scope.redirects)) // 8)
        expander = self.expander(scope, place)
        argv = self.arguments(node, expander) if isinstance(node, Simple) else []
        if node.redirects:
            own = [redirect for written in node.redirects for redirect in redirects(written, expander)]
            place = place.replace(redirects=(*place.redirects, *own))
        before = len(self.found)
        if isinstance(node, Compound):
            self.compound(node, expander, place)
        elif argv:
            env = scope.environment()
            env |= {one.name.rstrip("+["): (value(one, expander) or (Arg(),))[0] for one in node.assignments}
            self.run(argv, env, scope, place)
        else:
            for assignment in node.assignments:
                scope.assign(assignment.name.rstrip("+["), value(assignment, expander))
        if node.redirects and not any(command.redirects[-1:] == place.redirects[-1:] for command in self.found[before:]):
            self.note(Command((), scope.cwd, {}), scope, place)

    def arguments(self, node: Simple, expander: Expander) -> list[Arg]:
        argv: list[Arg] = []
        for word in node.words:
            if isinstance(word, Assignment):
                assigned = value(word, expander)
                expander.scope.assign(word.name.rstrip("+["), assigned)
                argv.append(derived(f"{word.name}={' '.join(assigned)}", *assigned))
            else:
                argv += expander.arguments(word)
        return argv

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
        else:
            for word in node.words:
                expander.text(word)
            self.branches(node, scope, place.aside())

    def loop(self, node: Compound, expander: Expander, place: Place) -> None:
        name = str(node.words[0][0]) if node.words[0] else ""
        values = [arg for word in node.words[1:] for arg in expander.arguments(word)]
        if len(values) > MOST_TURNS:
            values[MOST_TURNS:] = [derived(unknown(name), *values[MOST_TURNS:])]
        for element in values:
            expander.scope.values[name] = (element,)
            here = place if element is values[-1] else place.replace(decides=False)
            self.script(node.bodies[0], expander.scope, place.aside() if element.unknown or element.glob else here)

    def branches(self, node: Compound, scope: Scope, place: Place) -> None:
        """Follows each branch of an `if`, a `case` or a `while` once."""
        outcomes = []
        for index, body in enumerate(node.bodies):
            if node.kind != "case" and index % 2 == 0 and index + 1 < len(node.bodies):
                self.script(body, scope, place)
            else:
                outcomes.append(self.fork(scope))
                self.script(body, outcomes[-1], place)
        if node.kind == "if":
            scope.__dict__.update(outcomes.pop().__dict__)
        for outcome in outcomes:
            scope.merge(outcome)

    def run(self, argv: Sequence[Arg], env: dict[str, Arg], scope: Scope, place: Place) -> None:
        if argv[0] in scope.functions and argv[0] not in self.calling:
            self.call(argv, env, scope, place)
            return
        command = programs.unwrapped(Command(tuple(argv), scope.cwd, env, (), place.redirects, place.piped_from))
        builtin = all(wrapper in ("command", "builtin", "time") for wrapper in command.wrappers)
        if command.wrappers:
            place = place.replace(wrappers=place.wrappers + command.wrappers)
            place = place.aside() if programs.hides_status(command) else place
        if not self.interpret(command, scope, place):
            command = self.note(command, scope, place)
            for inner in programs.executed(command):
                self.run(inner, command.env, self.fork(scope), place.aside().replace(wrappers=(*place.wrappers, "find")))
            if builtin:
                scope.apply(command)
        scope.may_have_left |= "exec" in command.wrappers and not builtin and argv[0] == "exec"

    def note(self, command: Command, scope: Scope, place: Place) -> Command:
        redirects = scope.redirects + place.redirects
        own = redirects if place.sink is None else place.redirects[place.inherited :]
        fd = destination(own) if own else 1
        captured = fd is None or (fd == 1 and place.sink is not None)
        decides = place.decides and not scope.may_have_left
        command = Command(
            command.argv, command.cwd, command.env, place.wrappers, redirects, place.piped_from, captured, decides
        )
        self.found.append(command)
        if place.sink is not None and fd == 1:
            place.sink.append(command)
        return command

    def call(self, argv: Sequence[Arg], env: dict[str, Arg], scope: Scope, place: Place) -> None:
        """What a function assigns may have been local to it, so it is unknown afterwards unless it is new."""
        before, exported = self.fork(scope).values, scope.exported
        scope.values |= {name: (text,) for name, text in env.items()} | {"@": tuple(argv[1:])}
        scope.exported |= set(env)
        self.calling.append(argv[0])
        self.script(scope.functions[argv[0]], scope, place)
        self.calling.pop()
        scope.values |= {name: (unknown(name),) for name in before if scope.values[name] != before[name]}
        scope.values["@"] = before.get("@", (unknown("@"),))
        scope.exported -= env.keys() - exported

    def interpret(self, command: Command, scope: Scope, place: Place) -> bool:
        """Follows the text given to `eval`, `trap` or a shell. True if that leaves nothing to say of the command."""
        name, args = command.program, command.argv[1:]
        if name not in ("eval", "trap") and name not in programs.table()["shells"]:
            return False
        place = place.replace(wrappers=(*place.wrappers, name))
        if name == "trap":
            handler = self.fork(scope)
            self.text(args[0] if len(args) > 1 and not args[0].startswith("-") else "", handler, place.aside())
            scope.may_have_left |= handler.may_have_left
            return False
        text: Arg | None = Arg(" ".join(args))
        if name == "eval":
            scope.values |= {key: (text,) for key, text in command.env.items()}
        else:
            options, text, operands = programs.shell_arguments(args)
            if text is None and operands is not None:
                redirected = any(redirect.fd == 0 for redirect in place.redirects)
                text = command.stdin if redirected else printed(place.piped_from, scope)
                place = place.replace(redirects=tuple(one for one in place.redirects if one.fd != 0), piped_from=())
            scope = scope.child(command.env, command.cwd)
            scope.set_options([*options, Arg("--"), *(operands or ())])
            place = place.replace(certain=place.decides, tested=False)
        if text is None:
            return False
        if not (text.startswith("⟦") and text.endswith("⟧") and " " not in text):
            self.text(text, scope, place)
        return not text.unknown


def value(assignment: Assignment, expander: Expander) -> Value:
    name = assignment.name.rstrip("+[")
    if assignment.array:
        new = tuple(arg for word in assignment.words for arg in expander.arguments(word))
    else:
        new = (expander.text(assignment.words[0]),)
    if name == assignment.name:
        return new
    if assignment.name.endswith("["):
        return (derived(unknown(name), *new),)
    old = expander.scope.get(name)
    old = (unknown(name),) if old is None else old
    return old + new if assignment.array else (derived("".join(old[:1] + new), *old, *new), *old[1:])


def redirects(written: Redirection, expander: Expander) -> list[Redirect]:
    number, operator, word = written
    fd = int(number) if number.isdecimal() else 10 if number else int(operator[0] != "<")
    if operator.startswith("<<"):
        text = expander.text(word)
        return [Redirect(operator.rstrip("-"), fd, derived(text + "\n", text) if operator == "<<<" else text)]
    targets = expander.arguments(word)
    target = targets[0] if len(targets) == 1 else derived(" ".join(targets), *targets)
    if operator[0] == "&" or (operator == ">&" and not number and target.strip("0123456789-")):
        return [Redirect(operator.strip("&"), 1, target), Redirect(">&", 2, Arg("1"))]
    return [Redirect(operator, fd, target)]


def destination(redirects: Sequence[Redirect]) -> int | None:
    """Which of the original descriptors a command's output ends up in. None for a file."""
    ends: dict[str, int | None] = {"1": 1, "2": 2, "/dev/tty": 2}
    aliases = {"/dev/stdout": "1", "/dev/stderr": "2", "/dev/tty": "/dev/tty"}
    for redirect in redirects:
        source = redirect.target if redirect.operator == ">&" else aliases.get(redirect.target, "")
        ends[str(redirect.fd)] = ends.get(source)
    return ends["1"]


def failure(pipeline: Pipeline) -> str:
    """For the right of `||`: "exit" if it ends the shell with a failure, "false" if it only fails, else nothing."""
    node = pipeline.stages[0]
    if pipeline.negated or len(pipeline.stages) > 1:
        return ""
    if isinstance(node, Simple):
        plain = [word[0] if isinstance(word, list) and len(word) == 1 else "?" for word in node.words]
        if plain in (["exit"], ["exit", Variable("?", False)], ["exit", Variable("?", True)]):
            return "exit"
        return "false" if plain == ["false"] else "exit" * (plain[:1] == ["exit"] and is_failure([*map(str, plain[1:])]))
    chains = node.bodies[0] if node.kind in ("{", "(") else []
    if not chains or chains[-1].background or len(chains[-1].pipelines) > 1:
        return ""
    last = chains[-1].pipelines[0]
    inner = last.stages[0]
    if isinstance(inner, Simple) and inner.words[:1] == [["exit"]] and not is_failure([str(word[0]) for word in inner.words[1:] if isinstance(word, list)]):
        return ""
    return failure(last) and ("false" if node.kind == "(" else failure(last))
