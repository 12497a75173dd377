"""The manifests that make the `packs` folder a plugin for Claude Code and Codex, and the repository its marketplace.

The skills are there already, and the hooks are `init`'s own. To write them anew, in the repository's root:

    python dev.py python -m nosayso.teach.plugin
"""

from __future__ import annotations

import json
from importlib import metadata
from pathlib import Path

from nosayso import __version__
from nosayso.harnesses import notice, setup
from nosayso.harnesses.setup import Command
from nosayso.kernel.lean import Json

NAME, ROOT = "nosayso", "src/nosayso/packs"
ABSENT = "nosayso ? the hooks of its plugin are off, as nosayso is not on PATH. Install it with pipx or uv tool."
_CODEX_ENTRY = {
    "name": NAME,
    "source": {"source": "local", "path": f"./{ROOT}"},
    "policy": {"installation": "AVAILABLE", "authentication": "ON_INSTALL"},
    "category": "Productivity",
}


class _Announced(Command):
    """Tells the person if the program is absent."""

    @property
    def _reply(self) -> str:
        return json.dumps(notice(self.argv[2], ABSENT))

    @property
    def posix(self) -> str:
        return f"command -v {NAME} >/dev/null 2>&1 || echo '{self._reply}'; {super().posix}"

    @property
    def powershell(self) -> str:
        return f"if (-not (Get-Command {NAME} -ErrorAction Ignore)) {{ '{self._reply}' }}; {super().powershell}"


def manifests() -> dict[str, str]:
    """By path from the repository's root."""
    about = {"name": NAME, "description": metadata.metadata(NAME)["Summary"]}
    author = {"name": f"The {NAME} authors"}
    documents: dict[str, Json] = {
        ".claude-plugin/marketplace.json": about | {"owner": author, "plugins": [about | {"source": f"./{ROOT}"}]},
        ".agents/plugins/marketplace.json": {"name": NAME, "plugins": [_CODEX_ENTRY]},
    }
    for agent in ("claude", "codex"):
        parts = {"skills": "./skills/", "hooks": f"./hooks/{agent}.json"}
        documents[f"{ROOT}/.{agent}-plugin/plugin.json"] = about | {"version": __version__, "author": author} | parts
        documents[f"{ROOT}/hooks/{agent}.json"] = _hooks(agent)
    return {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}


def _hooks(agent: str) -> Json:
    """`plugin` is a scope of its own, so an event that `init`'s hooks hear too is known for an echo."""
    entries, argv = setup.load(agent).entries, (NAME, "hook", agent, "plugin")
    assert entries
    first = {"SessionStart": entries(_Announced(argv, portable=True))["SessionStart"]}
    return {"hooks": {event: [entry] for event, entry in (entries(Command(argv, portable=True)) | first).items()}}


if __name__ == "__main__":
    for path, text in manifests().items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(text.encode())
