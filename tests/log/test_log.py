import json
import re
import sys
from pathlib import Path

import pytest

from nosayso.gate import pause
from nosayso.kernel import policy, project
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.log.index import Index, summarise
from support.agent import Agent
from support.projects import BREAK, HARMLESS, MEND, calc


@pytest.fixture
def agent(repo):
    """A run that was sent back once, and then finished."""
    agent = Agent(calc(repo), "Tidy calc.py \x1b[31m.").edit(*BREAK).run("ls")
    assert agent.stop("All tests pass.").block
    assert not agent.edit(*MEND).edit(*HARMLESS).stop("Now all tests pass.").block
    return agent


def test_the_list_and_the_story_tell_a_run(repo, agent):
    [run] = json.loads(repo.nosayso("log", "--json").stdout)
    assert {key: run[key] for key in ("id", "agent", "prompts", "calls", "blocks", "outcome")} == {
        "id": agent.session, "agent": "claude", "prompts": 1, "calls": 4, "blocks": 1, "outcome": "passed",
    }  # fmt: skip
    listing, story = repo.nosayso("log").stdout, repo.nosayso("log", agent.session[:6]).stdout
    assert f"✓ {agent.session[:8]}" in listing
    assert "\x1b" not in listing + story
    told = ["Tidy calc.py", "calc.py", "ls", "All tests pass.", "1 failed", "test_adding", "3 passed", "nosayso ✓"]
    for part in told:
        assert part in story
        story = story.partition(part)[2]


def test_the_lanes_are_exported_and_a_phase_that_did_not_happen_is_skipped(repo, agent, tmp_path):
    markers = repo.nosayso("log", "last", "--export", str(tmp_path / "out")).stdout
    assert [line.split()[0] for line in markers.splitlines()] == [
        "TRACE_OK",
        "CHECKPOINT_OK",
        "CAPABILITY_OK",
        "SYNC_OK",
    ]
    folder = tmp_path / "out" / agent.session

    def rows(name):
        return [json.loads(line) for line in (folder / name).read_text().splitlines()]

    assert [row["phase"] for row in rows("phases.ndjson") if row["status"] == "completed"] == ["execute", "report"]
    assert all(row["skip_reason"] for row in rows("phases.ndjson") if row["status"] == "skipped")
    assert [(row["kind"], row["purpose"]) for row in rows("capability-events.ndjson")] == [("shell", "ls")]
    assert rows("step-events.ndjson")[0]["step"] == "user_intent"
    assert "Status: SYNC_OK" in (folder / "postflight.md").read_text(encoding="utf-8")


def test_completion_is_pending_after_a_later_edit(repo, agent):
    agent.edit(*BREAK)
    assert "completion: pending" in repo.nosayso("log", "last").stdout


def test_verify_tells_a_whole_ledger_from_an_edited_one(repo, agent):
    assert repo.nosayso("verify").returncode == 0
    file = Path(agent.ledger.file)
    file.write_bytes(file.read_bytes().replace(b'"blocked":true', b'"blocked":false'))
    done = repo.nosayso("verify")
    assert done.returncode == 1
    assert "was edited" in done.stdout
    assert repo.nosayso("log", "last", "--export", "out").returncode == 2
    listing, told = repo.nosayso("log").stdout, json.loads(repo.nosayso("log", "last", "--json").stdout)
    assert f"✗ {agent.session[:8]}" in listing
    assert "[damaged] Tidy" in listing
    assert (len(told["faults"]), {lane["marker"] for lane in told["lanes"]}) == (1, {""})


def test_the_list_tells_apart_ids_that_begin_alike_and_vouches_for_no_later_write(repo):
    for name in ("0199aaaa-1111", "0199aaaa-1211"):
        (ledger := Ledger.of(project.find(repo.root), name)).append("judged", {"outcome": "passed"})
    ledger.append("call", {"action": "write"})
    rows = repo.nosayso("log").stdout.splitlines()[1:]
    assert sorted(row[:14] for row in rows) == ["? 0199aaaa-12 ", "✓ 0199aaaa-11 "]


def test_no_runs_and_an_unknown_run_say_what_to_do(repo):
    assert "nosayso doctor" in repo.nosayso("log").stdout
    done = repo.nosayso("log", "abc")
    assert (done.returncode, "`nosayso log` lists them" in done.stderr) == (2, True)


def test_a_failure_that_is_still_open_is_not_logged_as_passed(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)
    assert [bool(agent.stop("Done.").block) for _ in range(3)] == [True, False, False]
    assert json.loads(repo.nosayso("log", "--json").stdout)[0]["outcome"] == "failed"
    assert "completion: pending" in repo.nosayso("log", "last").stdout


def test_a_review_made_by_hand_says_what_it_was(repo):
    review = {"mode": "diff", "outcome": "passed", "receipt": "nosayso ✓ diff review passed · 1 file"}
    Ledger.of(project.find(repo.root), PERSON).append("review", review)
    assert json.loads(repo.nosayso("log", "--json").stdout)[0]["about"] == "diff review passed · 1 file"


def test_the_page_to_share_has_the_diff_and_no_secret_or_home_path(repo, home):
    token = "ghp_" + "a1B2c3D4" * 5
    agent = Agent(repo.commit(), f"See {home}/notes and {repo.root}/docs.")
    agent.begin("Bash", command="make")
    repo.write({"notes.txt": f"<b>Use</b> {token} from /home/ana/keys\n", ".env": "PIN=plain-words\n"})
    agent.end()
    agent.stop("That is all.")
    assert repo.nosayso("log", "--html").returncode == 0
    page = (repo / f"nosayso-{agent.session[:8]}.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("See ~/notes and project/docs.", "&lt;b&gt;Use", "from ~/keys", ".env"))
    assert not any(part in page for part in (token, "plain-words", str(home), repo.root, "/home/ana"))


def test_a_check_that_crashes_shows_the_end_of_its_output_without_secrets(repo):
    crash = "print('early\\n' * 999, open('.env').read(), 'no database', flush=True)\nraise SystemExit(3)\n"
    config = f"[checks.tests]\nrun = '\"{sys.executable}\" check.py'"
    found = project.find(repo.commit({".nosayso/config.toml": config, "check.py": "", ".gitignore": ".env"}).root)
    found.trust(policy.load(found).runnable)
    agent = Agent(repo.write({".env": "DB_PASSWORD=tulip-4711-x"}), "Go.")
    agent.begin("Bash", command="make")
    repo.write({"check.py": crash})
    agent.end()
    assert agent.stop("Done.").block
    output = re.search("<summary>Output</summary><pre>(.*?)</pre>", repo.nosayso("log", "--html", "-o-").stdout, re.S)[
        1
    ]
    assert (output[0], len(output), "tulip" in output, output.split()[-2:]) == ("…", 2001, False, ["no", "database"])
    assert "early" not in repo.nosayso("export", "--content").stdout + repo.nosayso("attest").stdout


def test_the_index_reads_only_what_was_appended_and_agrees_with_a_fresh_reading(repo):
    found = project.find(repo.root)
    ledger, index = Ledger.of(found, "0199aaaa-1111"), Index(found)
    stop = {"rule": "lost-work", "action": "stop", "message": "No."}
    for kind, fields, standing in [
        ("prompt", {"human": True, "text": "Go."}, "working"),
        ("verdict", {"on": "call", "outcome": "failed", "blocked": True, "findings": [stop]}, "working"),
        ("allow", {"of": "1", "rules": ["lost-work"]}, "working"),
        ("call", {"action": "write"}, "working"),
        ("interrupt", {}, "unchecked"),
        ("verdict", {"on": "stop", "outcome": "failed", "blocked": True, "time": 1}, "blocked"),
        ("stop", {}, "failed"),
        ("judged", {"outcome": "passed", "receipt": "nosayso ✓ no changes"}, "passed"),
    ]:
        ledger.append(kind, fields)
        assert (index.runs(), index.known[0].standing) == ([summarise(ledger)], standing)
    assert (index.known[0].rules, index.known[0].allowed) == ({"lost-work"}, ("1",))
    file = Path(ledger.file)
    file.write_bytes(file.read_bytes().replace(b"Go.", b"No."))
    ledger.append("end", {})
    assert (index.runs()[0].about, index.damage()) == ("Go.", {ledger.folder: ["line 1 (record 1) was edited"]})
    Ledger.of(found, "0199aaaa-1222").append("start", {})
    assert [index.short(run.id) for run in index.runs()] == ["0199aaaa-12", "0199aaaa-11"]


def test_a_sentence_that_makes_two_claims_is_told_once(repo):
    agent = Agent(calc(repo), "Test it.").write("tests/test_more.py", "def test_more():\n    assert len('a') == 1\n")
    agent.stop("Added a helper with a test.")
    assert repo.nosayso("log", "last").stdout.count("claim ") == 1


def test_the_persons_own_row_says_what_they_did(repo):
    pause.pause(project.find(repo.root), 600, "migrating")
    [row] = json.loads(repo.nosayso("log", "--json").stdout)
    assert (row["id"], row["about"]) == (PERSON, "pause: migrating")
