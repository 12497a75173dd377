"""Text that a change has damaged, most often by reading it in one encoding and saving it in another."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from nosayso.diff.files import is_a
from nosayso.kernel.finding import Finding
from nosayso.kernel.tree import Change

_TAIL = re.escape("".join(bytes([byte]).decode("cp1252", "ignore") + chr(byte) for byte in range(0x80, 0xC0)))
DAMAGE = {
    "bytes that are not UTF-8": re.compile("[\udc80-\udcff]"),
    "a replacement character": re.compile("\ufffd"),
    "UTF-8 that was read as Windows-1252": re.compile(f"[ÂÃÐÑ][{_TAIL}]|[âãï][{_TAIL}]{{2}}|ðŸ"),
    "a byte order mark inside the text": re.compile("\ufeff"),
    "a soft hyphen": re.compile("\xad"),
}


def findings(changes: Iterable[Change], contents: Mapping[str, bytes]) -> Iterator[Finding]:
    """The first in each file."""
    for change in changes:
        before, after = contents.get(change.before, b""), contents.get(change.after, b"")
        if not is_a("fixtures", change.path) and (found := next(_damage(before, after), None)):
            line, what = found
            message = f"{change.path}:{line}  this has {what}. Save the file again from a sound copy, as UTF-8."
            yield Finding("damaged-encoding", "stop", message, what, keys=(change.path,), path=change.path, line=line)


def _damage(before: bytes, after: bytes) -> Iterator[tuple[int, str]]:
    if b"\0" in after:
        if before and b"\0" not in before and after[:2] in (b"\xff\xfe", b"\xfe\xff"):
            yield 1, "become UTF-16"
        return
    old, new = (data.decode("utf-8-sig", "surrogateescape") for data in (before, after))
    kinds = {what: pattern for what, pattern in DAMAGE.items() if pattern.search(new)}
    if DAMAGE["bytes that are not UTF-8"].search(old):  # It is kept in another encoding.
        kinds.pop("bytes that are not UTF-8", None)
    known = set(old.splitlines())
    for number, line in enumerate(new.split("\n") if kinds else (), 1):
        yield from ((number, what) for what in kinds if line.rstrip("\r") not in known and kinds[what].search(line))
    if _mixes_line_ends(new) and not _mixes_line_ends(old):
        yield 1, "both CRLF and LF line ends"


def _mixes_line_ends(text: str) -> bool:
    return 0 < text.count("\r\n") < text.count("\n")
