"""The hooks live beside the person's own, and beside the real husky, lefthook and pre-commit."""

import json
import os
import subprocess
import sys

import pytest

from nosayso.githooks import push, script, setup
from nosayso.kernel import project
from support.agent import Agent
from support.installs import contents, run
from support.projects import with_remote
from support.repo import Repo, needs, posix_only
from support.toolchains import MODULES, needs_package

NPM = str(MODULES / ".bin")
BAD = {"value.py": "x = 1\nbreakpoint()\n"}
GOOD = {"value.py": "x = 2\n"}


def tool(clone, *command):
    subprocess.run(command, cwd=clone.repo.path, check=True, capture_output=True)


def own_hook(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, newline="")
    path.chmod(0o755)


def faults(clone):
    return [hook.hook for hook in setup.examine(clone.project) if hook.fault]


def both_run(clone):
    """The person's hook makes the file `ran`."""
    assert "breakpoint" in clone.commit(BAD)[1]
    assert clone.commit(GOOD)[0]
    (clone.repo.path.parent / "ran").unlink()
    assert faults(clone) == []


@pytest.mark.parametrize(
    "text",
    [
        '#!/bin/sh -eu\n{ basename "$0"; echo "$1"; cat; } > ../heard',
        pytest.param(
            f"#!{sys.executable}\nimport os, sys\n"
            "open('../heard', 'w').write(f'{os.path.basename(sys.argv[0])}\\n{sys.argv[1]}\\n{sys.stdin.read()}')\n",
            marks=posix_only,
        ),
    ],
    ids=["shell", "python"],
)
def test_the_persons_hook_keeps_its_name_arguments_and_input_and_is_given_back(clone, text):
    repo, hooks = with_remote(clone.repo), clone.repo / ".git/hooks"
    own_hook(hooks / "pre-push", text)
    before, names = contents(hooks), set(os.listdir(repo / ".git"))
    assert setup.install(clone.project, dry_run=True)
    assert contents(hooks) == before
    assert setup.install(clone.install().project, dry_run=False) == []
    repo.git("push", "origin", "main:other")
    line = f"refs/heads/main {repo.git('rev-parse', 'HEAD')} refs/heads/other {'0' * 40}"
    assert (repo.path.parent / "heard").read_text() == f"pre-push\norigin\n{line}\n"
    setup.uninstall(clone.project, dry_run=False)
    assert (contents(hooks), set(os.listdir(repo / ".git"))) == (before, names)


def test_a_folder_of_hooks_for_all_repositories_acts_only_in_those_that_asked(clone, home, tmp_path):
    own_hook(home / "hooks/pre-commit", "#!/bin/sh\ntouch ../ran\n")
    clone.repo.git("config", "--global", "core.hooksPath", "~/hooks")
    before, other = contents(home / "hooks"), Repo.create(tmp_path / "other")
    clone.install()
    other.commit(BAD)
    setup.install(project.find(other.root), dry_run=False)
    setup.uninstall(project.find(other.root), dry_run=False)
    both_run(clone)
    setup.uninstall(clone.project, dry_run=False)
    assert contents(home / "hooks") == before


def test_the_commands_from_a_worktree_and_with_no_agent(clone, tmp_path, monkeypatch):
    clone.repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    clone.repo = Repo(tmp_path / "linked")
    assert "✓ pre-push" in run(clone.repo, "init", "--git-hooks")
    (tmp_path / "project/.git/hooks/pre-commit").unlink()
    assert "lacks nosayso's line" in run(clone.repo, "doctor", status=1)
    run(clone.repo, "repair")
    assert not clone.commit(BAD)[0]
    run(clone.repo, "uninstall")
    assert clone.commit(BAD) == (True, "")


def test_the_persons_hook_runs_once_after_init_repair_and_init(clone):
    own_hook(clone.repo / ".git/hooks/pre-commit", "#!/bin/sh\nprintf x >> ../ran\n")
    before = contents(clone.repo / ".git/hooks")
    for command in (["init", "--git-hooks"], ["repair"], ["init", "--git-hooks"]):
        run(clone.repo, *command)
    assert clone.commit(GOOD)[0]
    assert (clone.repo.path.parent / "ran").read_text() == "x"
    setup.uninstall(clone.project, dry_run=False)
    assert contents(clone.repo / ".git/hooks") == before


@pytest.mark.parametrize("folder", ["hooks", "../hooks"])
def test_a_worktree_with_a_hooks_path_gets_them_where_git_looks(clone, tmp_path, folder):
    clone.repo.git("config", "core.hooksPath", folder)
    clone.repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    clone.repo = Repo(tmp_path / "linked")
    assert "breakpoint" in clone.install().commit(BAD)[1]
    assert (clone.repo / folder / "pre-commit").exists()


def test_a_commit_goes_through_once_nosayso_is_gone(clone, monkeypatch):
    monkeypatch.setattr(script, "_START", script._START.replace("nosayso.cli", "gone"))
    done, said = clone.install().commit(BAD)
    assert done
    assert "it cannot start" in said


@needs_package("husky")
def test_beside_husky(clone):
    tool(clone, f"{NPM}/husky")
    clone.quietly({".husky/pre-commit": "touch ../ran\n"})
    clone.install()
    tool(clone, f"{NPM}/husky")
    both_run(clone)
    setup.uninstall(clone.project, dry_run=False)
    assert clone.repo.git("status", "--porcelain") == ""


@needs_package("lefthook")
def test_beside_lefthook_even_once_it_has_written_its_hooks_anew(clone, monkeypatch):
    monkeypatch.setenv("PATH", NPM, prepend=os.pathsep)
    jobs = {name: {"commands": {"own": {"run": "touch ../ran"}}} for name in ("pre-commit", "pre-push")}
    clone.quietly({"lefthook.yml": json.dumps(jobs)})
    with_remote(clone.repo)
    tool(clone, f"{NPM}/lefthook", "install")
    clone.install()
    assert clone.repo.git("status", "--porcelain") == ""
    tool(clone, f"{NPM}/lefthook", "install", "--force")
    both_run(clone)
    assert clone.attempt("push")[0]
    assert [one.ref for one in push.recorded(clone.project)] == ["refs/heads/main"]
    setup.uninstall(clone.project, dry_run=False)
    assert clone.repo.git("status", "--porcelain", "--ignored") == ""


@needs("pre-commit")
@pytest.mark.parametrize("ours_first", [False, True])
def test_beside_pre_commit_whichever_came_first(clone, ours_first):
    own = {"id": "own", "name": "own", "entry": "touch ../ran", "language": "system", "pass_filenames": False}
    clone.quietly({".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [own]}]})})
    steps = [clone.install, lambda: tool(clone, "pre-commit", "install")]
    for step in steps if ours_first else reversed(steps):
        step()
    both_run(clone)
    setup.uninstall(clone.project, dry_run=False)
    assert [name for name in os.listdir(clone.repo / ".git/hooks") if "sample" not in name] == ["pre-commit"]


def test_an_agent_cannot_take_the_script_away(clone):
    assert "git hooks" in Agent(clone.install().repo).begin("Bash", command="rm .git/nosayso.sh").block


@posix_only
def test_a_linked_hook_stays_linked_and_one_that_was_off_stays_off(clone):
    hooks = clone.repo / ".git/hooks"
    own_hook(hooks / "all", '#!/usr/bin/env bash\nset -euo pipefail\n[ "${0##*/}" != pre-commit ] || touch ../ran\n')
    for name in ("pre-commit", "commit-msg", "pre-push"):
        (hooks / name).symlink_to("all")
    (hooks / "post-commit").write_text("touch ../off\n")
    before = contents(hooks)
    both_run(clone.install())
    assert not (clone.repo.path.parent / "off").exists()
    setup.uninstall(clone.project, dry_run=False)
    assert contents(hooks) == before
