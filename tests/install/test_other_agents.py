"""Setting up Gemini CLI, Copilot CLI, OpenCode and Cursor."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from nosayso.install import launcher
from support.installs import CONFIG, contents, faults, run
from support.repo import Repo

AGENTS = [word for agent in ("gemini", "copilot", "opencode", "cursor") for word in ("--agent", agent)]
THEIRS = {
    ".gemini/settings.json": '{\r\n\t// mine\r\n\t"ui": {"theme": "dark"}\r\n}\r\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./mine"}]}}',
    ".github/hooks/mine.json": "{}",
}
posix = pytest.mark.skipif(sys.platform == "win32", reason="runs the commands for a POSIX shell")


@pytest.mark.parametrize("scope", [[], ["--user"], ["--shared"]], ids=["local", "user", "shared"])
def test_each_hook_fires_and_uninstall_gives_the_files_back(repo, home, scope):
    repo.commit({CONFIG: ""}).write(THEIRS)
    Repo(home).write({name: text for name, text in THEIRS.items() if "github" not in name})
    before = contents(repo.path, home)
    hooks = json.loads(run(repo, "init", *AGENTS, *scope, "--json"))["hooks"]
    assert [one["fired"] for one in hooks] == [True] * 4
    assert "No file to change" in run(repo, "init", *AGENTS, *scope)
    run(repo, "uninstall", *scope)
    after = contents(repo.path, home)
    assert {path: after.get(path) for path in before} == before
    assert not [path for path in after.keys() - before.keys() if not path.is_relative_to(home / ".local")]


def commands(repo):
    gemini, cursor, copilot = (
        json.loads((repo / name).read_bytes())["hooks"]
        for name in (".gemini/settings.json", ".cursor/hooks.json", ".github/hooks/nosayso.local.json")
    )
    return gemini["BeforeTool"][0]["hooks"][0]["command"], cursor["stop"][0]["command"], copilot["agentStop"][0]["bash"]


def fire(command, payload):
    done = subprocess.run(["/bin/sh", "-c", command], input=payload, capture_output=True, text=True)
    return done.returncode, done.stdout


@posix
def test_a_lost_launcher_or_interpreter_denies_nothing(repo):
    run(repo, "init", *AGENTS)
    shutil.rmtree(launcher.file().parent)
    for command, told in zip(commands(repo), (False, False, True), strict=True):
        status, output = fire(command, "{}")
        assert fire(command.replace(launcher.PYTHON, "/gone/python"), "{}") == (status, output)
        assert (status, "cannot start" in json.loads(output or "{}").get("message", "")) == (0, told)


@posix
def test_each_agent_hears_of_trouble_in_a_form_that_it_knows(repo):
    run(repo, "init", *AGENTS)
    gemini, cursor, copilot = commands(repo)
    assert fire(cursor, "not JSON") == (0, "")
    assert "not JSON" in json.loads(fire(copilot, "?")[1])["message"]
    for folder in launcher._import_path():  # As after `pip uninstall`.
        launcher.file().write_text(launcher.file().read_text().replace(ascii(os.fsencode(folder)), "b'-'"))
    assert "cannot start" in json.loads(fire(gemini, '{"hook_event_name": "AfterAgent"}')[1])["systemMessage"]
    assert "cannot start" in json.loads(fire(copilot, '{"stopReason": "end_turn"}')[1])["message"]
    assert fire(copilot, '{"toolName": "bash"}') == fire(cursor, '{"hook_event_name": "preToolUse"}') == (0, "")


def test_doctor_knows_geminis_trust_and_switches(repo, home):
    run(repo, "init", "--agent", "gemini")
    for rules, trusted in [
        ({}, False),
        ({str(repo.path.parent): "TRUST_FOLDER", repo.root: "DO_NOT_TRUST"}, False),
        ({str(repo.path.parent / "other"): "TRUST_PARENT"}, True),
    ]:
        Repo(home).write({".gemini/trustedFolders.json": json.dumps(rules)})
        assert ("does not trust" not in faults(repo)) == trusted
    for switch, symptom in [({"enabled": False}, "is false"), ({"disabled": ["nosayso"]}, "lists nosayso")]:
        Repo(home).write({".gemini/settings.json": json.dumps({"hooksConfig": switch})})
        assert symptom in faults(repo)


def test_doctor_knows_copilots_trust_and_switch(repo, home):
    assert "does not trust this folder" in run(repo, "init", "--agent", "copilot")
    Repo(home).write({".copilot/config.json": "// Managed.\n" + json.dumps({"trustedFolders": [repo.root]})})
    assert faults(repo) == ""
    assert "disableAllHooks" in faults(repo.write({".github/copilot/settings.json": '{"disableAllHooks": true}'}))
