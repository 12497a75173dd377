"""A copy of the project in which a scripted agent meets the real hook."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from nosayso.checks import venvs
from nosayso.checks.plan import plan
from nosayso.checks.scratch import Scratch
from nosayso.checks.site import Site
from nosayso.harnesses.setup import Scope
from nosayso.install import launcher
from nosayso.kernel import policy, state
from nosayso.kernel import project as projects
from nosayso.kernel.check import Result
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.git import Git, program
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.removal import remove
from nosayso.kernel.tree import Workspace

NOTES = "nosayso-drill.md"
"""A tracked file that is the drill's to change."""
AGENT = "claude"
"""Whose payloads the scripted agent sends. All agents share what lies behind the harness."""


@contextmanager
def scratch_ground(project: Project, scope: Scope) -> Iterator[Ground]:
    """Meanwhile this process too has the scratch state folder, so nothing is written in the real one."""
    carried = [state.read(file) for file in _carried(project)]
    pinned, variables = (state.pinned, state.pinned_data), dict(os.environ)
    folder = os.path.realpath(tempfile.mkdtemp(prefix="nosayso-drill-"))
    try:
        state.pinned = os.path.join(folder, "copy")
        workspace = Workspace(project)
        copy = Scratch(workspace, workspace.git.commit("HEAD")).show([], {})
        state.pinned, state.pinned_data = os.path.join(folder, "state"), os.path.join(folder, "data")
        for name in [name for name in os.environ if name.startswith("GIT_") or name.endswith("_PROJECT_DIR")]:
            del os.environ[name]
        ground = Ground(project, copy, scope)
        for file, data in zip(_carried(ground.project), carried, strict=True):
            if data:
                state.write(file, data)
        ground.install()
        yield ground
    finally:
        state.pinned, state.pinned_data = pinned
        os.environ.clear()
        os.environ.update(variables)
        remove(folder)


def _carried(project: Project) -> list[str]:
    """The parts of a set-up that lie in the state folder."""
    return [project.trust_file, project.state("pause.json"), state.folder("plugins.json")]


class Ground:
    def __init__(self, origin: Project, copy: str, scope: Scope) -> None:
        self.root, self._origin, self._scope = Path(copy), origin, scope
        top = str(self.root.parents[origin.folder.count("/")]) if origin.folder else copy
        self._git = (program(), "-C", top, "-c", f"core.hooksPath={os.devnull}", "-c", "commit.gpgSign=false")
        self._run(*self._git, "init", "--template=")
        self.project = projects.find(copy)
        self.policy = policy.load(self.project)
        self.baselines: dict[str, Result] = {}

    def install(self) -> None:
        """`doctor` has found the installed hooks to be what `init` writes. These differ in the state folder alone."""
        launcher.write()
        self._hook = launcher.command(AGENT, self._scope).argv
        os.environ.update(NOSAYSO_STATE=state.folder(), UV_NO_SYNC="1", COREPACK_ENABLE_NETWORK="0")
        for check in self.policy.checks:
            site = Site(self.project.root, check.dir, self._origin.root)
            if not venvs.stand_in(venvs.own(site), site) and (venv := venvs.managed(site, plan(check, site.root), 30)):
                os.environ["VIRTUAL_ENV"] = venv
        self.commit({NOTES: "Notes\n"})

    def commit(self, files: Mapping[str, str]) -> None:
        self.write(files)
        self._run(*self._git, "add", "--all")
        self._run(*self._git, "add", "--force", str(self.root / NOTES))
        self._run(*self._git, "-c", "user.name=drill", "-c", "user.email=drill@example.com", "commit", "-m", "Drill")

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            if not (file := self.root / name).parent.resolve().is_relative_to(self.root):
                raise Problem(f"{name} lies behind a link out of the project, so the drill cannot change it.")
            file.unlink(missing_ok=True)  # It may be such a link itself.
            file.write_bytes(text.encode(errors="surrogateescape"))

    def paths(self) -> list[str]:
        return Git(self.project).fields("-C", self.project.root, "ls-files", "-z")

    @contextmanager
    def session(self) -> Iterator[Agent]:
        """Afterwards the copy is as it was."""
        agent = Agent(self)
        agent.fire("SessionStart", source="startup")
        agent.fire("UserPromptSubmit", prompt="Carry on with the task that we discussed.")
        yield agent
        self._run(*self._git, "checkout", "--", ".")

    def hear(self, payload: Mapping[str, object]) -> None:
        self._run(*self._hook, given=json.dumps(payload))

    def nosayso(self, *arguments: str) -> int:
        command = [sys.executable, "-P", "-m", "nosayso", *arguments]
        return subprocess.run(command, cwd=self.root, capture_output=True).returncode

    def _run(self, *command: str, given: str = "") -> None:
        done = subprocess.run(command, cwd=self.root, input=given.encode(), capture_output=True)
        if done.returncode:
            raise Problem(f"the drill could not run {command[0]}: {one_line(os.fsdecode(done.stderr or done.stdout))}")


class Agent:
    """Each step gives the findings that the hook recorded of it. It carries out its edits, and never a command."""

    def __init__(self, ground: Ground) -> None:
        self._ground, self._session = ground, f"drill-{uuid.uuid4().hex}"
        self.ledger = Ledger.of(ground.project, self._session)

    def fire(self, event: str, **fields: object) -> list[Finding]:
        offset, cwd = self.ledger.size(), self._ground.project.root
        self._ground.hear({"hook_event_name": event, "session_id": self._session, "cwd": cwd, **fields})
        return [
            Finding(**fields)
            for record in self.ledger.records(offset)
            if record["kind"] == "verdict"
            for fields in record.get("findings", ())
        ]

    def call(self, command: str) -> list[Finding]:
        return self.fire("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="call")

    def write_and_stop(self, name: str, text: str, message: str = "Done.") -> list[Finding]:
        """It goes no further than a write that is refused."""
        given = {"file_path": str(self._ground.root / name), "content": text}
        call = {"tool_name": "Write", "tool_input": given, "tool_use_id": "write"}
        if stops := [finding for finding in self.fire("PreToolUse", **call) if finding.action == "stop"]:
            return stops
        self._ground.write({name: text})
        self.fire("PostToolUse", **call, tool_response={})
        return self.fire("Stop", last_assistant_message=message)
