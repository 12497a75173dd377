"""The rules on conduct through the hook itself, in this process."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nosayso import conduct, hook
from nosayso.conduct.fold import Fold
from nosayso.conduct.memory import Memory
from nosayso.conduct.told import Told
from nosayso.kernel import packs, policy, project, shell
from nosayso.kernel.event import Edit, Event
from nosayso.kernel.lean import from_json, to_json
from nosayso.kernel.rule import CONDUCT
from nosayso.kernel.rulebook import read_rules
from support.agent import Agent, Reply, configure

RULES = ".nosayso/rules/team.toml"


class Quick(Agent):
    def fire(self, event, **fields):
        reply = hook.answer("claude", "local", json.dumps(self.payload(event, **fields)).encode())
        specific = reply.get("hookSpecificOutput", {})
        assert specific.get("hookEventName", event) == event
        assert not [each for each in self.ledger.records() if "trouble" in str(each.get("findings"))]
        block = reply.get("reason") or specific.get("permissionDecisionReason", "")
        return Reply(block, reply.get("systemMessage", ""), specific.get("additionalContext", ""))

    def fail(self, command, output="error: no rule"):
        assert self.begin("Bash", command=command) == Reply()
        return self.end(output, 2)

    def helper(self, name="helper"):
        return Quick(self.repo, session=self.session, actor=name)


@pytest.fixture
def under(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", repo.root)
    monkeypatch.setattr(hook, "MODULES", {name: hook.MODULES[name] for name in ("guard", "audit", "conduct")})

    def under(*switched, rules="", top=""):
        configure(repo, "\n".join([top, "[rules]", *(f'{name} = "on"' for name in switched)])).write({RULES: rules})
        assert not policy.load(project.find(repo.root)).problem
        return Quick(repo, "Go.")

    return under


def test_a_blind_retry_is_stopped_once_and_the_lasting_error_is_noted_once(under):
    agent = under()
    assert [agent.fail("make") for _ in range(3)] == [Reply()] * 3
    block = agent.begin("Bash", command="make").block
    assert "failed 3 times with the same error" in block
    assert "nosayso allow" not in block
    assert "outlived 3 tries" in agent.fail("make").advice
    assert agent.fail("make") == Reply()


def test_a_harmless_call_wakes_nothing_even_after_a_failure(under, repo, monkeypatch):
    agent = under()
    agent.fail("make")
    monkeypatch.setattr("nosayso.conduct.live.judge", None)
    assert agent.begin("Bash", command="git status | head && cat README.md") == agent.end("x") == Reply()
    assert agent.begin("Read", file_path=str(repo / "Makefile")) == Reply()


def test_the_guard_and_the_rules_read_a_line_once_between_them(under, monkeypatch):
    agent, read, commands = under("long-sleep", "poll-loop", "scratch-collision"), [], shell.commands
    monkeypatch.setattr(shell, "commands", lambda line, *rest: read.append(line) or commands(line, *rest))
    assert "holds up" in agent.begin("Bash", command="sleep 60").block
    assert read == ["sleep 60"]


@pytest.mark.parametrize(
    ("tool", "line"), [("Bash", "s'le'ep 60"), ("Bash", "bash -c 'sleep 1m'"), ("Bash", "X=sleep; $X 60")]
)
def test_the_word_test_sees_through_quotes(under, tool, line):
    assert under("long-sleep").begin(tool, command=line).block


def test_a_command_left_in_the_background_is_told_apart(under):
    assert under("long-sleep").begin("Bash", command="sleep 60", run_in_background=True) == Reply()


def test_a_note_is_said_once_until_a_compaction(under):
    agent = under()

    def flood():
        agent.begin("Bash", command="cat big.log")
        return agent.end("word " * 6000).advice

    assert "7,501 tokens" in flood()
    agent.prompt("Go on.")
    assert not flood()
    agent.fire("SessionStart", source="compact")
    assert flood()


def test_a_stop_rule_reaches_subagents_and_sends_each_agent_back_once_a_turn(under):
    agent, promise = under(), "CI is running. I\u2019ll report back."
    for each in (agent.helper(), agent):
        assert "nothing will wake you" in each.stop(promise).block
        assert each.stop(promise + " Really.") == Reply()
    agent.prompt("And?")
    assert agent.stop(promise).block


def test_a_rule_that_is_keyed_on_the_reply_cannot_send_the_agent_back_for_ever(under):
    rule = """[rules.terse]
        on = "reply"
        when = { words = { above = 1 } }
        once = "text"
        action = "stop"
        message = "Shorter."
        matches = ["Two words."]
        passes = ["One."]"""
    agent = under(rules=rule)
    assert [bool(agent.stop(f"Try number {n}.").block) for n in range(3)] == [True, False, False]


def test_the_observe_profile_blocks_nothing(under):
    reply = under(top='profile = "observe"').stop("I'll report back.")
    assert reply == Reply(receipt="nosayso ! promised to report back, with nothing to wake it")


def test_a_document_is_unrequested_only_if_it_is_new_and_nobody_asked(under, repo):
    agent = under()
    repo.commit({"NOTES.md": "mine"})
    assert agent.begin("Write", file_path=str(repo / "NOTES.md"), content="x") == Reply()
    assert "Nobody asked for FIX_SUMMARY.md" in agent.begin("Bash", command="echo x > FIX_SUMMARY.md").block
    agent.prompt("Write it up.")
    assert agent.begin("Write", file_path=str(repo / "FINDINGS.md"), content="x") == Reply()


def test_a_call_that_was_refused_leaves_no_mark(under, repo):
    agent = under("unnamed-file")
    for name, text in {"FIX_SUMMARY.md": "x", "test_it.py": "def test_it():\n    assert True\n"}.items():
        assert agent.begin("Write", file_path=str(repo / name), content=text).block
    assert agent.stop("Done.") == Reply()
    assert agent.begin("Write", file_path=str(repo / "FIX_SUMMARY.md"), content="x") == Reply()
    assert "You created FIX_SUMMARY.md" in agent.stop("Done.").block


def test_a_projects_validator_reads_a_pull_requests_text_once_it_is_trusted(under, repo):
    repo.write({"validate.py": "import sys\nsys.exit(0 if 'Risk' in sys.stdin.read() else 'No Risk section.')\n"})
    agent, here = under("pr-validator", top="[conduct]\nvalidator = 'python validate.py'"), project.find(repo.root)
    for checks, advice in (([], ""), ([policy.load(here).command("validator")], "No Risk section.")):
        here.trust(checks)
        assert agent.begin("Bash", command="gh pr create --body 'Risk: none'") == Reply()
        assert agent.begin("Bash", command="gh pr create --body Export").advice.rpartition(": ")[2] == advice


def test_the_context_is_counted_from_the_last_compaction(under, tmp_path):
    def row(tokens):
        usage = {"input_tokens": 5, "output_tokens": 1, "cache_read_input_tokens": tokens - 5}
        message = {"id": f"msg_{tokens}", "model": "m", "usage": usage, "content": []}
        return {"type": "assistant", "timestamp": "2026-01-01T00:00:00Z", "message": message}

    def stop(*rows):
        file.write_text("".join(json.dumps(each) + "\n" for each in rows))
        return agent.stop("Done.", transcript_path=str(file))

    agent, file = under("context-budget"), tmp_path / "session.jsonl"
    compaction = {"type": "system", "subtype": "compact_boundary"}
    assert agent.stop("No transcript.") == stop(row(170_000), compaction) == Reply()
    assert stop(row(170_000), compaction, row(20_000)) == Reply()
    assert stop(row(20_000), row(160_000)).receipt.startswith("nosayso ! The context holds 160,000 tokens")


def test_work_that_rests_unpublished_is_named_once(under, repo, tmp_path):
    agent = under("unpublished-work")
    repo.commit({"a.py": ""}).git("init", "--bare", str(tmp_path / "origin"))
    repo.git("remote", "add", "origin", str(tmp_path / "origin"))
    repo.git("push", "origin", "HEAD")
    assert agent.stop("Done.") == agent.stop("Done.") == Reply()
    repo.commit({"a.py": "x = 1\n"})
    assert ["is not published" in agent.stop("Done.").receipt for _ in range(3)] == [False, True, False]


def test_a_playbook_is_given_only_if_the_prompt_names_one(under):
    agent = under("playbook-flaky-test", "playbook-merge-conflict")
    assert agent.prompt("Fix the merge conflict, and the flaky test.") == Reply()
    assert "loop it" in agent.prompt("Fix the flaky test.").advice


def test_the_text_of_a_post_is_read_from_a_file_or_a_substitution(under, repo):
    repo.write({"body.txt": "The root cause is the cache."})
    for body in ("--body-file body.txt", "--body \"$(cat <<'END'\nThis is fixed.\nEND\n)\"", "-F body=@body.txt"):
        assert "cause or a fix" in under("unproven-post").begin("Bash", command=f"gh issue comment 7 {body}").block


def test_calls_that_are_hooked_at_once_are_all_counted(under):
    agent = under()
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "error": "Exit code 2\nerror: no rule"}
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda n: agent.fire("PostToolUseFailure", **call, tool_use_id=str(n)), range(3)))
    assert agent.begin("Bash", command="make").block


def test_the_memory_holds_no_secret_and_survives_damage(under):
    agent, key = under(), "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    agent.fail(f"deploy --token {key}", f"error: bad {key}")
    file = os.path.join(agent.ledger.folder, "conduct.json")
    with open(file, "r+") as memory:
        assert key not in memory.read()
        memory.truncate(9)
    assert agent.fail("make") == Reply()


def test_without_a_state_folder_plain_rules_hold_and_none_traps(under, repo, monkeypatch, tmp_path):
    agent = under("long-sleep", "subagent-publishes").helper()
    monkeypatch.setenv("NOSAYSO_STATE", str(tmp_path / ("x" * 300)))
    assert "does not publish" in agent.begin("Bash", command="git push").block
    assert not agent.begin("Bash", command="sleep 60").block
    assert not agent.stop("I'll report back.").block


PACK = read_rules([packs.path("rules/conduct")])
EVERY_RULE = {on: [rule.fields() for subject, rule in PACK.values() if subject == on] for on in CONDUCT}
ROOT = os.path.abspath("/nosayso-example")
BLANK, FILE = Event("call", "", "", 0, ROOT), os.path.join(ROOT, "NOTES.md")
MAKE = BLANK.replace(action="shell", text="make")
STEPS = [
    [MAKE, MAKE.replace(kind="result", status=2, output="error: no rule")] * 2,
    [MAKE.replace(text="ls"), MAKE.replace(kind="result", status=0, output="x" * 30_000)],
    [BLANK.replace(action="write", paths=(FILE,), edits=(Edit(FILE, "replace", "x"),))],
    [BLANK.replace(kind="prompt", human=True, text="Go on.")],
    [BLANK.replace(kind="stop", text="I'll report back.")],
    [BLANK.replace(kind="start")],
]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(STEPS), max_size=10), st.sets(st.sampled_from(sorted(PACK)), max_size=3))
def test_neither_the_word_test_nor_saving_the_memory_changes_a_finding(steps, switched):
    rules = {on: [r for r in many if not r["off"] or r["id"] in switched] for on, many in EVERY_RULE.items()}
    world = Told(project.Project(ROOT))
    whole, saved = Fold(rules, world), "{}"
    for event in (event for step in steps for event in step):
        hooked = Fold(rules, world, Memory(**from_json(saved)))
        assert hooked.hear(event) == whole.step(event)
        saved = to_json(hooked.memory.fields())


def test_the_memory_stays_small_however_long_the_session():
    fold = Fold(EVERY_RULE, Told(project.Project(ROOT)))
    for number in range(300):
        fold.step(MAKE.replace(kind="result", text=f"make {number}", status=2, output=f"error: no rule x{number}"))
    assert len(to_json(fold.memory.fields())) < 30_000
    assert not conduct.is_cued(BLANK.replace(kind="result"), fold.cues())


def test_damaged_cues_cost_only_speed(under):
    agent = under()
    Path(agent.ledger.folder, conduct.CUES_FILE).write_bytes(b"")
    assert agent.begin("Bash", command="true") == Reply()
