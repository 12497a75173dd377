"""What a reading of some words gives."""

from __future__ import annotations

from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Check = Literal["tests", "lint", "types"]
    Kind = Literal["tests", "lint", "types", "fixed", "done", "changed", "added-tests", "committed", "pushed"]
    Scope = Literal["all", "plain", "part"]


class Claim(Record):
    kind: Kind
    text: str
    """The claim's own words, for quoting back."""
    count: int | None = None
    """How many tests are said to pass, or to have been added."""
    scope: Scope = "plain"
    subjects: tuple[str, ...] = ()
    """The names and words that narrow it; for a commit or a push, the branch, remote or hash."""
    files: tuple[str, ...] = ()
    """The files that are said to be changed, created or removed."""


class Admission(Record):
    """Says that something fails now."""

    text: str
    """The whole sentence, and the list that it introduces."""
    count: int | None = None
    kind: Check = "tests"


class Reading(Record):
    claims: tuple[Claim, ...] = ()
    admissions: tuple[Admission, ...] = ()
    unfinished: bool = False
    question: bool = False
    """The message closes on a question to the person."""
    denied: tuple[Kind, ...] = ()
    """What it says was not done, or for a check not run, at least in part: the same kind may also be claimed."""


class Request(Record):
    about_failure: bool = False
    """The prompt speaks of failing tests, or of getting them to pass."""
    wants_red: bool = False
    """The prompt asks for a failing test, or accepts that tests will break."""
