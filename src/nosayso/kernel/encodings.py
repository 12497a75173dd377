"""Text as people save it: with a BOM, with CRLF, or in the UTF-16 that Windows PowerShell's `>` writes."""

from __future__ import annotations

from nosayso.kernel.errors import Problem


def as_utf8(data: bytes, file: str) -> str:
    """For a file whose every byte counts. It keeps its BOM and its line ends."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Problem(f"{file}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from error


def as_text(data: bytes) -> str:
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(encoding, "replace").replace("\r\n", "\n")
