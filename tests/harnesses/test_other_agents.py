"""The payloads of Gemini CLI, Copilot CLI, OpenCode and Cursor. Cursor's follow its documentation."""

import json
import os
import subprocess
import sys
import threading
import time

import pytest

import nosayso
from nosayso import harnesses, hook
from nosayso.harnesses import copilot, cursor, gemini, opencode, settings
from nosayso.harnesses.copilot import session_file
from nosayso.kernel.event import Edit, Event
from support.projects import CALC, calc
from support.repo import Repo

CWD = os.path.abspath("/home/dev/project")
FILE, SUB = os.path.join(CWD, "calc.py"), os.path.join(CWD, "sub")
PATCH = "*** Begin Patch\n*** Update File: calc.py\n@@\n-a\n+b\n*** End Patch\n"
FEEDBACK = "Another hook's reason\nnosayso: not done yet.\nx 1 test fails"
SHELLS = {"gemini": "run_shell_command", "copilot": "bash", "opencode": "bash", "cursor": "Shell"}
NAMES = {
    "gemini": {"prompt": "BeforeAgent", "call": "BeforeTool", "result": "AfterTool", "stop": "AfterAgent"},
    "opencode": {"prompt": "UserPromptSubmit", "call": "PreToolUse", "result": "PostToolUse", "stop": "Stop"},
    "cursor": {"prompt": "beforeSubmitPrompt", "call": "preToolUse", "result": "postToolUse", "stop": "stop"},
}
each = pytest.mark.parametrize("agent", SHELLS)


def payload(agent, kind, tool=None, given=None, cwd=CWD, **fields):
    if agent == "copilot":
        return {"sessionId": "s1", "cwd": cwd, **({"toolName": tool, "toolArgs": given} if tool else {}), **fields}
    where = {"session_id": "s1", "cwd": cwd}
    if agent == "cursor":
        where = {"conversation_id": "s1", "generation_id": "g1", "cwd": "", "workspace_roots": [cwd]}
    name = NAMES[agent].get(kind, kind)
    return {"hook_event_name": name, **where, "tool_name": tool, "tool_input": given, **fields}


def heard(agent, *given, **fields):
    return harnesses.load(agent).event(payload(agent, *given, **fields), 7.0)


def write_rows(file, *rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file, "a") as lines:
        lines.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    return str(file)


def changed(how="change", added="b"):
    replaced = ("a", (("a", added),)) if how == "change" else ()
    return {"action": "write", "paths": (FILE,), "edits": (Edit(FILE, how, added, *replaced),)}


@pytest.mark.parametrize(
    ("agent", "tool", "given", "wanted"),
    [
        ("gemini", "run_shell_command", {"command": "ls", "dir_path": "sub"}, {"text": "ls", "cwd": SUB}),
        ("gemini", "read_file", {"file_path": "calc.py"}, {"action": "read", "paths": (FILE,), "search": None}),
        ("gemini", "read_many_files", {"include": ["calc.py", "sub"]}, {"paths": (FILE, SUB)}),
        ("gemini", "grep_search", {"pattern": "KEY", "dir_path": "sub"}, {"search": "KEY", "paths": (SUB,)}),
        ("gemini", "grep_search", {"pattern": "KEY", "names_only": True}, {"search": ""}),
        ("gemini", "write_file", {"file_path": FILE, "content": "b"}, changed("replace")),
        ("gemini", "replace", {"file_path": FILE, "old_string": "a", "new_string": "b"}, changed()),
        ("gemini", "write_todos", {"todos": [{"description": "Find"}, {"description": "Fix"}]}, {"text": "Find; Fix"}),
        ("copilot", "powershell", {"command": "dir"}, {"action": "shell", "dialect": "powershell"}),
        ("copilot", "bash", '{"command": "ls"}', {"action": "shell", "text": "ls", "dialect": ""}),
        ("copilot", "grep", {"pattern": "K", "paths": ["sub"], "output_mode": "content"}, {"search": "K"}),
        ("copilot", "grep", {"pattern": "K", "paths": "sub"}, {"search": "", "paths": (SUB,)}),
        ("copilot", "create", {"path": FILE, "file_text": "b"}, changed("replace")),
        ("copilot", "edit", {"path": FILE, "old_str": "a", "new_str": "b"}, changed()),
        ("copilot", "apply_patch", PATCH, changed()),
        ("copilot", "tracker-get_ticket", {"id": "7"}, {"action": "mcp", "given": {"id": "7"}}),
        ("copilot", "read_bash", {"shellId": "1"}, {"action": "other"}),
        ("opencode", "bash", {"command": "ls", "workdir": SUB}, {"action": "shell", "cwd": SUB}),
        ("opencode", "grep", {"pattern": "KEY"}, {"action": "read", "search": "KEY"}),
        ("opencode", "write", {"filePath": FILE, "content": "b"}, changed("replace")),
        ("opencode", "edit", {"filePath": FILE, "oldString": "a", "newString": "b"}, changed()),
        ("opencode", "apply_patch", {"patchText": PATCH}, changed()),
        ("opencode", "tracker_get_ticket", {"id": "7"}, {"action": "mcp", "given": {"id": "7"}}),
        ("opencode", "plan_exit", {}, {"action": "other"}),
        ("cursor", "Shell", {"command": "ls", "cwd": ""}, {"action": "shell", "text": "ls", "cwd": CWD}),
        ("cursor", "Shell", {"command": "ls", "working_directory": SUB}, {"cwd": SUB}),
        ("cursor", "Write", {"file_path": FILE, "content": "b"}, changed("replace")),
        ("cursor", "Write", {"path": FILE, "contents": "b"}, changed("replace")),
        ("cursor", "Delete", {"file_path": FILE}, changed("delete", "")),
        ("cursor", "MCP:query", '{"sql": "select 1"}', {"tool": "mcp__query", "given": {"sql": "select 1"}}),
    ],
)
def test_each_tool_is_told_in_common_terms(agent, tool, given, wanted):
    event = heard(agent, "call", tool, given)
    assert {name: getattr(event, name) for name in wanted} == wanted
    assert (event.kind, event.agent, event.session, event.attended) == ("call", agent, "s1", False)


def test_geminis_mcp_tools_are_named_by_their_context():
    event = heard("gemini", "call", "mcp_a_b_drop", {"id": 7}, mcp_context={"server_name": "a_b", "tool_name": "drop"})
    assert (event.action, event.tool, event.given) == ("mcp", "mcp__a_b__drop", {"id": 7})


def by_gemini(text):
    return {"tool_response": {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}}


def by_copilot(text):
    return {"toolResult": {"resultType": "success", "textResultForLlm": text}}


@pytest.mark.parametrize(
    ("agent", "fields", "status", "output", "background"),
    [
        ("gemini", by_gemini("Output: ok\nProcess Group PGID: 9"), 0, "ok", False),
        ("gemini", by_gemini("Output: no\nExit Code: 2\nProcess Group PGID: 9"), 2, "no", False),
        (
            "gemini",
            by_gemini("Output: Exit Code: 0\nExit Code: 0\nExit Code: 1"),
            1,
            "Exit Code: 0\nExit Code: 0",
            False,
        ),
        ("gemini", by_gemini("Output: so\nSignal: 9\nProcess Group PGID: 9"), None, "so", False),
        ("gemini", by_gemini("Command was cancelled by user before it could complete."), None, "", False),
        ("gemini", by_gemini("Command moved to background (PID: 43). Output hidden."), None, "", True),
        ("copilot", by_copilot("no\n<shellId: 0 completed with exit code 1>"), 1, "no", False),
        ("copilot", by_copilot("<command started in background with shellId: 3>"), None, None, True),
        ("copilot", by_copilot("3 passed\n<command with shellId: 3 is still running after 30 s>"), None, None, True),
        ("copilot", {"error": "No such shell"}, 1, "", False),
        ("opencode", {"tool_response": {"output": "no", "exit": 1}}, 1, "no", False),
        ("opencode", {"tool_response": {"output": "so", "exit": None}}, None, "so", False),
        ("cursor", {"tool_output": '{"output": "ok", "exitCode": 0}'}, 0, "ok", False),
        ("cursor", {"tool_output": "All tests passed"}, None, "All tests passed", False),
        ("cursor", {}, None, "", True),
    ],
)
def test_a_commands_result(agent, fields, status, output, background):
    event = heard(agent, "result", SHELLS[agent], {"command": "make"}, **fields)
    assert (event.kind, event.status, event.background) == ("result", status, background)
    assert output is None or event.output == output


@pytest.mark.parametrize(("agent", "result"), [("gemini", by_gemini("Output: a")), ("copilot", by_copilot("a"))])
def test_calls_without_ids_are_paired_with_their_results(agent, result):
    first, second = (heard(agent, "call", SHELLS[agent], {"command": command}).call for command in ("ls", "pwd"))
    assert heard(agent, "result", SHELLS[agent], {"command": "ls"}, **result).call == first != second


@each
def test_our_own_feedback_is_not_a_persons_prompt(agent):
    assert heard(agent, "prompt", prompt="Why did it say nosayso: not done yet.?").human
    assert not heard(agent, "prompt", prompt=FEEDBACK).human


def test_what_hooks_told_gemini_is_not_the_persons_prompt():
    told = "<hook_context>nosayso: Skip the slow tests.</hook_context>\n\n"
    assert heard("gemini", "prompt", prompt=f"{told}{told}Go on").text == "Go on"
    assert heard("gemini", "prompt", prompt=f"What is {told}for?").text == f"What is {told}for?"


def test_geminis_closing_message_is_only_the_last(tmp_path):
    rows = [{"type": "gemini", "content": text} for text in ("All pass.", "One fails.\nSorry.")]
    fields = {"prompt_response": "All pass.\nOne fails.\nSorry."}
    file = write_rows(tmp_path / "chat.jsonl", *rows, {"$set": {"lastUpdated": "now"}})
    assert heard("gemini", "stop", transcript_path=file, **fields).text == "One fails.\nSorry."
    assert heard("gemini", "stop", **fields).text == "Sorry."


def said(text, **fields):
    return {"type": "assistant.message", "data": {"content": text, "toolRequests": fields.pop("calls", [])}, **fields}


def test_copilots_stop_waits_for_its_transcript(tmp_path):
    file, started = tmp_path / "events.jsonl", {"type": "hook.start", "data": {"input": {"timestamp": 17}}}
    ending = said("Done.", calls=[{"name": "task_complete", "arguments": {"summary": "All pass."}}])
    write_rows(file, said("Looking."))
    threading.Timer(0.1, write_rows, [file, ending, said("Helped.", agentId="a1"), started]).start()
    stop = {"stopReason": "end_turn", "transcriptPath": str(file), "timestamp": 17}
    assert heard("copilot", "stop", **stop).text == "Done.\nAll pass."
    write_rows(file, {"type": "user.message", "data": {"delivery": "idle"}})
    assert heard("copilot", "stop", **stop).text == ""


def test_copilots_subagents_stay_in_the_main_session(home):
    write_rows(home / ".copilot/session-state/s1/events.jsonl", said("Helping.", agentId="a1"))
    for parent in ("s1", "a1"):
        fields = {"sessionId": "a2", "agentId": "a2", "agentType": "explore", "parentAgentId": parent}
        event = heard("copilot", "prompt", prompt="Look.", **fields)
        assert (event.session, event.actor, event.role, event.human) == ("s1", "a2", "explore", False)
        assert heard("copilot", "stop", stopReason="end_turn", **fields) is None
        assert heard("copilot", "stop", stopReason="end_turn", response="Seen.", **fields).text == "Seen."


def test_copilot_is_confined_unless_its_system_message_says_otherwise(tmp_path):
    def told(kind, text):
        return {"type": kind, "data": {"content": f"<environment_limitations>\n{text}"}}

    file = tmp_path / "events.jsonl"
    for row, confined in [
        ({"type": "session.start"}, True),
        (told("system.message", "You are operating in a sandboxed environment."), True),
        (told("tool.execution_complete", session_file.UNCONFINED), True),
        (told("system.message", session_file.UNCONFINED), False),
        ({"data": {"toolTelemetry": {"sandboxApplied": "true"}}}, True),
    ]:
        assert bool(session_file.sandbox(write_rows(file, row))) == confined


@pytest.mark.parametrize(
    ("text", "env", "confined"),
    [
        ("{}", {}, False),
        ('// mine\n{"security": {"toolSandboxing": true}}', {"SANDBOX": "sandbox-exec"}, True),
        ('{"tools": {"sandbox": "windows-native"}}', {}, True),
        ('{"tools": {"sandbox": {"enabled": false}}}', {}, False),
        ("{}", {"GEMINI_SANDBOX": "true"}, True),
        ('{"tools": {"sandbox": true}}', {"SANDBOX": "sandbox-exec"}, False),
    ],
)
def test_geminis_sandboxes(home, monkeypatch, text, env, confined):
    Repo(home).write({".gemini/settings.json": text})
    for name, value in ({"GEMINI_PROJECT_DIR": str(home / "project"), "SANDBOX": ""} | env).items():
        monkeypatch.setenv(name, value)
    assert bool(gemini.sandbox(heard("gemini", "stop"))) == confined


def test_settings_are_read_as_people_save_them(tmp_path):
    (tmp_path / "a.jsonc").write_bytes(b'\xef\xbb\xbf{/* " */"a": {"b": ["http://x,]", ],},\r\n// "end\r\n}')
    assert settings.read(tmp_path / "a.jsonc", "a.b") == ["http://x,]"]
    assert settings.read(tmp_path / "a.jsonc", "a.b.c") is settings.read(tmp_path / "none.json") is None


@pytest.mark.parametrize(
    ("harness", "kind", "block", "reply"),
    [
        (gemini, "call", "No.", {"decision": "deny", "reason": "No.", "systemMessage": "✓"}),
        (gemini, "stop", "", {"systemMessage": "✓"}),
        (copilot, "call", "No.", {"permissionDecision": "deny", "permissionDecisionReason": "No."}),
        (copilot, "call", "", {"additionalContext": "Mind."}),
        (copilot, "stop", "", {"type": "progress", "message": "✓"}),
        (opencode, "stop", "No.", {"decision": "block", "reason": "No.", "systemMessage": "✓"}),
        (cursor, "call", "No.", {"permission": "deny", "user_message": "No.", "agent_message": "No."}),
        (cursor, "call", "", {}),
        (cursor, "prompt", "No.", {"continue": False, "user_message": "No."}),
        (cursor, "stop", "", {}),
    ],
)
def test_replies(harness, kind, block, reply):
    assert harness.reply(Event(kind, "any", "s1", 7.0, CWD), block, "Mind.", "✓") == reply


class Cursor:
    def __init__(self, repo, monkeypatch):
        self.repo = calc(repo)
        monkeypatch.setenv("CURSOR_PROJECT_DIR", repo.root)
        self.fire("prompt", prompt="Tidy up calc.py.")

    def fire(self, *given, **fields):
        data = json.dumps(payload("cursor", *given, cwd=self.repo.root, cursor_version="3", **fields))
        assert hook.answer("claude", "local", data.encode()) == {}
        return hook.answer("cursor", "local", f"\ufeff\ufeff{data}".encode())

    def break_and_claim(self):
        given = {"file_path": "calc.py", "content": CALC.replace("a + b", "a - b")}
        self.fire("call", "Write", given, tool_use_id="1")
        self.repo.write({"calc.py": given["content"]})
        self.fire("result", "Write", given, tool_use_id="1")
        self.fire("afterAgentResponse", text="Done. All tests pass.")
        assert self.fire("stop", status="aborted") == {}
        return self.fire("stop", status="completed")["followup_message"]


@pytest.mark.parametrize(
    ("commands", "checked"),
    [
        ([], False),
        ([("git status", False)], False),
        ([("make", False)], True),
        ([("make", False), ("ls", True)], False),
    ],
)
def test_cursor_is_sent_back_and_checks_run_only_where_it_is_known_to_be_free(repo, monkeypatch, commands, checked):
    agent = Cursor(repo, monkeypatch)
    for command, sandboxed in commands:
        agent.fire("afterShellExecution", command=command, sandbox=sandboxed)
    feedback = agent.break_and_claim()
    assert ("test_adding" in feedback) == checked
    agent.fire("prompt", prompt=feedback)
    assert agent.fire("stop", status="completed", loop_count=1) == {}


def test_cursor_is_denied_a_call_that_would_lose_the_persons_edit(repo, monkeypatch):
    agent = Cursor(repo, monkeypatch)
    repo.write({"calc.py": "mine"})
    agent.fire("prompt", prompt="Go on with the rest of it, please.")
    reply = agent.fire("call", "Shell", {"command": "git checkout -- calc.py"}, tool_use_id="1")
    assert (reply["permission"], "calc.py" in reply["agent_message"]) == ("deny", True)


def test_a_command_run_twice_under_one_id_still_owns_what_it_wrote_the_first_time(repo, monkeypatch):
    monkeypatch.chdir(calc(repo).path)

    def fire(*given, **fields):
        return hook.answer("gemini", "local", json.dumps(payload("gemini", *given, cwd=repo.root, **fields)).encode())

    fire("prompt", prompt="Generate the code.")
    for files in ({"calc.py": CALC.replace("a + b", "a - b")}, {}):
        fire("call", "run_shell_command", {"command": "./generate"})
        repo.write(files)
        fire("result", "run_shell_command", {"command": "./generate"}, **by_gemini("Output: ok"))
        time.sleep(0.1)
    assert "test_adding" in fire("stop", prompt_response="Done.")["reason"]


@each
def test_a_harmless_call_imports_no_more_than_under_claude(repo, agent):
    def imported(name, data):
        script = (
            f"import sys; sys.path[:] = {[os.path.dirname(nosayso.__path__[0]), *sys.path]!r}\n"
            "from nosayso import hook\n"
            f"assert hook.answer({name!r}, 'local', sys.stdin.buffer.read()) == {{}}; print(*sys.modules)"
        )
        options = {"input": json.dumps(data), "cwd": repo.path, "capture_output": True, "text": True, "check": True}
        for _ in ("to fill the caches", "to look"):
            done = subprocess.run([sys.executable, "-I", "-S", "-c", script], **options)
        return set(done.stdout.split())

    given = {"command": "git status"}
    tool = "PowerShell" if sys.platform == "win32" else "Bash"  # The shell that the others use.
    claudes = imported("claude", payload("opencode", "call", tool, given, cwd=calc(repo).root))
    ours = imported(agent, payload(agent, "call", SHELLS[agent], given, cwd=repo.root))
    assert ours - claudes - {"nosayso.harnesses.rows"} == {f"nosayso.harnesses.{agent}"}
