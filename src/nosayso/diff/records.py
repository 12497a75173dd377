"""What goes into a reading of a diff, and what comes out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from nosayso.kernel.lean import Record
from nosayso.kernel.rule import Fact

What = Literal["added", "removed", "moved", "skipped", "loosened", "expectation", "rewritten"]


class FileChange(Record):
    path: str
    before: bytes | None
    after: bytes | None


class Repository(Record):
    """The rest of the changed tree. It is consulted only when a change gives a reason."""

    paths: Callable[[], Sequence[str]]
    read: Callable[[str], bytes | None]


class TestEdit(Record):
    __test__ = False

    path: str
    """Where the test is now, or where it was if it is gone."""
    name: str
    line: int
    what: What
    calls: frozenset[str]
    """The identifiers that it uses, or used."""
    old_path: str = ""
    old_name: str = ""
    """Both are empty for a test that is new."""
    reworked: bool = False
    """It does something new before it checks."""


class Diff(Record):
    facts: Sequence[Fact]
    """The vices that the change added, as facts on `code`."""
    tests: Sequence[TestEdit]
    gone: frozenset[str]
    """The functions, classes, constants and modules that source files no longer have under that name."""
    test_settings: Sequence[str]
    """The changed paths that configure test runs or hold their expected output."""
    unread: Sequence[str] = ()
    """The files of code that are too large, minified, or that do not parse."""
    unsought: Sequence[tuple[str, str]] = ()
    """Each file with a function that is too long for some rules, and one such rule."""


class Hit(Record):
    """What a mechanism found, before any rule has seen it."""

    vice: str
    path: str
    line: int
    text: str
    role: str = "other"
    test: str = ""
    symbol: str = ""
