"""Older formats, and what a headless run never does. tests/agents/test_gate.py has the real agents."""

import copy
import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nosayso.kernel.lean import digest
from nosayso.learn import history
from nosayso.learn.usage.report import report
from nosayso.learn.usage.text import text
from support.transcripts import NOON, Claude, codex, codex_item, copilot, cursor, gemini, write

DECLINED = "The user doesn't want to proceed with this tool use."


def story(past):
    """Each event in a few words, after the start."""
    told = []
    for event in past.events()[1:]:
        words = (event.actor, "person" * event.human, event.kind, event.refused, event.status)
        subject = event.output.strip() if event.kind == "result" else event.text or " ".join(event.paths)
        told.append(" ".join(str(word) for word in (*words, subject) if word not in ("", None)))
    return told


def only(*paths):
    (past,) = history.sessions(paths=[str(path) for path in paths])
    return past


def test_a_persons_words_are_told_from_injected_text(home):
    session = Claude().user("<local-command-caveat>x</local-command-caveat>", isMeta=True)
    session.user("<command-name>/clear</command-name>").user("<bash-input>ls</bash-input>")
    session.user(
        [{"type": "text", "text": "<ide_opened_file>a</ide_opened_file>"}, {"type": "text", "text": "Fix it."}]
    )
    session.row("queue-operation", operation="enqueue", content="Use pnpm.").shell("ls")
    session.row("queue-operation", operation="remove")
    session.row("attachment", attachment={"type": "queued_command", "prompt": "Use pnpm."})
    session.say("Done.").user("<task-notification>ended</task-notification>")
    session.row("system", subtype="compact_boundary").user("A summary.", isCompactSummary=True)
    session.user(
        "<command-message>pr</command-message>\n<command-name>/pr</command-name>\n<command-args>7</command-args>"
    )
    session.user("The skill's text.", isMeta=True).save(home)
    assert story(only()) == [
        *("person prompt Fix it.", "call ls", "result 0 ok", "person prompt Use pnpm.", "stop Done."),
        *("prompt <task-notification>ended</task-notification>", "compact", "person prompt /pr 7"),
    ]
    assert [event.turn for event in only().events()] == [0, 1, 1, 1, 2, 2, 2, 2, 3]


def test_refusals_and_interruptions(home):
    session = Claude().user("Go.").call("Bash", {"command": "a"}, f"{DECLINED} the user said:\nNot that.", error=True)
    session.call("Bash", {"command": "b"}, "PreToolUse:Bash hook error: No.", error=True)
    session.call("Bash", {"command": "c"}, DECLINED, error=True, toolCallEnded="stopped_during_run")
    session.say("Half a tho").user("[Request interrupted by user]").user("On.").say("Done.")
    session.user("Stop hook feedback:\nRun the tests.", isMeta=True).shell("pytest", "1 failed", 1).say("It fails.")
    session.save(home)
    assert story(only())[1:] == [
        *("call a", "result person Not that.", "call b", "result hook PreToolUse:Bash hook error: No."),
        *("call c", f"result {DECLINED}", "interrupt", "person prompt On.", "stop hook Done."),
        *("call pytest", "result 1 1 failed", "stop It fails."),
    ]


def test_events_carry_their_place_and_what_was_spent(home):
    session = Claude().user("Go.").shell("ls").say("Done.")
    session.rows += session.rows
    file = session.save(home)
    _, prompt, call, _, stop = only().events()
    assert (call.place, call.turn) == (f"{file}:3", 1)
    assert [event.tokens for event in (prompt, call, stop)] == [0, Claude.TOKENS, 2 * Claude.TOKENS]
    assert stop.cost - call.cost == pytest.approx((10 * 5 + 5 * 25 + 100 * 6.25 + 20_000 * 0.5) / 1e6)
    assert stop.context == 20_110


@pytest.mark.parametrize("has_own_file", [False, True])
def test_a_subagent_is_told_and_billed_once(home, has_own_file):
    inner = Claude(time=NOON + 3, isSidechain=True, agentId="a1").user("Look.").shell("ls").say("One file.")
    session = Claude().user("Go.")
    session.answer({"type": "tool_use", "id": "t", "name": "Task", "input": {"prompt": "Look.", "subagent_type": "x"}})
    for row in inner.rows[:-1]:
        data = {"type": "agent_progress", "agentId": "a1", "message": row | {"isSidechain": None}}
        session.row("progress", data=data, parentToolUseID="t")
    session.time += 9
    answer = {"content": [{"type": "text", "text": "One file."}]}
    file = session.user([{"type": "tool_result", "tool_use_id": "t", **answer}], toolUseResult=answer).save(home)
    if has_own_file:
        write(file.with_suffix("") / "subagents" / "agent-a1.jsonl", inner.rows)
        write(file.with_suffix("") / "subagents" / "agent-a1.meta.json", [{"agentType": "x"}])
    assert story(only())[1:] == [
        "call Look.",
        "a1 call ls",
        "a1 result 0 ok",
        "a1 stop One file.",
        "result 0 One file.",
    ]
    assert {event.role for event in only().events() if event.actor} == {"x"}
    assert report().totals.requests == 2 + has_own_file
    assert [(tool.name, tool.calls) for tool in report().tools] == [("Bash", 1)] * has_own_file


def test_a_fork_tells_only_what_is_its_own(home):
    first = Claude("s1").user("One.").shell("ls").say("Done.")
    fork = Claude("s2", time=first.time).user("Two.").shell("pwd").say("Again.")
    fork.rows[:0] = [row | {"sessionId": "s2"} for row in first.rows]
    for row in (*first.rows, *fork.rows):
        row.pop("requestId", None)  # As through a gateway.
    fork.save(home)
    assert len(story(only())) == 8
    first.save(home)
    assert [story(past)[0::3] for past in history.sessions()] == [
        ["person prompt One.", "stop Done."],
        ["person prompt Two.", "stop Again."],
    ]
    assert (report().totals.requests, report().tools[0].calls) == (4, 2)


def count(total, last):
    usage = [{"input_tokens": size, "cached_input_tokens": size // 2, "output_tokens": 1} for size in (total, last)]
    return "event_msg", {"type": "token_count", "info": {"total_token_usage": usage[0], "last_token_usage": usage[1]}}


def function(name, tool, given, output):
    yield "response_item", {"type": "function_call", "call_id": name, "name": tool, "arguments": json.dumps(given)}
    yield "response_item", {"type": "function_call_output", "call_id": name, "output": output}


def script(name, source, output):
    yield "response_item", {"type": "custom_tool_call", "call_id": name, "name": "exec", "input": source}
    yield "response_item", {"type": "custom_tool_call_output", "call_id": name, "output": output}


CALL = {"id": "t1", "name": "run_shell_command", "args": {"command": "make"}}
OUTPUT = "Command: make\nDirectory: (root)\nOutput: no\nError: (none)\nExit Code: 2\nSignal: (none)"
ADVICE = "<hook_context>nosayso: A lesson.</hook_context>"
ANSWER = [{"functionResponse": {"response": {"output": f"{OUTPUT}\n\n{ADVICE}"}}}]
SPENT = {"tokens": {"input": 100, "cached": 50, "output": 1, "thoughts": 1}, "model": "gemini-2.5-pro"}
SAMPLES = {
    "claude": Claude().user("Go.").shell("make", "no", 2).call("Read", {"file_path": "/a"}).say("It fails.").rows,
    "old codex": codex(
        ("response_item", {"type": "message", "role": "user", "content": [{"text": "<environment_context>"}]}),
        ("event_msg", {"type": "user_message", "message": "Go."}),
        *function("1", "shell", {"command": ["bash", "-lc", "make"]}, '{"output":"no","metadata":{"exit_code":2}}'),
        *(count(100, 100), count(100, 100)),
        *function("2", "exec_command", {"cmd": "ls"}, "Process exited with code 0\nOutput:\nExit code: 9"),
        count(300, 200),
        ("event_msg", {"type": "agent_message", "message": "It fails."}),
    ),
    "codex": codex(
        codex_item("UserMessage", content=[{"type": "text", "text": "Go."}]),
        codex_item("CommandExecution", id="1", command=["sh", "-c", "mine"], source="user_shell", exit_code=0),
        codex_item("CommandExecution", id="2", command=["sh", "-c", "make"], cwd="file:///a%20b", status="declined"),
        *script("3", 'await tools.exec_command({cmd: "sleep 9"})', "aborted by user after 1s"),
        ("token_usage_record", {"response_id": "r", "usage": {"input_tokens": 7, "output_tokens": 1}}),
        count(7, 7),
        ("event_msg", {"type": "turn_aborted"}),
        ("compacted", {}),
        history_mode="paginated",
    ),
    "gemini": gemini(
        {"type": "user", "content": [{"text": "<session_context>"}]},
        {"type": "user", "content": [{"text": f"{ADVICE}\n\nGo."}, {"text": ADVICE}]},
        {"id": "g", "type": "gemini", "content": "First.", **SPENT},
        {"id": "g", "type": "gemini", "toolCalls": [CALL | {"status": "scheduled"}], **SPENT},
        {"id": "g", "type": "gemini", "toolCalls": [CALL | {"status": "success", "result": ANSWER}], **SPENT},
        {"type": "user", "content": [{"text": "The summary."}]},
        {"type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]},
        {"type": "user", "content": [{"text": "Go."}]},
        {"$patch": {"removeIds": ["m1"]}},
        {"type": "gemini", "content": "It fails.", **SPENT},
    ),
    "old copilot": copilot(
        ("user.message", {"content": "Go."}),
        ("tool.execution_start", {"toolCallId": "1", "toolName": "bash", "arguments": {"command": "make"}}),
        ("permission.completed", {"toolCallId": "1", "result": {"kind": "cancelled"}}),
        ("abort", {}),
        ("session.compaction_complete", {"success": True}),
        ("session.shutdown", {"modelMetrics": {"gpt-5.4": {"usage": {"inputTokens": 100, "outputTokens": 1}}}}),
        ("session.shutdown", {"modelMetrics": {"gpt-5.4": {"usage": {"inputTokens": 900, "outputTokens": 2}}}}),
    ),
    "cursor": [
        cursor("user", "<timestamp>Monday, Mar 2, 2026, 7:00 AM (UTC-5)</timestamp>\n<user_query>\nGo.\n</user_query>"),
        cursor("user", "<available_subagent_types>"),
        cursor("assistant", "First.", {"type": "tool_use", "name": "Shell", "input": {"command": "make"}}),
        cursor("assistant", "It fails.\n\n[REDACTED]"),
        {"type": "turn_ended", "status": "success"},
    ],
}
TOLD = {
    "claude": (["result 2 no", "call /a", "result 0 ok", "stop It fails."], 3 * Claude.TOKENS),
    "old codex": (["result 2 no", "call ls", "result 0 Exit code: 9", "stop It fails."], 302),
    "codex": (["result person", "call sleep 9", "result aborted by user after 1s", "interrupt", "compact"], 8),
    "gemini": (["result 2 no", "compact", "stop It fails."], 204),
    "old copilot": (["result person", "interrupt", "compact"], 902),
    "cursor": (["stop It fails."], 0),
}
HOMES = {
    "claude": ("CLAUDE_CONFIG_DIR", "projects/p/s1.jsonl"),
    "codex": ("CODEX_HOME", "archived_sessions/rollout.jsonl"),
    "gemini": ("GEMINI_CLI_HOME", ".gemini/tmp/p/chats/session.jsonl"),
    "copilot": ("COPILOT_HOME", "session-state/p1/events.jsonl"),
    "cursor": ("CURSOR_DATA_DIR", "projects/p/agent-transcripts/u1/u1.jsonl"),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_found_at_home_and_known_elsewhere(name, tmp_path, monkeypatch):
    agent, (events, tokens) = name.removeprefix("old "), TOLD[name]
    variable, place = HOMES[agent]
    monkeypatch.setenv(variable, str(tmp_path / "[home]"))
    write(tmp_path / "[home]" / place, SAMPLES[name])
    for past in (only(), only(write(tmp_path / "copy.jsonl", SAMPLES[name]))):
        assert (past.agent, past.skipped, round(past.start - NOON, -1)) == (agent, 0, 0)
        assert story(past) == ["person prompt Go.", "call make", *events]
    assert report().totals.tokens == tokens


def test_an_old_gemini_chat_is_one_object_whose_root_is_a_hash(tmp_path):
    read = {"id": "t", "name": "read_file", "args": {"file_path": "/project/src/a.py"}, "status": "cancelled"}
    head, *messages = gemini({"type": "user", "content": "Go."}, {"type": "gemini", "toolCalls": [read], **SPENT})
    chat = json.dumps(head | {"projectHash": digest("/project"), "messages": messages}, indent=2)
    past = only(write(tmp_path / "session.json", chat.encode()))
    assert (past.cwd, story(past)) == ("/project", ["person prompt Go.", "call /project/src/a.py", "result"])


def test_cursor_names_its_project_only_by_a_slug(home, tmp_path):
    (folder := tmp_path.resolve() / "my.shop" / "web-app").mkdir(parents=True)
    slug = re.sub(r"[^A-Za-z0-9]+", "-", str(folder)).strip("-")
    chat = write(home / ".cursor" / "projects" / slug / "agent-transcripts" / "u1" / "u1.jsonl", SAMPLES["cursor"])
    write(chat.parent / "subagents" / "u2.jsonl", SAMPLES["cursor"])
    assert (only().id, only().cwd) == ("u1", str(folder))
    assert story(only())[3:] == ["u2 prompt Go.", "u2 call make", "u2 stop It fails."]


def places(value, path=()):
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [*([path] if path else []), *(place for key, inner in inside for place in places(inner, (*path, key)))]


ODD = [None, True, -1, 1e300, 10**30, "", "\0", "a\tb\n", "\ud83d", [], [None], [{}], {}, {"type": 1}]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(SAMPLES)), st.data())
def test_no_value_anywhere_in_a_row_stops_the_report(tmp_path, name, data):
    rows = holder = copy.deepcopy(SAMPLES[name])
    *path, key = data.draw(st.sampled_from(places(rows)))
    for step in path:
        holder = holder[step]
    holder[key] = data.draw(st.sampled_from(ODD))
    paths = [str(write(tmp_path / "odd.jsonl", rows))]
    assert text(report(paths=paths))
    assert all(past.events()[0].kind == "start" for past in history.sessions(paths=paths))
