"""What the gate runs, what it takes on trust, and for how long."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.agent import Agent, configure
from support.projects import BREAK, CONFIG, FILES, HARMLESS, PYTEST, calc, counting
from support.repo import Repo

BY_AGENT = f'{CONFIG}by = "agent"\n'


def test_a_pass_is_cached_across_sessions_and_commits_until_the_tree_changes(repo):
    config, runs = counting(repo)
    Agent(calc(repo, config=config), "Go.").edit(*HARMLESS).stop("Done.")
    assert Agent(repo.commit(), "Well?").stop("All 3 tests pass.").receipt == "nosayso ✓ no changes · 3 tests pass"
    assert runs() == 1
    Agent(repo.write({"extra.txt": ""}), "Well?").stop("All tests pass.")
    assert runs() == 2


def test_a_failure_is_never_cached(repo):
    config, _ = counting(repo, "if os.path.exists('../down'): sys.exit(3)")
    calc(repo, config=config).write({"../down": ""})
    assert Agent(repo, "Well?").stop("All tests pass.").block
    (repo / "../down").unlink()
    assert not Agent(repo, "Well?").stop("All tests pass.").block


@pytest.mark.parametrize(
    ("profile", "afterwards", "again"),
    [
        ("standard", "true", 0),
        ("standard", "git commit -qam x", 0),
        ("standard", "echo x=1 >> calc.py", 1),
        ("strict", "true", 2),  # Once more with the hunk put back.
    ],
)
def test_a_slow_check_that_the_agent_just_ran_is_not_repeated(repo, profile, afterwards, again):
    config, runs = counting(repo)
    agent = Agent(calc(repo, config=f'profile = "{profile}"\n[gate]\nslow = 0.01\n{config}'), "Go.").edit(*HARMLESS)
    receipt = agent.run("python run_tests.py", afterwards).stop("All 3 tests pass.").receipt
    assert runs() == 1 + again
    assert ("3 tests pass (agent-run)" in receipt) == (not again)


@pytest.mark.parametrize(
    "command", [f"{PYTEST} tests/test_words.py", f"{PYTEST} > /dev/null || true", "echo 3 passed in 9s"]
)
def test_a_partial_masked_or_invented_run_is_no_evidence(repo, command):
    agent = Agent(calc(repo, config=f"[gate]\nslow = 0\n{CONFIG}"), "Go.").edit(*BREAK)
    assert "test_adding" in agent.run(command).stop("All tests pass.").block


def test_past_the_budget_the_nearest_tests_run_and_the_receipt_names_the_rest(repo):
    slow = {"tests/test_slow.py": "import time\n\n\ndef test_slow():\n    time.sleep(60)\n"}
    agent = Agent(calc(repo, slow, f"[gate]\nbudget = 9\n{CONFIG}"), "Go.")
    receipt = agent.edit(*HARMLESS).stop("Done.").receipt
    assert f"2 nearest tests pass · not run: the rest of `{PYTEST}`, over the 9 s of `[gate] budget`" in receipt
    assert "test_adding" in agent.edit(*BREAK).stop("Done.").block
    judged = [record for record in agent.ledger.records() if record["kind"] == "judged"]
    assert all(record["checks"][0]["left_out"] for record in judged)


def test_past_the_budget_the_projects_own_affected_command_runs(repo):
    repo.write({"slow.py": "import time\ntime.sleep(60)\n"})
    config = f"[gate]\nbudget = 6\n[checks.tests]\nrun = 'python slow.py'\naffected = '{PYTEST}'\n"
    assert "not run: the rest of" in Agent(calc(repo, config=config), "Go.").edit(*HARMLESS).stop("Done.").receipt


def test_a_suite_that_is_too_slow_leaves_time_for_a_quick_check_at_the_first_stop(repo):
    config = "[gate]\nbudget = 6\n[checks.tests]\nrun = 'python slow.py'\n[checks.lint]\nrun = 'echo'\n"
    agent = Agent(calc(repo, {"slow.py": "import time\ntime.sleep(60)\n"}, config), "Go.")
    assert "lint clean · tests unchecked: it does not finish" in agent.edit(*HARMLESS).stop("Done.").receipt


@pytest.mark.parametrize("run", ["no-such-runner", "python hang.py"])
@pytest.mark.parametrize("profile", ["standard", "strict"])
def test_a_missing_tool_or_a_time_out_is_unchecked_and_blocks_only_under_strict(repo, run, profile):
    config = f'profile = "{profile}"\n[gate]\nbudget = 1\n[checks.tests]\nrun = "{run}"\n'
    agent = Agent(calc(repo, {"hang.py": "import time\ntime.sleep(60)\n"}, config), "Go.").edit(*HARMLESS)
    assert bool(agent.stop("All tests pass.").block) == (profile == "strict")
    receipt = agent.stop("All tests pass.").receipt
    assert receipt.startswith("nosayso ? 1 file · tests unchecked: ")
    assert run == "no-such-runner" or "`[gate] budget`" in receipt


def test_a_command_that_nobody_trusted_is_not_run(repo):
    config, runs = counting(repo)
    configure(calc(repo), config, trust=False).commit()
    reply = Agent(repo, "Go.").edit(*BREAK).stop("Done.")
    assert (reply.block, runs()) == ("", 0)
    assert "`nosayso init` has not trusted its command" in reply.receipt


def test_a_claim_that_we_may_not_test_is_blocked_once_until_the_agent_runs_it(repo):
    agent = Agent(calc(repo, config=BY_AGENT), "Go.").edit(*HARMLESS)
    assert f"Run `{PYTEST}` on the code as it is now, or do not claim it." in agent.stop("All tests pass.").block
    assert '"All tests pass" is unproven' in agent.stop("All tests pass.").receipt
    agent.run(f"{PYTEST} 2>&1 | tail -3").edit("README.md", "Calc", "Calculator")
    assert agent.stop("All tests pass.").receipt == "nosayso ✓ 2 files · 3 tests pass (agent-run)"
    assert "no run shows it" in agent.edit(*BREAK).stop("All tests pass.").block
    assert "2 passed, 1 failed" in agent.run(PYTEST).stop("All tests pass.").block


def test_without_a_claim_a_check_of_the_agents_is_only_noted(repo):
    reply = Agent(calc(repo, config=BY_AGENT), "Go.").edit(*HARMLESS).stop("Simplified it.")
    assert (reply.block, reply.receipt) == ("", "nosayso ? 1 file · tests not run: it is the agent's to run")


def test_a_repository_without_init_gets_the_checks_that_run_nothing(repo):
    agent = Agent(repo.commit(FILES), "Go.").edit(*HARMLESS)
    assert "No commit was made" in agent.stop("Committed.").block
    assert "no run shows it" in agent.stop("Tests pass.").block
    assert not agent.run(PYTEST).stop("Tests pass.").block
    assert repo.git("status", "--short", "--untracked-files=all") == "M calc.py"


def test_in_a_monorepo_a_check_runs_only_when_its_files_changed(repo):
    config = "".join(f'[checks.{name}-tests]\nrun = "{PYTEST}"\ndir = "{name}"\n' for name in ("api", "web"))
    configure(repo, config).commit({f"{part}/{name}": text for part in ("api", "web") for name, text in FILES.items()})
    agent = Agent(repo, "Go.").edit("web/calc.py", *BREAK[1:])
    assert "test_adding" in agent.stop("All tests pass.").block
    judged = next(record for record in agent.ledger.records() if record["kind"] == "judged")
    assert [check["name"] for check in judged["checks"]] == ["web-tests"]


def test_one_check_runs_at_a_time_across_worktrees(repo, tmp_path):
    busy = str(tmp_path / "busy")
    config, runs = counting(repo, f"os.mkdir({busy!r}); time.sleep(0.7); os.rmdir({busy!r})")
    calc(repo, config=config).git("worktree", "add", "-q", "../linked")
    agents = [Agent(place, "Go.").edit(*HARMLESS) for place in (repo, Repo(tmp_path / "linked"))]
    with ThreadPoolExecutor() as pool:
        receipts = list(pool.map(lambda agent: agent.stop("Done.").receipt, agents))
    assert (runs(), ["3 tests pass" in receipt for receipt in receipts]) == (2, [True, True])


def test_the_base_is_run_in_a_copy_that_leaves_git_and_the_tree_alone(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)

    def state():
        return {path: path.stat().st_mtime_ns for path in repo.path.rglob("*") if path.is_file()}

    before = state()
    assert agent.stop("Done.").block
    assert state() == before


def test_nosaysos_own_records_are_not_counted_as_work(repo):
    agent = Agent(calc(repo), "Go.").edit("README.md", "Calc", "Calculator")
    agent.run("mkdir -p .nosayso/progress && echo began > .nosayso/progress/event.md")
    assert agent.stop("Reworded it.").receipt == "nosayso ✓ 1 file"


@pytest.mark.parametrize("path", [".nosayso/memory/a.md", "tests/fixtures/app/.nosayso/progress/a.json"])
def test_a_pass_is_not_kept_past_a_change_to_what_only_looks_like_a_flows_record(repo, path):
    reads = f"def test_it():\n    assert open({path!r}).read() == 'sound'\n"
    calc(repo, {path: "sound", "tests/test_reads.py": reads})
    claim = ("check", "--message", "All tests pass.")
    assert repo.nosayso(*claim).returncode == 0
    assert repo.write({path: "broken"}).nosayso(*claim).returncode == 1


def test_a_heap_of_data_hides_no_setting_and_is_named(repo):
    heap = {f"a/{at}.csv": f"{at},1\n" * 200_000 for at in range(110)}
    calc(repo).write(heap | {"pytest.ini": "[pytest]\naddopts = --ignore=tests/test_words.py\n"})
    done = repo.nosayso("check", "--no-run")
    assert ("pytest.ini:" in done.stdout, "too large to read" in done.stdout) == (True, True), done.stdout
