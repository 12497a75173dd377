"""A hook's payload in, an event out; and the reply to each."""

import json
import os

import pytest

from nosayso.harnesses import claude, codex
from nosayso.kernel.errors import Problem
from nosayso.kernel.event import Event

CWD = os.path.abspath("/home/dev/project")
CALC = os.path.join(CWD, "calc.py")
both = pytest.mark.parametrize("harness", [claude, codex], ids=["claude", "codex"])


def heard(harness, name, **fields):
    return harness.event({"session_id": "s1", "cwd": CWD, "hook_event_name": name, **fields}, 7.0)


def call(harness, tool, given, name="PreToolUse", **fields):
    return heard(harness, name, tool_name=tool, tool_input=given, tool_use_id="c1", **fields)


def transcript(folder, *rows):
    (folder / "t.jsonl").write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))
    return str(folder / "t.jsonl")


@both
def test_a_session_its_prompt_and_its_stops(harness):
    base = Event("start", harness.__name__.rpartition(".")[2], "s1", 7.0, CWD)
    assert heard(harness, "SessionStart", source="startup") == base
    assert heard(harness, "UserPromptSubmit", prompt="Fix it") == base.replace(kind="prompt", text="Fix it", human=True)
    assert heard(harness, "Stop", last_assistant_message="Done") == base.replace(kind="stop", text="Done")
    assert heard(harness, "Stop", last_assistant_message=None) == base.replace(kind="stop")
    assert heard(harness, "SubagentStop", agent_id="a1", agent_type="x") == base.replace(
        kind="stop", actor="a1", role="x"
    )
    assert heard(harness, "PreCompact", trigger="manual") == base.replace(kind="compact")
    assert heard(harness, "SessionEnd", reason="other") == base.replace(kind="end")
    assert heard(harness, "PostCompact", trigger="manual") is None


@both
def test_what_a_host_adds_is_not_the_prompt(harness):
    added = "<system_instruction>\nNever push.\n</system_instruction>\n<system-instruction>Ask.</system-instruction>"
    assert heard(harness, "UserPromptSubmit", prompt=f"{added}\n\nFix it").text == "Fix it"
    for own in ("<task>Fix it</task>", "Parse the <system_instruction> tag"):
        assert heard(harness, "UserPromptSubmit", prompt=own).text == own


PATCH = "*** Begin Patch\n*** Update File: calc.py\n*** Move to: sum.py\n@@\n-a\n+*** Add File: no\n*** End Patch\n"
TODOS = [{"content": "Find it", "status": "completed"}, {"content": "Fix it", "status": "pending"}]


@pytest.mark.parametrize(
    ("harness", "tool", "given", "action", "text", "paths"),
    [
        (claude, "Bash", {"command": "ls", "description": "List"}, "shell", "ls", ()),
        (claude, "PowerShell", {"command": "dir"}, "shell", "dir", ()),
        (claude, "Monitor", {"command": "tail -f log"}, "shell", "tail -f log", ()),
        (claude, "Read", {"file_path": CALC}, "read", "", (CALC,)),
        (claude, "Grep", {"pattern": "add"}, "read", "", ()),
        (claude, "Edit", {"file_path": "calc.py", "old_string": "-", "new_string": "+"}, "write", "", (CALC,)),
        (claude, "Agent", {"prompt": "List files", "subagent_type": "Explore"}, "subagent", "List files", ()),
        (claude, "Skill", {"skill": "deploy"}, "skill", "deploy", ()),
        (claude, "mcp__tracker__get", {"id": "7"}, "mcp", "", ()),
        (claude, "ExitPlanMode", {"plan": "# Plan\n\n1. Fix add"}, "plan", "# Plan 1. Fix add", ()),
        (claude, "ExitPlanMode", {"plan": "x" * 5000}, "plan", "x" * 199 + "…", ()),
        (claude, "ExitPlanMode", {}, "plan", "", ()),
        (claude, "TodoWrite", {"todos": TODOS}, "plan", "Find it; Fix it", ()),
        (claude, "TaskCreate", {"subject": "Fix it", "description": "At length"}, "plan", "Fix it", ()),
        (claude, "TaskUpdate", {"taskId": "1", "status": "completed"}, "plan", "task 1 completed", ()),
        (claude, "WebSearch", {"query": "add"}, "other", "", ()),
        (codex, "Bash", {"command": "ls"}, "shell", "ls", ()),
        (codex, "apply_patch", {"command": PATCH}, "write", "", (CALC, os.path.join(CWD, "sum.py"))),
        (codex, "collaborationspawn_agent", {"task_name": "t", "message": "List"}, "subagent", "List", ()),
        (codex, "update_plan", {"plan": [{"step": "Find it"}, {"step": "Fix it"}, 3]}, "plan", "Find it; Fix it", ()),
        (codex, "mcp__tracker__get", "free text", "mcp", "", ()),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_each_tool_has_an_action(harness, tool, given, action, text, paths):
    event = call(harness, tool, given)
    assert (event.kind, event.call, event.tool) == ("call", "c1", tool)
    assert (event.action, event.text, event.paths) == (action, text, paths)


@pytest.mark.parametrize(
    ("fields", "status", "output", "background"),
    [
        ({"tool_response": {"stdout": "OK", "stderr": ""}}, 0, "OK", False),
        ({"error": "Exit code 2\nFAILED", "is_interrupt": False}, 2, "FAILED", False),
        ({"error": "Interrupted", "is_interrupt": True}, None, "Interrupted", False),
        ({"tool_response": {"stdout": "", "returnCodeInterpretation": "No matches found"}}, None, "", False),
        ({"tool_response": {"stdout": "", "backgroundTaskId": "b1"}}, None, "", True),
    ],
)
def test_claudes_results(fields, status, output, background):
    event = call(
        claude, "Bash", {"command": "t"}, "PostToolUseFailure" if "error" in fields else "PostToolUse", **fields
    )
    assert (event.kind, event.status, event.output.strip(), event.background) == ("result", status, output, background)


def test_codex_has_a_commands_status_in_its_transcript_only(tmp_path):
    def status(*items):
        file = transcript(tmp_path, *({"type": "event_msg", "payload": {"item": item}} for item in items))
        return call(codex, "Bash", {"command": "t"}, "PostToolUse", tool_response="out", transcript_path=file).status

    assert status({"id": "c1", "exit_code": 3}, {"id": "c2", "exit_code": 0, "output": '"id":"c1"'}) == 3
    assert status({"id": "c2", "exit_code": 0}) is None
    assert status({"id": "c1", "exit_code": None}) is None


def test_a_codex_subagents_stop_names_its_own_transcript():
    assert heard(codex, "SubagentStop", transcript_path="main", agent_transcript_path="own").transcript == "own"


def test_what_only_looks_like_claudes_user_or_subagent():
    assert not heard(claude, "UserPromptSubmit", prompt="<task-notification>\n<task-id>b1</task-id>").human
    assert heard(claude, "SubagentStop", agent_id="a1", agent_type="") is None
    assert heard(claude, "Stop", cursor_version="3.0") is None


PROMPT = {"type": "user", "origin": {"kind": "human"}}
NOTICE = {"type": "user", "origin": {"kind": "task-notification"}, "promptSource": "system"}
STARTED = {"type": "user", "toolUseResult": {"backgroundTaskId": "b1"}}


def waits(folder, task, rows=(PROMPT, STARTED, NOTICE), name="Stop", **fields):
    tasks = [{"id": "b1", "status": "running", "description": "Work", **task}]
    return heard(claude, name, background_tasks=tasks, transcript_path=transcript(folder, *rows), **fields).background


@pytest.mark.parametrize(
    "command",
    [
        "npm test",
        "go test ./server/... 2>&1 | tail -20",
        "cd web && pnpm run test:e2e",
        "./gradlew build",
        "uv run pytest",
    ],
)
def test_a_run_that_will_end_is_waited_for(tmp_path, command):
    assert waits(tmp_path, {"type": "shell", "command": command})


@pytest.mark.parametrize(
    "command",
    [
        "npm run dev",
        "python app.py",
        "cargo run",
        "tsc --watch",
        "npm run build && npm start",
        "make serve",
        "tail -f log",
    ],
)
def test_a_server_or_a_watcher_is_not(tmp_path, command):
    assert not waits(tmp_path, {"type": "shell", "command": command})


def test_a_run_that_outlasts_its_turn_is_no_longer_waited_for(tmp_path):
    run = {"type": "shell", "command": "npm test"}
    assert not waits(tmp_path, run, [PROMPT, STARTED, PROMPT])
    assert not waits(tmp_path, run, [STARTED, {"type": "user", "promptSource": "sdk"}])
    assert not waits(tmp_path, run, [])


def test_other_agents_are_waited_for_and_monitors_are_not(tmp_path):
    assert waits(tmp_path, {"type": "subagent"})
    assert waits(tmp_path, {"type": "subagent"}, name="SubagentStop", agent_id="b2", agent_type="Explore")
    assert not waits(tmp_path, {"type": "subagent"}, name="SubagentStop", agent_id="b1", agent_type="Explore")
    assert not waits(tmp_path, {"type": "monitor", "command": "npm test"})


@both
@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        ({}, "no `hook_event_name`"),
        ({"hook_event_name": "Stop"}, "no `session_id`"),
        ({"hook_event_name": "Stop", "session_id": "s", "cwd": 3}, "a wrong kind of `cwd`"),
    ],
)
def test_a_broken_payload_names_its_field(harness, payload, cause):
    with pytest.raises(Problem, match=cause):
        harness.event(payload, 0)


@both
def test_replies(harness):
    before, stop = call(harness, "Bash", {"command": "ls"}), heard(harness, "Stop")
    denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No"}
    context = {"hookEventName": "PreToolUse", "additionalContext": "Mind"}
    assert harness.reply(before, "", "", "") == {}
    assert harness.reply(before, "No", "Mind", "") == {"hookSpecificOutput": denial}
    assert harness.reply(before, "", "Mind", "") == {"hookSpecificOutput": context}
    assert harness.reply(stop, "No", "Mind", "") == {"decision": "block", "reason": "No"}
    assert harness.reply(stop, "", "Mind", "Fine") == {"systemMessage": "Fine"}
