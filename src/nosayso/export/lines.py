"""Records as JSON Lines."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

import msgspec

from nosayso.export.runs import Run
from nosayso.kernel import state
from nosayso.kernel.lean import Json


class Lines:
    noun = "record"

    def __init__(self, file: str, append: bool) -> None:
        """The file "-" is standard output."""
        self.name, self.append = file if file == "-" else os.path.abspath(file), append

    def items(self, run: Run, records: Iterable[Json]) -> Iterator[tuple[str, Json]]:
        heading = run.heading
        return ((record["id"], heading | record) for record in records)

    @contextmanager
    def opened(self) -> Iterator[None]:
        if self.name == "-":
            self.stream: BinaryIO = sys.stdout.buffer
            yield
            return
        flags = os.O_WRONLY | (os.O_APPEND if self.append else os.O_TRUNC)
        with open(state.open_private(self.name, flags), "wb") as self.stream:
            if _is_torn(self.name):
                self.stream.write(b"\n")
            yield

    def send(self, batch: Sequence[Json]) -> int:
        self.stream.write(msgspec.json.Encoder().encode_lines(batch))
        self.stream.flush()
        return 0


def _is_torn(file: str) -> bool:
    """A kill or a full disk may have cut the last line short."""
    if not (size := os.path.getsize(file)):
        return False
    with open(file, "rb") as stream:
        stream.seek(size - 1)
        return stream.read() != b"\n"
