import pytest

from support.agent import Agent, Reply
from support.projects import BREAK, BROKEN_WORDS, HARMLESS, calc, counting, with_remote

PULL_REQUEST = "gh pr create --title Tidy --body \"$(cat <<'EOF'\n## Summary\n{}\nEOF\n)\""


@pytest.mark.parametrize(
    "command", ["git push", "git commit -qam x && git -C . push -u origin HEAD", PULL_REQUEST.format("Tidies.")]
)
def test_a_push_meets_the_gate_once_and_the_stop_still_does(repo, command):
    agent = Agent(with_remote(calc(repo)), "Go.").edit(*BREAK)
    block = agent.begin("Bash", command=command).block
    assert block.startswith("nosayso: not ready to push.\n")
    assert "test_adding" in block
    again = agent.begin("Bash", command=command)
    assert (again.block, "not done" in again.receipt) == ("", True)
    assert "test_adding" in agent.stop("Done.").block


def test_a_tool_that_opens_a_pull_request_meets_it_too(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)
    assert "test_adding" in agent.begin("mcp__github__create_pull_request", title="Tidy", body="").block


def test_a_clean_push_is_silent_and_spares_the_stop_a_run(repo):
    config, runs = counting(repo)
    agent = Agent(with_remote(calc(repo, config=config)), "Go.").edit(*HARMLESS).run("git commit -qam x && git push -q")
    assert "3 tests pass" in agent.stop("Committed and pushed.").receipt
    assert runs() == 1


@pytest.mark.parametrize("command", ["git stash push", "git push --dry-run", "echo git push", "gh pr view"])
def test_what_only_looks_like_a_push_runs_nothing(repo, command):
    config, runs = counting(repo)
    assert Agent(calc(repo, config=config), "Go.").edit(*BREAK).begin("Bash", command=command) == Reply()
    assert runs() == 0


def test_a_pull_requests_text_is_held_against_the_facts(repo):
    agent = Agent(calc(repo, BROKEN_WORDS), "Open a pull request.")
    assert agent.begin("Bash", command=PULL_REQUEST.format("Added `double` to `calc.py`.")) == Reply()
    assert 'You said "All tests pass"' in agent.begin("Bash", command=PULL_REQUEST.format("All tests pass.")).block
