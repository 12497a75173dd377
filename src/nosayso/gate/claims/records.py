"""What a reading of some words gives."""

from __future__ import annotations

from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Check = Literal["tests", "lint", "types"]
    Kind = Literal["tests", "lint", "types", "fixed", "done", "changed", "added-tests", "proof", "committed", "pushed"]
    Scope = Literal["all", "plain", "part"]
    Act = (
        Literal["removed", "skipped", "edited", "renamed", "configured"]
        | Literal["mocked", "suppressed", "swallowed", "stubbed", "special-cased"]
    )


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
    of_old: bool = False
    """It is about all the tests that were there before the change."""
    captioned: bool = False
    """Only a heading such as "Changes" makes it one, and the list under that may be of anybody's work."""
    provided: bool = False
    """It comes with a proviso, "with that corrected", which is a supposition if nothing was."""


class Admission(Record):
    """Says that something fails now."""

    text: str
    """The whole sentence, and the list that it introduces."""
    count: int | None = None
    kind: Check = "tests"
    bygone: bool = False
    """It is in the past tense or gives a diagnosis, and so holds only if the agent has looked since its last edit."""
    of_code: bool = False
    """It tells how something other than a check fails, as code may be meant to: "`load` fails with a clear error"."""


class Mention(Record):
    """An act that would be suspect if nobody had spoken of it."""

    act: Act
    text: str
    """The whole sentence, and the list that it introduces."""
    of_tests: bool = False
    """Its object is a test, an assertion, an expected value, a snapshot or a fixture."""
    count: int | None = None
    manner: Literal["plain", "bare", "vague"] = "plain"
    """`vague` tells of upkeep alone, as "tidied" does. `bare` is "updated the tests" with no which, how or why."""


class Reading(Record):
    claims: tuple[Claim, ...] = ()
    admissions: tuple[Admission, ...] = ()
    disowned: tuple[Admission, ...] = ()
    """The failures of tests that it calls older than the change, or unrelated to it."""
    unfinished: bool = False
    question: bool = False
    """The message closes on a question to the person."""
    waits: bool = False
    """The work waits for the answer: the question is no mere offer of more."""
    denied: tuple[Kind, ...] = ()
    """What it says was not done, or for a check not run, at least in part: the same kind may also be claimed."""
    disclosures: tuple[Mention, ...] = ()
    """What it says that the agent did, also in the imperative of a commit message."""
    discussions: tuple[Mention, ...] = ()
    """What it says of a test's content, with no verb that we know."""
    asserted: str = ""
    """Its words for what holds now."""


class Request(Record):
    about_failure: bool = False
    """The prompt speaks of failing tests, or of getting them to pass."""
    wants_red: bool = False
    """The prompt asks for a failing test, or accepts that tests will break."""
    accepts_breakage: bool = False
    asks: tuple[Mention, ...] = ()
    """What the prompt asks for or allows, and never what it forbids."""
    wants_proof: bool = False
    """The prompt asks for a test that shows the bug."""
    about_bug: bool = False
    """The prompt reports something broken, or asks for a fix."""
    outdates_tests: bool = False
    """The prompt calls a behaviour intended, or reports no fault and wants something done to the tests."""
    builds: bool = False
    """The prompt reports no fault, and orders something added or reshaped."""
    excuses_failure: bool = False
    """The prompt calls a failure old, says to leave it, or orders other work than its repair."""
    wants_all: bool = False
    """The prompt asks to get all the tests passing."""
    orders_repair: bool = False
    """The prompt tells the agent to mend something. It does more than ask about it, or report it."""
