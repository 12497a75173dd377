"""The guard: what a call would destroy, whether that may be, and the way back.

`read` tells what a call would do. `assess` holds that against git and the file system, and lets the rules judge.
This file runs at every tool call, so it only decides whether the rest is needed.
"""

from __future__ import annotations

from nosayso.kernel.finding import Verdict
from nosayso.kernel.lean import Record
from nosayso.kernel.policy import ROLE, listed, team_roles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.guard.effect import Effect
    from nosayso.guard.line import Line
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Finding
    from nosayso.kernel.project import Project
    from nosayso.kernel.rule import Fact
    from nosayso.kernel.session import Session


class Reading(Record):
    event: Event
    effects: list[Effect]
    """All that the call would do, in order. Git is asked only about aliases and new scripts."""
    line: Line | None


_latest: list[Reading] = []


class Assessment(Record):
    effects: list[Effect]
    facts: list[Fact]
    findings: list[Finding]
    threatened: list[str] | None = None
    """What a snapshot must hold besides the tree. None if the call needs no snapshot."""


def handle(event: Event, session: Session) -> Verdict | None:
    if (event.kind == "start" or event.human) and session.project.top:
        from nosayso.guard.owners import note_ignored

        note_ignored(event, session)
    if event.kind != "call":
        return None
    found = assess(event, session)
    receipt = next((f"nosayso ? {one.brief}" for one in found.findings if one.rule == "trouble" and one.brief), "")
    if found.threatened is None:
        return Verdict(tuple(found.findings), receipt)
    from nosayso.guard.judge import after_snapshot

    return Verdict(tuple(after_snapshot(event, session, found)), receipt)


def read(event: Event, project: Project) -> Reading:
    """The rules on conduct ask about the same call as the guard, which is then not read again."""
    if not _latest or _latest[0].event is not event:
        _latest[:] = [_read(event, project)]
    return _latest[0]


def _read(event: Event, project: Project) -> Reading:
    effects, line = [], event.text if event.action == "shell" else ""
    if event.action in ("read", "write", "mcp"):
        from nosayso.guard.tools import command_of, of_tool

        effects = [effect.replace(command=event.tool) for effect in of_tool(event)]
        line = command_of(event) if event.action == "mcp" else ""
    if not line:
        return Reading(event, effects, None)
    from nosayso.guard.effects import Reader

    reader = Reader(project)
    parsed = reader.read(line, event.cwd, event.dialect or "posix")
    return Reading(event, effects + reader.effects, parsed)


def assess(event: Event, session: Session) -> Assessment:
    """Judges a call as if a snapshot could hold all that it threatens. It records nothing, and takes none."""
    reading = read(event, session.project)
    effects = reading.effects
    if not (effects or _is_limited(event, session, reading.line)):
        return Assessment([], [], [])
    from nosayso.guard.judge import weigh

    return weigh(event, session, effects)


def _is_limited(event: Event, session: Session, line: Line | None) -> bool:
    """Of a call with no known effect, a team's role minds only a command that does more than read."""
    if session.policy.write or not (line and (event.role or listed(ROLE))):
        return bool(session.policy.write)
    from nosayso.kernel.shell import reads_only

    return not (line.commands and all(map(reads_only, line.commands))) and bool(team_roles(session.project, event.role))
