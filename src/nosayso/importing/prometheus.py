"""`.prometheus`. Its session log only repeats what the receipts hold."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from nosayso.importing.found import Found, headline, items, sections
from nosayso.memory.progress import Progress

FOLDER = ".prometheus"
LOGS = {"decisions.md": "Decision", "gotchas.md": "Gotcha"}
PAGES = {"knowledge": "Lesson", "postmortems": "Postmortem"}
KEPT = ("description", "tags", "status", "stale_after")
"""Not `verified`: nobody here has reviewed it."""
_SUPERSEDED = re.compile(r"(?i)^\W*+(?:\d[\d-]*+\W++)?superseded\b|[(\[]superseded\b|\*\*superseded\b|^~~")


def read(found: Found) -> None:
    for source in found.files(f"{FOLDER}/progress-memory-receipts/*.json"):
        with found.reading(source):
            found.events.append((source, Progress.read(found.data(source).get("event"))))
    for name, kind in LOGS.items():
        for source in found.files(f"{FOLDER}/{name}"):
            with found.reading(source):
                _log(found, source, kind)
    for name, kind in PAGES.items():
        for source in found.files(f"{FOLDER}/{name}/**/*.md"):
            if PurePosixPath(source).name.lower() not in ("index.md", "log.md"):
                with found.reading(source):
                    _page(found, source, kind)


def _log(found: Found, source: str, kind: str) -> None:
    """An entry is a dated section, or else an item of a list, under a heading that names its subject."""
    body = found.document(source).body
    for heading, text in list(sections(body)) or [("", body)]:
        is_entry = re.search(r"\d{4}-\d\d-\d\d", heading) or not items(text)
        entries = [(heading or headline(text), text)] if is_entry else [(headline(item), item) for item in items(text)]
        for title, entry in (entry for entry in entries if entry[1].strip()):
            status = "deprecated" if _SUPERSEDED.search(title) or _SUPERSEDED.search(entry) else None
            title = re.sub(r"^\d{4}-\d\d-\d\d[\s·:—–-]+", "", title)
            found.learn(source, kind, title, entry, status=status, tags=[] if is_entry or not heading else [heading])


def _page(found: Found, source: str, kind: str) -> None:
    page = found.document(source)
    if page.body.strip() or page.get("description"):
        title = page.get("title") or headline(page.body.strip().lstrip("# "))
        found.learn(
            source, str(page.get("type") or kind), str(title), page.body, **{key: page.get(key) for key in KEPT}
        )
