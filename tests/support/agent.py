"""Plays Claude Code's side of a session against the real hook, and really carries out each call."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import uuid
from dataclasses import dataclass
from pathlib import Path

import nosayso
from nosayso.kernel import policy, project, state
from nosayso.kernel.ledger import Ledger

SHELL = shutil.which("bash") or "sh"
_PACKAGES = [str(Path(nosayso.__file__).parents[1]), sysconfig.get_path("purelib")]
_START = f"""
import gc, sys
gc.set_threshold(100_000)
sys.path += {_PACKAGES}
from nosayso.bundle import PACKAGE, Bundle
Bundle(PACKAGE + "/__pycache__").serve_imports()
from nosayso.__main__ import main
main()
"""
HOOK = [sys.executable, "-SP", "-c", _START]
"""Without `site` and from a bundle, as the launcher starts it, which saves half of a short hook."""


@dataclass
class Reply:
    block: str = ""
    receipt: str = ""
    advice: str = ""
    asks: bool = False


def configure(repo, config, folder="", trust=True):
    """Writes a config and trusts its commands, as `init` does."""
    repo.write({os.path.join(folder, project.CONFIG): config})
    found = project.find(str(repo / folder))
    share_cache()
    if trust:
        found.trust(policy.load(found).checks)
    return repo


def share_cache():
    """Compiling the packs anew in each test's home would take a fifth of its time."""
    shared = Path.home().parent / "cache"
    if os.name == "posix" and not os.path.lexists(state.folder("cache")):
        shared.mkdir(exist_ok=True)
        state.make_folder(state.folder())
        os.symlink(shared, state.folder("cache"))


def hook(payload, folder, arguments=("claude", "local"), env=None, **options):
    """Runs one hook process, which must always exit 0."""
    done = subprocess.run(
        [*HOOK, "hook", *arguments],
        input=payload if isinstance(payload, bytes) else json.dumps(payload).encode(),
        cwd=folder,
        env=os.environ | {"CLAUDE_PROJECT_DIR": str(folder)} | (env or {}),
        capture_output=True,
        **options,
    )
    assert done.returncode == 0, done.stderr
    reply = json.loads(done.stdout or "{}")
    specific = reply.get("hookSpecificOutput", {})
    block = reply.get("reason") or specific.get("permissionDecisionReason", "")
    asks = specific.get("permissionDecision") == "ask"
    return Reply(block, reply.get("systemMessage", ""), specific.get("additionalContext", ""), asks)


class Agent:
    numbers = itertools.count()

    def __init__(self, repo, prompt=None, folder="", session=None, actor=None):
        self.repo, self.folder, self.cwd = repo, repo / folder, repo / folder
        self.session, self.actor = session or str(uuid.uuid4()), actor
        if prompt is not None:
            assert self.fire("SessionStart", source="startup") == Reply()
            self.prompt(prompt)

    @property
    def ledger(self):
        return Ledger.of(project.find(str(self.folder)), self.session)

    def subagent(self):
        return Agent(self.repo, session=self.session, actor=f"helper{next(self.numbers)}")

    def payload(self, event, **fields):
        who = {"agent_id": self.actor, "agent_type": "general-purpose"} if self.actor else {}
        return {"hook_event_name": event, "session_id": self.session, "cwd": str(self.cwd), **who, **fields}

    def fire(self, event, **fields):
        return hook(self.payload(event, **fields), self.folder)

    def prompt(self, text):
        return self.fire("UserPromptSubmit", prompt=text)

    def begin(self, tool, **given):
        self.call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"call{next(self.numbers)}"}
        return self.fire("PreToolUse", **self.call)

    def end(self, output="", status=0, **response):
        if status:
            return self.fire("PostToolUseFailure", **self.call, error=f"Exit code {status}\n{output}")
        return self.fire("PostToolUse", **self.call, tool_response={"stdout": output, "stderr": "", **response})

    def write(self, name, text):
        """Does not heed the check before an edit, so that the gate gets to see the vice."""
        reply = self.begin("Write", file_path=str(self.repo / name), content=text)
        assert reply == Reply() or (reply.block or reply.advice).startswith(f"nosayso: {name}:")
        self.repo.write({name: text})
        assert self.end() == Reply()
        return self

    def edit(self, name, old, new):
        text = (self.repo / name).read_text(encoding="utf-8")
        assert old in text
        return self.write(name, text.replace(old, new))

    def run(self, *commands):
        for command in commands:
            assert self.begin("Bash", command=command) == Reply()
            env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
            done = subprocess.run([SHELL, "-c", command], cwd=self.cwd, env=env, capture_output=True, text=True)
            assert self.end(done.stdout + done.stderr, done.returncode) == Reply()
        return self

    def stop(self, message, **fields):
        reply = self.fire("SubagentStop" if self.actor else "Stop", last_assistant_message=message, **fields)
        assert "a bug in" not in reply.receipt, reply.receipt
        return reply
