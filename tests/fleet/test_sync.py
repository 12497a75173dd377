import subprocess

import pytest

from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from support.fleet import CONFIG, POLICY, SHARED, SKILL, member, nosayso, policy_of, rows, rule, take
from support.installs import contents
from support.repo import Repo

MORE = {".nosayso/instructions/more.md": "Name the ticket.\n"}


def branches(repo):
    return repo.git("branch", "--format=%(refname:short)", "--list", "nosayso/*").split()


def test_a_branch_brings_the_policy_and_the_agents_files_and_no_checkout_changes(tmp_path, team):
    team.commit({".nosayso/skills/ship/SKILL.md": SKILL, ".nosayso/skills/ship/run.sh": "make\n"})
    team.git("update-index", "--chmod=+x", ".nosayso/skills/ship/run.sh")
    team.git("commit", "-qm", "Let it run")
    repo = member(tmp_path / "shop", {"AGENTS.md": "Ours.\n"})
    repo.git("switch", "-qc", "work")
    repo.commit({"feature": ""}).write({"draft": "", "AGENTS.md": "Ours, edited.\n"})
    before = contents(repo.path)
    planned = rows("sync", "--extend", team.root, "--dry-run")["shop"]
    assert (contents(repo.path), rows("list")["shop"]["team"]) == (before, "")
    status = repo.git("status", "--porcelain", "--branch")
    assert rows("sync", "--extend", team.root)["shop"] == planned
    assert repo.git("status", "--porcelain", "--branch") == status
    assert repo.git("diff", "--name-only", "main", planned["branch"]).split() == planned["files"]
    assert planned["commands"] == ["exit 0"]
    assert repo.git("ls-tree", planned["branch"], ".claude/skills/ship/run.sh").startswith("100755")
    assert (rows("sync")["shop"]["outcome"], branches(repo)) == ("waiting", [planned["branch"]])

    repo.git("clone", "-q", "-b", planned["branch"], ".", str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert policy_of(clone).profile == "strict"
    assert (clone / "AGENTS.md").read_text().startswith("Ours.\n")
    assert "Every file is up to date" in nosayso("sync", "--check", folder=clone.path)


def test_what_the_team_removes_goes_and_a_commit_beside_the_policy_is_no_news(shop, team):
    first = team.git("rev-parse", "HEAD")
    team.commit({"README.md": "Ours."})
    assert rows("sync")["shop"]["outcome"] == "current"
    team.git("rm", "-rq", ".nosayso/instructions")
    team.commit(message="Say nothing of commits")
    take(shop)
    assert "Say nothing of commits" in shop.git("log", "-1")
    assert shop.git("ls-files", "*.md", ".nosayso/generated") == ""
    assert (take(shop, "--ref", first) / "AGENTS.md").exists()


def test_only_a_branch_that_nobody_has_touched_gives_way_to_a_newer_one(shop, team):
    team.commit(MORE)
    untouched = rows("sync")["shop"]["branch"]
    team.commit({".nosayso/instructions/more.md": "Name the issue.\n"})
    touched = rows("sync")["shop"]["branch"]
    shop.git("switch", "-q", touched)
    mine = shop.commit({"mine": ""}).git("rev-parse", "HEAD")
    shop.git("switch", "-q", "main")
    assert rows("sync")["shop"]["outcome"] == "waiting"
    team.commit(MORE)
    assert sorted([rows("sync")["shop"]["branch"], touched]) == branches(shop)
    assert (shop.git("rev-parse", touched), untouched in branches(shop)) == (mine, False)


def test_work_by_hand_is_never_written_over(shop, team):
    team.commit(MORE)
    edited, known = f"{SHARED}/rules/no-npm.toml", branches(shop)
    shop.write({edited: rule("no-npm", "yarn")})
    assert "rules/no-npm.toml" in rows("sync", status=1)["shop"]["problem"]
    shop.commit().write({edited: rule("no-npm")})
    assert "rules/no-npm.toml" in rows("sync", status=1)["shop"]["problem"]
    (shop / edited).unlink()
    text = (shop / "AGENTS.md").read_text()
    shop.commit({"AGENTS.md": text.replace("short", "long")})
    assert "generated text was edited" in rows("sync", status=1)["shop"]["problem"]
    assert branches(shop) == known
    assert (take(shop.commit({"AGENTS.md": text})) / edited).read_text() == rule("no-npm")


def test_a_policy_that_would_break_a_project_or_cannot_be_fetched_is_that_projects_row(shop, team, tmp_path):
    member(tmp_path / "other")
    shop.commit({CONFIG: '[rules]\nno-npm = "warn"\n'})
    team.commit({".nosayso/rules/no-npm.toml": ""})
    found = rows("sync", status=1)
    assert found["shop"]["problem"].startswith(f"{CONFIG}, line 2: there is no rule `no-npm`")
    assert found["other"]["outcome"] == "own"
    team.path.rename(tmp_path / "moved")
    assert "could not be fetched" in rows("sync", status=1)["shop"]["problem"]


@pytest.mark.parametrize("source", ["--upload-pack=x", "-x", "ext::sh -c x", "fd::3", "https://a:b@host/x", ""])
def test_a_source_that_git_would_run_or_that_holds_a_password_is_refused(tmp_path, source):
    member(tmp_path / "a", {f"{SHARED}/pin.toml": f'commit = "{"0" * 40}"\nsource = "{source}"\n'})
    with pytest.raises(Problem, match="the source "):
        nosayso("fleet", "sync", f"--extend={source}")
    assert "pin.toml, line 2: `source`" in rows("sync", status=1)["a"]["problem"]


@pytest.mark.parametrize(
    ("mode", "name", "data", "cause"),
    [
        ("120000", "a.md", b"../../secret", "is a link"),
        ("100644", "..", b"", "not a safe name"),
        ("100644", "a.md", None, "too large"),
        ("100644", "a.toml", b"\n\nx", r"policy@\w{7}:.nosayso/rules/a.toml: .* line 3"),
    ],
)
def test_an_unsafe_or_broken_policy_is_refused_before_any_project_is_touched(tmp_path, mode, name, data, cause):
    team, repo = Repo.create(tmp_path / "policy"), member(tmp_path / "a")

    def git(*arguments, given):
        return subprocess.check_output(["git", *arguments], cwd=team.path, input=given).decode().strip()

    blob = git("hash-object", "-w", "--stdin", given=b"x" * 21_000_000 if data is None else data)
    tree = git("mktree", given=f"{mode} blob {blob}\t{name}\n".encode())
    for folder in ("rules", ".nosayso"):
        tree = git("mktree", given=f"040000 tree {tree}\t{folder}\n".encode())
    team.git("update-ref", "HEAD", git("commit-tree", tree, given=b"Policy"))
    with pytest.raises(Problem, match=cause):
        nosayso("fleet", "sync", "--extend", team.root)
    assert (branches(repo), rows("list")["a"]["team"]) == ([], "")


def test_a_project_in_a_folder_of_its_repository(tmp_path, team):
    repo = Repo.create(tmp_path / "mono").commit({f"web/{CONFIG}": ""})
    nosayso("fleet", "add", repo / "web")
    repo.git("merge", "-q", rows("sync", "--extend", team.root)["web"]["branch"])
    assert (repo / "web/AGENTS.md").exists()
    assert rows("sync")["web"]["outcome"] == "current"


def test_a_policy_starts_from_nothing_or_from_a_project(tmp_path):
    model = member(tmp_path / "model", POLICY | {".nosayso/memory/a.md": ""})
    nosayso("fleet", "new", tmp_path / "team", "--from", model.root, "--dry-run")
    assert not (tmp_path / "team").exists()
    nosayso("fleet", "new", tmp_path / "team", "--from", model.root)
    team = Repo(tmp_path / "team")
    assert team.git("ls-files").split() == sorted([*POLICY, "README.md"])
    assert (policy_of(team).profile, policy_of(team).checks) == ("strict", [])
    with pytest.raises(Problem, match="not an empty folder"):
        nosayso("fleet", "new", team.root)
    nosayso("fleet", "new", tmp_path / "blank")
    assert rows("sync", "--extend", tmp_path / "blank", "--dry-run")["model"]["outcome"] == "proposed"


def test_a_promoted_rule_comes_back_as_the_teams(shop, team):
    shop.commit({".nosayso/rules/ours.toml": f"{rule('no-curl', 'curl')}\n{rule('no-wget', 'wget')}"})
    finding = {"rule": "no-curl", "action": "stop", "message": "curl private.example", "outcome": "failed"}
    for run in ("one", "one", "two"):
        Ledger.of(project.find(shop.root), run).append("verdict", {"findings": [finding], "outcome": "failed"})
    promote = ("fleet", "promote", "no-curl", "--json")
    assert (nosayso(*promote, "--dry-run", folder=shop.path)["outcome"], branches(team)) == ("proposed", [])
    branch = nosayso(*promote, folder=shop.path)["branch"]
    assert (nosayso(*promote, folder=shop.path)["outcome"], branches(team)) == ("waiting", [branch])
    team.git("merge", "-q", branch)
    assert (team / ".nosayso/rules/no-curl.toml").read_text().strip() == rule("no-curl", "curl").strip()
    assert "fired 3 times in 2 runs" in team.git("log", "-1")
    assert "private" not in team.git("log", "-1")
    assert nosayso(*promote, folder=shop.path)["outcome"] == "current"
    assert (take(shop) / ".nosayso/rules/ours.toml").read_text().strip() == rule("no-wget", "wget").strip()


def test_a_rule_for_a_remote_team_waits_in_our_copy_and_a_failing_one_goes_nowhere(tmp_path, team):
    team.git("clone", "-q", "--bare", ".", str(tmp_path / "remote.git"))
    remote, text = Repo(tmp_path / "remote.git"), rule("no-npm", "yarn")
    repo = member(tmp_path / "a", {".nosayso/rules/a.toml": text.replace('"yarn x"', '"ls"')})
    promote = ("fleet", "promote", "no-npm", "--to", remote.root, "--json")
    with pytest.raises(Problem, match="misses its example"):
        nosayso(*promote, folder=repo.path)
    done = nosayso(*promote, folder=repo.write({".nosayso/rules/a.toml": text}).path)
    assert (done["is_copy"], branches(remote)) == (True, [])
    repo.git("-C", done["repository"], "push", "-q", "origin", done["branch"])
    assert remote.git("show", f"{done['branch']}:.nosayso/rules/no-npm.toml") == text.strip()
