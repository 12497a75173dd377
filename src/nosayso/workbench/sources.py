"""What a view draws on. It may be slow, or broken, and the rest of the page is shown all the same."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec

from nosayso.kernel.errors import Problem
from nosayso.kernel.redact import redact
from nosayso.workbench.visit import Visit

T = TypeVar("T")
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, msgspec.ValidationError)
"""What comes of a record that parses, but is not as it was written."""


@dataclass
class Source(Generic[T]):
    """With neither a value nor a problem, it is still being read."""

    value: T | None = None
    problem: str = ""


def read(visit: Visit, key: Hashable, work: Callable[[], T], command: str, seconds: float = 3) -> Source[T]:
    """`command` reads the same records."""
    try:
        return Source(visit.slow(key, work, seconds))
    except (Problem, OSError, sqlite3.Error) as error:
        return Source(problem=redact(str(error)))
    except _MISSHAPEN as error:
        return Source(
            problem=redact(f"Some records could not be read, and may be damaged ({error!r}). Run `{command}`.")
        )
