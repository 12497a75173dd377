import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nosayso
from support.repo import Repo

SCRIPT = """
import sys
sys.path.append(sys.argv[1])
from nosayso.bundle import Bundle
Bundle(sys.argv[1]).serve_imports()
from nosayso.extra import part
print(part.VALUE, "source" if part.__spec__ else "bundle")
"""


@pytest.fixture
def site(tmp_path):
    """As much of the package as the bundle needs, and a module to edit."""
    for name in ("__init__", "bundle", "kernel/__init__", "kernel/errors", "kernel/lean", "kernel/state"):
        (tmp_path / "nosayso" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(nosayso.__file__).parent / f"{name}.py", tmp_path / f"nosayso/{name}.py")
    return Repo(tmp_path).write({"nosayso/extra/__init__.py": "", "nosayso/extra/part.py": "VALUE = 1\n"})


def twice(site):
    command = [sys.executable, "-I", "-S", "-c", SCRIPT, site.root]
    return [subprocess.check_output(command, text=True).strip() for _ in range(2)]


def test_an_upgrade_is_seen_at_once_and_bundled_for_the_next_hook(site):
    assert twice(site) == ["1 source", "1 bundle"]
    site.write({"nosayso/extra/part.py": "VALUE = 22\n"})
    assert twice(site) == ["22 source", "22 bundle"]


@pytest.mark.parametrize("kept", [0, 4, 50, -10])
def test_a_bundle_that_was_cut_short_is_made_again(site, kept):
    twice(site)
    [file] = site.path.glob("bytecode-*")
    file.write_bytes(file.read_bytes()[:kept])
    assert twice(site) == ["1 source", "1 bundle"]
