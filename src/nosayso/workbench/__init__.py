"""A local web app that shows what the agents did. It only reads; what there is to do, it gives as a command."""

from __future__ import annotations

from nosayso.kernel.lean import Record


class View(Record):
    name: str
    """Its address, its `page(visit)` in `views/NAME.py`, its `templates/NAME.html` and its icon in `icons.html`."""
    title: str
    key: str
    """Pressed after `g`, it goes there."""
    section: str


VIEWS = (
    View("attention", "Attention", "a", "Work"),
    View("runs", "Runs", "r", "Work"),
    View("flow", "Flow", "f", "Work"),
    View("inbox", "Inbox", "i", "Work"),
    View("audit", "Audit", "d", "Project"),
    View("graph", "Graph", "h", "Project"),
    View("rules", "Rules", "l", "Project"),
    View("memory", "Memory", "m", "Project"),
    View("usage", "Usage", "u", "This machine"),
    View("fleet", "Fleet", "e", "This machine"),
)
"""In the order of the menu. The first is the opening page."""
