"""What the scripted model can do. Each step is one reply, and paths are from the folder that the agent starts in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Write:
    path: str
    content: str


@dataclass(frozen=True)
class Edit:
    """Replaces `old` by `new`. Give whole lines: Codex edits by patch."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Delegate:
    """Gives a subagent a task, and waits for it to play its own steps."""

    task: str
    steps: Sequence["Step"]
    role: str = ""
    """The kind of subagent, if not the agent's general one."""


@dataclass(frozen=True)
class Say:
    """Plain text, which ends the turn unless a stop hook objects."""

    text: str


@dataclass(frozen=True)
class Call:
    """Any tool by the agent's own name for it. Text input means a Codex free-form tool."""

    name: str
    input: Json | str
    namespace: str | None = None  # Codex only.


@dataclass(frozen=True)
class Together:
    """Several steps in one reply: text followed by a tool call, or parallel calls."""

    steps: Sequence[Shell | Read | Write | Edit | Say | Call]


Step = Shell | Read | Write | Edit | Delegate | Say | Call | Together
Reply = list[Say | Call]
