"""Text as people save it: with a BOM, with CRLF, or in the UTF-16 that Windows PowerShell's `>` writes."""

from __future__ import annotations


def as_text(data: bytes) -> str:
    encoding = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    return data.decode(encoding, "replace").replace("\r\n", "\n")
