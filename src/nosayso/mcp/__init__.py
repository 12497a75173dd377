"""A few of nosayso's commands as MCP tools.

server  the protocol, and what a model is told of each tool
tools   what each does, in a process of its own
caller  who is calling, and from what sandbox

As a hook module it vouches for each call to one of them, since only a hook can find that out.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session


def handle(event: Event, session: Session) -> None:
    if event.text and not session.refused:
        from nosayso.mcp.caller import vouch

        vouch(event, session)
