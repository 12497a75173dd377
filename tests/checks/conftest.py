import os

import pytest

from nosayso.checks.run import execute
from nosayso.kernel.check import Check
from support.toolchains import MODULES


@pytest.fixture(autouse=True)
def toolchains(monkeypatch, go_cache):
    monkeypatch.setenv("PATH", str(MODULES / ".bin"), prepend=os.pathsep)
    monkeypatch.setenv("GOCACHE", go_cache)


@pytest.fixture
def run(repo):
    """Commits some files and runs a check on them, which must leave nothing for `git status` to show."""

    def run(line, contents=None, files=(), seconds=120, **settings):
        repo.commit(contents)
        result = execute(Check("check", line, **settings), repo.root, seconds=seconds, files=files)
        assert repo.git("status", "--porcelain") == ""
        return result

    return run
