"""A scratch copy of the committed tree must run the committed code, while the working tree holds other code."""

import json
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from nosayso.checks.run import execute
from nosayso.checks.scratch import Scratch
from nosayso.kernel.check import Check, Tally
from nosayso.kernel.project import find
from nosayso.kernel.tree import Workspace
from support.repo import needs, posix_only

TEST = {"tests/test_shop.py": "import shop.price\ndef test_price(): assert shop.price.N == 1\n"}
PYTHON = TEST | {".gitignore": ".venv/\n", "src/shop/__init__.py": "", "src/shop/price.py": "N = 1\n"}
FINDER = """import importlib.util, sys
class Finder:
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "shop" else None
sys.meta_path.append(Finder)
"""


def both(repo, line, edit, **settings):
    """The results in a copy of the tree before an edit, and in the project after it."""
    workspace, check = Workspace(find(repo.root)), Check("tests", line, **settings)
    before = workspace.capture(None)
    repo.write(edit)
    status = repo.git("status", "--porcelain")
    now = execute(check, repo.root, seconds=120)
    scratch = Scratch(workspace, before.head)
    copy = scratch.show(workspace.changes(before, workspace.capture(None)), {})
    then = execute(check, copy, seconds=120, origin=repo.root)
    scratch.close()
    assert repo.git("status", "--porcelain") == status
    return then, now


def assert_only_the_edit_fails(repo, line, edit, **settings):
    then, now = both(repo, line, edit, **settings)
    assert (then.outcome, then.tally) == ("passed", Tally(1, 0, 0)), then
    assert (now.outcome, now.tally) == ("failed", Tally(0, 1, 0)), now
    assert [case.id for case in then.cases] == [case.id for case in now.cases]


def make_venv(repo):
    """Its packages' folder. It gets pytest from the environment that runs these tests."""
    venv.create(repo / ".venv", symlinks=sys.platform != "win32")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(repo / ".venv")}))
    (packages / "outer.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return packages


@pytest.mark.parametrize("style", ["pth", "finder"])
def test_an_editable_install_leads_to_the_copy(repo, style):
    packages = make_venv(repo.commit(PYTHON))
    (packages / "shop_finder.py").write_text(FINDER.format(str(repo / "src/shop/__init__.py")))
    (packages / "shop.pth").write_text(str(repo / "src") if style == "pth" else "import shop_finder")
    assert_only_the_edit_fails(repo, "python -m pytest", {"src/shop/price.py": "N = 2\n"})


@posix_only
@pytest.mark.parametrize(
    ("line", "folder"),
    [
        (".venv/bin/pytest", ""),
        ("../.venv/bin/pytest", "tests"),
        (". .venv/bin/activate && pytest", ""),
        ("PYTHONPATH=tests .venv/bin/pytest", ""),
        pytest.param("make test", "", marks=needs("make")),
    ],
)
def test_a_command_of_the_projects_own_venv_runs_the_copy(repo, line, folder):
    packages = make_venv(repo.commit(PYTHON | {"Makefile": "test:\n\t.venv/bin/pytest\n"}))
    (packages / "shop.pth").write_text(str(repo / "src"))
    repo.write({".venv/bin/pytest": f"#!{repo / '.venv/bin/python'}\nimport pytest\nexit(pytest.console_main())\n"})
    (repo / ".venv/bin/pytest").chmod(0o755)
    assert_only_the_edit_fails(repo, line, {"src/shop/price.py": "N = 2\n"}, dir=folder)
    assert (repo / ".venv/bin/pytest").exists()


def test_a_module_that_only_the_working_tree_has_is_absent_from_the_copy(repo):
    packages = make_venv(repo.commit(TEST | {".gitignore": ".venv/\n"}))
    (packages / "shop.pth").write_text(str(repo / "src"))
    then, now = both(repo, "python -m pytest", PYTHON)
    assert ([case.broken for case in then.failures], now.outcome) == ([True], "passed")


def test_ignored_files_are_lent_and_writing_to_them_spares_the_original(repo):
    test = "def test():\n    assert open('.env').read()\n    if 'N = 1' in open('n.py').read(): open('.env', 'w')"
    repo.commit({".gitignore": ".env\n", ".env": "A", "test_a.py": test, "n.py": "N = 1"})
    then, _ = both(repo, "pytest", {"n.py": "N = 2"})
    assert (then.outcome, (repo / ".env").read_text()) == ("passed", "A")


@needs("npm")
def test_installed_packages_are_lent_and_workspace_links_lead_to_the_copy(repo):
    test = "require('node:test')('sum', () => require('node:assert').equal(require('@a/lib') + require('dep'), 2));"
    repo.commit(
        {
            ".gitignore": "node_modules\n",
            "package.json": json.dumps({"workspaces": ["packages/*"]}),
            "packages/lib/package.json": json.dumps({"name": "@a/lib", "version": "1.0.0"}),
            "packages/lib/index.js": "module.exports = 1;",
            "packages/app/package.json": json.dumps({"name": "app", "scripts": {"test": "node --test"}}),
            "packages/app/a.test.js": test,
        }
    )
    subprocess.run("npm install --offline --no-audit", shell=True, cwd=repo.path, check=True)
    repo.write({"node_modules/dep/index.js": "module.exports = 1;"})
    assert_only_the_edit_fails(repo, "npm test", {"packages/lib/index.js": "module.exports = 2;"}, dir="packages/app")


@needs("cargo")
def test_a_copy_is_not_given_the_build_of_another(repo):
    code = "#[test] fn one() {{ assert_eq!(1, {}); }}\n"
    repo.commit({"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n', "src/lib.rs": code.format(1)})
    assert_only_the_edit_fails(repo, "cargo test --lib", {"src/lib.rs": code.format(2)})
    then, now = both(repo, "cargo test --lib", {"src/lib.rs": code.format(1)})
    assert (then.outcome, now.outcome) == ("failed", "passed")


@needs("mypy")
def test_mypy_tells_quick_experiments_of_one_size_apart(repo):
    scratch = Scratch(Workspace(find(repo.commit({"a.py": ""}).root)), "")
    copies = (scratch.show([], {"a.py": b"a: %b = 1\n" % kind}) for kind in (b"int", b"str") * 3)
    results = [execute(Check("types", "mypy a.py", "types"), copy, seconds=120, origin=repo.root) for copy in copies]
    assert [result.outcome for result in results] == ["passed", "failed"] * 3


@posix_only
def test_a_compiled_tool_of_the_venv_runs_in_the_copy_and_cannot_be_written_through_it(repo):
    make_venv(repo.commit(PYTHON))
    tool = "#!/bin/sh\ngrep 1 src/shop/price.py\nexit\n" + "#" * 100_000
    (repo.write({".venv/bin/tool": tool}) / ".venv/bin/tool").chmod(0o755)
    then, now = both(repo, "tool && echo > .venv/bin/tool", {"src/shop/price.py": "N = 2\n"}, kind="lint")
    assert (then.outcome, now.outcome, (repo / ".venv/bin/tool").read_text()) == ("passed", "failed", tool)
