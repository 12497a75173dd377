import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from nosayso import services
from nosayso.cli import group
from nosayso.kernel import project
from nosayso.review import gateway as client
from nosayso.review.run import Request, prepare, review
from support.agent import share_cache
from support.gateway import Gateway

GIT = shutil.which("git")


@pytest.fixture(autouse=True)
def programs(home, monkeypatch):
    """A PATH with git alone, so that no agent of this machine's is ever found, and no address but a test's own."""
    folder = home / "programs"
    folder.mkdir()
    if os.name == "nt":
        monkeypatch.setenv("PATH", os.pathsep.join([str(folder), str(Path(GIT).parent)]))
    else:
        (folder / "git").symlink_to(GIT)
        monkeypatch.setenv("PATH", str(folder))
    for name in ("LITER_LLM_BASE_URL", "LITER_LLM_MASTER_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(client, "PAUSES", (0, 0))
    share_cache()
    return folder


@pytest.fixture
def gateway(monkeypatch):
    with Gateway() as server:
        monkeypatch.setenv("NOSAYSO_GATEWAY", server.url)
        yield server


@pytest.fixture
def service(monkeypatch):
    """Stands where the gateway of `nosayso services` would."""
    with Gateway() as server:
        monkeypatch.setattr(services, "GATEWAY", services.GATEWAY.replace(url=server.url.removesuffix("/v1")))
        services.prepare()
        yield server


@pytest.fixture
def cart(repo, monkeypatch):
    """A repository with an uncommitted bug on line 2 of cart.py."""
    monkeypatch.chdir(repo.path)
    repo.commit({"cart.py": "def total(a, b):\n    return a + b\n"})
    return repo.write({"cart.py": "def total(a, b):\n    return a - b\n"})


@pytest.fixture
def reviewed(cart):
    return lambda **asked: review(project.find(cart.root), Request(**{"producers": ["claude-opus-4-5"]} | asked))


@pytest.fixture
def sent(cart):
    """The material of each part."""
    return lambda **asked: [part.prompt.material for part in prepare(project.find(cart.root), Request(**asked)).parts]


@pytest.fixture
def cli(cart):
    return lambda *words, **options: CliRunner().invoke(group, words, catch_exceptions=False, **options)
