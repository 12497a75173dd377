import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nosayso
from nosayso.install import launcher
from support.installs import BOTH, CLAUDE, CODEX, CONFIG, contents, faults, fire, run


@pytest.fixture
def ready(repo):
    run(repo.write({CONFIG: "[checks.tests]\nrun = 'make test'\n"}), "init", "--agent", "claude")
    return repo


def edit(file, change):
    settings = json.loads(file.read_bytes())
    change(settings)
    file.write_text(json.dumps(settings))


def test_doctor_writes_nothing_and_says_when_it_last_heard(repo, home):
    before = contents(repo.write({CONFIG: ""}).path, home)
    assert "Run `nosayso init`" in run(repo, "doctor", status=1)
    assert contents(repo.path, home) == before
    run(repo, "init", "--agent", "claude")
    assert "active; not heard from here yet" in run(repo, "doctor")
    fire(repo / CLAUDE, "PreToolUse", repo.path)
    before = contents(repo.write({CONFIG: "profile = 'strict'"}).path, home)
    assert "active; last heard" in run(repo, "doctor")
    assert contents(repo.path, home) == before


@pytest.mark.parametrize(
    ("damage", "symptom"),
    [
        (lambda repo: (repo / CLAUDE).unlink(), "gone from the file"),
        (lambda repo: edit(repo / CLAUDE, lambda settings: settings["hooks"].pop("Stop")), "incomplete"),
        (lambda repo: shutil.rmtree(launcher.file().parent), "is gone"),
        (lambda repo: launcher.file().write_text("old"), "out of date"),
        (lambda repo: repo.git("add", "-f", CLAUDE), "Git tracks this file"),
    ],
)
def test_repair_mends_what_doctor_finds(ready, damage, symptom):
    damage(ready)
    assert symptom in faults(ready)
    run(ready, "repair")
    assert faults(ready) == ""


def test_a_lost_interpreter_is_named_and_replaced(repo, tmp_path):
    gone = tmp_path / "python"
    code = f"import sys; sys._base_executable = {str(gone)!r}; from nosayso import cli; cli.main()"
    subprocess.run([sys.executable, "-c", code, "init", "--agent", "claude"], cwd=repo.path, capture_output=True)
    assert f"interpreter, {gone}, is gone" in faults(repo)
    run(repo, "repair")


def test_repair_trusts_no_command(ready):
    ready.write({CONFIG: "[checks.tests]\nrun = 'make other'\n"})
    assert "`make other` (tests) is not trusted" in run(ready, "repair", status=1)
    run(ready, "init", "--agent", "claude")
    assert faults(ready) == ""
    assert "config.toml, line 1" in faults(ready.write({CONFIG: "chekcs = 1"}))


def test_the_nearest_off_switch_decides(ready):
    ready.write({".claude/settings.json": '{"disableAllHooks": true}'})
    assert "`disableAllHooks` is set in" in faults(ready)
    edit(ready / CLAUDE, lambda settings: settings.update(disableAllHooks=False))
    assert faults(ready) == ""


def test_init_leaves_codexs_trust_to_the_person(repo, home):
    output = run(repo, "init", "--agent", "codex")
    assert "does not trust this folder" in output
    assert "until you approve them" in output
    assert not (home / ".codex").exists()


def test_a_missing_launcher_never_denies_a_call(repo):
    run(repo, "init", *BOTH)
    shutil.rmtree(launcher.file().parent)
    for file in (CLAUDE, CODEX):
        done = fire(repo / file, "PreToolUse", repo.path)
        assert (done.returncode, done.stdout, done.stderr) == (1, "", "nosayso cannot start. Run: nosayso repair\n")


def test_once_nosayso_is_removed_the_hooks_say_so_and_block_nothing(repo, tmp_path):
    copy = shutil.copytree(Path(nosayso.__file__).parent, tmp_path / "site" / "nosayso")
    run(repo, "init", *BOTH, env=os.environ | {"PYTHONPATH": str(copy.parent)})
    # As after `pip uninstall`, no other copy is in reach.
    for folder in launcher._import_path():
        launcher.file().write_text(launcher.file().read_text().replace(ascii(os.fsencode(folder)), "b'-'"))
    assert fire(repo / CLAUDE, "SessionStart", repo.path).stdout == ""
    shutil.rmtree(copy)
    commands = (repo / CODEX).read_bytes()
    assert "nosayso repair" in faults(repo)
    for file in (CLAUDE, CODEX):
        call, stop = fire(repo / file, "PreToolUse", repo.path), fire(repo / file, "Stop", repo.path)
        assert (call.returncode, call.stdout, call.stderr, stop.returncode) == (0, "", "", 0)
        assert "nosayso repair" in json.loads(stop.stdout)["systemMessage"]
    run(repo, "repair", status=1)
    assert fire(repo / CODEX, "SessionStart", repo.path).stdout == ""
    assert (repo / CODEX).read_bytes() == commands
