"""The config's JSON Schema agrees with what reads the config."""

import json
import re
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator

from nosayso import schema
from nosayso.cli import group
from nosayso.install import first_config
from nosayso.kernel import packs, policy, project
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import CONFIG, SCHEMA

ROOT = Path(__file__).parents[1]
RULE = '[rules.no-npm]\non = "command"\nwhen = { program = "npm" }\nmessage = "No."\nmatches = ["npm"]\npasses = ["ls"]'
GOOD = [
    first_config.text([]),
    first_config.text([Check("tests", "pytest"), Check("db", "make db", "lint", dir="api", by="agent")]),
    'write.immutable = "LICENSE"',
    "gate.budget = 0.5",
    *(f'profile = "{name}"' for name in packs.parse(packs.path("profiles"))),
]
BAD = [
    *("version = 2", 'profile = "lax"', "colour = 1", "gate = 3", "gate.budgets = 3", "gate.deep = 1"),
    *('gate.budget = "60"', "gate.budget = 0", "gate.budget = 1201", 'rules.flakey = "stop"', 'rules.flaky = "block"'),
    *('checks.tests = "pytest"', 'checks.tests.dir = "a"', 'checks.tests.run = ""', 'edits.stop = ["flaky"]'),
    *('checks.a = { run = "a", by = "me" }', 'checks.a = { run = "a", kind = "unit" }', "write.immutable = true"),
    *('write.tier = "root"', "roles.docs.immutable = []", 'visual = { serve = "a", width = 10 }'),
]


def faults(repo, *texts):
    """By each text that has any."""
    validator = Draft7Validator(schema.of(project.find(repo.root)))
    found = {text: [error.message for error in validator.iter_errors(tomllib.loads(text))] for text in texts}
    return {text: messages for text, messages in found.items() if messages}


def run(repo, monkeypatch, *words):
    monkeypatch.chdir(repo.root)
    return CliRunner().invoke(group, words, catch_exceptions=False).stdout


def test_it_takes_and_refuses_what_nosayso_does(repo):
    assert list(faults(repo, *GOOD, *BAD)) == BAD
    assert [text for text in GOOD + BAD if policy.load(project.find(repo.write({CONFIG: text}).root)).problem] == BAD


def test_it_takes_every_config_in_the_manual(repo):
    known = schema.of(project.find(repo.root))["properties"]
    pages = (page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    blocks = [block for page in pages for block in re.findall(r"(?s)```toml\n(.*?)```", page)]
    configs = [block for block in blocks if set(tomllib.loads(block)) <= set(known)]
    configs = [block for block in configs if not re.search(r"(?m)^\[(rules\.|roles\])", block)]  # Rules, and wording.
    assert len(configs) > 10
    assert faults(repo, *configs) == {}


def test_it_is_sound_and_explains_every_key(repo, monkeypatch):
    printed = json.loads(run(repo, monkeypatch, "schema"))
    Draft7Validator.check_schema(printed)
    for name, table in printed["properties"].items():
        inner = table.get("additionalProperties") or table
        assert all(one["description"].strip() for one in (table, *inner.get("properties", {}).values())), name
    assert printed["properties"]["gate"]["properties"]["max_blocks"]["description"].startswith("Times that an agent")


def test_it_knows_the_projects_own_rules(repo):
    assert faults(repo, 'rules.no-npm = "off"')
    assert not faults(repo.write({".nosayso/rules/own.toml": RULE}), 'rules.no-npm = "off"')


def test_it_is_written_beside_the_config_only_when_asked_and_purged_with_it(repo, monkeypatch):
    with pytest.raises(Problem, match="nosayso init"):
        run(repo, monkeypatch, "schema", "--write")
    repo.write({CONFIG: ""})
    (repo / CONFIG).write_bytes(b"\xef\xbb\xbf# Ours.\r\nversion = 1\r\n")
    assert "Would create" in run(repo, monkeypatch, "schema", "--write", "--dry-run")
    assert not (repo / SCHEMA).exists()
    run(repo, monkeypatch, "schema", "--write")
    assert (
        repo / CONFIG
    ).read_bytes() == b"\xef\xbb\xbf#:schema ./config.schema.json\r\n\r\n# Ours.\r\nversion = 1\r\n"
    assert json.loads((repo / SCHEMA).read_bytes()) == json.loads(run(repo, monkeypatch, "schema"))
    assert run(repo, monkeypatch, "schema", "--write") == "No file to change.\n"
    run(repo, monkeypatch, "uninstall", "--purge")
    assert not (repo / ".nosayso").exists()
