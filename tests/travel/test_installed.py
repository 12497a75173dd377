"""The action and the pre-commit hook, each installing nosayso for itself as it would for anybody."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.projects import BROKEN_CALC, BROKEN_WORDS, calc
from support.repo import Repo, needs, posix_only

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())
SEES_NO_HOOK = """import os


def test_surroundings():
    assert not {"GIT_DIR", "GIT_INDEX_FILE"} & set(os.environ)
    assert "py_env" not in os.environ["PATH"] + os.environ.get("VIRTUAL_ENV", "")
"""


@pytest.fixture
def release(tmp_path, monkeypatch):
    """What a tag of this repository holds, as far as installing goes."""
    monkeypatch.setenv("PIP_COMPILE", "false")  # Most of what pip installs is never imported here.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    release = Repo.create(tmp_path / "release")
    shutil.copytree(ROOT / "src", release / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, release / name)
    return release.commit()


class Runner:
    """Runs the action's steps as GitHub's runner does, with this Python for the one that it would set up."""

    def __init__(self, folder, action, workspace):
        self.folder, self.workspace = folder, workspace
        self.values = {f"inputs.{name}": given["default"] for name, given in ACTION["inputs"].items()}
        self.values["steps.python.outputs.python-path"] = sys.executable
        self.env = {"CI": "true", "RUNNER_OS": "Linux", "RUNNER_TEMP": str(folder), "GITHUB_ACTION_PATH": action}
        self.env |= {"GITHUB_OUTPUT": str(folder / "output"), "GITHUB_STEP_SUMMARY": str(folder / "summary")}
        folder.mkdir()

    def fill(self, text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: self.values.get(found[1], ""), text)

    def run(self, steps, **inputs):
        self.values |= {f"inputs.{name}": value for name, value in inputs.items()}
        for step in steps:
            (self.folder / "output").write_text("")
            env = os.environ | self.env | {name: self.fill(value) for name, value in step["env"].items()}
            command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
            folder = self.workspace / self.fill(step.get("working-directory", "."))
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
            pairs = (line.split("=", 1) for line in (self.folder / "output").read_text().splitlines())
            self.values |= {f"steps.{step['id']}.outputs.{name}": value for name, value in pairs}
            if done.returncode:
                break
        return done

    def output(self, name):
        return json.loads(Path(self.fill(ACTION["outputs"][name]["value"])).read_bytes())


def test_no_expression_is_pasted_into_a_script():
    assert not [step["id"] for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


@posix_only
def test_the_action_judges_a_pull_request_from_a_shallow_checkout(repo, release, tmp_path):
    calc(repo, {f"{name}.py": "raise SystemExit(9)\n" for name in ("venv", "pip", "nosayso")})
    repo.git("switch", "-qc", "work")
    repo.commit(BROKEN_CALC).commit({".nosayso/config.toml": 'profile = "observe"\n'}).git("switch", "-q", "main")
    repo.commit({"later.py": ""})
    repo.git("clone", "-q", "--depth=1", "--branch=work", repo.path.as_uri(), str(tmp_path / "workspace"))
    runner, steps = Runner(tmp_path / "runner", release.root, tmp_path / "workspace"), ACTION["runs"]["steps"][1:]

    done = runner.run(steps, base="origin/main", message='"; touch ran; $(touch ran)\n::error::x\n\nAll tests pass.')
    assert done.returncode == 1, done.stderr
    assert runner.output("json")["files"] == [".nosayso/config.toml", "calc.py"]
    assert {"false-claim", "new-failure"} <= {found["ruleId"] for found in runner.output("sarif")["runs"][0]["results"]}
    assert "test_adding" in (runner.folder / "summary").read_text(encoding="utf-8")
    assert Repo(runner.workspace).git("status", "--porcelain") == ""

    assert runner.run(steps[1:], base=repo.git("rev-parse", "main"), message="", run="False").returncode == 0
    assert runner.output("json")["outcome"] == "unchecked"
    assert runner.run(steps[1:], run="no").returncode == 2


@needs("actionlint")
def test_the_workflow_in_the_manual_fits_the_action(repo):
    (workflow,) = re.findall(r"(?s)```yaml\n(name: .*?)```", (ROOT / "docs/ci.md").read_text(encoding="utf-8"))
    files = {".github/workflows/nosayso.yml": re.sub(r"OWNER/nosayso@\S+", "./gate", workflow)}
    repo.write(files | {"gate/action.yml": (ROOT / "action.yml").read_bytes()})
    done = subprocess.run(["actionlint"], cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@needs("pre-commit")
def test_the_hook_judges_what_is_committed_with_the_projects_own_python(repo, release, tmp_path):
    hooks = [{"id": "nosayso", "verbose": True}, {"id": "nosayso-message"}]
    config = {"repos": [{"repo": release.root, "rev": release.git("rev-parse", "HEAD"), "hooks": hooks}]}
    calc(repo, {".pre-commit-config.yaml": json.dumps(config), "tests/test_surroundings.py": SEES_NO_HOOK})
    repo.git("worktree", "add", "-q", "../linked")  # Here git sets GIT_DIR as well as GIT_INDEX_FILE.
    linked = Repo(tmp_path / "linked")

    def run(*command):
        done = subprocess.run(command, cwd=linked.path, capture_output=True, encoding="utf-8")
        return done.returncode, done.stdout + done.stderr

    assert run("pre-commit", "install")[0] == 0
    status, output = linked.write(BROKEN_WORDS) and run("git", "commit", "-am", "Shout less")
    assert (status, "test_shouting" in output, "3 tests pass" in output) == (1, True, True), output

    assert run("pre-commit", "uninstall")[0] == run("pre-commit", "install", "-t", "commit-msg")[0] == 0
    linked.write({"tests/test_draft.py": "def test_draft():\n    assert 1 == 2\n"})
    assert run("git", "commit", "-am", "Shout less\n\n# test_shouting still fails.")[0] == 1
    status, output = run("git", "commit", "-am", "Shout less\n\ntest_shouting still fails.")
    assert status == 0, output


def test_a_merge_is_not_held_against_whoever_commits_it(repo):
    calc(repo).git("switch", "-qc", "theirs")
    repo.commit(BROKEN_CALC).git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "theirs")
    done = repo.nosayso("check", "--committing")
    assert (done.returncode, "nosayso ? " in done.stdout) == (0, True)
