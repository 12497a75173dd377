import json
import os
import posixpath
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

from nosayso.harnesses import setup
from nosayso.install import launcher
from nosayso.teach import plugin
from support.installs import faults, fire, run
from support.repo import posix_only

CHECKOUT = Path(__file__).parents[2]
AGENTS = ("claude", "codex")


def document(path):
    return json.loads((CHECKOUT / path).read_bytes())


def paths_in(value):
    if isinstance(value, dict | list):
        return [path for item in (value.values() if isinstance(value, dict) else value) for path in paths_in(item)]
    return [value] if str(value).startswith("./") else []


def test_the_committed_manifests_are_what_the_sources_give():
    committed = {path: (CHECKOUT / path).read_text("utf-8") for path in plugin.manifests()}
    assert committed == plugin.manifests(), "Run: python dev.py python -m nosayso.teach.plugin"


def test_every_path_that_they_name_and_every_template_is_in_the_wheel(tmp_path):
    (wheel,) = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        packed = {f"src/{name}" for name in archive.namelist()}
    named = {
        posixpath.normpath(posixpath.join(plugin.ROOT if manifest.startswith(plugin.ROOT) else "", path))
        for manifest in plugin.manifests()
        for path in paths_in(document(manifest))
    }
    assert {plugin.ROOT, f"{plugin.ROOT}/skills", f"{plugin.ROOT}/hooks/codex.json"} <= named
    for path in named:
        files = [file for file in (CHECKOUT / path, *(CHECKOUT / path).rglob("*")) if file.is_file()]
        assert files, path
        assert {file.relative_to(CHECKOUT).as_posix() for file in files} <= packed


def test_no_other_pack_is_taken_for_a_part_of_the_plugin():
    found_unlisted = {"agents", "bin", "commands", "output-styles", "settings.json", ".mcp.json", ".lsp.json"}
    assert found_unlisted.isdisjoint(os.listdir(CHECKOUT / plugin.ROOT))


def test_doctor_knows_the_plugin_and_what_keeps_its_hooks_from_running(repo, home, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"enabledPlugins": {setup.PLUGIN: True}}))
    assert "(plugin): active" in run(repo, "doctor")
    run(repo, "repair")
    assert "plugin's hooks remain" in run(repo, "uninstall")
    repo.write({".claude/settings.json": json.dumps({"enabledPlugins": {setup.PLUGIN: False}})})
    assert "No hooks are installed" in run(repo, "doctor", status=1)

    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(enabled := f'[plugins."{setup.PLUGIN}"]\nenabled = true\n')
    assert "until you approve" in faults(repo)
    (home / ".codex/config.toml").write_text(f'{enabled}[hooks.state."{setup.PLUGIN}:hooks/codex.json:stop:0:0"]\n')
    assert faults(repo) == ""


@posix_only
@pytest.mark.parametrize("agent", AGENTS)
def test_without_nosayso_each_of_inits_events_passes_and_the_start_says_so(repo, agent):
    file, bare = CHECKOUT / plugin.ROOT / "hooks" / f"{agent}.json", {"PATH": repo.root}
    events = setup.load(agent).entries(launcher.command(agent, "local"))
    runs = {event: fire(file, event, repo.path, bare) for event in events}
    assert {(done.returncode, done.stderr) for done in runs.values()} == {(0, "")}
    said = {event: json.loads(done.stdout) for event, done in runs.items() if done.stdout}
    assert said == {"SessionStart": {"systemMessage": plugin.ABSENT}}
    assert "PATH" not in fire(file, "SessionStart", repo.path).stdout
