"""A task closes on evidence, and on nothing else."""

import json
import os
import sys

import pytest

from nosayso.flow.plan import check_fault
from support.flows import PLAN, TASKS, flow, has, nosayso, planned, problem, records, refused, shop, start, task


@pytest.fixture
def repo(repo):
    return shop(repo)


def test_each_task_costs_one_command_and_the_last_finishes_the_flow(repo):
    assert "cart, task 1 of 2: Add the discount" in planned(repo)
    assert "task 2 of 2: Add the tax" in flow(repo.write({"cart.txt": "total discount"}), "next")
    assert (repo / TASKS).read_text() == PLAN.replace("[ ]", "[x]", 1)
    assert "✓ cart is finished" in flow(repo.commit({"tax.txt": "tax"}), "next")
    first = records(repo, "closed")[1]
    assert [check["outcome"] for check in first["checks"]] == ["passed", "passed"]
    assert (first["files"], len(first["fingerprint"])) == (["cart.txt"], 40)
    assert not (repo / TASKS).exists()
    assert len(list((repo / ".nosayso/progress").glob("*task*"))) == 2
    assert "no flow is under way" in problem(repo, "next")


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({}, "Nothing has changed in its files"),
        ({"stray.txt": "x"}, "Nothing has changed in its files"),
        ({TASKS: PLAN.replace("[ ]", "[x]")}, "Nothing has changed in its files"),
        ({"cart.txt": "total, and more"}, "cart.txt discount` fails"),
        ({"cart.txt": "discount"}, "cart.txt total`"),
    ],
)
def test_a_task_stays_open(repo, files, told):
    planned(repo)
    assert told in refused(repo.write(files))
    assert len(records(repo, "closed")) == 1


def test_a_breakage_is_not_laundered_by_a_commit_or_a_note(repo):
    planned(repo)
    refused(repo.commit({"cart.txt": "discount"}), "--note", "The tests still fail.")


def test_a_check_that_passed_already_needs_work_or_a_reason(repo):
    planned(repo, task("Add the discount", "cart.txt", "total") + task("Name it", "cart.txt", "named"))
    refused(repo, "--note", "Nothing to do.")
    assert "passes on the old code too" in refused(repo.write({"cart.txt": "total named"}))
    assert "its check passed before" in flow(repo, "next", "--note", "It only tidies.")
    assert "--note WHY" in refused(repo)
    assert "no change" in flow(repo, "next", "--note", "Task 1 did it.")
    assert "a note on Name it: Task 1 did it." in flow(repo, "report")


@pytest.mark.parametrize("between", ["nothing", "a commit", "a sandbox"])
@pytest.mark.parametrize(("first", "is_new"), [("total discount", True), ("total discount named", False)])
def test_a_task_is_compared_with_what_the_one_before_left(repo, monkeypatch, between, first, is_new):
    if between == "a sandbox":
        monkeypatch.setenv("NOSAYSO_STATE", str(repo / "has.py" / "state"))
    planned(repo, task("Add the discount", "cart.txt", "discount") + task("Name it", "cart.txt", "named"))
    flow(repo.write({"cart.txt": first}), "next")
    assert ".before" not in repo.git("status", "--porcelain", "-uall")
    if between == "a commit":
        repo.commit()
    repo.write({"cart.txt": "total discount named too"})
    assert ("passes on the old code too" in flow(repo, "next", status=int(not is_new))) != is_new
    assert (repo / ".nosayso/flow/state/.before").exists() != is_new


def test_a_task_that_was_set_aside_gets_no_credit_for_the_one_that_went_first(repo):
    planned(repo, task("Name it", "cart.txt", "named") + task("Add the discount", "cart.txt", "discount"))
    flow(repo, "ask", "Which name?")
    flow(repo.write({"cart.txt": "total discount named"}), "next")
    flow(repo, "answer", "Any.")
    assert "passes on the old code too" in refused(repo.write({"cart.txt": "total discount named too"}))


def test_saving_an_earlier_tasks_file_again_is_no_work(repo):
    planned(repo, task("Add the discount", "cart.txt", "discount") + task("Name it", "cart.txt", "named"))
    flow(repo.write({"cart.txt": "total discount named"}), "next")
    assert "Nothing has changed" in refused(repo.write({"cart.txt": "total discount named", "tax.txt": "other"}))


def test_no_note_closes_a_task_that_no_work_or_check_of_its_own_shows(repo):
    idle = task("Name it", "cart.txt", "named") + task("Leave the tax", "tax.txt", "none")
    planned(repo, plan := task("Add the discount", "cart.txt", "discount") + idle)
    flow(repo.write({"cart.txt": "total discount"}), "next")
    assert "Nothing has changed" in refused(repo.write({TASKS: plan.replace("named", "total")}), "--note", "Done.")
    repo.write({TASKS: plan.replace("named", "total").replace("Name it", "Call it")})
    assert "task 2 of 3: Call it" in flow(repo, "next", "--note", "Done.")
    assert "No note stands in" in refused(repo, "--note", "Done.")
    flow(
        repo.write({TASKS: plan.replace("Name it", "Label it"), "cart.txt": "total discount named"}),
        "next",
        "--note",
        "Clearer.",
    )
    assert "✓ task 2" in flow(repo, "next", "--note", "It was done under its old name.")
    assert "No note stands in" in refused(repo, "--note", "Done.")
    assert "5 departures from the plan" in flow(repo.write({"tax.txt": "none at all"}), "next", "--note", "Tidied.")


def test_a_childs_files_are_not_held_against_the_task_that_waited(repo):
    planned(repo)
    flow(repo, "start", "Fix the fee", "--child")
    flow(repo.write({"fee.txt": "1"}), "next")
    told = flow(repo.write({"cart.txt": "total discount", "stray.txt": "x"}), "next")
    assert ("stray.txt is outside its files" in told, "fee.txt" in told) == (True, False)


def test_a_later_task_that_undoes_an_earlier_one_holds_the_finish(repo):
    planned(repo, task("Add the discount", "cart.txt", "discount") + task("Add the tax", "cart.txt", "tax"))
    flow(repo.write({"cart.txt": "total discount"}), "next")
    told = refused(repo.write({"cart.txt": "total tax"}))
    assert "✓ task 2" in told
    assert "discount` fails" in told
    assert "finished" in flow(repo.write({"cart.txt": "total tax discount"}), "next")


@pytest.mark.parametrize("edit", [("txt discount", "txt total"), ("s: cart.txt", "s: *.txt"), ("the tax", "a tax")])
def test_a_changed_plan_takes_a_reason(repo, edit):
    planned(repo)
    repo.write({TASKS: PLAN.replace(*edit), "cart.txt": "total discount"})
    flow(repo, "pause")
    assert "Files: cart.txt\n" in flow(repo, "resume")
    assert "has changed. Put it back" in refused(repo)
    assert "✓ task 1" in flow(repo, "next", "--note", "The user asked.")
    assert records(repo, "replanned")[0]["note"] == "The user asked."


def test_a_plan_cannot_be_emptied(repo):
    planned(repo)
    assert "has lost its tasks" in refused(repo.write({TASKS: ""}), "--note", "All done.")


def test_a_task_may_be_added_freely(repo):
    planned(repo)
    assert "task 2 of 3" in flow(
        repo.write({TASKS: PLAN + task("More", "a", "b"), "cart.txt": "total discount"}), "next"
    )


@pytest.mark.parametrize(
    ("plan", "told"),
    [
        ("Just do it.", "has no tasks"),
        ("- [ ] Do it\n  - files: a\n", "needs a line `- check:"),
        ("- [ ] Do it\n  - check: make\n", "needs a line `- files:"),
        ("- [ ] Verify\n  - check: make\n  - files: none (read-only)\n", "only verifies is not needed"),
        ("- [ ] Do it\n  - check: make\n  - files: a, **\n", "`**` takes in every file"),
        ("- [x] Do it\n  - check: true\n  - files: a\n", "`true` cannot fail"),
        ("- [ ] Do it\n  - check: make || echo ok\n  - files: a\n", "cannot fail"),
        ("- [ ] Do it\n  - check: make\n  - files: a\n" * 2, "task 2: it needs words of its own"),
    ],
)
def test_a_plan_is_refused(repo, plan, told):
    start(repo, "--size", "small")
    assert told in refused(repo.write({TASKS: plan}))


@pytest.mark.skipif(os.name == "nt", reason="these are a POSIX shell's")
def test_a_check_must_be_able_to_fail():
    inert = ["", "exit 0", "make; echo $?", "make 2>&1 | tail -n 5", "git status", "cd src && ls -l", "python -c pass"]
    inert += ["pytest --version", "bash -c true", "make || true", "/bin/true"]
    real = ["make && echo ok", "cat a | grep b", "git diff --exit-code", "ls out.txt", "! grep a b", "shop --version"]
    real += ["set -o pipefail; make | tail", "make || exit 1", "a || b", "python -c 'import shop'", "cat a", "a '"]
    assert [line for line in inert + real if check_fault(line)] == inert


def test_a_check_that_the_guard_stops_is_not_run(repo):
    planned(
        repo,
        "- [ ] Do it\n  - check: `git version > .nosayso/config.toml`\n  - files: *.txt\n",
    )
    assert "was not run: the guard stops it" in refused(repo.write({"cart.txt": "total more"}))
    assert "[checks.tests]" in (repo / ".nosayso/config.toml").read_text()


def test_files_that_change_under_the_checks_void_them(repo):
    repo.commit({"has.py": "open('cart.txt', 'a').write('more')"})
    planned(repo)
    assert "cart.txt changed while the checks ran" in refused(repo.write({"cart.txt": "total discount"}))


def test_a_small_fix_is_one_step(repo):
    assert "Route fix, small: execute." in start(repo, intent="Fix the total")
    refused(repo)
    assert "cart is finished" in flow(repo.write({"cart.txt": "the total"}), "next")


@pytest.mark.parametrize(
    ("files", "note"),
    [({"tests/test_fee.py": "def test_fee():\n    assert len('a') == 1\n"}, ""), ({}, "It shows only on a printer.")],
)
def test_a_fix_of_code_needs_a_test_or_a_reason(repo, files, note):
    start(repo.commit({"fee.py": "FEE = 1\n"}), intent="Fix the fee")
    assert "no test shows it" in refused(repo.write({"fee.py": "FEE = 2\n"}))
    assert "finished" in flow(repo.write(files), "next", "--note", note)


def test_a_check_that_passed_already_counts_once_a_new_test_fails_it_on_the_old_code(repo):
    plan = f'- [ ] Add it\n  - check: `"{sys.executable}" -S tests/run.py`\n  - files: cart.txt, tests/\n'
    planned(repo.commit({"tests/run.py": "open('cart.txt')\n"}), plan)
    files = {"cart.txt": "total discount", "tests/run.py": "assert 'discount' in open('cart.txt').read()\n"}
    assert "finished" in flow(repo.write(files), "next")


def test_comments_and_layout_are_no_fix(repo):
    start(repo.commit({"fee.py": "FEE = 1\n"}), intent="Fix the fee")
    for text in ("# Fixed.\n\nFEE = 1  # Really.\n", '"""Fixed."""\nFEE = 1\n', "FEE = (1)\n"):
        assert "Only comments or layout" in refused(repo.write({"fee.py": text}))
    assert "finished" in flow(repo.write({"fee.py": "import os\nFEE = 1\n"}), "next")


def test_ticked_boxes_do_not_get_a_flows_change_archived(repo):
    file = "openspec/changes/cart/tasks.md"
    settings = {"openspec/changes/cart/.openspec.yaml": "schema: spec-driven\nskip_specs: true\n"}
    flow(repo.commit({file: PLAN} | settings), "start", "--change", "cart")
    result = nosayso(repo.write({file: PLAN.replace("[ ]", "[x]")}), "spec", "archive", "cart")
    assert (result.exit_code, "which is not finished" in result.output) == (1, True)


def test_a_fix_is_not_done_while_an_old_failure_stands(repo):
    start(repo.commit({"cart.txt": "broken"}), intent="Fix the total")
    assert "as before this change" in refused(repo.write({"tax.txt": "other"}))


def test_work_that_nothing_checks_does_not_close(repo):
    start(repo.commit({".nosayso/config.toml": ""}), intent="Fix the total")
    assert "Nothing checks this work" in refused(repo.write({"cart.txt": "mended"}))
    flow(repo, "goal", "It is mended", "--check", has("cart.txt", "mended"))
    assert "finished" in flow(repo, "next")


def test_a_goal_holds_the_finish(repo):
    planned(repo, task("Add the discount", "cart.txt", "discount"), "--check", has("tax.txt", "tax"))
    assert "Finish stays open" in refused(repo.write({"cart.txt": "total discount"}))
    flow(repo.write({"tax.txt": "tax"}), "next")
    assert json.loads(flow(repo, "status", "--all", "--json"))["flows"][0]["goals"][0]["met"]


def test_a_question_sets_one_task_aside(repo):
    planned(repo)
    assert "task 2 of 2" in flow(repo, "ask", "Ten or twenty?")
    assert "waits for the user.\nAsk them:\n  1. Ten or twenty?" in flow(repo.write({"tax.txt": "tax"}), "next")
    assert "Give its number" in problem(repo, "answer", "2", "Ten")
    assert "Answered: Ten" in flow(repo, "answer", "Ten")
    assert "finished" in flow(repo.write({"cart.txt": "total discount"}), "next")
    assert not list(repo.path.glob(".nosayso/memory/distilled/*"))


def test_a_check_that_cannot_run_needs_one_note_for_the_whole_flow(repo):
    planned(shop(repo, '[checks.lint]\nrun = "no-such-linter"\npaths = ["*.txt"]'))
    assert "--note WHY" in refused(repo.write({"cart.txt": "total discount"}))
    assert records(repo, "refused")[0]["text"] == "lint unchecked: no-such-linter is not installed."
    flow(repo, "next", "--note", "It is not installed here")
    told = flow(repo.write({"tax.txt": "tax"}), "next")
    assert ("lint unchecked" in told, "cart is finished" in told, "1 departure" in told) == (True, True, True)
