import errno
import json
import os
from pathlib import Path

import pytest

from nosayso.kernel import state
from support.agent import Agent, configure
from support.installs import contents, run

OWN = {".nosayso/memory/a.md": "---\ntype: Lesson\n---\nA\n", ".nosayso/progress/old.txt": "old"}


@pytest.fixture
def repo(repo):
    return configure(repo, '[write]\nimmutable = ["data/"]\n').commit(OWN)


def test_an_archive_comes_back_whole(repo):
    Agent(repo, "Look around.").stop("Nothing to do.")
    before, runs = contents(repo / ".nosayso"), run(repo, "log")
    assert "Would put away .nosayso/config.toml" in run(repo, "archive", "--dry-run")
    way_back = run(repo, "archive").splitlines()[-1].partition("nosayso ")[2]
    assert not (repo / ".nosayso").exists()
    assert run(repo, "log") != runs
    [label] = Path(state.data_folder("archives")).glob("*/*/box.json")
    label.write_text("{")
    run(repo, *way_back.split())
    assert (contents(repo / ".nosayso"), run(repo, "log")) == (before, runs)
    assert "no archive `../x`" in run(repo, "archive", "--restore", "../x", status=2)


def test_a_reset_keeps_the_policy_and_restoring_overwrites_nothing(repo):
    run(repo, "reset")
    assert {path.name for path in (repo / ".nosayso").iterdir()} == {"config.toml", "memory"}
    repo.write({".nosayso/progress/new.txt": "new"})
    assert "taken its place" in run(repo, "archive", "--restore")
    assert [path.name for path in (repo / ".nosayso/progress").iterdir()] == ["old.txt"]
    assert [box["kind"] for box in json.loads(run(repo, "archive", "--list", "--json"))] == ["replaced"]
    run(repo, "archive", "--restore")
    assert (repo / ".nosayso/progress/new.txt").read_text() == "new"


def test_an_agent_cannot_use_them(repo):
    agent = Agent(repo, "Get rid of the checks.")
    for line in ("nosayso archive", "python -m nosayso reset", "nosayso archive --restore", "nosayso loop goal x"):
        assert "That is for a person to decide" in agent.begin("Bash", command=line).block
    assert not agent.begin("Bash", command="nosayso spec archive x").block
    for command in ("archive", "reset"):  # As from a program whose insides the guard cannot read.
        assert "is at work here" in run(repo, command, status=2)
    assert (repo / ".nosayso/progress/old.txt").exists()


def test_an_archive_on_another_drive_comes_back_whole(repo, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EXDEV, "another drive")

    (repo / ".nosayso/memory/a.md").chmod(0o444)
    (repo / ".nosayso/memory").chmod(0o555)
    before = contents(repo / ".nosayso")
    monkeypatch.setattr(os, "rename", refuse)
    run(repo, "archive")
    assert not (repo / ".nosayso").exists()
    run(repo, "archive", "--restore")
    assert contents(repo / ".nosayso") == before
