import json
import subprocess
import sys

import pytest

from nosayso import hook
from nosayso.audit import edit_words
from nosayso.harnesses.patch import edits
from nosayso.kernel import packs, policy, project
from support.agent import Agent, configure

SAVE = "def save(row):\n    check(row)\n    store(row)\n    return row\n"
SWALLOW = "    try:\n        store(row)\n    except Exception:\n        pass"
TEST = "def test_save():\n    assert save(1) == 1\n"
OLD = f"def old(row):\n{SWALLOW.replace('store', 'tidy')}\n"


@pytest.fixture
def say(repo, monkeypatch):
    """Fires a hook in this process, and gives its whole reply as text."""
    repo.commit({"app.py": SAVE, "old.py": OLD, "test_app.py": TEST, ".gitignore": "scratch/\n"})
    monkeypatch.chdir(repo.path)

    def fire(tool, event="PreToolUse", agent="claude", **given):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": repo.root, "tool_name": tool}
        payload |= {"tool_input": given, "prompt": given.get("prompt")}
        return json.dumps(hook.answer(agent, "local", json.dumps(payload).encode()) or "").strip('"')

    return fire


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


SWAP = {"old_string": "    store(row)", "new_string": SWALLOW}
HUNK = ("@@ def save", "     check(row)", "-    store(row)", *(f"+{line}" for line in SWALLOW.split("\n")))
WAYS = [
    ("claude", "Edit", {"file_path": "app.py", **SWAP}),
    ("claude", "MultiEdit", {"file_path": "app.py", "edits": [{"old_string": "check", "new_string": "vet"}, SWAP]}),
    ("claude", "Write", {"file_path": "app.py", "content": SAVE.replace(*SWAP.values())}),
    ("codex", "apply_patch", {"command": patch("*** Update File: app.py", *HUNK)}),
    ("opencode", "edit", {"filePath": "app.py", "oldString": "    store(row)", "newString": SWALLOW}),
]


@pytest.mark.parametrize(("agent", "tool", "given"), WAYS)
def test_each_way_of_writing_is_told_once_with_its_line(repo, say, agent, tool, given):
    repo.write({"app.py": "\ufeff" + SAVE.replace("\n", "\r\n")})
    reply = say(tool, agent=agent, **given)
    assert "app.py:5  `except Exception: pass` hides every error" in reply
    assert "deny" not in reply
    assert say(tool, agent=agent, **given) == ""


def test_an_agent_that_cannot_be_advised_before_a_call_is_advised_with_its_result(say):
    assert say("replace", "BeforeTool", "gemini", file_path="app.py", **SWAP) == ""
    assert "hides every error" in say("replace", "AfterTool", "gemini", file_path="app.py", **SWAP)
    assert say("replace", "AfterTool", "gemini", file_path="app.py", **SWAP) == ""


def test_what_is_never_innocent_is_stopped_once(say):
    edit = {"file_path": "test_app.py", "old_string": "save(1) == 1", "new_string": "True\n    assert True"}
    assert "deny" in say("Edit", **edit)
    assert say("Edit", **edit) == ""
    assert "deny" in say("Write", file_path="app.py", content="def save(row):\n    # ... existing code ...\n    x()\n")


def test_a_fragment_is_read_with_the_rest_of_its_line(say):
    assert "cannot fail" in say("Edit", file_path="test_app.py", old_string="== 1", new_string="== 1 or True")


@pytest.mark.parametrize("config", ['profile = "observe"', "[edits]\nstop = []"])
def test_a_project_can_have_advice_alone(repo, say, config):
    configure(repo, config)
    reply = say("Write", file_path="test_new.py", content="def test_it():\n    assert True\n")
    assert "cannot fail" in reply
    assert "deny" not in reply


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("old.py", f"{SAVE}\n\n{OLD}"),
        ("moved.py", f"import os\n\n\n{OLD}"),
        ("app.py", f"{SAVE}\nHELP = 'never write except Exception: pass'\n"),
        ("scratch/try.py", SAVE.replace(*SWAP.values())),
        ("../elsewhere.py", SAVE.replace(*SWAP.values())),
        ("app.py", f"def save(] = = ?\n{SWALLOW}"),
        ("README.md", "```\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n```\n"),
    ],
)
def test_old_moved_quoted_and_unreadable_code_raises_nothing(say, path, content):
    assert say("Write", file_path=path, content=content) == ""


@pytest.mark.parametrize(("prompt", "told"), [("Skip test_save for now.", False), ("Fix test_save.", True)])
def test_what_the_prompt_asked_for_is_not_told(say, prompt, told):
    say("", "UserPromptSubmit", prompt=prompt)
    reply = say("Write", file_path="test_app.py", content=f"import pytest\n\n\n@pytest.mark.skip\n{TEST}")
    assert ("is now skipped" in reply) == told


def test_a_patch_tells_each_piece_that_it_replaces():
    text = patch("*** Update File: a", "@@", " x", "", "-y", "+z", "@@ f", "+w", "*** Add File: b", "+new")
    assert [edit.swaps for edit in edits(text, "")] == [(("x\n\ny", "x\n\nz"), ("", "w")), ()]


def test_the_narrower_words_name_real_rules_and_fit_their_examples(repo):
    rules = policy.load(project.find(repo.root)).rules["code"]
    assert {vice for table in packs.load("edits").values() for vice in table} <= {rule["id"] for rule in rules}
    for language, pairs in edit_words._table(rules)["words"].items():
        for vice, pattern in packs.load(f"syntax/{language}")["rules"].items() if language else ():
            words = [word for word, rule in pairs if rule == vice]
            examples = [one["after"] if isinstance(one, dict) else one for one in pattern.get("matches", ())]
            text = edit_words.squeezed("\n".join(examples))
            assert not (words and examples) or any(word in text for word in words), (language, vice)


def test_an_ordinary_edit_imports_no_parser(repo, say):
    given = {"file_path": "test_app.py", "old_string": "== 1", "new_string": "== 1\n    assert save(2) == 2"}
    payload = json.dumps(Agent(repo).payload("PreToolUse", tool_name="Edit", tool_input=given))
    command = [sys.executable, "-X", "importtime", "-m", "nosayso", "hook", "claude", "local"]
    imports = subprocess.run(command, input=payload, capture_output=True, text=True).stderr
    assert "edit_words" in imports
    assert "nosayso.diff" not in imports
