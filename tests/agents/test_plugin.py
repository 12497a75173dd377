"""The plugin, installed by each agent's own commands from a copy of this repository's marketplace."""

import shutil
from pathlib import Path

import pytest

from nosayso.install import health
from nosayso.kernel import project
from nosayso.teach import plugin
from support import rig
from support.rig import Say, Shell

CHECKOUT = Path(__file__).parents[2]
INSTALL = {"claude": "install", "codex": "add"}

pytestmark = pytest.mark.parametrize("bench", INSTALL, indirect=True)


def manage(bench, *arguments):
    argv = [str(bench.home / "bin" / bench.agent), "plugin", *map(str, arguments)]
    result = rig.run_beside(bench.agent, bench.repo.path, bench.home, [], argv)
    assert result.exit_status == 0, result.stdout + result.stderr
    return result.stdout


def test_the_plugin_brings_the_skills_and_hooks_that_do_not_repeat_inits(bench, tmp_path):
    market = tmp_path / "market"
    for folder in (".claude-plugin", ".agents/plugins", plugin.ROOT):
        shutil.copytree(CHECKOUT / folder, market / folder)
    if bench.agent == "claude":
        for folder in (market, market / plugin.ROOT):
            manage(bench, "validate", "--strict", folder)
    manage(bench, "marketplace", "add", market)
    manage(bench, INSTALL[bench.agent], "nosayso@nosayso")

    bench.repo.commit({"README.md": "A project.\n"})
    (hooks,) = health.examine(project.find(bench.repo.root)).hooks
    assert (hooks.site.agent, hooks.site.scope) == (bench.agent, "plugin")
    result = bench.play(Shell("echo one"), Say("Noted."))
    assert [record["echo"].split("/")[1] for record in bench.records("call")] == ["plugin"]
    skills = [file.parent.name for file in (market / plugin.ROOT).glob("skills/*/SKILL.md")]
    assert skills
    assert [name for name in skills if f"nosayso:{name}" not in result.turns[0].text] == []

    bench.install().play(Shell("echo two"), Say("Noted."))
    assert [record["text"] for record in bench.records("call")] == ["echo one", "echo two"]
    assert len(bench.records("stop")) == 2
