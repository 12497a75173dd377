"""The id in a statement is the one that git gives the same work."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nosayso.attest.tree_id import tree_id
from nosayso.kernel import tree as trees
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import find
from nosayso.kernel.tree import Workspace
from support.repo import Repo, posix_only

NAMES = ["a.txt", "a-b", "a/b.txt", "a/c/d.txt", "a0", "é f.txt", "b.bin"]
files = st.dictionaries(st.sampled_from(NAMES), st.sampled_from([b"", b"x\n", b"x\r\ny\r\n", b"x\r\ny\n", b"\0\r\n"]))
SETTINGS = [("core.autocrlf", "true"), ("core.fileMode", "false"), ("core.splitIndex", "true")]
ATTRIBUTES = ["", "* text=auto\n", "*.txt text eol=crlf\n*.bin -text\n"]


def predicted(repo):
    workspace = Workspace(find(repo.root))
    return tree_id(workspace, workspace.capture())


def on_disk(repo):
    return {path: path.stat().st_mtime_ns for path in (repo / ".git").rglob("*") if "sharedindex" not in path.name}


def agrees(repo):
    before, guess = on_disk(repo), predicted(repo)
    assert on_disk(repo) == before
    assert guess == repo.commit().git("rev-parse", "HEAD^{tree}")
    assert predicted(repo) == guess


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(files, files, st.sets(st.sampled_from(SETTINGS)), st.sampled_from(ATTRIBUTES), st.data())
def test_any_work_has_the_id_that_committing_it_gives(tmp_path, old, new, config, attributes, data):
    repo = Repo.create(Path(tempfile.mkdtemp(dir=tmp_path))).commit(old)
    for setting in config:
        repo.git("config", *setting)
    repo.write({".gitattributes": attributes}).commit()
    if "eol" in attributes:  # Else git converts an old file or not, by the second in which it was last touched.
        repo.git("add", "--renormalize", ".")
    repo.commit().write(new)
    for name in sorted(old | new):
        data.draw(st.sampled_from([os.stat, os.unlink, lambda path: path.chmod(0o755)]))(repo / name)
    agrees(repo)


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_before_the_first_commit_and_with_new_attributes(tmp_path, algorithm):
    repo = Repo(tmp_path / "project")
    repo.git("init", "-q", f"--object-format={algorithm}")
    agrees(repo.write({"a/b.txt": "x\r\n", "a/.gitattributes": "* text\n", "c.txt": "x\r\n"}))


@posix_only
def test_links_and_a_file_that_becomes_a_folder(repo):
    repo.commit({"a": "x", "b/c": "x"})
    (repo / "a").unlink()
    shutil.rmtree(repo / "b")
    (repo / "link").symlink_to("nowhere")
    agrees(repo.write({"a/b": "x", "b": "x"}))


def test_a_submodule_counts_by_its_commit(repo, tmp_path):
    library = Repo.create(tmp_path / "library").commit({"x": "1"})
    repo.commit().git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    agrees(repo)
    inner = Repo(repo / "lib").write({"x": "2"})
    with pytest.raises(Problem, match="Commit them there"):
        predicted(repo)
    inner.commit()
    agrees(repo)
    repo.git("rm", "-q", "lib")
    agrees(repo)


def test_a_file_too_large_to_keep_counts_while_it_is_unchanged(repo, monkeypatch):
    monkeypatch.setattr(trees, "LARGEST_FILE", 10)
    workspace = Workspace(find(repo.commit().write({"big": "x" * 11}).root))
    judged = workspace.capture()
    agrees(repo)
    repo.write({"big": "y" * 12})
    with pytest.raises(Problem, match="no copy was kept of big"):
        tree_id(workspace, judged)


def test_no_filter_is_run_and_only_that_of_lfs_is_known(repo, tmp_path):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{hashlib.sha256(b'data').hexdigest()}\nsize 4\n"
    attributes = {".gitattributes": "*.bin filter=lfs -text\n*.ipynb filter=strip\n"}
    wanted = Repo.create(tmp_path / "other").commit(attributes | {"a.bin": pointer}).git("rev-parse", "HEAD^{tree}")
    repo.commit(attributes)
    for name in ("lfs", "strip"):
        repo.git("config", f"filter.{name}.clean", f"git init {(tmp_path / 'ran').as_posix()}")
    assert predicted(repo.write({"a.bin": "data"})) == wanted
    with pytest.raises(Problem, match="filter `strip`"):
        predicted(repo.write({"a.ipynb": "{}"}))
    assert not (tmp_path / "ran").exists()
