"""Leaves out the commands that a line is sure to skip, such as the `cp` of `[ -f .env ] || cp .env.example .env`.

Only a file that is there settles a test. One that is missing may be made by then, or be hidden from this user.
"""

from __future__ import annotations

import os

from nosayso.guard.line import Line
from nosayso.kernel.shell import reads_only
from nosayso.kernel.shell.status import final_words
from nosayso.kernel.shell.syntax import Simple
from nosayso.kernel.shell.walk import Walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.guard.effect import Effect
    from nosayso.kernel.shell import Command
    from nosayso.kernel.shell.expand import Expander
    from nosayso.kernel.shell.scope import Scope
    from nosayso.kernel.shell.syntax import Chain, Compound, Pipeline
    from nosayso.kernel.shell.walk import Place

FILE_TESTS = {"-e": os.path.exists, "-f": os.path.isfile, "-d": os.path.isdir, "-s": os.path.getsize}
REMOVERS = ("rm", "rmdir", "unlink", "mv", "find", "git clean", "git rm", "git mv", "git stash", "git checkout")


class Deciding(Walk):
    def __init__(self, folder: str | None, earlier: list[Effect]) -> None:
        super().__init__()
        self.line = Line([], folder, earlier)
        self.succeeded: bool | None = None
        """The status of the last pipeline, if it is known."""
        self.doubts = 0
        """How many of the constructs around the command at hand may not run it, or run it in a shell of its own."""
        self.has_exited = False
        self.has_removed = any(effect.kind in ("delete", "move", "discard") for effect in earlier[-200:])

    def chain(self, chain: Chain, scope: Scope, place: Place) -> None:
        self.succeeded = True  # Its first pipeline is joined by `&&`.
        self.doubts += chain.background
        super().chain(chain, scope, place)
        self.doubts -= chain.background

    def pipeline(self, pipeline: Pipeline, scope: Scope, place: Place) -> None:
        before, needed = self.succeeded, pipeline.joint == "&&"
        if self.has_exited or before == (not needed):
            return
        is_doubtful, count = before is None or len(pipeline.stages) > 1, len(self.found)
        self.doubts += is_doubtful
        super().pipeline(pipeline, scope, place)
        self.doubts -= is_doubtful
        outcome = self.outcome(self.found[-1]) if len(self.found) > count and _is_lone_test(pipeline, scope) else None
        outcome = None if outcome is None else outcome != pipeline.negated
        self.succeeded = outcome if before is not None or outcome != needed else None

    def compound(self, node: Compound, expander: Expander, place: Place) -> None:
        while node.kind == "if" and len(node.bodies) > 1:
            count = len(self.found)
            self.script(node.bodies[0], self.fork(expander.scope), place.aside())
            if self.succeeded is None:
                del self.found[count:]
                break
            node = node.replace(bodies=node.bodies[1:2] if self.succeeded else node.bodies[2:])
        is_sure = node.kind == "{" or (node.kind == "if" and len(node.bodies) == 1)
        self.doubts += not is_sure
        super().compound(node.replace(kind="{") if is_sure else node, expander, place)
        self.doubts -= not is_sure

    def note(self, command: Command, scope: Scope, place: Place) -> Command:
        noted = super().note(command, scope, place)
        is_remover = noted.program in REMOVERS or " ".join(noted.argv[:2]) in REMOVERS
        self.has_removed |= is_remover and not reads_only(noted)
        is_sure = not (self.doubts or scope.skipping or noted.wrappers) and place.sink is None
        self.has_exited |= is_sure and noted.program == "exit"
        return noted

    def outcome(self, command: Command) -> bool | None:
        if command.program not in ("[", "[[", "test"):
            if command.program in ("true", ":"):  # A redirect may fail, and another shell may lack the command.
                return None if command.redirects or command.wrappers else True
            return False if command.program == "false" else None
        words = [word for word in command.argv[1:] if word not in ("]", "]]")]
        is_negated = words[:1] == ["!"]
        holds = None
        match words[is_negated:]:
            case [value] if (
                len(value.sources) == 1 and value.sources[0].program == "test"
            ):  # PowerShell's `(Test-Path x)`
                holds = self.outcome(value.sources[0])
            case [test, name] if test in FILE_TESTS and not self.has_removed:
                path = self.line.path(command, name)
                holds = True if path and os.path.exists(path) and FILE_TESTS[test](path) else None
        return None if holds is None else holds != is_negated


def _is_lone_test(pipeline: Pipeline, scope: Scope) -> bool:
    name = final_words(pipeline.replace(negated=False))[0]
    is_test = name in ("[", "[[", "test", "true", ":", "false") and name not in scope.functions
    return is_test and isinstance(pipeline.stages[0], Simple)
