"""Conduct: rules on how an agent behaves from one event to the next. A live hook and a replay run the same fold.

This file runs at every tool call, so it only decides whether the rest is needed.
"""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.errors import Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.rule import Cues
    from nosayso.kernel.session import Session

CUES_FILE = "conduct-cues.json"
"""In a run's folder, while what the session has done makes more events matter than the policy's own cues say."""


def handle(event: Event, session: Session) -> Verdict | None:
    file = os.path.join(session.ledger.folder, CUES_FILE)
    if not (is_cued(event, session.policy.cues) or (os.path.exists(file) and _is_armed(event, file))):
        return None
    from nosayso.conduct.live import judge

    return judge(event, session)


def _is_armed(event: Event, file: str) -> bool:
    try:
        return is_cued(event, state.load(file))
    except (Problem, PermissionError):  # It is damaged, or on Windows is being replaced. Only speed is lost.
        return True


def is_cued(event: Event, cues: Cues) -> bool:
    """A word test, which says yes to every event that a rule could match or a mark could count."""
    if event.kind == "start" or event.human:
        return True
    words = cues.get(event.kind)
    if not words:
        return False
    if event.dialect not in ("", "posix"):  # Its programs go by other names.
        return True
    tags = f"<{event.action}><{event.tool}>{'<failed>' * bool(event.status)}"
    said = [tags, event.text, *event.paths, *(edit.added for edit in event.edits), str(event.given or "")]
    text = "\n".join(said).lower()
    bare = text.replace('"', "").replace("'", "").replace("\\", "")
    return any(len(event.output) >= cue if isinstance(cue, int) else cue in text or cue in bare for cue in words)
