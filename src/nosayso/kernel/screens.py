"""The config's `[visual]` table: how to serve a user interface, and which of its pages to take."""

from __future__ import annotations

import re

from nosayso.kernel import packs
from nosayso.kernel.lean import Json
from nosayso.kernel.table import Table

NARROWEST, WIDEST = 200, 4000


def read_screens(table: Table) -> Json:
    """Empty if there is no such table."""
    if not table.content:
        return {}
    values = table.read(packs.load("tables")["visual"])
    pages = values["pages"] or (["/"] if values["serve"] else [])
    if not pages:
        table.fail("", "[visual] needs `serve`, a command, or `pages`, a list of HTML files")
    for page in pages:
        if not isinstance(page, str) or re.match(r"(?i)\s*([a-z][a-z\d+.-]*:|[/\\]{2})", page):
            table.fail("pages", f"`{page}` is not a path", 'Write it like "/cart". nosayso picks the host and port.')
    if not NARROWEST <= values["width"] <= WIDEST:
        table.fail("width", f"`width` must be from {NARROWEST} to {WIDEST} pixels")
    if not values["wait"] > 0:
        table.fail("wait", "`wait` must be above 0 seconds")
    paths = ("/" + page.strip().replace("\\", "/").removeprefix("./").lstrip("/") for page in pages)
    return values | {"dir": table.folder("dir", values["dir"]), "pages": list(dict.fromkeys(paths))}
