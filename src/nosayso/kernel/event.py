"""One thing that an agent did, in terms that are the same for every agent."""

from __future__ import annotations

from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Kind = Literal["start", "prompt", "call", "result", "stop", "end"]
    Action = Literal["", "shell", "read", "write", "mcp", "skill", "subagent", "plan", "other"]


class Event(Record):
    kind: Kind
    agent: str
    session: str
    time: float
    cwd: str
    actor: str = ""
    """The subagent's id; empty for the main agent."""
    text: str = ""
    """A prompt, a shell command, a subagent's task or a closing message."""
    human: bool = False
    """Whether a person wrote the prompt. Agents also fire the event for their own notices."""
    call: str = ""
    """The id that pairs a result with its call."""
    tool: str = ""
    action: Action = ""
    paths: tuple[str, ...] = ()
    """The files that a read or a write names, as absolute paths."""
    output: str = ""
    status: int | None = None
    """A call's exit status, where the agent tells it."""
    background: bool = False
    """The call goes on after its result, or the stop leaves such work running."""
    transcript: str = ""
