import json
import subprocess
import sys

import pytest

from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from nosayso.teach.teams import board, tasks
from support.auditing import nosayso
from support.repo import Repo, needs

ROLES = "".join(f'[roles.{name}]\ndescription = "x"\nowns = ["/{name}/"]\n' for name in ("api", "web", "docs"))
WRITER = """
import sys
from nosayso.kernel import project
from nosayso.teach.teams import board
for _ in range(int(sys.argv[1])):
    with board.changing(project.find("."), "shop") as tasks:
        added = tasks.add("More", "", [])
    print(added.id, flush=True)
"""


@pytest.fixture
def shop(repo):
    repo.commit({".nosayso/teams/shop.toml": ROLES})
    task(repo, "add Cart --owner api")
    return repo


@pytest.fixture
def other(shop, tmp_path):
    shop.git("worktree", "add", "-q", str(tmp_path / "other"))
    return Repo(tmp_path / "other")


def task(repo, line):
    """The result, or the words of the refusal."""
    result = nosayso(repo, "team", "task", *line.split(), "--json")
    return json.loads(result.stdout) if result.exit_code == 0 else f"{result.exit_code} {result.stderr}"


def writer(repo, count, *under):
    command = [*under, sys.executable, "-c", WRITER, str(count)]
    return subprocess.Popen(command, cwd=repo.path, stdout=subprocess.PIPE, text=True)


def test_a_stale_revision_is_refused_and_changes_nothing(shop):
    assert task(shop, "start 1 --rev 1 --as api")["revision"] == 2
    assert task(shop, "done 1 --rev 1 --as api --note x").startswith("1 nosayso: task 1 is not at revision 1.")
    assert (task(shop, "show 1")["status"], shop.git("status", "--porcelain")) == ("started", "")


def test_ownership_moves_only_when_the_receiver_accepts(shop):
    assert "belongs to api" in task(shop, "handoff 1 --rev 1 --as web --to docs --note Mine")
    assert "not being handed off" in task(shop, "accept 1 --rev 1 --as web")
    offered = task(shop, "handoff 1 --rev 1 --as api --to web --note Half")
    assert (offered["owner"], offered["offered_to"], offered["steps"][0]["checkout"][:11]) == (
        "api",
        "web",
        "on main at ",
    )
    assert "belongs to api" in task(shop, "start 1 --rev 2 --as web")
    assert all("offered to web" in task(shop, f"accept 1 --rev 2 --as {role}") for role in ("api", "docs"))
    assert task(shop, "accept 1 --rev 2 --as web")["owner"] == "web"
    assert "belongs to web" in task(shop, "done 1 --rev 3 --as api --note x")


@pytest.mark.parametrize("step", ["decline 1 --as web", "decline 1 --as api", "start 1 --as api", "cancel 1"])
def test_any_other_step_ends_an_offer(shop, step):
    task(shop, "handoff 1 --rev 1 --as api --to web --note Half")
    assert task(shop, f"{step} --rev 2")["owner"] == "api"
    assert task(shop, "accept 1 --rev 3 --as web").startswith("1 ")


def test_order_evidence_and_the_end(shop, monkeypatch):
    task(shop, "add Page --after 1")
    assert "waits for task 1" in task(shop, "start 2 --rev 1 --as web")
    assert "Missing option '--note'" in task(shop, "done 1 --rev 1 --as api --note=")
    task(shop, "done 1 --rev 1 --as api --note Passed")
    assert "is done" in task(shop, "start 1 --rev 2 --as api")
    monkeypatch.setenv("NOSAYSO_ROLE", "web")
    assert task(shop, "start 2 --rev 1")["owner"] == "web"
    assert [one["id"] for one in task(shop, "list")] == [2]


def test_only_ended_tasks_are_ever_dropped(monkeypatch):
    monkeypatch.setattr(tasks, "MOST_ENDED", 2)
    held = tasks.Board()
    held.add("Open", "", [])
    for _ in range(4):
        held.move(tasks.Move("cancel", held.add("Gone", "", []).id, 1))
    assert [one.id for one in held.tasks] == [1, 4, 5]


def test_a_damaged_board_is_not_written_over(shop):
    shop.write({".nosayso/board/shop.json": "{"})
    with pytest.raises(Problem, match=r"shop\.json is damaged"):
        task(shop, "add More")
    assert (shop / ".nosayso/board/shop.json").read_text() == "{"


def test_writers_in_two_worktrees_and_a_kill_lose_nothing(shop, other):
    doomed, *rest = writer(other, 10**6), writer(shop, 20), writer(other, 20)
    told = [doomed.stdout.readline() for _ in range(10)]
    doomed.kill()
    told += [line for one in (doomed, *rest) for line in one.communicate()[0].split()]
    kept = [one.id for one in board.load(project.find(shop.root), "shop").tasks]
    assert [one.returncode for one in rest] == [0, 0]
    assert len(set(map(int, told))) == len(told) >= 50
    assert set(map(int, told)) <= set(kept) == set(range(1, len(kept) + 1))


@needs("bwrap")
def test_an_agent_that_can_write_only_its_own_worktree_shares_the_board(shop, other):
    sandbox = ("bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", other.root, other.root)
    if subprocess.run([*sandbox, "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap cannot start on this machine")
    both = writer(other, 30, *sandbox), writer(shop, 30)
    assert sorted(int(line) for one in both for line in one.communicate()[0].split()) == list(range(2, 62))
    assert writer(other, 1, *sandbox).communicate()[0] == "62\n"
    assert len(task(shop, "list")) == 62
    shop.git("worktree", "remove", other.root)
    assert len(task(shop, "list")) == 62
