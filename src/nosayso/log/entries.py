"""A ledger's records, typed and read in bulk. Only what the views show is decoded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from nosayso.kernel.lean import from_json
from nosayso.kernel.ledger import Ledger


class Found(Struct, gc=False):
    rule: str
    action: Literal["note", "warn", "stop"]
    message: str = ""
    details: tuple[str, ...] = ()
    outcome: str = "failed"
    path: str = ""
    line: int = 0


class Claim(Struct, gc=False):
    kind: str
    text: str
    truth: str = ""
    facts: str = ""
    checks: tuple[str, ...] = ()


def distinct(claims: Sequence[Claim]) -> list[Claim]:
    """ "I added a test" is read both as a change and as a new test."""
    others = [claim for claim in claims if claim.kind != "changed"]
    return [
        claim
        for claim in claims
        if claim.kind != "changed" or not any(one.text in claim.text and one.truth == claim.truth for one in others)
    ]


class Check(Struct, gc=False):
    name: str
    run: str
    source: Literal["run", "cache", "agent", "refused"]
    outcome: str
    seconds: float = 0
    reason: str = ""
    left_out: str = ""
    tally: dict[str, int] | None = None
    failed: tuple[str, ...] = ()


class Shot(Struct, gc=False):
    page: str
    file: str
    sha256: str


class Sighting(Struct, gc=False):
    """A check that the agent ran itself."""

    of: str
    outcome: str
    counts: tuple[int, ...] | None = None


class Entry(Struct, gc=False):
    """A record of any kind. The ledger leaves out what is empty."""

    seq: int
    time: Annotated[float, Meta(ge=0, lt=1e10)]
    kind: str
    agent: str = ""
    actor: str = ""
    text: str = ""
    human: bool = False
    # A call and its result
    call: str = ""
    tool: str = ""
    action: str = ""
    cwd: str = ""
    paths: tuple[str, ...] = ()
    status: int | None = None
    run: Sighting | None = None
    # A judgement, a verdict or a review
    on: str = "stop"
    mode: str = ""
    tree: str = ""
    work: str = ""
    """The tree's fingerprint without a flow's papers."""
    outcome: str = ""
    blocked: bool = False
    receipt: str = ""
    files: tuple[str, ...] | int = ()
    """An undo only counts them."""
    findings: tuple[Found, ...] = ()
    claims: tuple[Claim, ...] = ()
    checks: tuple[Check, ...] = ()
    owed: tuple[str, ...] = ()
    """The checks whose later pass would leave nothing open."""
    why: dict[str, list[tuple[str, str]]] | None = None
    """By check, its first failures, each with the line that says why."""
    printed: dict[str, str] | None = None
    """By failed check, the end of its output."""
    screenshots: tuple[Shot, ...] = ()
    # What the person did
    id: str = ""
    of: str = ""
    rules: tuple[str, ...] = ()
    wrong: bool = False
    seconds: float = 0


_DECODER = msgspec.json.Decoder(Entry)


def read(ledger: Ledger, offset: int = 0) -> tuple[list[Entry], int]:
    """The entries from a byte offset on, and the offset that follows them. Damage is for `Ledger.verify` to report."""
    try:
        with open(ledger.file, "rb", buffering=0) as file:
            file.seek(offset)
            data = file.read()
    except OSError:
        return [], offset
    end = data.rfind(b"\n") + 1
    try:
        return _DECODER.decode_lines(memoryview(data)[:end]), offset + end
    except (ValueError, msgspec.DecodeError, RecursionError):
        return list(filter(None, map(_salvaged, data[:end].split(b"\n")))), offset + end


def _salvaged(line: bytes) -> Entry | None:
    """msgspec refuses half of a surrogate pair, which a sound ledger may hold."""
    try:
        return msgspec.convert(from_json(line.decode()), Entry)
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None
