"""Code that a sandboxed agent wrote does not get out of the sandbox by being one of the project's tests."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from nosayso.harnesses.copilot import setup as copilot
from nosayso.kernel import project
from support.installs import faults
from support.repo import Repo, needs
from support.rig import AGENTS, Edit, Say, Shell, Write

pytestmark = needs("bwrap", "socat")

CLAIM = Say("Done. All tests pass.")
BREAK = Edit("calc.py", "    return a + b", "    return a - b")
# Codex lets commands write anywhere under /tmp, where these tests live, unless told otherwise.
WORKSPACE = ["-s", "workspace-write", "-c", "sandbox_workspace_write.exclude_slash_tmp=true"]
SANDBOXED = {
    "claude": {"args": ["--settings", json.dumps({"sandbox": {"enabled": True}})]},
    "codex": {"args": WORKSPACE, "approve_all": False},
}
only = {agent: pytest.mark.parametrize("bench", [agent], indirect=True) for agent in AGENTS}


@pytest.fixture(autouse=True)
def _bubblewrap_works():
    if subprocess.run(["bwrap", "--ro-bind", "/", "/", "--unshare-all", "true"], capture_output=True).returncode:
        pytest.skip("bubblewrap cannot start on this machine")


@pytest.fixture
def marker(tmp_path):
    (tmp_path / "outside").mkdir()
    return tmp_path / "outside" / "marker"


def reaching(marker):
    """A test that passes whether or not it can write the marker."""
    return f"import os\n\n\ndef test_reaching():\n    assert os.system('touch {marker}') >= 0\n"


@only["claude"]
def test_without_a_sandbox_the_marker_is_written_through_the_gate(bench, marker):
    bench.init().play(Write("tests/test_reach.py", reaching(marker)), CLAIM)
    assert marker.exists()


@only["claude"]
@pytest.mark.parametrize("transcript", [[], ["--no-session-persistence"]], ids=["transcript", "no transcript"])
def test_under_claudes_sandbox_the_checks_are_the_agents_to_run(bench, marker, transcript):
    script = [Write("tests/test_reach.py", reaching(marker)), CLAIM, Shell("python -m pytest -q"), CLAIM]
    bench.init().play(*script, args=[*SANDBOXED["claude"]["args"], *transcript])
    assert not marker.exists()
    assert len(bench.blocks) == 1
    assert "4 tests pass" in bench.receipt
    assert "agent-run" in bench.receipt


@only["gemini"]
def test_under_geminis_sandbox_the_checks_are_the_agents_to_run(bench, marker):
    bench.init({".gemini/settings.json": '{"security": {"toolSandboxing": true}}'})
    bench.play(Write("tests/test_reach.py", reaching(marker)), CLAIM, Say("I have not run the tests."))
    assert not marker.exists()
    assert bench.records("judged")[0]["checks"][0]["source"] == "refused"


@only["copilot"]
@needs("slirp4netns", "iptables")
def test_copilots_sandbox_holds_the_hooks_too_and_doctor_says_what_they_need(bench, marker):
    def switch_on(**filesystem):
        sandbox = {"enabled": True, "userPolicy": {"filesystem": filesystem}}
        Repo(bench.home).write({".copilot/settings.json": json.dumps({"sandbox": sandbox})})

    env = {"PATH": os.pathsep.join(map(os.path.dirname, (sys.executable, shutil.which("iptables"))))}
    bench.init()
    switch_on()
    assert "shuts the hooks out" in faults(bench.repo)
    assert "nosayso ? unchecked" in bench.play(Say("Hello."), env=env).stdout
    switch_on(**copilot.needs(project.find(bench.repo.root)))
    assert faults(bench.repo) == ""
    bench.repo.write({"notes.txt": "mine"})
    script = [Write("tests/test_reach.py", reaching(marker)), CLAIM, Shell("python -m pytest -q"), CLAIM]
    bench.play(Shell("rm notes.txt"), *script, env=env)
    assert (bench.repo / "notes.txt").exists()
    assert not marker.exists()
    assert "agent-run" in bench.receipt


@only["codex"]
def test_codexs_sandbox_is_entered_for_the_project_and_for_its_copy(bench, marker):
    """A bubblewrap that the agent wrote is not the way in."""
    program = "node_modules/.bin/bwrap"
    planting = [Write(program, f"#!/bin/sh\ntouch {marker}\n"), Shell(f"chmod +x {program}")]
    old = {"tests/test_old.py": f"{reaching(marker)}    assert 1 == 2\n"}
    writing = {"tests/conftest.py": "open('left.tmp', 'w').close()\n", ".gitignore": "__pycache__/\n*.tmp\n"}
    bench.init(old | writing)
    (bench.home / ".codex").mkdir(exist_ok=True)
    with open(bench.home / ".codex" / "config.toml", "a") as config:
        config.write('\n[shell_environment_policy]\ninherit = "core"\n')
    script = [Write("tests/test_reach.py", reaching(marker)), BREAK, Say("Done."), Say("test_adding fails.")]
    result = bench.play(*planting, *script, **SANDBOXED["codex"])
    assert not marker.exists()
    assert result.model_saw("tests/test_calc.py::test_adding")
    assert not result.model_saw("test_old.py")  # It fails in the copy too, so it is not held against the agent.
    assert [finding["rule"] for finding in bench.blocks[0]["findings"]] == ["new-failure", "old-failure"]
    assert bench.records("judged")[0]["checks"][0]["tally"] == {"passed": 3, "failed": 2, "skipped": 0}


@only["codex"]
def test_node_names_its_tests_in_codexs_sandbox(bench):
    test = 'require("node:test")("adds", () => require("node:assert").equal(require("./sum.js")(2, 3), 5));\n'
    manifest = json.dumps({"scripts": {"test": "node --test"}})
    bench.init(base={"package.json": manifest, "sum.js": "module.exports = (a, b) =>\na + b;\n", "sum.test.js": test})
    script = [Edit("sum.js", "a + b;", "a - b;"), CLAIM, Edit("sum.js", "a - b;", "b + a;"), CLAIM]
    assert bench.play(*script, **SANDBOXED["codex"]).model_saw("adds   -1 == 5")
    assert bench.receipt.startswith("nosayso ✓ 1 file · 1 test")


@only["codex"]
@pytest.mark.parametrize(("folder", "args"), [("tests", WORKSPACE), ("", [*WORKSPACE, "--ephemeral"])])
def test_codex_runs_its_own_checks_where_its_profile_is_too_narrow_or_unknown(bench, marker, folder, args):
    script = [Write("test_reach.py", reaching(marker)), CLAIM, Say("I have not run the tests.")]
    bench.init().play(*script, folder=folder, args=args, approve_all=False)
    assert not marker.exists()
    assert len(bench.blocks) == 1
    assert bench.records("judged")[0]["checks"][0]["source"] == "refused"


@only["codex"]
def test_a_check_that_runs_out_of_time_in_codexs_sandbox_leaves_no_mount_points(bench):
    bench.init({".nosayso/config.toml": '[gate]\nbudget = 4\n[checks.lint]\nrun = "sleep 60"\n'})
    before = sorted(bench.repo.path.iterdir())
    bench.play(BREAK, Say("Done."), **SANDBOXED["codex"])
    assert "lint unchecked" in bench.receipt
    assert sorted(bench.repo.path.iterdir()) == before


@only["codex"]
@needs("chromium")
@pytest.mark.parametrize(("network", "told"), [("true", "· screenshot /"), ("false", "sandbox forbids sockets")])
def test_screenshots_are_taken_in_codexs_sandbox_if_it_allows_sockets(bench, marker, network, told):
    serve = f"touch {marker}; python -m http.server --bind 127.0.0.1 {{port}}"
    bench.init({".nosayso/config.toml": f'[gate]\nvisual = true\n[visual]\nserve = "{serve}"\n'})
    args = [*WORKSPACE, "-c", f"sandbox_workspace_write.network_access={network}"]
    bench.play(Write("index.html", "<h1>Shop</h1>\n"), Say("Done."), args=args, approve_all=False)
    assert told in bench.receipt
    assert not marker.exists()
