"""What `init` and `doctor` need to know of an agent. A harness tells it in its `SETUP`."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

from nosayso import harnesses
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project

Scope = Literal["local", "user", "shared", "plugin"]
SCOPES: tuple[Scope, ...] = ("local", "user", "shared")
"""Those that `init` writes in."""
PLUGIN = "nosayso@nosayso"
"""The plugin and its marketplace, as an agent's settings name them."""
SERVER = "nosayso"
"""The name under which an agent knows `nosayso mcp`."""
START_SERVER = {"command": "nosayso", "args": ["mcp"]}
OURS = re.compile(r"import nosayso_launcher|\bnosayso\W+hook\W+[\w-]+\W+(?P<shared>shared)\b")
"""Finds a hook's command in any of its forms, whichever copy of nosayso wrote it."""


@dataclass(frozen=True)
class Command:
    """What a hook runs, in each form that an agent may want."""

    argv: tuple[str, ...]
    portable: bool = False
    """The program is looked up on PATH, and where it is absent nothing happens. That takes a shell."""

    @property
    def posix(self) -> str:
        return self._posix("exec ")

    def _posix(self, start: str) -> str:
        line = " ".join(map(_posix_word, self.argv))
        return f"command -v {self.argv[0]} >/dev/null 2>&1 || exit 0; {start}{line}" if self.portable else line

    def unfailing(self, windows: bool = os.name == "nt", otherwise: str = "") -> str:
        """For an agent that would deny each call if the hook cannot start. Then it prints `otherwise`."""
        line = self.powershell.removesuffix("; exit 0") if windows else self._posix("")
        if otherwise:
            line += f"; if (-not $?) {{ '{otherwise}' }}" if windows else f" || echo '{otherwise}'"
        return f"{line}; exit 0"

    @property
    def powershell(self) -> str:
        if self.portable:
            return f"if (Get-Command {self.argv[0]} -ErrorAction Ignore) {{ {' '.join(self.argv)} }}; exit 0"
        doubled = str.maketrans({quote: quote * 2 for quote in "'‘’‚‛"})  # PowerShell takes each for an apostrophe.
        return "& " + " ".join(f"'{word.translate(doubled)}'" for word in self.argv)


def _posix_word(word: str) -> str:
    """A person reads the command before trusting it, and `shlex` makes a thicket of apostrophes."""
    return f'"{word}"' if "'" in word and set(word).isdisjoint('"$`\\!') else shlex.quote(word)


@dataclass(frozen=True)
class Servers:
    """Where an agent lists its MCP servers, in JSON or TOML."""

    file: str
    """From the project's root."""
    user: Callable[[], Path]
    entry: Json
    key: str = "mcpServers"
    comments: bool = False
    required: Json = field(default_factory=dict)
    obstacles: Callable[[Project], Iterable[str]] = lambda _: ()
    """What keeps the agent from starting the server, beyond what keeps its hooks from running."""


@dataclass(frozen=True)
class Setup:
    """Give `entries` if the hooks share a JSON file with the person's own, or `content` if the file is all ours."""

    title: str
    program: str
    """The agent is present if this is on PATH, or if its `folder` exists."""
    folder: Callable[[], Path]
    """The agent's own, in the person's home."""
    files: Mapping[Scope, str]
    """The user's from `folder`; the others from the project's root."""
    probe: Callable[[str, str], Json]
    """The payload of a harmless tool call, given a session's id and a working folder."""
    entries: Callable[[Command], dict[str, Json]] | None = None
    """By event, our item in the list `hooks.<event>`."""
    content: Callable[[Command], str] | None = None
    required: Json = field(default_factory=dict)
    """What else the JSON file must have at its top, such as a version."""
    comments: bool = False
    """Whether the agent allows comments in the JSON file."""
    shell: bool = True
    """Whether a shell runs the command, even one that is not portable."""
    main_checkout: bool = False
    """Whether, in a linked worktree, the agent may look in the main checkout. Local hooks then go in both."""
    milestones: tuple[str, ...] = ()
    """The events of a session's start and of a stop, at which the person is told if nosayso is gone.

    Each is the event's name, or a key that only its payload has.
    """
    obstacles: Callable[[Project, Path, Scope], Iterable[str]] = lambda *_: ()
    """What keeps the hooks in this file from running, each with what the person can do about it."""
    plugin: Callable[[Project], Path | None] = lambda _: None
    """The settings file that switches our plugin on here, if one does."""
    servers: Servers | None = None


def agents() -> dict[str, Setup]:
    """Each that can be set up."""
    return {agent: module.SETUP for agent, module in harnesses.parts("setup", "SETUP").items()}


@cache
def load(agent: str) -> Setup:
    known = agents()
    if agent not in known:
        raise Problem(f"there is no agent {agent!r}. Choose from {', '.join(known)}.")
    return known[agent]


def home_folder(variable: str, usual: str) -> Callable[[], Path]:
    return lambda: Path(os.path.abspath(os.environ.get(variable) or Path.home() / usual))


def time_limit(kind: str) -> int:
    """Seconds for a hook on this kind of event. A stop or a push runs the checks, on the gate's shorter budget.

    Codex allows a session's end no more than three.
    """
    return {"stop": 3600, "call": 3600, "start": 60, "prompt": 60, "end": 3}.get(kind, 30)


def dialect_probe(session: str, cwd: str, event: str = "PreToolUse") -> Json:
    return {"hook_event_name": event, "session_id": session, "cwd": cwd, "tool_name": "Probe", "tool_input": {}}
