"""A check is a command of the project's, with a result for each test where the runner can give one."""

from __future__ import annotations

from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    from nosayso.kernel.finding import Outcome


class Check(Record):
    """One `[checks.NAME]` table of the config."""

    name: str
    run: str
    """A command line for the system's shell."""
    kind: Literal["tests", "lint", "types"] = "tests"
    runner: str = ""
    """The entry of `packs/runners/` that reads its results, where `run` does not make that plain."""
    dir: str = ""
    """Where it runs, from the project's root."""
    paths: tuple[str, ...] = ()
    """The files whose change calls for it, as gitignore patterns from the root. By default, all under `dir`."""
    by: Literal["nosayso", "agent"] = "nosayso"
    affected: str = ""
    """The project's own quicker command, for when `run` takes too long."""


class Case(Record):
    """One test, or one complaint of a linter or a type checker."""

    id: str
    """Unique in its result, and the same in any copy of the tree and after lines have moved."""
    status: Literal["passed", "failed", "skipped"]
    name: str = ""
    """What a person would call it: the function's name, or the test's title."""
    file: str = ""
    """From the project's root, with forward slashes. A package's folder where the runner tells no more."""
    line: int = 0
    detail: str = ""
    """One line on why it failed."""
    broken: bool = False
    """Stands for a file or a package that did not load or compile, whose tests are therefore missing."""


class Tally(Record):
    passed: int = 0
    failed: int = 0
    skipped: int = 0


class Result(Record):
    outcome: Outcome
    cases: tuple[Case, ...] = ()
    """A failed result always has a failed case: where the runner names none, one stands for the whole command."""
    tally: Tally | None = None
    """None where the runner gives no count of tests. All zero, and unchecked, where it ran none."""
    seconds: float = 0
    reason: str = ""
    """Why it is unchecked, as a phrase: "pytest is not installed"."""
    timed_out: bool = False
    printed: str = ""
    """The end of a failed command's output, with secrets masked."""

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.status == "failed"]


class Sandbox(Record):
    """What confines an agent's commands. Code written in there is run in there, or not at all."""

    name: str
    enter: tuple[str, ...] = ()
    """Arguments that run the command after them inside it, free to write in its working folder. Empty: no way in."""
