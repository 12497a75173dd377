"""A scratch project after `nosayso init`, with Claude Code's side of the hooks."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import uuid
from collections.abc import Callable
from pathlib import Path

from nosayso.kernel import git, process
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json

FIRST_COMMIT = ("init", "config user.name demo", "config user.email demo@example.com", "add .", "commit -m Start")


class Stage:
    """It has settings and a state folder of its own, so it reads and leaves nothing of the person's."""

    def __init__(self, folder: Path, files: dict[str, str]) -> None:
        self.root, python = folder / "shop", Path(sys.executable)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "CLAUDE"))}
        self.env |= {"NOSAYSO_STATE": str(folder / "state"), "CLAUDE_CONFIG_DIR": str(folder / "claude")}
        self.env |= {"GIT_CONFIG_GLOBAL": os.devnull, "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text.replace("{python}", python.name), "utf-8")
        for line in FIRST_COMMIT:
            self._run(git.program(), *line.split())
        self._run(sys.executable, "-m", "nosayso", "init", "--agent", "claude")
        self.hooks: Json = json.loads((self.root / ".claude/settings.local.json").read_bytes())["hooks"]
        self.begin_session()

    def begin_session(self) -> None:
        self.session = str(uuid.uuid4())
        self.fire("SessionStart", source="startup")

    def fire(self, event: str, **fields: object) -> tuple[str, str]:
        """Runs the installed hook. Gives its refusal and its line for the person, either of which may be empty."""
        hook = self.hooks[event][0]["hooks"][0]
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": str(self.root), **fields}
        reply = json.loads(self._run(hook["command"], *hook["args"], given=json.dumps(payload)) or "{}")
        refusal = reply.get("reason") or reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")
        return refusal, reply.get("systemMessage", "")

    def read(self, name: str) -> tuple[str, str]:
        return self._call("Read", {"file_path": str(self.root / name)}, lambda: "")

    def edit(self, name: str, old: str, new: str) -> tuple[str, str]:
        file = self.root / name

        def write() -> str:
            file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
            return ""

        return self._call("Edit", {"file_path": str(file), "old_string": old, "new_string": new}, write)

    def shell(self, line: str, is_carried_out: bool) -> tuple[str, str]:
        line = line.replace("{python}", Path(sys.executable).name)
        return self._call("Bash", {"command": line}, lambda: self.run(line) if is_carried_out else "")

    def run(self, line: str) -> str:
        """What a command prints, whatever its status."""
        program, *arguments = shlex.split(line.replace("{python}", Path(sys.executable).name))
        command = [process.which(program, path=self.env["PATH"]) or program, *arguments]
        done = subprocess.run(command, cwd=self.root, env=self.env, input=b"", capture_output=True)
        return (done.stdout + done.stderr).decode(errors="replace")

    def _call(self, tool: str, given: Json, carry_out: Callable[[], str]) -> tuple[str, str]:
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": str(uuid.uuid4())}
        answer = self.fire("PreToolUse", **call)
        if not answer[0]:
            self.fire("PostToolUse", **call, tool_response={"stdout": carry_out()})
        return answer

    def _run(self, *command: str, given: str = "") -> bytes:
        try:
            done = subprocess.run(command, cwd=self.root, env=self.env, input=given.encode(), capture_output=True)
        except FileNotFoundError as error:
            raise Problem(f"{command[0]} is not on PATH. Install it.") from error
        if done.returncode:
            raise Problem(f"the demo could not run {command[0]}: {os.fsdecode(done.stderr or done.stdout).strip()}")
        return done.stdout
