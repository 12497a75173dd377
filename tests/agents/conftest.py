"""A test that takes `bench` runs once for each agent that the rig drives, with the real CLI and a scripted model."""

import os
import sys

import pytest

from nosayso.kernel import project
from nosayso.kernel.ledger import Ledger
from support import rig
from support.agent import share_cache
from support.installs import run
from support.projects import FILES

PYTEST_CONFIG = {"pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n'}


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
