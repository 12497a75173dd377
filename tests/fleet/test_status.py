import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from nosayso.audit import totals
from nosayso.fleet import auditing, registry, visit
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from support.fleet import CONFIG, SHARED, member, nosayso, rows
from support.repo import Repo, posix_only


def test_a_scan_finds_repositories_and_a_moved_one_keeps_its_entry(tmp_path):
    for name in ("a/api", "b/api", "b/api/inner", "node_modules/x", ".cache/y"):
        Repo.create(tmp_path / name)
    assert [one.name for one in registry.add([str(tmp_path)])] == ["api", "b/api"]
    assert registry.add([str(tmp_path / "a/api")]) == []
    registry.assign(["api"], "/team")
    os.renames(tmp_path / "a/api", tmp_path / "c/api")
    assert "gone" in nosayso("fleet", "list")
    assert registry.add([str(tmp_path / "c")]) == [registry.Member("api", str(tmp_path.resolve() / "c/api"), "/team")]
    with pytest.raises(Problem, match="Did you mean `api`"):
        nosayso("fleet", "remove", "b/api", "apu")
    nosayso("fleet", "remove", tmp_path / "b/api")
    assert list(rows("list")) == ["api"]


def test_the_registry_loses_no_entry_to_a_race_and_none_to_damage(tmp_path):
    paths = [str(tmp_path / f"r{number}") for number in range(8)]
    for path in paths:
        Path(path, ".git").mkdir(parents=True)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda path: registry.add([path]), paths))
    assert len(registry.members()) == 8
    for text, cause in (
        ('{"format": 2}', "Upgrade"),
        ('{"format": 1, "repositories": [1]}', "damaged"),
        ("{", "damaged"),
    ):
        Path(registry.file()).write_text(text)
        with pytest.raises(Problem, match=cause):
            registry.add(paths)
        assert Path(registry.file()).read_text() == text


def test_hooks_are_active_only_once_installed_and_the_teams_command_is_trusted(shop):
    assert rows("status", status=1)["shop"]["hooks"] == "none"
    assert not os.path.exists(project.find(shop.root).trust_file)
    assert "exit 0" in nosayso("init", "--agent", "claude", folder=shop.path)
    assert "active: claude  current" in nosayso("fleet", "status")
    os.unlink(project.find(shop.root).trust_file)
    row = rows("status", status=1)["shop"]
    assert (row["hooks"], row["faults"]) == (
        "faulty",
        nosayso("doctor", "--json", folder=shop.path, status=1)["faults"],
    )
    assert "`exit 0` (lint) is not trusted" in row["faults"][0]
    shop.write({".claude/settings.local.json": "{}"})
    assert rows("status", status=1)["shop"]["hooks"] == "inactive"


def test_drift_is_behind_as_last_fetched_edited_loosened_or_missing(shop, team):
    def drift():
        found = rows("status", status=1)["shop"]["policy"]
        return found["behind"], found["edited"], found["loosened"]

    team.commit({"README.md": "No policy."}).commit({".nosayso/instructions/more.md": "More."})
    shop.write({f"{SHARED}/config.toml": (shop / SHARED / "config.toml").read_text().replace("\n", "\r\n")})
    assert drift() == (0, [], [])
    rows("sync", "--dry-run")
    pin = "".join(
        line for line in (shop / SHARED / "pin.toml").read_text().splitlines(True) if "commits.md" not in line
    )
    shop.write({CONFIG: '[rules]\nno-npm = "off"', f"{SHARED}/pin.toml": pin})
    (shop / SHARED / "instructions/commits.md").unlink()
    assert drift() == (1, ["instructions/commits.md"], ["rule no-npm is off"])
    shutil.rmtree(state.data_folder("copies"), onerror=lambda _, path, __: (os.chmod(path, 0o700), os.unlink(path)))
    assert drift()[0] is None
    shutil.rmtree(shop / SHARED)
    assert "missing" in nosayso("fleet", "status", status=1)


def test_a_branch_that_waits_is_named_while_it_is_there_and_has_the_teams_head(shop, team):
    def advice():
        return rows("status", status=1)["shop"]["faults"][-1].partition("behind. ")[2]

    team.commit({".nosayso/instructions/more.md": "More."})
    assert f"Merge the branch `{rows('sync')['shop']['branch']}`." == advice()
    team.commit({".nosayso/instructions/most.md": "Most."})
    rows("sync", "--dry-run")
    assert advice().startswith("Run `nosayso fleet sync`")
    shop.git("branch", "-D", rows("sync")["shop"]["branch"])
    assert advice().startswith("Run `nosayso fleet sync`")


@posix_only
def test_each_broken_repository_is_one_row_of_every_report(tmp_path, monkeypatch):
    monkeypatch.setattr(visit, "PATIENCE", 0.3)
    repos = {name: member(tmp_path / name) for name in ("gone", "plain", "hanging", "damaged")}
    nosayso("fleet", "add", Repo.create(tmp_path / "empty").root)
    shutil.rmtree(repos["gone"].path)
    shutil.rmtree(repos["plain"] / ".git")
    (repos["hanging"] / ".git/config").unlink()
    os.mkfifo(repos["hanging"] / ".git/config")
    repos["damaged"].write({".git/HEAD": "junk"})
    causes = {
        "gone": "fleet add",
        "plain": "git init",
        "hanging": "took over",
        "damaged": "git status",
        "empty": "no commit",
    }
    reports = [rows(command, status=1) for command in ("status", "sync", "audit")]
    for report in (*reports, {one["name"]: one for one in nosayso("fleet", "graph", "--json")["projects"]}):
        assert report.keys() == causes.keys()
        assert all(row["problem"] for row in report.values())
    monkeypatch.setattr(visit, "PATIENCE", 10)
    for name in causes:
        assert causes[name] in (reports[0] if name == "hanging" else rows("status", name, status=1))[name]["problem"]


def test_a_bad_config_a_bad_pin_and_damaged_records_leave_the_rest_of_the_row(tmp_path):
    repo = member(tmp_path / "a", {CONFIG: "\nprofile = 1", f"{SHARED}/pin.toml": 'commit = "main"'})
    ledger = Ledger.of(home := project.find(repo.root), "run")
    ledger.append("prompt", {"agent": "codex", "human": True, "text": "Go."})
    Path(ledger.file).write_bytes(Path(ledger.file).read_bytes().replace(b"Go.", b"No."))
    state.write(home.state("audit", "totals.json"), b"{")
    row = rows("status", status=1)["a"]
    assert (row["problem"], row["hooks"], row["last_run"]["agent"]) == ("", "none", "codex")
    for cause in ("config.toml, line 2", "pin.toml, line 1", "record is damaged", "totals.json is damaged"):
        assert cause in "\n".join(row["faults"])


def test_an_audit_runs_no_command_and_its_trend_is_kept_here_wherever_it_ran(tmp_path, monkeypatch):
    config = "[checks.lint]\nrun = 'echo ran > ran'\n[audit]\noff = ['ruff', 'vulture', 'mypy']\n"
    repo = member(tmp_path / "a", {CONFIG: config})
    member(tmp_path / "bad", {CONFIG: "profile = 1"})
    first = rows("audit", status=1)
    assert (first["a"]["blocks"], "line 1" in first["bad"]["problem"]) == (False, True)

    def elsewhere(one, audit_one=auditing.audit_one):
        with monkeypatch.context() as patch:
            patch.setattr(state, "pinned", str(tmp_path / "worker"))
            return audit_one(one)

    monkeypatch.setattr(auditing, "audit_one", elsewhere)
    repo.commit().write({"README.md": "See [the guide](docs/guide.md).\n"})
    assert "+1" in nosayso("fleet", "audit", "a", status=1)
    assert len(totals.history(project.find(repo.root))) == 2
    assert "0 → 1" in nosayso("fleet", "status", "a", status=1)
    assert not (repo / "ran").exists()
