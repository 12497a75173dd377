"""Each example of a file is put where the product looks for it, and read by the product's own reader."""

import json
import os
import re
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
import tomlkit
import yaml
from pre_commit.clientlib import load_config

from nosayso.audit import debt
from nosayso.export import unattended
from nosayso.gate.claims import lexicon
from nosayso.harnesses import prices
from nosayso.kernel import packs, plugins, policy, project
from nosayso.kernel.errors import Problem
from nosayso.memory import registry
from nosayso.review import roles
from nosayso.spec import tasks
from support.agent import Agent, configure, share_cache
from support.flows import nosayso
from support.manual import PAGES, ROOT, blocks
from support.repo import Repo


def command(*words):
    def read(repo, _):
        result = nosayso(repo, *words)
        assert result.exit_code == 0, result.output

    return read


def loader(load):
    return lambda repo, _: load(project.find(repo.root))


def own_policy(repo, _):
    assert policy.load(project.find(repo.root)).problem == ""


def config(repo, file):
    own_policy(repo, file)
    command("sync", "--dry-run")(repo, file)  # Only `sync` knows the values of its table.


def task_list(_, file):
    found = list(tasks.boxes(file.read_text(encoding="utf-8"), file.name))
    assert found
    assert all(task.checks and task.files and task.requirements for task in found)


def wording(_, file):
    """The example is a part of the Spanish pack."""
    file.write_text(tomlkit.dumps(packs.load("wording/es") | packs.parse(str(file))), encoding="utf-8")
    assert "pasan" in lexicon._compile([packs.path("wording/en"), str(file)], ("roles",))["cues"].split()


def pre_commit(_, file):
    offered = {hook["id"] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())}
    assert {hook["id"] for repo in load_config(str(file))["repos"] for hook in repo["hooks"]} <= offered


REVIEW = packs.load("profiles")["standard"]["review"]
KINDS = [  # A line of the example, where it belongs, and its reader. The first that fits is taken.
    (r"^\[rules\.", ".nosayso/rules/own.toml", own_policy),
    (r"^\[\[debt", ".nosayso/debt.toml", loader(debt.listed)),
    (r"^# .nosayso/sources.toml", ".nosayso/sources.toml", loader(registry.checked)),
    (r"^\[stages\.", ".nosayso/flow/routes/own.toml", command("flow", "routes")),
    (r"^outcome =", ".nosayso/teams/own.toml", command("team", "lint")),
    (r"^gateway =", "~/.config/nosayso/models.toml", lambda *_: roles.resolve(REVIEW)),
    (r"^input =", "~/.config/nosayso/prices.toml", lambda _, file: prices._read(str(file))),
    (r"^otlp =", "~/.config/nosayso/export.toml", lambda repo, _: unattended._send(repo.root)),  # It has no runs.
    (r"^\[variables\]", "~/.config/nosayso/templates/own/template.toml", command("new", "own", "--list")),
    (r"^pass =", "own.toml", wording),
    (r"^repos:", ".pre-commit-config.yaml", pre_commit),
    (r"^type: Lesson", ".nosayso/memory/own.md", command("memory", "lint")),
    (r"^name: release-notes", ".nosayso/skills/release-notes/SKILL.md", command("skill", "lint")),
    (r"\A---\npaths:", ".nosayso/instructions/own.md", command("sync")),
    (r"^## ADDED", "openspec/changes/own/specs/cart/spec.md", command("spec", "validate", "own")),
    (r"^- \[ \]", "tasks.md", task_list),
    (r"", ".nosayso/config.toml", config),
]
ELSEWHERE = {
    r"^\[ecosystem\.": "checks/test_detect.py",
    r"^jobs:": "travel/test_installed.py",
    r"^DIMENSION =": "audit/test_dimensions.py",
    r"^def started_in": "harnesses/test_one_file.py",
    r"^\[project\.entry-points|^def handle": "the test of the outside module, below",
}
EXAMPLES = [
    pytest.param(block.content, id=f"{page}:{block.map[0] + 1}")
    for page in PAGES
    for block in blocks(page, "toml", "yaml", "markdown", "python")
    if not re.search("|".join(ELSEWHERE), block.content, re.M)
]
GARBAGE = "---\n[: {\n---\n"


def read(repo, example, text):
    _, name, reader = next(kind for kind in KINDS if re.search(kind[0], example, re.M))
    file = repo / os.path.expanduser(name)
    Repo(file.parent).write({file.name: text})
    reader(repo, file)


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_product_reads_the_example_and_would_refuse_garbage_there(repo, example):
    share_cache()
    repo.write({".nosayso/config.toml": ""})
    with pytest.raises((AssertionError, Problem, RuntimeError)):
        read(repo, example, GARBAGE)
    read(repo, example, example)


def test_no_block_is_in_a_language_that_goes_untested():
    tested = {"sh", "console", "toml", "yaml", "markdown", "json", "python", "text"}
    assert {block.info for page in PAGES for block in blocks(page)} <= tested


def test_each_json_example_is_json():
    assert all(json.loads(block.content) for page in PAGES for block in blocks(page, "json"))


def test_the_outside_module_speaks_at_a_stop(repo, tmp_path, monkeypatch):
    manifest, source = (
        next(block.content for block in blocks("docs/architecture.md") if mark in block.content)
        for mark in ("[project.entry-points", "def handle")
    )
    [(group, named)] = tomllib.loads(manifest)["project"]["entry-points"].items()
    [point] = (EntryPoint(name, value, group) for name, value in named.items())
    site = Repo(tmp_path / "site").write(
        {
            "acme-1.dist-info/METADATA": "Name: acme\n",
            "acme-1.dist-info/entry_points.txt": f"[{group}]\n{point.name} = {point.value}\n",
            Path(*point.module.split(".")).with_suffix(".py"): source,
        }
    )
    monkeypatch.syspath_prepend(site.root)
    monkeypatch.setenv("PYTHONPATH", site.root)
    plugins.resolve()
    assert "ticket" in Agent(configure(repo, "").commit()).stop("Hello.").receipt
