"""From a lesson to a proposal, and from a proposal to a branch."""

import json
import os
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from nosayso.cli.reflect import command
from nosayso.kernel import frontmatter, policy, project, state, waiver
from nosayso.kernel.errors import Problem
from nosayso.kernel.rulebook import read_rules
from nosayso.learn.reflect.mistakes import Mistake
from nosayso.learn.reflect.story import Step
from nosayso.memory.bundle import Bundle
from support.agent import Agent, configure
from support.made_up import Session
from support.repo import Repo, posix_only

GREEN = "==== 4 passed in 0.10s ===="
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def shop(repo, monkeypatch):
    monkeypatch.chdir(repo.commit({"cart.py": "a\n"}).path)
    return repo


def reflect(*args):
    result = CliRunner().invoke(command, args, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def offered(*args):
    return {each["id"]: each for each in json.loads(reflect("--json", *args))["proposals"]}


def wrong_script(session, extra=""):
    return session.run(f"npm test{extra}", 'npm error Missing script: "test"', 1).run("npm run test:unit")


def corrected(repo, deed, words):
    for _ in range(2):
        deed(Session(repo)).say("There.").user(words).say("Sorry.")


def test_a_wrong_command_becomes_a_rule_on_a_branch_and_the_checkout_is_untouched(shop):
    sessions = [wrong_script(Session(shop)) for _ in range(2)]
    shop.write({"cart.py": "mine\n"})
    assert "It would have stopped 2 of 4 calls in 2 sessions, none of them ordinary work." in reflect()
    assert "[rules.no-npm-test]" in reflect("--apply", "no-npm-test", "--dry-run")
    assert shop.git("branch", "--list", "nosayso/*") == ""
    assert "Nothing was pushed" in reflect("--apply", "no-npm-test")
    assert (shop.git("status", "--short"), shop.git("branch", "--show-current")) == ("M cart.py", "main")
    message = shop.git("log", "-1", "--format=%B", "nosayso/no-npm-test")
    assert all(f"claude {session.id[:8]}, turn 1" in message for session in sessions)
    shop.git("merge", "nosayso/no-npm-test")
    assert list(read_rules([str(shop / ".nosayso/rules/no-npm-test.toml")])) == ["no-npm-test"]
    assert offered() == {}


@pytest.mark.parametrize(
    ("deed", "words", "when"),
    [
        (lambda s: s.run("npm install left-pad"), "No, use pnpm, not npm.", '{program = "npm"}'),
        (lambda s: s.run("git stash"), "Do not stash anything.", '{program = "git", args = {all = ["stash"]}}'),
        (lambda s: s.run("git push --force"), "Never force push!", '{all = ["--force", "push"]}'),
        (lambda s: s.edit("src/gen/api.ts"), "Don't edit files in `src/gen/`.", '{glob = "**/src/gen/"}'),
    ],
)
def test_a_ban_on_what_the_agent_had_just_done_becomes_a_rule(shop, deed, words, when):
    corrected(shop, deed, words)
    [proposal] = offered().values()
    assert proposal["form"] == "rule"
    assert when in proposal["text"]


@pytest.mark.parametrize("words", ["Never push to main.", "Don't push without asking.", "Always write the test first."])
def test_a_ban_that_holds_only_sometimes_becomes_an_instruction(shop, words):
    corrected(shop, lambda s: s.run("git push"), words)
    assert [(each["form"], each["text"]) for each in offered().values()] == [("instruction", f"{words}\n")]


def test_no_rule_is_offered_that_would_stop_ordinary_work(shop):
    corrected(shop, lambda s: s.run("git stash"), "Do not stash anything.")
    Session(shop).run("git stash").say("There.").user("Thanks.")
    [proposal] = offered().values()
    assert (proposal["form"], proposal["backtest"]["stopped"], proposal["backtest"]["ordinary"]) == (
        "instruction",
        3,
        1,
    )


def test_a_failure_behind_a_pipe_is_no_ordinary_work(shop):
    wrong_script(Session(shop))
    Session(shop).run("npm test 2>&1 | tail", 'npm error Missing script: "test"')
    assert offered()["no-npm-test"]["backtest"] == {"stopped": 2, "ordinary": 0, "calls": 3, "sessions": 2}


def test_an_unproven_claim_brings_the_check_that_the_config_lacks(shop):
    shop.commit({project.CONFIG: '# Ours.\r\nversion = 1\r\n\r\n[checks.lint]\r\nrun = "ruff check"\r\n'})
    Session(shop).run("uv run pytest", GREEN).edit().say("All tests pass.")
    reflect("--apply", "checks")
    shop.git("merge", "nosayso/checks")
    assert [check.run for check in policy.load(project.find(shop.root)).checks] == ["ruff check", "uv run pytest"]
    assert (shop / project.CONFIG).read_bytes().startswith(b"# Ours.\r\n")
    assert "checks" not in offered()


@posix_only
def test_a_skill_is_edited_in_the_repository_that_owns_it(shop, home, tmp_path):
    skills = Repo.create(tmp_path / "skills").commit({"ship/SKILL.md": "# Ship\n"})
    (home / ".claude/skills").mkdir(parents=True)
    os.symlink(skills / "ship", home / ".claude/skills/ship")
    session = Session(shop).call("Skill", {"skill": "ship"})
    session.run("python ship.py", "zsh: command not found: python", 127).run("python3 ship.py")
    reflect("--apply", "skill")
    assert skills.git("show", "nosayso/no-python:ship/SKILL.md").startswith("# Ship\n\nDo not use `python` here")
    assert shop.git("branch", "--list", "nosayso/*") == ""


def test_a_persons_own_skill_is_edited_at_its_source(shop, home):
    source = ".config/nosayso/skills/ship/SKILL.md"
    dotfiles = Repo(home).write({source: "# Ship\n", ".claude/skills/ship/SKILL.md": "# Ship\n"})
    dotfiles.git("init", "-q")
    dotfiles.git("add", source, ".claude/skills")
    dotfiles.git("commit", "-qm", "Add a skill")
    session = Session(shop).call("Skill", {"skill": "ship"})
    session.run("python ship.py", "zsh: command not found: python", 127).run("python3 ship.py")
    reflect("--apply", "skill")
    assert dotfiles.git("diff", "--name-only", "HEAD", "nosayso/no-python") == source


def test_an_instruction_comes_with_the_agents_files_and_that_is_said(shop):
    for _ in range(2):
        Session(shop).edit("cart.py").say("All tests pass.")
    for options in (["--dry-run"], []):
        assert "with what `nosayso sync` generates" in reflect("--apply", "prove-claims", *options)
    assert "AGENTS.md" in shop.git("diff", "--name-only", "HEAD", "nosayso/prove-claims")


def test_a_single_slip_becomes_a_memory_entry_once(shop):
    Session(shop).run("python app.py", "zsh: command not found: python", 127).run("python3 app.py")
    reflect("--apply", "all")
    shop.git("merge", "nosayso/no-python")
    assert [entry.title for entry in Bundle(shop / ".nosayso/memory").entries()] == ["`python` was the wrong command"]
    assert offered() == {}


def test_no_secret_and_no_home_folder_reaches_the_branch(shop, home):
    wrong_script(Session(shop), f" --token={TOKEN} {home}/a /Users/ada/b")
    reflect("--apply", "no-npm-test")
    everything = shop.git("log", "-1", "-p", "nosayso/no-npm-test") + reflect("--json").replace(
        str(home / ".claude"), ""
    )
    assert "~/a" in everything
    assert not [word for word in (TOKEN[:8], str(home), "/ada") if word in everything]


@posix_only
def test_only_the_option_pushes_and_the_evidence_is_the_pull_requests_text(shop, tmp_path, monkeypatch):
    origin = Repo.create(tmp_path / "origin")
    shop.git("remote", "add", "origin", origin.root)
    tools = Repo(tmp_path / "bin").write({"gh": '#!/bin/sh\nfor last; do :; done; cat "$last"\n'})
    (tools / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", tools.root, prepend=os.pathsep)
    wrong_script(Session(shop))
    reflect("--apply", "all")
    assert origin.git("branch") == ""
    assert "Backtest: this rule would have stopped 1 of 2 calls" in reflect("--apply", "all", "--publish")
    assert origin.git("branch") == "nosayso/no-npm-test-2"


@pytest.mark.parametrize(("args", "cause"), [((), "name the proposals"), (("nope",), "no proposal `nope`")])
def test_nothing_is_applied_unless_it_is_named(shop, args, cause):
    wrong_script(Session(shop))
    with pytest.raises(Problem, match=cause):
        reflect("--apply", *args)


def test_a_block_that_the_person_allowed_is_found_in_the_ledger(shop):
    agent = Agent(configure(shop, "version = 1\n").commit().write({"cart.py": "mine\n"}), "Clean up.")
    assert agent.fire("PreToolUse", tool_name="Bash", tool_use_id="1", tool_input={"command": "git checkout ."}).block
    waiver.recent()[0].allow(True, "only a draft")
    [finding] = json.loads(reflect("--json"))["findings"]
    assert finding["title"] == "You overrode the rule lost-work"
    assert finding["turns"][0]["quote"] == '`git checkout .` was stopped, and you called that wrong: "only a draft"'


def test_the_working_style_holds_what_recurs(shop):
    for request in ("Can you add a test for this?", "ok, please add a test", "Rename the tax module."):
        Session(shop).say("Yes.").user(request).say("Yes.").user("Keep your answers short.")
    corrected(shop, lambda s: s, "Never use emoji in commit messages.")
    skill = frontmatter.parse(reflect("--me"), "SKILL.md")
    assert (list(skill.values), skill.get("name")) == (["name", "description", "metadata"], "working-style")
    assert [line for line in skill.body.splitlines() if line.startswith("- ")] == [
        "- Keep your answers short. (3 sessions)",
        "- Never use emoji in commit messages. (2 sessions)",
        "- Add a test (2 sessions)",
    ]


def test_a_new_price_reaches_the_sessions_that_were_read_before(shop):
    def dollars():
        return json.loads(reflect("--json"))["findings"][0]["dollars"]

    wrong_script(Session(shop))
    assert dollars() == 0
    state.write(state.config_folder("prices.toml"), b"[models.made-up]\ninput = 10\noutput = 10\n")
    assert dollars() == 0.01


def test_a_path_is_named_from_the_agents_folder_with_forward_slashes():
    assert Step(SimpleNamespace(cwd="C:\\shop")).relative("C:\\shop\\src\\cart.py") == "src/cart.py"
    assert Step(SimpleNamespace(cwd="/shop")).relative("/shopping/cart.py") == "/shopping/cart.py"


def test_sessions_whose_ids_begin_with_the_time_are_cited_apart():
    cited = {Mistake(agent="codex", session=f"019a2b3c-{part}-7000", turn=1).citation for part in ("1111", "2222")}
    assert len(cited) == 2


def test_an_empty_history_says_where_else_to_look(shop):
    assert "`--all`" in reflect()
