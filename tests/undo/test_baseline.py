"""Files that lie still are left to git to look at, and come back as exactly as any other."""

import os
import shutil
import time

import pytest

from nosayso.guard.undo import baseline, opening, snapshot
from nosayso.kernel import project, status
from nosayso.kernel.git import Git
from support.repo import Repo, posix_only

FILES = {".gitattributes": "* text=auto", ".gitignore": "out/\n", "a": "1\n", "crlf": b"1\r\n", "empty": ""}
FILES |= {"d/b": "2\n", "d/e/c": "3\n", "still/日本": "4\n"}
AT_REST = 1.05
"""Git compares whole seconds."""


def same_size_and_time(repo):
    before = (repo / "a").stat()
    (repo / "a").write_text("9\n")
    os.utime(repo / "a", ns=(before.st_atime_ns, before.st_mtime_ns))


def through_a_link(repo):
    (repo / "d").rename(repo / "moved")
    (repo / "d").symlink_to("moved")


def out_of_sight(repo):
    repo.git("rm", "-rq", "--cached", "d")
    repo.commit({".gitignore": "d/\n", "d/b": "wrecked"})


def distrusting_config(repo):
    for key, value in {"trustCtime": "false", "checkStat": "minimal", "ignoreStat": "true"}.items():
        repo.git("config", f"core.{key}", value)
    same_size_and_time(repo)


WRECKS = {
    "mode": lambda repo: ((repo / "d/e/c").chmod(0o600), repo.git("status")),
    "line ends": lambda repo: repo.write({"a": b"1\r\n", "crlf": b"1\n"}).git("add", "-A"),
    "folder gone": lambda repo: shutil.rmtree(repo / "d"),
    "new names": lambda repo: ((repo / "d/e/hollow").mkdir(), repo.write({"d/new": "", "empty": "full"})),
    "commit": lambda repo: repo.commit({"d/b": "wrecked", "d/e/new": ""}),
    "new repository": lambda repo: Repo.create(repo / "d"),
    **{wreck.__name__: wreck for wreck in (same_size_and_time, through_a_link, out_of_sight, distrusting_config)},
}


@pytest.fixture(scope="module")
def rested(tmp_path_factory):
    """Repositories that have all waited together."""
    repos = [Repo.create(tmp_path_factory.mktemp("rested")).commit(FILES) for _ in range(len(WRECKS) + 5)]
    time.sleep(AT_REST)
    return repos


@pytest.fixture
def repo(rested, monkeypatch):
    monkeypatch.setattr(snapshot, "MOST_LOOSE", 0)
    for module in (snapshot, baseline):
        monkeypatch.setattr(module, "SETTLED", AT_REST)
    return rested.pop()


@pytest.fixture
def desk(repo, desk_at):
    return desk_at(repo)


def latest(repo):
    here = project.find(repo.root)
    return opening.load(here, opening.waiting(here)[-1]).snapshot


@posix_only
@pytest.mark.parametrize("wreck", WRECKS)
def test_a_file_of_the_baseline_comes_back(desk, repo, agent, wreck):
    before = desk.picture()
    with agent.turn():
        assert sorted(latest(repo).files) == ["d", "d/e", "still"]
        WRECKS[wreck](repo)
    assert desk.picture() != before
    desk.undo()
    assert desk.picture() == before


def test_a_prompt_asks_git_once_and_looks_at_no_file_that_lies_still(desk, repo, agent, monkeypatch):
    agent.prompt("Look")
    index, asked, now = (repo / ".git/index").stat(), [], status.now
    monkeypatch.setattr(status, "now", lambda git: asked.append(git) or now(git))
    desk.edit({"d/b": "mine"})
    agent.prompt("Look again")
    assert (len(asked), sorted(latest(repo).files)) == (1, ["d", "d/b", "d/e", "still"])
    assert (repo / ".git/index").stat().st_ctime_ns == index.st_ctime_ns


@pytest.mark.parametrize("lost", ["record", "index"])
def test_a_lost_baseline_takes_no_file_for_new(desk, repo, agent, lost):
    before = desk.picture()
    with agent.turn():
        os.unlink(project.find(repo.root).state("objects", latest(repo).baseline[lost == "index"].split()[1]))
        baseline.load.cache_clear()
        repo.write({"d/e/c": "wrecked"})
    report = desk.undo()
    assert desk.picture() == before | ({"d/e/c": desk.picture()["d/e/c"]} if lost == "record" else {})
    assert not report.get("removed")


def test_a_baseline_that_git_cannot_use_is_made_again(desk, repo, agent):
    agent.prompt("Look")
    os.unlink(project.find(repo.root).state("objects", latest(repo).baseline[1].split()[1]))
    agent.prompt("Look again")
    assert sorted(latest(repo).files) == ["d", "d/e", "still"]


def test_what_was_ignored_after_git_answered_is_passed_over(repo):
    began, here = time.time(), project.find(repo.root)
    status.now(Git(here))
    repo.write({"d/out/built": ""})
    assert "d/out" in snapshot.take(here, None, began).unseen
