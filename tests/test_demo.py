import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.repo import Repo

CHECKOUT = Path(__file__).parent.parent


def test_the_demo_refuses_the_false_claim_accepts_the_fix_and_leaves_nothing(tmp_path, home):
    done = Repo(tmp_path).nosayso("demo", "--json", env=os.environ | {"TMPDIR": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    first, *_, last = (line for line in json.loads(done.stdout) if line["who"] == "nosayso")
    assert (first["refused"], last["refused"]) == (True, False)
    assert "test_discount" in first["text"]
    assert last["text"].startswith("nosayso ✓ 1 file · 3 tests pass")
    assert [*tmp_path.iterdir(), *home.iterdir()] == []


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_the_demo_runs_when_installed_outside_the_checkout(tmp_path, source):
    """Builds with the locked hatchling and borrows this environment's libraries, so it needs no network."""
    copy = Repo.create(tmp_path / "copy")
    shutil.copytree(CHECKOUT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    copy.commit({name: (CHECKOUT / name).read_bytes() for name in ("pyproject.toml", "README.md", "LICENSE")})
    pip, offline = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-index", "--no-build-isolation"]
    package = f"git+{copy.path.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, copy.path], check=True)
        [package] = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", *offline, "--target", tmp_path / "site", package], check=True)
    installed = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    where = subprocess.check_output([sys.executable, "-c", "import nosayso; print(nosayso)"], env=installed, text=True)
    assert repr(str(tmp_path / "site"))[1:-1] in where
    done = Repo(tmp_path / "elsewhere").nosayso("demo", env=installed)
    assert done.returncode == 0, done.stderr
    assert "3 tests pass" in done.stdout
