"""The record of one run: lines of JSON, only ever appended, each sealed with a hash of itself and all before it.

A second file, the head, names the last record. It is the lock, it spares a writer from reading the ledger, and it
shows when records have been cut from the end.
"""

from __future__ import annotations

import os
import time

from nosayso.kernel import state
from nosayso.kernel.lean import Json, Record, digest, from_json, to_json
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.kernel.project import Project

PERSON = "person"
"""The run that records what the person did by hand."""
TEXT_KEPT = 8000
"""Characters of any one text. A longer one keeps its two ends."""
_SEAL = b',"hash":"'
_RECENT = 32_768
_NO_RECORD = (ValueError, KeyError, TypeError, RecursionError)


class _Head(Record):
    seq: int = 0
    size: int = 0
    hash: str = "0" * 64


class Ledger:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.name = os.path.basename(folder)
        self.file = os.path.join(folder, "ledger.jsonl")
        self._head_file = os.path.join(folder, "head")

    @classmethod
    def of(cls, project: Project, session: str) -> Ledger:
        plain = session.isascii() and len(session) <= 64 and session.replace("-", "").replace("_", "").isalnum()
        return cls(project.state("runs", session if plain else digest(session)[:32]))

    @classmethod
    def all_of(cls, project: Project, shelf: str = "runs", since: float = 0) -> list[Ledger]:
        """The runs of a working tree that were written since then, the one last written first."""
        from nosayso.kernel.clock import order

        folder = project.state(shelf)
        ledgers = [cls(os.path.join(folder, name)) for name in os.listdir(folder)] if os.path.isdir(folder) else []
        written = {ledger: moment for ledger in ledgers if (moment := ledger.last_written()) >= since}
        return sorted(written, key=lambda ledger: order(written[ledger]), reverse=True)

    def last_written(self) -> float:
        return max(_modified(self.file), _modified(self._head_file))

    def size(self) -> int:
        return os.path.getsize(self.file) if os.path.exists(self.file) else 0

    def append(self, kind: str, fields: Json, echo: tuple[str, str] | None = None) -> bool:
        """Adds a record, without its empty fields and its secrets.

        `echo` is what was heard and through which hook. The same thing heard through another hook is not added again.
        """
        kept = {key: _clean(value) for key, value in fields.items() if value or type(value) is int}
        with (
            state.Lock(self._head_file) as head_descriptor,
            open(state.open_private(self.file, os.O_RDWR | os.O_APPEND), "r+b", buffering=0) as file,
        ):
            head = _catch_up(_parse_head(os.read(head_descriptor, 128)), file.fileno())
            if echo:
                if _last_hook(file.fileno(), head.size, echo[0]) not in ("", echo[1]):
                    return False
                kept["echo"] = "/".join(echo)
            first = {} if head.seq else {"format": state.FORMAT}
            body = to_json({"seq": head.seq + 1, **first, "time": time.time(), "kind": kind, **kept}).encode()[:-1]
            seal = digest(head.hash.encode() + body)
            line = body + _SEAL + seal.encode() + b'"}\n'
            written = 0
            while written < len(line):
                written += file.write(line[written:])
            os.lseek(head_descriptor, 0, os.SEEK_SET)
            os.write(head_descriptor, f"{head.seq + 1:012} {head.size + len(line):015} {seal}\n".encode())
        return True

    def records(self, offset: int = 0) -> Iterator[Json]:
        """The records from a byte offset on. Lines that are not records are for `verify` to report."""
        for line in self._lines(offset):
            if record := _parse(line):
                yield record

    def having(self, *marks: bytes) -> Iterator[Json]:
        """The records in whose line one of these stands. The others are not parsed, which takes most of the time."""
        for line in self._lines(0):
            if any(map(line.__contains__, marks)) and (record := _parse(line)):
                yield record

    def since(self, offset: int) -> tuple[list[Json], int]:
        """The records from a byte offset on, and the offset that follows them."""
        lines = list(self._lines(offset))
        return list(filter(None, map(_parse, lines))), offset + sum(map(len, lines))

    def verify(self) -> list[str]:
        """What is wrong with the chain, if anything."""
        faults: list[str] = []
        for _ in self.checked(faults):
            pass
        return faults

    def checked(self, faults: list[str]) -> Iterator[Json]:
        """The records. What is wrong with the chain is added to `faults` on the way."""
        from hashlib import sha256  # These two are slower to import than `lean`, and three times as fast in bulk.

        import msgspec

        head, seq, seal = _parse_head(state.read(self._head_file) or b""), 0, _Head.hash
        for number, line in enumerate(self._lines(0), 1):
            try:
                record: Json | None = _whole(msgspec.json.decode(line))
            except (*_NO_RECORD, msgspec.DecodeError):  # It refuses half of a surrogate pair, which a record may hold.
                record = _parse(line)
            if not record:
                faults.append(f"line {number} is not a record")
                continue
            if record["seq"] != seq + 1:
                faults.append(f"line {number} is record {record['seq']}, not {seq + 1}: dropped or reordered")
            elif record["hash"] != sha256(seal.encode("utf-8", "replace") + line.rpartition(_SEAL)[0]).hexdigest():
                faults.append(f"line {number} (record {record['seq']}) was edited")
            elif record["seq"] == head.seq and record["hash"] != head.hash:
                faults.append(f"the records up to {head.seq} were rewritten")
            seq, seal = record["seq"], record["hash"]
            yield record
        if seq < head.seq:
            faults.append(f"it ends at record {seq}, but {head.seq} were written")
        elif seq > 1 and not head.seq:
            faults.append("its head file is gone, so records may have been cut from the end")

    def _lines(self, offset: int) -> Iterator[bytes]:
        """A last line with no end was cut short by a kill or a full disk. It never counted as written."""
        if os.path.exists(self.file):
            with open(self.file, "rb") as file:
                file.seek(offset)
                yield from (line for line in file if line.endswith(b"\n"))


def _modified(file: str) -> float:
    try:
        return os.stat(file).st_mtime
    except OSError:
        return 0


def _clean(value: object) -> object:
    if isinstance(value, str):
        # Cutting first keeps the work bounded; the margin keeps a secret at the cut whole until it is masked.
        return _ends(redact(_ends(value, 2 * TEXT_KEPT)), TEXT_KEPT)
    if isinstance(value, Record):
        value = value.fields()
    if isinstance(value, dict):
        return {key: _clean(item) for key, item in value.items()}
    return [_clean(item) for item in value] if isinstance(value, list | tuple) else value


def _ends(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}\n[…]\n{text[-length // 2 :]}"


def _parse(line: bytes) -> Json | None:
    try:
        return _whole(from_json(line.decode()))
    except _NO_RECORD:
        return None


def _whole(record: Json) -> Json:
    """Raises unless it has what every record has."""
    _ = 0 + record["seq"] + record["time"], "" + record["kind"] + record["hash"]
    return record


def _parse_head(data: bytes) -> _Head:
    try:
        seq, size, seal = data.decode().split()
        return _Head(int(seq), int(size), seal)
    except ValueError:
        return _Head()


def _catch_up(head: _Head, descriptor: int) -> _Head:
    """The true head, after a writer that died between its two writes or in the middle of one."""
    size = os.fstat(descriptor).st_size
    if size == head.size:
        return head
    start = head.size if size > head.size else 0
    *lines, fragment = _read_at(descriptor, start, size - start).split(b"\n")
    os.ftruncate(descriptor, size - len(fragment))
    for record in filter(None, map(_parse, lines)):
        if record["seq"] > head.seq:
            head = _Head(record["seq"], 0, record["hash"])
    return head.replace(size=size - len(fragment))


def _last_hook(descriptor: int, size: int, heard: str) -> str:
    """The hook through which this was last heard, if that was a moment ago."""
    _, found, rest = _read_at(descriptor, max(0, size - _RECENT), _RECENT).rpartition(f'"echo":"{heard}/'.encode())
    return rest.partition(b'"')[0].decode() if found else ""


def _read_at(descriptor: int, offset: int, length: int) -> bytes:
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.read(descriptor, length)
