import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

import nosayso
from support.repo import Repo

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=100)
settings.load_profile("quick")

TOOLCHAIN_HOMES = {"RUSTUP_HOME": Path.home() / ".rustup", "PYENV_ROOT": Path.home() / ".pyenv"}
AGENTS = ("CLAUDE", "CODEX", "GEMINI_", "COPILOT_", "OPENCODE_", "CURSOR_")
INHERITED = (*AGENTS, "GIT_", "XDG_", "NOSAYSO", "PYTEST_XDIST", "VIRTUAL_ENV")


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the source anew."""
    compileall.compile_dir(Path(nosayso.__file__).parent, quiet=2)


@pytest.fixture(scope="session")
def homes():
    """Not pytest's own: it lists all its folders for each new one, and its paths are too long for Chromium's socket."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield os.path.realpath(folder)


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """Gives each test a throwaway home folder, and none of the settings of whoever runs it."""
    folder = Path(tempfile.mkdtemp(prefix="home", dir=homes))
    for name in [name for name in os.environ if name.startswith(INHERITED) or name in ("CI", "COLUMNS")]:
        monkeypatch.delenv(name)
    for name, usual in TOOLCHAIN_HOMES.items():
        monkeypatch.setenv(name, os.environ.get(name, str(usual)))
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("LOCALAPPDATA", str(folder / ".local" / "state"))  # So the state is where Linux has it.
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "dev")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "dev@example.com")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # They double the time of each pytest that a test starts.
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:unraisableexception")  # Its garbage collection takes a sixth.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return folder


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    return Repo.create(tmp_path / "project")


@pytest.fixture(scope="session")
def go_cache():
    """The usual one, as Go's standard library takes half a minute to compile."""
    return subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip() if shutil.which("go") else ""
