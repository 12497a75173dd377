import json
import os
import stat
import time
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from nosayso import hook
from nosayso.cli.undo import command
from nosayso.guard.undo import before_call
from nosayso.kernel import policy, project
from nosayso.kernel.errors import Problem
from nosayso.kernel.event import Event
from nosayso.kernel.session import Session
from support.agent import Agent, Reply

TICK = 0.03
"""Longer than the slack that is allowed between a file's time and a call's."""


class Player(Agent):
    """An agent whose hooks run in this process, and whose calls are played by the test's own code."""

    def fire(self, event, **fields):
        hook.answer("claude", "local", json.dumps(self.payload(event, **fields)).encode())
        troubles = [f for r in self.ledger.records() for f in r.get("findings", ()) if "trouble" in f.values()]
        assert all("git no longer has" in trouble["message"] for trouble in troubles), troubles
        return Reply()

    def threaten(self, *names):
        """Begins a call that gets a snapshot, and returns what that could not hold."""
        self.begin("Bash", command="./tidy")
        found = project.find(self.repo.root)
        event = Event("call", "claude", self.session, time.time(), found.root, text="./tidy")
        session = Session(found, policy.load(found), self.ledger, lambda: None)
        missed = before_call(event.replace(call=self.call["tool_use_id"]), session, [str(self.repo / n) for n in names])
        return [os.path.relpath(path, found.root).replace(os.sep, "/") for path in missed]

    @contextmanager
    def calling(self, *threatened):
        missed = self.threaten(*threatened) if threatened else self.begin("Bash", command="./work")
        yield missed
        self.end()

    @contextmanager
    def turn(self, *threatened, prompt="Tidy up"):
        self.prompt(prompt)
        with self.calling(*threatened) as missed:
            yield missed
        self.stop("")


class Desk:
    """A repository as the person sees it."""

    def __init__(self, repo, monkeypatch):
        self.repo = repo
        monkeypatch.chdir(repo.root)
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", repo.root)

    def agent(self):
        return Player(self.repo)

    def edit(self, files):
        time.sleep(TICK)
        self.repo.write(files)
        time.sleep(TICK)

    def undo(self, *arguments):
        """The JSON report, with the error if there was one."""
        result = CliRunner().invoke(command, ["--json", *arguments])
        if isinstance(result.exception, Problem):
            return json.loads(result.stdout or "{}") | {"error": str(result.exception)}
        if result.exception:
            raise result.exception
        return json.loads(result.stdout)

    def picture(self, skip=(".git",)):
        """Every path with its mode and content, found without any of the product's code."""
        found = {}
        for folder, folders, files in os.walk(self.repo.root):
            folders[:] = [name for name in folders if folder != self.repo.root or name not in skip]
            for path in (os.path.join(folder, name) for name in folders + files):
                mode, name = os.lstat(path).st_mode, os.path.relpath(path, self.repo.root)
                if stat.S_ISLNK(mode):
                    found[name] = ("link", os.readlink(path))
                else:
                    found[name] = (oct(mode), (self.repo / name).read_bytes() if stat.S_ISREG(mode) else None)
        return found


@pytest.fixture
def desk_at(monkeypatch):
    return lambda repo: Desk(repo, monkeypatch)


@pytest.fixture
def desk(repo, desk_at):
    return desk_at(repo.commit({"a.txt": "a\n", "b.txt": "b\n", "src/c.txt": "c\n", ".gitignore": ".env\ndata/\n"}))


@pytest.fixture
def agent(desk):
    return desk.agent()
