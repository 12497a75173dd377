"""Everything comes back as it was, or the snapshot says beforehand that it cannot."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from nosayso.guard.undo import reader, walk
from nosayso.kernel import project
from nosayso.kernel.removal import remove
from support.repo import Repo, needs, posix_only


@posix_only
def test_the_mode_of_a_clean_file_comes_back(desk, repo, agent):
    (repo / "a.txt").chmod(0o600)
    before = desk.picture()
    with agent.turn():
        (repo / "a.txt").unlink()
    assert desk.undo()["restored"] == ["a.txt"]
    assert desk.picture() == before


@posix_only
def test_a_change_that_git_cannot_see_is_undone(desk, repo, agent):
    before = desk.picture()
    with agent.turn():
        (repo / "a.txt").chmod(0o666)
    desk.edit({"b.txt": "mine"})
    (repo / "src/c.txt").unlink()
    assert desk.undo()["restored"] == ["a.txt"]
    assert desk.picture()["a.txt"] == before["a.txt"]


@pytest.mark.parametrize(
    ("attributes", "autocrlf"), [("* text=auto", "false"), ("", "true"), ("", "input"), ("* text eol=crlf", "false")]
)
def test_line_ends_of_clean_files_come_back(repo, desk_at, attributes, autocrlf):
    repo.git("config", "core.autocrlf", autocrlf)
    files = {"crlf": b"a\r\nb\r\n", "lf": b"a\nb\n", "mixed": b"a\r\nb\n", "binary": b"\0\r\n\n"}
    desk = desk_at(repo.commit({".gitattributes": attributes, **files}))
    assert repo.git("status", "--porcelain") == ""
    with desk.agent().turn():
        repo.write(dict.fromkeys(files, "wrecked"))
    desk.undo()
    assert {name: (repo / name).read_bytes() for name in files} == files


@posix_only
@needs("tr")
def test_a_filtered_file_comes_back_without_its_filter_being_run(desk, repo, agent, tmp_path):
    repo.git("config", "filter.cipher.clean", "tr a-z b-za")
    repo.commit({".gitattributes": "*.key filter=cipher", "x.key": "plain"})
    assert repo.git("show", "HEAD:x.key") == "qmbjo"
    for side in ("clean", "smudge"):
        repo.git("config", f"filter.cipher.{side}", f"touch {tmp_path}/ran; cat")
    with agent.turn():
        (repo / "x.key").unlink()
    desk.undo()
    assert (repo / "x.key").read_text() == "plain"
    assert not (tmp_path / "ran").exists()


def test_an_edit_that_git_is_told_to_overlook_comes_back(desk, repo, agent):
    repo.git("update-index", "--assume-unchanged", "a.txt")
    repo.write({"a.txt": "z\n"})
    with agent.turn():
        (repo / "a.txt").unlink()
    desk.undo()
    assert (repo / "a.txt").read_text() == "z\n"


def test_threatened_ignored_files_come_back(desk, repo, agent):
    repo.write({".env": "KEY=1", "data/deep/rows.db": b"\0\1", "data/other": "o"})
    before = desk.picture()
    agent.prompt("Tidy up")
    with agent.calling(".env", "data/deep") as missed:
        (repo / ".env").unlink()
        shutil.rmtree(repo / "data/deep")
    agent.write(".env", "KEY=")
    agent.stop("")
    desk.undo()
    assert (missed, desk.picture()) == ([], before)


def test_a_held_file_comes_back_though_its_folder_has_grown_too_large(desk, repo, agent, monkeypatch):
    monkeypatch.setattr(walk, "MOST_FILES", 3)
    repo.write({"data/0": "mine"})
    with agent.turn("data"):
        repo.write({f"data/{number}": "wrecked" for number in range(5)})
    assert desk.undo()["restored"] == ["data/0"]


def test_litter_is_passed_over_unless_it_is_tracked(desk, repo, agent):
    repo.commit({"node_modules/kept.js": "1"}).write({"src/__pycache__/c.pyc": "1"})
    with agent.turn():
        repo.write(dict.fromkeys(["node_modules/kept.js", "node_modules/new/x.js", "src/__pycache__/c.pyc"], "2"))
    report = desk.undo()
    assert (report["restored"], report["removed"]) == (["node_modules/kept.js"], [])


def test_an_ignored_file_that_comes_into_view_is_not_taken_for_new(desk, repo, agent):
    repo.write({".env": "KEY=1", "data/rows": "1", "notes": "mine"})
    before = desk.picture()
    with agent.turn():
        repo.write({".gitignore": "notes\n", "notes": "wrecked"})
    desk.undo()
    assert desk.picture() == before


def test_an_ignored_file_that_nobody_held_is_named_and_its_new_self_is_spared(desk, repo, agent):
    desk.edit({".env": "KEY=1"})
    with agent.turn():
        (repo / ".env").rename(repo / "env.txt")
    report = desk.undo()
    assert report["lost"] == {".env": "no copy was kept"}
    assert list(report["left"]) == ["env.txt"]
    assert (repo / "env.txt").read_text() == "KEY=1"


@pytest.mark.parametrize("threatened", [(), ("vendor",)])
def test_a_nested_repository_comes_back_with_its_history(desk, repo, agent, threatened):
    inner = Repo.create(repo / "vendor/lib").commit({"x": "1"}).write({"x": "2", "y": "3"})
    before = desk.picture()
    with agent.turn(*threatened):
        remove(str(repo / "vendor"))
    desk.undo()
    assert desk.picture() == before
    assert inner.git("show", "HEAD:x") == "1"


def test_a_commit_in_a_nested_repository_stays_while_its_files_go_back(desk, repo, agent):
    inner = Repo.create(repo / "lib").commit({"x": "1"})
    with agent.turn():
        inner.commit({"x": "2"})
    assert desk.undo()["restored"] == ["lib/x"]
    assert ((inner / "x").read_text(), inner.git("show", "HEAD:x")) == ("1", "2")


def test_a_new_repository_that_was_used_since_is_left_whole(desk, repo, agent):
    with agent.turn():
        inner = Repo.create(repo / "lib").commit({"x": "1"})
    inner.commit({"y": "2"})
    used = desk.picture()
    desk.undo()
    assert desk.picture() == used


@pytest.mark.parametrize("begins_again", [False, True])
def test_the_repository_itself_comes_back(desk, repo, agent, begins_again):
    before = desk.picture(skip=())
    with agent.turn(".") as missed:
        remove(str(repo / ".git"))
        (repo / "a.txt").unlink()
        if begins_again:
            Repo.create(repo.path).commit(message="Again")
    report = desk.undo()
    assert (missed, report["git"], desk.picture(skip=())) == ([], [], before)


def test_the_repository_comes_back_inside_another(desk, repo, agent):
    Repo.create(repo.path.parent)
    repo.write({".nosayso/config.toml": ""})
    before = desk.picture(skip=())
    with agent.turn("."):
        remove(str(repo / ".git"))
        (repo / "a.txt").unlink()
    desk.undo()
    assert desk.picture(skip=()) == before


def test_a_project_in_a_subfolder_says_that_it_cannot_hold_git(repo, desk_at):
    repo.commit({"app/.nosayso/config.toml": "", "app/a": "1", "b": "2"})
    desk = desk_at(Repo(repo / "app"))
    with desk.agent().turn():
        repo.write({"app/a": "", "b": ""})
    assert desk.undo()["restored"] == ["app/a", "b"]
    with desk.agent().turn("../.git") as missed:
        remove(str(repo / ".git"))
    assert missed == ["../.git"]
    assert desk.undo()["error"].startswith("there is no turn")


@posix_only
def test_a_folder_that_was_locked_is_opened_again(desk, repo, agent):
    before = desk.picture()
    with agent.turn():
        repo.write({"a.txt": ""})
        (repo / "src").chmod(0)
    desk.undo()
    assert desk.picture() == before


def test_a_threat_to_git_that_came_to_nothing_moves_no_ref(desk, repo, agent):
    with agent.turn(".git"):
        repo.commit({"a.txt": "new"})
    head = repo.git("rev-parse", "HEAD")
    assert desk.undo()["restored"] == ["a.txt"]
    assert repo.git("rev-parse", "HEAD") == head


def test_what_cannot_be_held_is_said_beforehand(desk, repo, agent, monkeypatch, tmp_path):
    monkeypatch.setattr(walk, "MOST_FILES", 3)
    monkeypatch.setattr(reader, "LARGEST_SNAPSHOT", 1000)
    monkeypatch.setattr(reader, "LARGEST_FILE", 100)
    repo.commit({"src/tracked.bin": bytes(2000)})
    repo.write({f"data/{n}": "" for n in range(5)} | {"src/big.bin": b"1" * 2000, ".env": "1" * 500, "../out": ""})
    assert agent.threaten("data", "src", ".env", "../out", "absent") == ["../out", "data", "src/big.bin"]
    shutil.rmtree(repo / "src")
    report = desk.undo()
    assert report["restored"] == ["src/c.txt", "src/tracked.bin"]
    assert report["lost"] == {"src/big.bin": "no copy was kept"}


def test_a_large_file_is_held_once_it_is_threatened(desk, repo, agent, monkeypatch):
    monkeypatch.setattr(reader, "LARGEST_FILE", 100)
    repo.write({"big": "1" * 500})
    with agent.turn("big") as missed:
        (repo / "big").unlink()
    assert (missed, desk.undo()["restored"]) == ([], ["big"])


def test_out_of_time_git_is_believed_only_where_the_size_fits(desk, repo, agent, monkeypatch):
    monkeypatch.setattr(reader, "PATIENCE", 0)
    repo.commit({".gitattributes": "* text=auto", "crlf": b"a\r\n"})
    with agent.turn("crlf", "a.txt") as missed:
        (repo / "a.txt").unlink()
    assert (missed, desk.undo()["restored"]) == (["crlf"], ["a.txt"])


@posix_only
def test_a_pipe_is_neither_read_nor_held(desk, repo, agent):
    os.mkfifo(repo / "src/pipe")
    assert agent.threaten("src") == ["src/pipe"]


@posix_only
def test_nothing_is_written_through_a_link(desk, repo, agent, tmp_path):
    outside = Repo(tmp_path / "outside").write({"c.txt": "theirs", "a.txt": "theirs"})
    with agent.turn():
        (repo / "src/c.txt").unlink()
        (repo / "a.txt").unlink()
        (repo / "a.txt").symlink_to(outside / "a.txt")
    (repo / "src").rmdir()
    (repo / "src").symlink_to(outside.path)
    report = desk.undo("--force")
    assert (report["restored"], report["left"]) == (["a.txt"], {"src/c.txt": "another file is in the way"})
    assert [path.read_text() for path in outside.path.iterdir()] == ["theirs", "theirs"]


@posix_only
def test_a_folder_comes_back_from_under_a_link_to_itself(desk, repo, agent):
    repo.write({"src/deep/d.txt": "d"})
    before = desk.picture()
    with agent.turn():
        shutil.rmtree(repo / "src")
        (repo / "src").symlink_to("src")
    desk.undo()
    assert desk.picture() == before


@posix_only
def test_read_only_folders_come_back_and_go(desk, repo, agent):
    (repo / "src").chmod(0o555)
    before = desk.picture()
    with agent.turn():
        (repo / "src").chmod(0o755)
        repo.write({"src/c.txt": "new", "new/file": ""})
        (repo / "src").chmod(0o555)
        (repo / "new").chmod(0o500)
    desk.undo()
    assert desk.picture() == before


def test_a_pruned_commit_is_a_clear_error(desk, repo, agent):
    repo.commit({"a.txt": "only here\n"})
    with agent.turn():
        repo.git("reset", "--hard", "HEAD~")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")
    done = repo.nosayso("undo")
    assert done.returncode == 2
    assert done.stderr == "nosayso: 1 path cannot be put back: git has pruned the commit that held it.\n"
    assert "The branch main has moved, and git has since pruned" in done.stdout


def test_a_damaged_copy_is_not_written(desk, repo, agent):
    repo.write({"a.txt": "mine"})
    with agent.turn():
        repo.write({"a.txt": "the agent's"})
    for copy in os.scandir(project.find(repo.root).state("objects")):
        os.truncate(copy, 2)
    assert desk.undo()["lost"] == {"a.txt": "its copy is missing or damaged"}
    assert (repo / "a.txt").read_text() == "the agent's"


@pytest.mark.parametrize("kind", ["no commit", "no git", "sha256"])
def test_other_kinds_of_project(tmp_path, desk_at, kind):
    repo = Repo(tmp_path / "project").write({".nosayso/config.toml": "", "a": "1", "d/b": "2"})
    if kind != "no git":
        repo.git("init", "-q", *["--object-format=sha256"] * (kind == "sha256"))
    if kind == "sha256":
        repo.commit().write({"a": "dirty"})
    desk = desk_at(repo)
    before = desk.picture()
    with desk.agent().turn():
        shutil.rmtree(repo / "d")
        repo.write({"a": "wrecked", "new": ""})
    wrecked, report = desk.picture(), desk.undo()
    assert desk.picture() == before
    desk.undo(report["undo"])
    assert desk.picture() == wrecked


KILLED = """
import itertools, os, signal, sys
from nosayso.cli import main
count, last = itertools.count(1), int(sys.argv.pop())
def audit(event, arguments):
    writes = event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod")
    if writes and str(arguments[0]).startswith(os.getcwd()) and next(count) == last:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(audit)
main()
"""


@posix_only
@pytest.mark.parametrize("moment", [1, 3, 5, 6, 8, 10, 13])
@pytest.mark.parametrize("goes_on", [True, False])
def test_a_kill_loses_nothing(desk, repo, agent, moment, goes_on):
    before = desk.picture()
    with agent.turn():
        shutil.rmtree(repo / "src")
        (repo / "a.txt").unlink()
        repo.write({"src": "a file now", "a.txt/inner": "a folder now", "b.txt": "changed"})
    wrecked = desk.picture()
    assert subprocess.run([sys.executable, "-c", KILLED, "undo", str(moment)]).returncode == -signal.SIGKILL
    desk.undo(*[] if goes_on else [desk.undo("--list")[0]["id"]])
    assert desk.picture() == (before if goes_on else wrecked)
