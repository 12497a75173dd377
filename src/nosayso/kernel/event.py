"""One thing that an agent did, in terms that are the same for every agent."""

from __future__ import annotations

from nosayso.kernel.lean import Json, Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Kind = Literal["start", "prompt", "call", "result", "stop", "compact", "interrupt", "end"]
    Action = Literal["", "shell", "read", "write", "mcp", "skill", "subagent", "plan", "other"]
    How = Literal["change", "replace", "delete", "move"]


class Edit(Record):
    """What a write does to one file. A file that is moved has a second edit, at its new path."""

    path: str
    how: How = "change"
    added: str = ""
    removed: str = ""
    swaps: tuple[tuple[str, str], ...] = ()
    """Each piece of the file that is replaced, with what replaces it. Empty if the file is written whole."""


class Event(Record):
    kind: Kind
    agent: str
    session: str
    time: float
    cwd: str
    actor: str = ""
    """The subagent's id; empty for the main agent."""
    role: str = ""
    """The kind of subagent, by the name that its definition gives it."""
    attended: bool = False
    """The agent can put this call to a person, and one is there to answer."""
    text: str = ""
    """A prompt, a shell command, a subagent's task or a closing message. For our MCP tools, their command."""
    human: bool = False
    """Whether a person wrote the prompt. Agents also fire the event for their own notices."""
    call: str = ""
    """The id that pairs a result with its call."""
    tool: str = ""
    action: Action = ""
    dialect: str = ""
    """The language of a shell command: `powershell`, `cmd`, or empty for POSIX."""
    paths: tuple[str, ...] = ()
    """The files that a read or a write names, as absolute paths."""
    edits: tuple[Edit, ...] = ()
    """What a write does to those files, where the agent tells it."""
    search: str | None = None
    """For a read that is a search, the pattern of the lines that it shows. Empty if it shows only names or counts."""
    given: Json | None = None
    """The input of an MCP tool."""
    output: str = ""
    status: int | None = None
    """A call's exit status, where the agent tells it."""
    background: bool = False
    """The call goes on after its result, or the stop leaves such work running."""
    transcript: str = ""
