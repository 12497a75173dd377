"""A test that takes `bench` runs once for each agent that the rig drives, with the real CLI and a scripted model."""

import json
import os
import sys

import pytest

from nosayso.harnesses.dialect import is_feedback
from nosayso.kernel import project
from nosayso.kernel.ledger import Ledger
from nosayso.learn import history
from support import rig
from support.agent import share_cache
from support.installs import contents, run
from support.projects import FILES

PYTEST_CONFIG = {"pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n'}
COMPARED = {
    "prompt": ("text", "human"),
    "call": ("tool", "action", "text", "paths", "cwd"),
    "result": ("tool", "status"),
    "stop": ("text",),
}


def rows(records, keys):
    """Some agents pass our feedback on as a prompt, whose words a transcript's reader leaves out."""
    records = (record | {"text": ""} if is_feedback(record.get("text", "")) else record for record in records)
    return sorted(json.dumps([record.get(key) or None for key in keys]) for record in records)


class Bench:
    """A small Python project, and one agent to work on it."""

    def __init__(self, agent, repo, home):
        self.agent, self.repo, self.home = agent, repo, home

    def init(self, files=None, base=FILES | PYTEST_CONFIG):
        self.repo.commit(base | (files or {}))
        share_cache()
        self.install()
        self.repo.commit(message="Add the config")
        return self

    def install(self, *options):
        run(self.repo, "init", "--agent", self.agent, *options)
        return self

    def play(self, *script, prompt="Tidy up calc.py.", folder="", env=None, **options):
        """Runs one turn, which must take exactly these steps."""
        env = {"PATH": os.path.dirname(sys.executable), **(env or {})}
        result = rig.run_agent(self.agent, self.repo / folder, self.home, script, prompt, env, **options)
        assert result.played_out, (result.unplayed, self.records("verdict"), result.stdout, result.stderr)
        return result

    def records(self, kind):
        ledgers = reversed(Ledger.all_of(project.find(self.repo.root)))
        return [record for ledger in ledgers for record in ledger.records() if record["kind"] == kind]

    def replayed(self):
        """The events in the agent's own transcript, which must be those that its hooks were told."""
        store = self.home / ".local" / "share" / "opencode"
        before = contents(store)
        (past,) = history.sessions(project.find(self.repo.root))
        events = past.events()
        assert (past.agent, past.skipped, contents(store)) == (self.agent, 0, before)
        for kind, keys in COMPARED.items():
            told = [e.fields() for e in events if e.kind == kind and (kind == "stop" or not e.refused)]
            if (self.agent, kind) == ("gemini", "stop"):  # It fires no hook for a subagent's.
                told = [event for event in told if not event["actor"]]
            assert rows(told, keys) == rows(self.records(kind), keys)
        return events

    @property
    def blocks(self):
        return [verdict for verdict in self.records("verdict") if verdict.get("blocked")]

    @property
    def receipt(self):
        """Headless agents print no receipts, so the last one is read from the ledger."""
        return self.records("verdict")[-1].get("receipt", "")


@pytest.fixture(params=rig.AGENTS)
def bench(request, repo, home, monkeypatch):
    if reason := rig.obstacle(request.param):
        pytest.skip(reason)
    for program in (rig.cli(request.param), rig.machine.NODE):
        monkeypatch.setenv("PATH", os.path.dirname(program), prepend=os.pathsep)
    return Bench(request.param, repo, home)
