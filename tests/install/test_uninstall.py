import json
import os
import shutil
from pathlib import Path

import pytest

from nosayso.kernel import project, state
from support.agent import Agent
from support.installs import BOTH, CLAUDE, CODEX, CONFIG, contents, faults, fire, run
from support.repo import Repo, posix_only

SAVED = '\ufeff{\r\n\t"z": 1.50,\r\n\t"hooks": {"Stop": [ ]},\r\n\t"a": "\\u00e9"\r\n}'


@pytest.mark.parametrize("scope", [[], ["--shared"], ["--user"]])
@pytest.mark.parametrize("exclude", [None, "", "\ufeff*.log"])
def test_all_is_given_back(repo, home, scope, exclude):
    shutil.rmtree(repo / ".git/info")
    repo.write({CLAUDE: SAVED, ".claude/settings.json": "{ }", "CLAUDE.md": "Mine.\r\n"})
    repo.write({} if exclude is None else {".git/info/exclude": exclude})
    (repo / CLAUDE).chmod(0o600)
    (home / ".codex").mkdir()
    before = contents(repo.path, home / ".codex")
    run(repo, "init", *BOTH, *scope)
    run(repo, "uninstall", "--purge", *(["--user"] if "--user" in scope else []))
    if "--user" in scope:
        run(repo, "uninstall", "--purge")
    assert contents(repo.path, home / ".codex") == before
    assert (home / ".codex").is_dir()
    assert not (home / ".claude").exists()
    assert [path for path in Path(state.folder()).rglob("*") if path.is_file()] == []


def test_purging_the_last_project_leaves_no_build_and_no_copy_of_its_lessons(repo):
    run(repo, "init", *BOTH)
    for folder in ("builds", "blocks", "memory/indexes"):
        state.write(state.folder(folder, "a"), b"")
    run(repo, "uninstall", "--purge")
    assert [path for path in Path(state.folder()).rglob("*") if path.is_file()] == []


@posix_only
def test_purging_removes_a_link_and_not_what_it_points_to(repo, tmp_path):
    run(repo, "init", *BOTH)
    state.write(str(kept := tmp_path / "disk/a"), b"")
    os.symlink(kept.parent, state.folder("builds"))
    run(repo, "uninstall", "--purge")
    assert (os.path.lexists(state.folder("builds")), kept.exists()) == (False, True)


def test_later_edits_stay_and_so_do_the_config_and_the_runs(repo):
    run(repo, "init", *BOTH)
    fire(repo / CLAUDE, "PreToolUse", repo.path)
    settings, theirs = json.loads((repo / CLAUDE).read_bytes()), {"hooks": [{"command": "mine"}]}
    settings["hooks"]["Stop"].append(theirs)
    repo.write({CLAUDE: json.dumps(settings | {"model": "x"}, indent=4), ".codex/notes": ""})
    run(repo, "uninstall")
    assert (repo / CLAUDE).read_text() == json.dumps({"hooks": {"Stop": [theirs]}, "model": "x"}, indent=4)
    assert os.listdir(repo / ".codex") == ["notes"]
    assert (repo / CONFIG).exists()
    assert "s1" in run(repo, "log")
    assert "No hooks are installed" in faults(repo)
    assert "No file to change" in run(repo, "uninstall")


@posix_only
def test_a_link_stays_a_link(repo, tmp_path):
    dotfiles = Repo(tmp_path / "dotfiles").write({"claude.json": SAVED})
    (repo / ".claude").mkdir()
    (repo / CLAUDE).symlink_to(dotfiles / "claude.json")
    before = contents(repo.path, dotfiles.path)
    run(repo, "init", "--agent", "claude")
    assert "nosayso" in (dotfiles / "claude.json").read_text()
    run(repo, "uninstall", "--purge")
    assert contents(repo.path, dotfiles.path) == before


def test_a_file_broken_since_is_left_alone(repo):
    run(repo, "init", *BOTH)
    before = contents(repo.write({CODEX: (repo / CODEX).read_text() + "}"}).path)
    assert "hooks.json, line" in run(repo, "uninstall", status=2)
    assert contents(repo.path) == before


def test_only_what_is_asked_for_goes(repo):
    run(repo, "init", "--agent", "claude", "--shared")
    repo.commit()
    run(repo, "init", *BOTH)
    run(repo, "uninstall", "--agent", "codex")
    assert ((repo / CLAUDE).exists(), (repo / CODEX).exists()) == (True, False)
    assert "`nosayso uninstall --shared` takes them out" in run(repo, "uninstall")
    assert repo.git("status", "--porcelain", "--ignored") == ""
    run(repo, "uninstall", "--shared")
    assert not (repo / ".claude").exists()


def test_purging_one_project_spares_another(repo, tmp_path):
    other = Repo.create(tmp_path / "other").write({CONFIG: "[checks.tests]\nrun = 'make'"})
    repo.write({".nosayso/rules/mine.toml": ""})
    for one in (repo, other):
        run(one, "init", "--agent", "claude")
    run(repo, "uninstall", "--purge")
    assert faults(other) == ""
    assert os.listdir(repo / ".nosayso") == ["rules"]
    assert not os.path.exists(project.find(repo.root).trust_file)


@pytest.mark.parametrize("main_has_its_own", [False, True])
def test_a_worktree_takes_back_what_it_put_in_the_main_checkout(repo, tmp_path, main_has_its_own):
    repo.commit({CONFIG: ""}).git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    if main_has_its_own:
        run(repo, "init", *BOTH)
    before = contents(repo.path, linked.path)
    run(linked, "init", *BOTH)
    assert all((one / file).exists() for one in (repo, linked) for file in (CLAUDE, CODEX))
    assert ("Hooks remain" in run(linked, "uninstall")) == main_has_its_own
    assert contents(repo.path, linked.path) == before


def test_a_purge_keeps_the_persons_own_work_and_names_it(repo):
    own = [".nosayso/board/shop.jsonl", ".nosayso/flow/tasks/cart.md", ".nosayso/memory/a.md", ".nosayso/rules/a.toml"]
    run(repo, "init", "--agent", "claude")
    told = run(repo.write(dict.fromkeys(own, "")), "uninstall", "--purge").partition("Kept, as it is your own work")[2]
    assert told.splitlines()[1:] == [f"  {Path(*name.split('/')[:2])}" for name in own]
    assert all((repo / name).exists() for name in own)
    state.write(state.data_folder("memory", "mine.md"), b"")
    kept = json.loads(run(repo, "uninstall", "--user", "--purge", "--json"))["kept"]
    assert kept == [state.data_folder("memory")]


def test_nothing_comes_back_at_a_checkout_after_use_and_removal(repo):
    repo.commit({"a.txt": "old"}).commit({"a.txt": "new"})

    def record():
        ours = [path for path in contents(repo.path) if ".git" not in path.parts]
        return ours, repo.git("config", "--list"), contents(repo / ".git/hooks", repo / ".git/info")

    before = record()
    run(repo, "init", *BOTH, "--git-hooks", "--mcp")
    Agent(repo, "Go.").write("a.txt", "newer").stop("Done.")
    repo.git("commit", "-qam", "Work")
    run(repo, "uninstall", "--purge")
    repo.git("checkout", "-q", "HEAD~2")
    assert record() == before
    assert [path for path in Path(state.folder()).rglob("*") if path.is_file()] == []


def test_it_names_what_sync_generated_and_the_way_to_take_that_out(repo):
    source = ".nosayso/instructions/style.md"
    run(repo.write({source: "Keep functions short.\n"}), "init", *BOTH)
    run(repo, "sync")
    output = run(repo, "uninstall", "--purge")
    assert "generated stays, and works without nosayso: AGENTS.md, CLAUDE.md" in output
    assert "delete its sources in .nosayso and run `nosayso sync`" in output
    (repo / source).unlink()
    run(repo, "sync")
    assert not (repo / "AGENTS.md").exists()
    assert "generated" not in run(repo, "uninstall")
