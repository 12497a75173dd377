import os
import subprocess
from pathlib import PureWindowsPath

from nosayso.cli import git_hook
from nosayso.githooks import script
from support.repo import posix_only


@posix_only
def test_the_line_runs_in_a_hook_that_was_saved_with_a_bom(repo):
    own = "\ufeff# mine\necho mine\n"
    (repo / ".git/nosayso.sh").write_text("echo ours\n")
    (repo / "hook").write_text(script.with_line(own), "utf-8")
    done = subprocess.run(["sh", "hook"], cwd=repo / ".", capture_output=True)
    assert done.stdout.split() == [b"ours", b"mine"]
    assert script.without_line(script.with_line(own)) == own


def test_the_folders_that_git_and_husky_add_leave_the_path_however_they_are_spelled(monkeypatch):
    monkeypatch.setattr(git_hook, "PurePath", PureWindowsPath)
    own = os.environ["PATH"]
    monkeypatch.setenv("GIT_EXEC_PATH", "/Git/libexec/git-core")
    monkeypatch.setenv("PATH", os.pathsep.join([r"node_modules\.bin", r"\git\libexec\git-core", own]))
    git_hook._restore_path()
    assert os.environ["PATH"] == own
