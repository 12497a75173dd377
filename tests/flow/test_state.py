"""The state through edits, kills, rivals, merges and sandboxes; and phases."""

import itertools
import json
import shutil
import sys
import time

import pytest

from nosayso.flow import report, store
from nosayso.install.health import checks_of
from nosayso.kernel import project
from nosayso.work.flows import Flow
from support.flows import PLAN, STATE, TASKS, flow, planned, problem, records, refused, shop, start, task
from support.repo import Repo

DONE = {"cart.txt": "total discount"}


@pytest.fixture
def repo(repo):
    return shop(repo)


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        (lambda lines: [*lines[:-1], lines[-1].replace("began", "closed")], "line 4 was edited"),
        (lambda lines: [*lines[:2], *lines[3:]], "line 3 follows a missing line"),
        (lambda lines: [*lines, "<<<<<<< HEAD"], "line 5 is not a record"),
        (lambda lines: [*lines, "{}"], "line 5 is not a record"),
    ],
)
def test_an_edited_state_is_named_and_mended_with_a_copy_kept(repo, edit, told):
    planned(repo)
    damaged = "\n".join(edit((repo / STATE).read_text().splitlines()))
    assert told in problem(repo.write({STATE: damaged}), "next")
    assert told in flow(repo, "mend")
    assert next((repo / STATE).parent.glob("*.damaged")).read_text() == damaged
    assert flow(repo, "resume").startswith("cart, plan" if "line 3" in told else "cart, task 1")


def test_a_checkout_with_other_line_ends_is_no_edit(repo):
    planned(repo)
    assert "task 1 of 2" in flow(
        repo.write({STATE: b"\xef\xbb\xbf" + (repo / STATE).read_bytes().replace(b"\n", b"\r\n")}), "status"
    )


def test_the_second_of_two_agents_changes_nothing(repo):
    planned(repo)
    before = (repo.write(DONE) / STATE).read_bytes()
    with store.alone(project.find(repo.root)):
        rival = repo.nosayso("flow", "next")
    assert (rival.returncode, (repo / STATE).read_bytes()) == (2, before)
    assert "another command is moving" in rival.stderr


def test_a_kill_at_any_write_loses_nothing(repo, tmp_path, monkeypatch):
    planned(repo, task("Add the discount", "cart.txt", "discount"))
    repo.write(DONE)
    replace = store.os.replace
    for fatal in itertools.count():
        copy, writes = Repo(shutil.copytree(repo.path, tmp_path / f"copy{fatal}")), itertools.count()

        def dying(source, target, writes=writes, fatal=fatal):
            if ".nosayso" in str(target) and next(writes) >= fatal:
                raise SystemExit(9)
            replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(store.os, "replace", dying)
            try:
                flow(copy, "next", status=9)
            except AssertionError:
                break
        if not records(copy, "finished"):
            assert "finished" in flow(copy, "next")
        assert [record.get("task") for record in records(copy, "closed")] == [None, "Add the discount", None]
        assert "[x]" in next((copy / ".nosayso/flow/tasks/archive").iterdir()).read_text()
    assert fatal > 6


def test_two_branches_merge_and_a_clone_goes_on(repo, tmp_path):
    planned(repo, PLAN + task("Add the fee", "fee.txt", "fee"))
    repo.commit().git("checkout", "-qb", "other")
    flow(repo, "ask", "How much?")
    flow(repo.write({"tax.txt": "tax"}), "next")
    repo.commit().git("checkout", "-q", "main")
    flow(repo.write(DONE), "next")
    repo.commit().git("merge", "other")
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    assert "✓ cart is finished" in flow(Repo(tmp_path / "clone").write({"fee.txt": "fee"}), "next")


def test_a_state_folder_that_cannot_be_written(repo, monkeypatch):
    monkeypatch.setenv("NOSAYSO_STATE", str(repo / "has.py/state"))
    planned(repo)
    assert "✓ task 1" in flow(repo.write(DONE), "next")


def test_a_postflight_must_be_trusted_and_succeed(repo):
    shop(repo, f"[flow]\npostflight = '\"{sys.executable}\" -S has.py tax.txt tax'")
    start(repo, intent="Fix the total")
    assert "is not trusted" in refused(repo.write(DONE))
    here = project.find(repo.root)
    here.trust(checks_of(here))
    assert "Not synced" in refused(repo)
    assert "synced by" in flow(repo.write({"tax.txt": "tax"}), "next")


def test_children_roll_up_and_hand_back(repo):
    planned(repo)
    flow(repo, "start", "Add fees", "--child", "--size", "small")
    flow(repo, "start", "Fix the fee", "--next")
    flow(repo.write({".nosayso/flow/tasks/add-fees.md": task("Add it", "fee.txt", "fee")}), "next")
    assert "fix-fee, execute" in flow(repo.write({"fee.txt": "fee"}), "next")
    assert flow(repo, "status").splitlines()[:3] == [
        "cart (change, open): plan ✓ → execute · 1 of 3 tasks",
        "  add-fees (change, finished): plan ✓ → execute ✓ · 1 of 1 task",
        "  fix-fee (fix, open): execute",
    ]
    assert "cart, task 1 of 2" in flow(repo.write({"fee.txt": "a fee"}), "next")


def test_pause_resume_and_cancel(repo):
    planned(repo)
    flow(repo, "pause", "Lunch")
    assert "cart is paused" in problem(repo, "next")
    assert "task 1 of 2" in flow(repo, "resume")
    flow(repo, "start", "Fix the fee", "--child")
    assert "Cancelled fix-fee, cart." in flow(repo, "cancel", "Not wanted", "--name", "cart")
    assert json.loads(flow(repo, "status", "--json")) == {"flows": [], "waypoint": None}
    assert (repo / TASKS).read_text() == PLAN


def test_only_a_person_skips_a_stage(repo):
    start(repo)
    assert "is the person's to do" in problem(repo, "skip", "No time")


def test_where_the_time_went():
    a, b = {"stage": "execute", "task": "A"}, {"stage": "execute", "task": "B"}
    story = [
        (0, "began", a),
        (5, "refused", a | {"text": "It fails."}),
        (8, "asked", a | {"seal": "q"}),
        (8, "began", b),
        (10, "paused", {}),
        (30, "resumed", {}),
        (31, "answered", {"question": "q"}),
        (32, "cancelled", {}),
    ]
    timed = Flow(
        "",
        [
            {"name": "x", "kind": kind, "at": f"2027-01-01T10:{minute:02}:00+00:00"} | rest
            for minute, kind, rest in story
        ],
    )
    assert report.spent(timed) == [
        report.Spent("A", 300, 180, 1380, 0, ["It fails."]),
        report.Spent("B", 240, 0, 0, 1200, []),
    ]
    assert "Most was lost on A: 26 min.\n  1 × It fails." in report.time_text(timed)


def test_the_flow_last_worked_on_goes_on_though_the_clock_went_back(repo, monkeypatch):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 86_400)
    planned(repo)
    flow(repo, "pause")
    monkeypatch.setattr(time, "time", now)
    flow(repo, "start", "Rename the basket", "--name", "basket")
    flow(repo, "pause")
    assert flow(repo, "resume").startswith("basket")
    assert flow(repo, "resume", "cart").startswith("cart, task 1")
    assert "✓ task 1" in flow(repo.write(DONE), "next")


def test_a_flow_is_not_named_as_a_windows_device(repo):
    assert "is no name" in problem(repo, "start", "Read the port", "--name", "com1")
    assert "lpt1-2, " in flow(repo, "start", "LPT1")
