"""Runs and transcripts for other systems, as JSON Lines or as OpenTelemetry spans.

As a hook module, it starts the sending that a person has asked for, and never waits for it.
"""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.finding import Verdict, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

SETTINGS = "export.toml"
"""In the person's config folder. No repository can ask for sending."""
TROUBLE = "export.trouble"


def handle(event: Event, session: Session) -> Verdict | None:
    if event.actor or not os.path.exists(state.config_folder(SETTINGS)):
        return None
    if event.kind != "start":
        from nosayso.kernel.background import start

        start(_send, session.project.root)
    elif trouble := state.read(state.folder(TROUBLE)):
        return Verdict(receipt=f"nosayso ? export: {one_line(trouble.decode(errors='replace'), 400)}")
    return None


def _send(root: str) -> None:
    from nosayso.export.unattended import send

    send(root)
