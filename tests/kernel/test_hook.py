import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import nosayso
from nosayso.kernel import plugins
from support.agent import Agent, Reply, hook
from support.flows import Hooked
from support.projects import BREAK, HARMLESS, calc
from support.repo import Repo

SLOW_TO_IMPORT = {"re", "json", "typing", "enum", "collections", "functools", "pathlib", "subprocess", "hashlib"}


def last_run(repo):
    return json.loads(repo.nosayso("log", "--json").stdout)[0]


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "not JSON: Expecting value: line 1"),
        (b'{"hook_event_name": "Stop",\n oops}', "line 2 column 2"),
        (b"[]", "not a JSON object"),
        (b"[" * 100_000, "not JSON"),
        (b"\xff\xfe\0", "not JSON"),
        (b"{}", "no `hook_event_name`"),
        (b'{"hook_event_name": "Stop"}', "no `session_id`"),
        (b'{"hook_event_name": "PreToolUse", "session_id": "a", "tool_input": 3}', "a wrong kind of `tool_input`"),
    ],
    ids=range(8),
)
def test_a_broken_payload_is_named_and_recorded_and_blocks_nothing(repo, payload, cause):
    reply = hook(payload, repo.path)
    assert not reply.block
    assert cause in reply.receipt
    assert last_run(repo)["outcome"] == "unchecked"


def test_byte_order_marks_before_the_payload_change_nothing(repo):
    agent = Agent(calc(repo), "Go.").edit(*BREAK)
    payload = json.dumps(agent.payload("Stop", last_assistant_message="All tests pass."))
    assert "test_adding" in hook(f"\ufeff\ufeff{payload}\r\n".encode(), repo.path).block


@pytest.mark.parametrize("arguments", [(), ("--old-flag",), ("claude", "local", "--old-flag"), ("nobody", "local")])
def test_arguments_of_another_version_block_nothing(repo, arguments):
    assert not hook(Agent(repo).payload("SessionStart"), repo.path, arguments).block


def test_a_broken_config_leaves_the_turn_unchecked_and_the_file_alone(repo):
    calc(repo).write({".nosayso/config.toml": "\n[checks.tests\n"})
    reply = Agent(repo, "Go.").edit(*BREAK).stop("All tests pass.")
    assert not reply.block
    assert "config.toml" in reply.receipt
    assert "line 2" in reply.receipt
    assert (repo / ".nosayso/config.toml").read_text() == "\n[checks.tests\n"
    assert last_run(repo)["outcome"] == "unchecked"


def test_a_state_folder_that_cannot_be_written_blocks_nothing(repo, tmp_path):
    calc(repo)
    (tmp_path / "file").touch()
    payload = Agent(repo).payload("Stop", last_assistant_message="Done.")
    reply = hook(payload, repo.path, env={"NOSAYSO_STATE": str(tmp_path / "file" / "state")})
    assert not reply.block
    assert "unchecked" in reply.receipt


def test_sixteen_hooks_at_once_are_all_recorded(repo):
    agent = Agent(calc(repo))
    calls = [{"tool_name": "Write", "tool_input": {"file_path": f"{n}.py"}, "tool_use_id": str(n)} for n in range(16)]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda call: agent.fire("PreToolUse", **call), calls)) == [Reply()] * 16
    assert sorted(int(record["call"]) for record in agent.ledger.records()) == list(range(16))
    assert agent.ledger.verify() == []


def test_reading_leaves_no_file_in_a_repository_or_in_a_folder_that_never_opted_in(repo, tmp_path):
    files = {f"folder{number}/a.txt": "" for number in range(10)}
    for place in (calc(repo, files), Repo(tmp_path / "plain").write(files)):
        before = sorted(place.path.rglob("*"))
        agent = Hooked(place, "What is in here?").run("ls")
        for name in files:
            agent.cwd = (place / name).parent
            assert agent.begin("Read", file_path=str(place / name)) == agent.end() == Reply()
        assert agent.stop("A few files.") == Reply()
        assert sorted(place.path.rglob("*")) == before
    assert repo.git("status", "--porcelain") == ""


def test_a_one_word_fix_and_twenty_questions_cost_the_model_nothing(repo):
    agent = Hooked(calc(repo, {"README.md": "A calculater.\n"}))
    replies = [agent.fire("SessionStart", source="startup"), agent.prompt("Fix the typo in the README.")]
    replies.append(agent.edit("README.md", "calculater", "calculator").stop("Fixed the typo."))
    for number in range(20):
        replies += [agent.prompt(f"What is {number} plus one?"), agent.stop(f"It is {number + 1}.")]
    assert "".join(reply.block + reply.advice for reply in replies) == ""
    assert sum(bool(reply.receipt) for reply in replies) <= 1


def add_module(tmp_path, name, source):
    entry_points = f"[nosayso.modules]\n{name} = outside\n"
    files = {"outside-1.dist-info/METADATA": "Name: outside\n", "outside-1.dist-info/entry_points.txt": entry_points}
    return Repo(tmp_path / "site").write(files | {"outside.py": source}).root


@pytest.mark.parametrize(
    ("name", "body"),
    [("gate", "return None"), ("other", "print('noise')"), ("other", "raise SystemExit(2)"), ("other", "1 / 0")],
)
def test_an_outside_module_cannot_replace_or_break_the_gate(repo, tmp_path, monkeypatch, name, body):
    folder = add_module(tmp_path, name, f"def handle(event, session):\n    if event.kind == 'stop':\n        {body}\n")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", folder)
    plugins.resolve()
    reply = Agent(calc(repo), "Go.").edit(*BREAK).fire("Stop", last_assistant_message="All tests pass.")
    assert "test_adding" in reply.block


def test_trouble_at_a_call_is_told_once_at_the_stop(repo, tmp_path, monkeypatch):
    source = "def handle(event, session):\n    if event.kind == 'call':\n        raise OSError('the disk is on fire')\n"
    monkeypatch.syspath_prepend(folder := add_module(tmp_path, "mine", source))
    monkeypatch.setenv("PYTHONPATH", folder)
    plugins.resolve()
    agent = Agent(calc(repo), "Look around.").run("ls", "ls")
    assert agent.stop("A few files.") == Reply(receipt="nosayso ? unchecked earlier in this turn: the disk is on fire")
    assert list(agent.ledger.records())[-1]["outcome"] == "unchecked"
    assert agent.stop("A few files.") == Reply()


def test_an_outside_module_adds_its_findings(repo, tmp_path, monkeypatch):
    source = (
        "from nosayso.kernel.finding import Finding, Verdict\n"
        "def handle(event, session):\n"
        "    return Verdict((Finding('mine', 'stop', 'Not today.'),)) if event.kind == 'stop' else None\n"
    )
    monkeypatch.syspath_prepend(folder := add_module(tmp_path, "mine", source))
    monkeypatch.setenv("PYTHONPATH", folder)
    plugins.resolve()
    assert "Not today." in Agent(calc(repo), "Go.").edit(*HARMLESS).stop("Done.").block


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Bash", {"command": "git status --short | head -5 && ls src/*.py"}),
        ("Read", {"file_path": "calc.py"}),
        ("Edit", {"file_path": "calc.py", "old_string": "a + b", "new_string": "b + a"}),
    ],
)
def test_a_harmless_call_imports_nothing_slow(repo, event, tool, given):
    payload = Agent(calc(repo), "Go.").payload(event, tool_name=tool, tool_input=given, tool_use_id="1")
    script = (
        f"import sys; sys.path[:] = {[os.path.dirname(nosayso.__path__[0]), *sys.path]!r}\n"
        "from nosayso import hook\n"
        "print(hook.answer('claude', 'local', sys.stdin.buffer.read()), *sys.modules)"
    )
    for _ in ("to fill the caches", "to look"):
        command = [sys.executable, "-I", "-S", "-c", script]
        done = subprocess.run(command, input=json.dumps(payload), cwd=repo.path, capture_output=True, text=True)
    reply, *modules = done.stdout.split()
    assert reply == "{}"
    assert SLOW_TO_IMPORT.intersection(modules) == set()


def test_the_guard_still_stops_where_the_state_folder_cannot_be_reached(repo, tmp_path):
    payload = Agent(calc(repo)).payload("PreToolUse", tool_name="Bash", tool_input={"command": "npm publish"})
    assert "publish" in hook(payload, repo.path, env={"NOSAYSO_STATE": str(tmp_path / ("x" * 300))}).block
