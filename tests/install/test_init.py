import json
import os
import shutil
import tomllib
from dataclasses import replace

import pytest

from nosayso.harnesses import setup
from nosayso.harnesses.dialect import KINDS
from nosayso.install import actions, first_config, health
from nosayso.kernel import policy, project
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from support.installs import BOTH, CLAUDE, CODEX, CONFIG, contents, faults, fire, run
from support.repo import Repo, posix_only

MAKEFILE = {"Makefile": "test:\n\t./run-tests\n"}
THEIRS = {"hooks": [{"type": "command", "command": "other-tool"}]}
SETTINGS = {"permissions": {"allow": ["Bash(ls:*)"]}, "unknown": "é", "hooks": {"Stop": [THEIRS]}}


def runs(folder):
    return [ledger.name for ledger in Ledger.all_of(project.find(str(folder)))]


def bare_path(tmp_path):
    """A PATH with git on it, and neither nosayso nor an agent."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "git").symlink_to(shutil.which("git"))
    return str(tmp_path / "bin")


def test_init_shows_and_trusts_the_checks_and_leaves_only_the_config_to_commit(repo):
    output = run(repo.commit(MAKEFILE), "init", *BOTH)
    assert "make test" in output
    assert output.count("the hook fires") == 2
    assert repo.git("status", "--porcelain", "-uall") == f"?? {CONFIG}"
    found = project.find(repo.root)
    assert [found.trusts(check) for check in policy.load(found).checks] == [True]
    assert runs(repo.path) == []
    assert json.loads((repo / CLAUDE).read_bytes())["hooks"].keys() == KINDS.keys()
    assert json.loads((repo / CODEX).read_bytes())["hooks"].keys() == KINDS.keys() - {"PostToolUseFailure"}


def test_a_second_init_and_a_dry_run_change_nothing(repo, home):
    before = contents(repo.write(MAKEFILE).path, home)
    assert f"Would create {os.path.normpath(CLAUDE)}" in run(repo, "init", *BOTH, "--dry-run")
    assert contents(repo.path, home) == before
    run(repo, "init", *BOTH)
    before = contents(repo.path, home)
    assert json.loads(run(repo, "init", *BOTH, "--json"))["changes"] == []
    for command in (["uninstall", "--purge", "--dry-run"], ["repair", "--dry-run"]):
        run(repo, *command)
    assert contents(repo.path, home) == before


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_all_that_is_foreign_survives_and_ours_appears_once(repo, mark):
    repo.write({CLAUDE: mark + json.dumps(SETTINGS)})
    run(repo, "init", "--agent", "claude")
    run(repo, "init", "--agent", "Claude")
    merged = json.loads((repo / CLAUDE).read_bytes())
    assert merged | {"hooks": SETTINGS["hooks"]} == SETTINGS
    assert merged["hooks"]["Stop"][:-1] == [THEIRS]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (json.dumps(SETTINGS)[:-1] + ",}", "line 1: not JSON (a comma has nothing after it)"),
        ('{\n  "a": 1,\n}\n', "line 2: not JSON (a comma has nothing after it)"),
        ('{\n  // why\n  "a": 1\n}', "line 2: not JSON"),
        ('{\n"hooks": {\n"Stop": {}}}', "line 3: `Stop` must be a list"),
        ('{\n"hooks": []}', "line 2: `hooks` must be an object"),
        ("[]", "line 1: the file must hold an object"),
        ("{}".encode("utf-16"), "line 1: not JSON"),
        pytest.param("[" * 200_000, "line 1: n", id="deep"),
    ],
)
def test_a_file_that_cannot_be_read_stops_everything(repo, text, complaint):
    before = contents(repo.write({CODEX: text}).path)
    assert f"{repo / CODEX}, {complaint}" in run(repo, "init", *BOTH, status=2)
    assert contents(repo.path) == before


def test_a_broken_config_is_named_and_not_rewritten(repo):
    before = contents(repo.write({CONFIG: "\nprofile = 'strikt'\n"}).path)
    assert "config.toml, line 2" in run(repo, "init", *BOTH, status=2)
    assert contents(repo.path) == before


def test_the_first_config_says_what_was_detected(repo):
    checks = [
        Check("tests", "say \"é\" \\ 'x'", by="agent"),
        Check("web-lint", "npm run lint", "lint", dir="a b", paths=("/a b/", "/c/"), affected="quick"),
        Check("odd", "mypy", "types"),
    ]
    repo.write({CONFIG: first_config.text(checks)})
    assert policy.load(project.find(repo.root)).checks == checks
    assert "checks" not in tomllib.loads(first_config.text([]))


@posix_only
def test_the_agents_on_the_machine_are_found(repo, home, tmp_path):
    env = {"PATH": bare_path(tmp_path), "HOME": str(home)}
    assert "found no agent" in run(repo, "init", env=env, status=2)
    assert "Choose from claude, codex" in run(repo, "init", "--agent", "clod", env=env, status=2)
    (home / ".codex").mkdir()
    assert [hooks["agent"] for hooks in json.loads(run(repo, "init", "--json", env=env))["hooks"]] == ["codex"]


@posix_only
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_any_path_and_a_bare_environment_will_do(tmp_path, locale):
    odd = tmp_path / 'it\'s a "[b]*" $HOME `x` é 日本'
    repo, env = Repo.create(odd / "repo"), {"PATH": bare_path(tmp_path), "HOME": str(odd / "home"), "LC_ALL": locale}
    repo.write({f"{odd.name}/{CONFIG}": ""})
    run(repo, "init", *BOTH, folder=odd.name, env=env)
    assert repo.git("status", "--porcelain", "-uall").count("??") == 1
    for file in (CLAUDE, CODEX):
        done = fire(repo / odd.name / file, "PreToolUse", repo / odd.name, {"HOME": str(tmp_path)})
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    report = json.loads(repo.nosayso("doctor", "--json", folder=odd.name, env=env).stdout)
    assert report["hooks"][0]["last_heard"]


def test_a_folder_without_git(tmp_path):
    plain = Repo(tmp_path / "plain")
    run(plain, "init", "--agent", "claude")
    assert faults(plain) == ""
    assert sorted(os.listdir(plain.path)) == [".claude", ".nosayso"]


def test_the_nearest_config_sets_the_root(repo):
    repo.commit({f"apps/web/{CONFIG}": "[checks.tests]\r\nrun = 'make'\r\n", "apps/web/src/a": "", "docs/a": ""})
    assert f"In {repo / 'apps/web'}\n" in run(repo, "init", "--agent", "claude", folder="apps/web/src")
    assert (repo / "apps/web" / CLAUDE).exists()
    assert not (repo / CLAUDE).exists()
    assert repo.git("status", "--porcelain") == ""
    assert f"In {repo.path}\n" in run(repo, "init", "--agent", "claude", folder="docs")


def test_user_hooks_leave_a_folder_that_is_no_project_alone(tmp_path, home):
    plain = Repo(tmp_path / "plain")
    run(plain, "init", *BOTH, "--user")
    assert fire(home / ".claude/settings.json", "SessionStart", plain.path).stdout == ""
    assert (home / CODEX).exists()
    assert os.listdir(plain.path) == []
    assert "home folder" in run(Repo(home), "init", *BOTH, status=2)


@posix_only
def test_shared_hooks_are_portable_and_silent_without_nosayso(repo, home, tmp_path):
    run(repo, "init", *BOTH)
    run(repo, "init", *BOTH, "--shared")
    for name in (".claude/settings.json", CODEX):
        assert f"?? {name}" in repo.git("status", "--porcelain", "-uall")
        assert str(home) not in (repo / name).read_text()
        done = fire(repo / name, "PreToolUse", repo.path, {"PATH": str(tmp_path)})
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert runs(repo.path) == []
    fire(repo / CODEX, "PreToolUse", repo.path)
    assert runs(repo.path) == ["s1"]
    assert "not on PATH" in faults(repo, env=os.environ | {"PATH": bare_path(tmp_path)})


def test_a_shared_file_that_git_ignores_is_pointed_out(repo):
    assert "git add --force" in run(repo.write({".gitignore": ".claude/"}), "init", "--agent", "claude", "--shared")


def test_a_tracked_file_never_gets_this_machines_paths(repo):
    repo.commit({CODEX: json.dumps({"hooks": {"Stop": [THEIRS]}})})
    assert "portable form" in run(repo, "init", "--agent", "codex")
    assert "launcher" not in (repo / CODEX).read_text()
    run(repo, "uninstall", "--purge")
    assert repo.git("status", "--porcelain") == ""


def test_the_projects_own_modules_are_never_imported(repo):
    trap = "open('imported', 'w')"
    run(repo, "init", "--agent", "claude")
    repo.write(dict.fromkeys(["nosayso_launcher.py", "nosayso/__init__.py", "json.py", "sitecustomize.py"], trap))
    assert fire(repo / CLAUDE, "SessionStart", repo.path, os.environ | {"PYTHONPATH": repo.root}).stdout == ""
    assert runs(repo.path) == ["s1"]
    assert not (repo / "imported").exists()


def test_a_hook_that_does_not_fire_fails_init(repo):
    found = project.find(repo.root)
    Repo(repo.path).write({found.state("runs"): "a file where the runs' folder belongs"})
    assert "did not fire" in run(repo, "init", "--agent", "claude", status=2)


def test_an_agent_whose_file_is_all_ours_needs_only_a_description(repo, monkeypatch):
    files = dict.fromkeys(setup.SCOPES, "plugins/nosayso.js")
    plugin = replace(setup.load("claude"), files=files, entries=None, content=lambda command: json.dumps(command.argv))
    monkeypatch.setattr(setup, "agents", lambda: {"claude": plugin})
    monkeypatch.setattr(setup, "load", lambda _: plugin)
    found, before = project.find(repo.root), contents(repo.path)
    for scope in ("local", "shared"):
        assert actions.init(found, ["claude"], scope, dry_run=False).silent == {}
        assert [(hooks.site.scope, hooks.faults) for hooks in health.examine(found).hooks] == [(scope, [])]
    actions.uninstall(found, [], "local", purge=True, dry_run=False, tell=print)
    assert contents(repo.path) == before
    repo.write({"plugins/nosayso.js": "// mine"})
    with pytest.raises(Problem, match="is not nosayso's"):
        actions.init(found, ["claude"], "local", dry_run=False)


def test_a_check_whose_program_is_missing_comes_with_what_to_do(repo):
    output = run(repo.write({CONFIG: '[checks.lint]\nrun = "no-such-linter"\n'}), "init", "--agent", "claude")
    assert "no-such-linter is not installed" in output
    assert "Install it, or change the check in" in output


def test_it_says_that_no_check_runs_tests_and_that_packages_are_missing(repo):
    package = {"scripts": {"lint": "eslint ."}, "devDependencies": {"eslint": "9"}}
    output = run(repo.write({"package.json": json.dumps(package)}), "init", "--agent", "claude")
    assert "No check runs tests. Add yours" in output
    assert "node_modules is missing. Install the project's packages, or lint will" in output
    repo.write({"node_modules/eslint/index.js": "", CONFIG: '[checks.tests]\nrun = "npm test"\n'})
    output = run(repo, "init", "--agent", "claude")
    assert "No check runs tests" not in output
    assert "node_modules" not in output
