"""Which policy judges a change."""

import json
import shutil

import pytest

from nosayso.kernel import base
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import CONFIG, find
from support.repo import Repo, posix_only

LINT = "[checks.lint]\nrun = \"python -c \\\"import sys; sys.exit('bad' in open('a.txt').read())\\\"\"\n"
LOOSE = 'profile = "observe"\n'
RULES = ".nosayso/rules/team.toml"
FROZEN = """[rules.frozen]
on = "change"
when = { path = "frozen.txt" }
action = "stop"
message = "{path} is frozen."
matches = ["frozen.txt"]
passes = ["a.txt"]
"""


def judged(repo, folder="", ref="HEAD"):
    terms = base.terms(str(repo / folder), ref)
    return terms.source, terms.project.folder, terms.policy.profile


def test_a_change_cannot_loosen_its_own_gate_but_a_person_can_try_a_new_one(repo):
    repo.commit({CONFIG: LINT, "a.txt": "good"}).write({CONFIG: LOOSE, "a.txt": "bad"})
    done = repo.nosayso("check")
    assert done.returncode == 1
    assert "`--policy working` tries that one" in done.stdout
    assert "by the policy of HEAD" in done.stdout.splitlines()[-1]
    tried = repo.nosayso("check", "--policy", "working")
    assert (tried.returncode, "by the working tree's policy" in tried.stdout) == (0, True)
    assert "began under" not in tried.stdout


def test_the_rules_come_from_the_base_too(repo):
    repo.commit({CONFIG: "", RULES: FROZEN}).git("switch", "-qc", "work")
    shutil.rmtree(repo / ".nosayso")
    done = repo.commit({"frozen.txt": "x"}).nosayso("check", "--base", "main", "--no-run", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["policy"]) == (1, f"main:{CONFIG}")
    assert "frozen" in [finding["rule"] for finding in result["findings"]]


def test_a_branch_from_looser_days_gets_the_policy_of_today(repo):
    repo.commit({CONFIG: LOOSE}).git("branch", "work")
    repo.commit({CONFIG: 'profile = "strict"\n'}).git("switch", "-q", "work")
    assert judged(repo, ref="main") == (f"main:{CONFIG}", "", "strict")


def test_the_working_tree_counts_where_the_base_has_no_config(repo):
    assert judged(repo) == (base.BUILT_IN, "", "standard")
    assert judged(repo.write({CONFIG: LOOSE})) == (base.WORKING, "", "observe")
    (repo / CONFIG).unlink()
    assert judged(repo.commit().write({CONFIG: LOOSE})) == (base.WORKING, "", "observe")


def test_a_config_saved_differently_is_the_same_policy(repo):
    repo.commit({CONFIG: LINT}).write({CONFIG: "\ufeff# Ours.\n" + LINT.replace("\n", "\r\n")})
    assert base.terms(repo.root, "HEAD").remark == ""


def test_a_new_config_in_a_subfolder_does_not_shadow_the_base(repo):
    repo.commit({CONFIG: LINT}).write({f"web/{CONFIG}": LOOSE})
    assert judged(repo, "web") == (f"HEAD:{CONFIG}", "", "standard")
    assert judged(repo.commit(), "web") == (f"HEAD:web/{CONFIG}", "web", "observe")


def test_a_moved_project_keeps_its_policy(repo):
    repo.commit({f"api/{CONFIG}": "", "api/a.go": "", f"app/{CONFIG}": 'profile = "strict"\n', "app/a.js": ""})
    shutil.rmtree(repo / "api")
    repo.git("mv", "app", "web")
    assert judged(repo.write({f"web/{CONFIG}": LOOSE}), "web") == (f"HEAD:app/{CONFIG}", "web", "strict")


def test_a_new_project_of_a_monorepo_has_its_own_policy(repo):
    repo.commit({f"api/{CONFIG}": ""}).write({f"web/{CONFIG}": LOOSE})
    assert judged(repo, "web") == (base.WORKING, "web", "observe")
    assert "one of its projects (api)" in repo.nosayso("check").stderr


@posix_only
def test_a_linked_config_is_read_through_the_link(repo):
    repo.write({"shared/config.toml": 'profile = "strict"\n', "shared/rules/team.toml": FROZEN})
    (repo / ".nosayso").symlink_to("shared")
    terms = base.terms(repo.commit().write({"shared/config.toml": LOOSE}).root, "HEAD")
    assert terms.policy.profile == "strict"
    assert "frozen" in [rule["id"] for rule in terms.policy.rules["change"]]


@pytest.mark.parametrize(
    ("name", "text", "line"), [(CONFIG, '\nprofile = "lax"\n', 2), (RULES, FROZEN.replace("stop", "halt"), 4)]
)
def test_a_broken_base_is_named_by_ref_and_line_until_the_change_repairs_it(repo, name, text, line):
    repo.commit({CONFIG: "", name: text})
    with pytest.raises(Problem, match=f"^main:{name}, line {line}: "):
        base.terms(repo.root, "main")
    terms = base.terms(repo.write({name: ""}).root, "main")
    assert (terms.source, f"main:{name}, line {line}" in terms.remark) == (base.WORKING, True)


def test_a_change_that_breaks_the_config_fails_in_one_harmless_line(repo):
    done = repo.commit({CONFIG: ""}).write({CONFIG: '"x\\n::error::y" = 1\n'}).nosayso("check", "--no-run")
    assert (done.returncode, "config.toml, line 1" in done.stderr) == (2, True)
    assert "\n::" not in done.stderr


def test_a_shallow_clone_is_judged_only_where_the_fork_shows(repo, tmp_path):
    repo.commit({"a.txt": "1"}).git("switch", "-qc", "work")
    repo.commit({"b.txt": "1"}).git("switch", "-q", "main")
    repo.commit({"c.txt": "1"}).git("switch", "-qc", "merged")
    repo.git("merge", "-q", "--no-edit", "work")
    repo.git("clone", "-q", "--depth=1", "--no-single-branch", repo.path.as_uri(), str(tmp_path / "clone"))
    git = Git(find(Repo(tmp_path / "clone").root))
    assert base.fork_point(git, "origin/main", git.commit("origin/merged")) == repo.git("rev-parse", "main")
    with pytest.raises(Problem, match="git fetch --unshallow"):
        base.fork_point(git, "origin/main", git.commit("origin/work"))
