"""Which files of a bundle are entries. A hook asks this without loading what reads them."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

RESERVED = ("index.md", "log.md")


def walk(folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All that is in a bundle, by its path there. Hidden files are no part of it, nor links, which may lead out."""
    pending = [("", folder)] if os.path.isdir(folder) else []
    for prefix, path in pending:
        with os.scandir(path) as items:
            for item in items:
                if not (item.name.startswith(".") or item.is_symlink() or not item.name.isprintable()):
                    if item.is_dir() and os.access(item.path, os.R_OK):
                        pending.append((f"{prefix}{item.name}/", item.path))
                    yield prefix + item.name, item


def is_entry(item: os.DirEntry[str]) -> bool:
    return item.name.endswith((".md", ".MD")) and item.name.lower() not in RESERVED and item.is_file()


def entry_files(folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    return ((name, item) for name, item in walk(folder) if is_entry(item))
