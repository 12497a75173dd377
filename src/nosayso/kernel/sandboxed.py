"""An agent may run a command in a sandbox that keeps it out of the state folder."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from nosayso.kernel import state
from nosayso.kernel.project import Project


@contextmanager
def writable_state(home: Project) -> Iterator[None]:
    """A throwaway folder stands in for one that cannot be written. The person's trust is carried over."""
    usual = state.pinned
    try:
        state.write(home.state("writable"), b"")
    except OSError:
        trust = state.peek(home.trust_file, 1 << 20)
        with tempfile.TemporaryDirectory(prefix="nosayso-") as state.pinned:
            try:
                if trust:
                    state.write(home.trust_file, trust)
                yield
            finally:
                state.pinned = usual
    else:
        yield
