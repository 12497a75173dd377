import os
import shutil

import pytest

from nosayso.kernel import project, tree
from nosayso.kernel.errors import Problem
from nosayso.kernel.tree import Workspace
from support.repo import Repo, posix_only


def read(workspace, entry):
    return dict(workspace.read([entry])).get(entry)


def workspace_of(repo):
    return Workspace(project.find(repo.root))


def told(workspace, old, new):
    return [(change.path, change.status) for change in workspace.changes(old, new)]


@pytest.fixture
def workspace(repo):
    return workspace_of(repo.commit({"a": "1\n", "b": "2\n", ".gitignore": "*.log\n"}))


def test_the_fingerprint_follows_content_and_nothing_else(repo, workspace):
    def after(files):
        repo.write(files)
        return workspace.capture().fingerprint

    clean, edited = after({}), after({"a": "2\n"})
    assert len({clean, edited, after({"a": "3\n"})}) == 3
    assert after({"a": "2\n"}) == edited
    repo.git("add", "a")
    assert after({"x.log": "", "d/__pycache__/m.pyc": ""}) == edited
    assert after({"a": "1\n"}) == clean


def test_an_edit_that_keeps_size_and_time_is_seen(repo, workspace):
    repo.write({"new": "1"})
    earlier, info = workspace.capture(), os.stat(repo / "new")
    repo.write({"new": "2"})
    os.utime(repo / "new", ns=(info.st_atime_ns, info.st_mtime_ns))
    assert told(workspace, earlier, workspace.capture(earlier)) == [("new", "changed")]


def test_changes_are_of_content_whether_committed_or_not(repo, workspace):
    old = workspace.capture()
    (repo / "b").unlink()
    repo.write({"a": "new\n", "d/日本 語": ""})
    dirty = workspace.capture()
    repo.commit()
    committed = workspace.capture()
    expected = [("a", "changed"), ("b", "removed"), ("d/日本 語", "added")]
    assert told(workspace, old, dirty) == told(workspace, old, committed) == expected
    assert told(workspace, dirty, committed) == []
    assert dirty.without(workspace.changes(old, dirty)).fingerprint == old.fingerprint


@posix_only
def test_modes_and_links_count(repo, workspace):
    old = workspace.capture()
    (repo / "a").chmod(0o755)
    (repo / "link").symlink_to("../nowhere")
    mode, link = workspace.changes(old, workspace.capture())
    assert (mode.after[:6], link.after[:6], read(workspace, link.after)) == ("100755", "120000", b"../nowhere")


def test_raw_bytes_outlast_the_file(repo, workspace):
    repo.commit({".gitattributes": "* text=auto"})
    old = workspace.capture()
    repo.write({"a": b"x\r\ny\n"})
    (change,) = workspace.changes(old, workspace.capture())
    repo.git("checkout", "a")
    assert (read(workspace, change.before), read(workspace, change.after)) == (b"1\n", b"x\r\ny\n")


def test_a_large_file_is_fingerprinted_and_not_copied(repo, workspace, monkeypatch):
    monkeypatch.setattr(tree, "LARGEST_FILE", 10)
    repo.write({"big": "1" * 11})
    old = workspace.capture()
    repo.write({"big": "1" * 12})
    (change,) = workspace.changes(old, workspace.capture(old))
    assert read(workspace, change.after) is None


@pytest.mark.parametrize("in_git", [True, False])
def test_no_commit_is_needed(tmp_path, in_git):
    repo = (Repo.create if in_git else Repo)(tmp_path / "project").write({"a": "1"})
    workspace = workspace_of(repo)
    old = workspace.capture()
    repo.write({"a": "2", "b": ""})
    assert told(workspace, old, workspace.capture()) == [("a", "changed"), ("b", "added")]
    assert (repo / ".git").exists() == in_git


def test_a_pruned_commit_is_named(repo, workspace):
    old = workspace.capture()
    repo.git("commit", "--amend", "-qm", "Other")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    with pytest.raises(Problem, match=f"git no longer has the commit {old.head[:10]}"):
        workspace.changes(old, workspace.capture())


@pytest.fixture
def submodule(repo, workspace, tmp_path):
    source = Repo.create(tmp_path / "source").commit({"x": "1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", source.root, "sub")
    return Repo(repo.commit() / "sub")


def test_each_edit_in_a_submodule_is_a_change(workspace, submodule):
    trees = []
    for text in ("1\n", "2\n", "3\n"):
        submodule.write({"x": text})
        trees.append(workspace.capture())
    assert told(workspace, *trees[:2]) == told(workspace, *trees[1:]) == [("sub", "changed")]


@posix_only
def test_no_configured_program_runs_and_git_is_left_as_it_was(repo, submodule, tmp_path):
    def picture():
        return {path: path.read_bytes() for path in (repo / ".git").rglob("*") if path.is_file()}

    old = workspace_of(repo).capture()
    program = tmp_path / "hooks" / "post-index-change"
    Repo(program.parent).write({program.name: f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    program.chmod(0o755)
    keys = ("core.fsmonitor", "filter.a.b.clean", "filter.a.b.smudge", "diff.external", "diff.d.textconv")
    for place in (submodule, repo):
        place.commit({".gitattributes": "* filter=a.b diff=d"})
    for place, name in ((submodule, "x"), (repo, "a")):
        place.git("config", "core.hooksPath", str(program.parent))
        for key in keys:
            place.git("config", key, str(program))
        place.write({name: "9\n"})
    shutil.copy(repo / "b", repo / "c")
    os.replace(repo / "c", repo / "b")  # Git would refresh the index for this.
    before, workspace = picture(), workspace_of(repo)

    for change in workspace.changes(old, workspace.capture()):
        read(workspace, change.before or change.after)
    workspace.paths()

    assert not (tmp_path / "ran").exists()
    assert picture() == before
    repo.git("status")
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_file_that_git_was_told_not_to_watch_is_still_seen(repo, flag):
    workspace = Workspace(project.find(repo.commit({"a.py": "1\n"}).root))
    before = workspace.capture()
    repo.git("update-index", flag, "a.py")
    assert workspace.capture().fingerprint == before.fingerprint
    repo.write({"a.py": "2\n"})
    assert [change.path for change in workspace.changes(before, workspace.capture())] == ["a.py"]
