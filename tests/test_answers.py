"""Commands that only confirm an act also tell a program what they did."""

import json
import os

from support.repo import posix_only
from support.terminal import as_person


def said(repo, *words):
    done = repo.nosayso(*words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_fleets_list_changes_only_without_dry_run(repo):
    listed = {"repositories": [{"name": repo.path.name, "path": repo.root, "team": ""}]}
    assert said(repo, "fleet", "add", "--dry-run") == listed
    assert said(repo, "fleet", "list") == {"repositories": []}
    assert said(repo, "fleet", "add") == said(repo, "fleet", "remove", repo.root, "--dry-run") == listed
    assert said(repo, "fleet", "remove", repo.root) == listed
    assert said(repo, "fleet", "list") == {"repositories": []}


def test_a_new_rule_is_the_text_that_a_dry_run_showed(repo):
    repo.write({".nosayso/config.toml": ""})
    words = ("rule", "new", "no-deploy", "--command", "make deploy", "--message", "Ask first.")
    planned = said(repo, *words, "--dry-run")
    assert not os.path.exists(planned["file"])
    assert said(repo, *words) == planned
    assert (repo / planned["file"]).read_text(encoding="utf-8") == planned["text"]


def test_an_entry_is_confirmed_and_then_retired_once(repo):
    name = said(repo, "memory", "add", "Run the migrations before the tests.")["id"]
    assert said(repo, "memory", "verify", name, "--by", "process:ci")["trust"] == "machine-confirmed"
    assert [said(repo, "memory", "deprecate", name)["changed"] for _ in range(2)] == [True, False]


@posix_only
def test_a_pause_gives_its_length(repo):
    assert json.loads(as_person(repo, "pause", "2m", "--json")[1])["seconds"] == 120
    assert said(repo, "pause", "--end")["seconds"] == 0
