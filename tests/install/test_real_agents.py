"""What `doctor` calls active is what the real agents run."""

import json
import subprocess

import pytest

from nosayso.kernel import project
from nosayso.kernel.ledger import Ledger
from support.installs import CODEX, CONFIG, faults, run
from support.repo import Repo
from support.rig import Say, cli, obstacle, run_agent
from support.rig.launch import environment
from support.rig.machine import UNSHARE


def with_cli(agent):
    return pytest.mark.skipif(bool(obstacle(agent)), reason=obstacle(agent))


def prompts_heard(repo):
    ledgers = Ledger.all_of(project.find(repo.root))
    return sum(record["kind"] == "prompt" for ledger in ledgers for record in ledger.records())


def codex_hooks(repo, home):
    """Codex's own list of the hooks that it sees."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [repo.root]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*UNSHARE, cli("codex"), "app-server"], env=environment(home, {}), **pipes) as server:
        server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
        server.stdin.flush()
        answer = next(answer for answer in map(json.loads, server.stdout) if answer.get("id") == 2)
        server.kill()
    return answer["result"]["data"][0]["hooks"]


def linked_to(repo, tmp_path):
    repo.commit({CONFIG: "", "src/a": ""}).git("worktree", "add", "-q", str(tmp_path / "linked"))
    return Repo(tmp_path / "linked")


@with_cli("codex")
@pytest.mark.parametrize("where", ["local", "worktree", "user", "shared"])
def test_doctor_agrees_with_codex_on_trust(repo, tmp_path, monkeypatch, where):
    home = Repo(tmp_path / "it's é $HOME")
    monkeypatch.setenv("HOME", home.root)
    here = linked_to(repo, tmp_path) if where == "worktree" else repo
    repo.write({CODEX: json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}})})
    run(here, "init", "--agent", "codex", *([f"--{where}"] if where in ("user", "shared") else []))
    assert ("does not trust this folder" in faults(here)) == (where != "user")

    config = f"[projects.{json.dumps(repo.root)}]\ntrust_level = 'trusted'\n"
    home.write({".codex/config.toml": config})
    hooks = sorted(codex_hooks(here, home.path), key=lambda hook: "nosayso" in hook["command"])
    for hook in hooks:
        assert hook is not hooks[-1] or "until you approve them" in faults(here)
        config += f"[hooks.state.{json.dumps(hook['key'])}]\ntrusted_hash = '{hook['currentHash']}'\n"
        home.write({".codex/config.toml": config})
    assert faults(here) == ""
    if where != "shared":
        run_agent("codex", here.path, home.path, [Say("Hello.")], "Hello", trust=False)
        assert prompts_heard(here) == 1

    for changed, symptom in [
        (config.replace("sha256:", "sha256:0"), "until you approve them"),
        (config.replace("trusted_hash", "enabled = false\ntrusted_hash"), "switched off in Codex"),
        (config + "[features]\nhooks = false\n", "switched off under [features]"),
    ]:
        home.write({".codex/config.toml": changed})
        assert symptom in faults(here)


@with_cli("codex")
def test_codex_cannot_read_a_byte_order_mark(repo, home):
    Repo(home).write({CODEX: "\ufeff{}"})
    assert "byte-order mark" in run(repo, "init", "--agent", "codex", "--user")
    assert codex_hooks(repo, home) == []


@with_cli("claude")
@pytest.mark.parametrize("folder", ["", "src"])
def test_claude_fires_once_anywhere_in_a_worktree(repo, tmp_path, home, folder):
    linked = linked_to(repo, tmp_path)
    run(linked, "init", "--agent", "claude")
    run_agent("claude", linked / folder, home, [Say("Hello.")], "Hello")
    assert (prompts_heard(linked), prompts_heard(repo)) == (1, 0)
