import json
import os
import shlex
import time

import pytest

from nosayso.githooks import Call, push
from nosayso.inbox import listing
from support.agent import Agent
from support.installs import run
from support.projects import with_remote


@pytest.fixture
def clone(clone):
    with_remote(clone.repo)
    return clone.install()


def test_the_checks_run_on_exactly_what_is_pushed(clone):
    first = clone.repo.git("rev-parse", "HEAD")
    clone.quietly({"value.py": "x = -1\n"})
    clone.repo.write({"value.py": "x = 2\n"})
    done, said = clone.attempt("push")
    assert (done, push.recorded(clone.project)) == (False, [])
    assert "tests failed, new with your change" in said
    good = clone.quietly({"value.py": "x = 3\n"})
    clone.repo.write({"value.py": "x = -1\n"})
    done, said = clone.attempt("push")
    assert done
    assert "nosayso ✓ 1 file" in said
    assert "way back" not in said
    assert (clone.repo / "value.py").read_text() == "x = -1\n"
    [record] = json.loads(clone.repo.nosayso("pushes", "--json").stdout)
    assert (record["pushed"], record["rollback"]) == (good, first)
    assert f"main was at {good[:10]}" in clone.attempt(*shlex.split(record["way_back"])[1:])[1]
    assert clone.repo.git("ls-remote", "origin", "main").startswith(first)


def test_the_gates_pass_of_the_same_tree_is_reused(clone):
    assert "✓" in Agent(clone.repo, "Make it two.").write("value.py", "x = 2\n").stop("Done.").receipt
    clone.quietly({"value.py": "x = 2\n"})
    assert (clone.attempt("push")[0], clone.runs) == (True, 1)


def test_an_agents_commit_waits_for_a_persons_review(clone):
    clone.quietly({".nosayso/config.toml": f"{clone.config}[git-hooks]\nrefuse_unreviewed = true\n"})
    assert clone.attempt("push")[0]
    time.sleep(1)
    Agent(clone.repo, "Make it two.").write("value.py", "x = 2\n").run("git commit -qam Two")
    done, said = clone.attempt("push")
    assert (done, "1 unreviewed commit" in said, "  Two" in said) == (False, True, True)
    line = " ".join(f"refs/heads/main {clone.repo.git('rev-parse', ref)}" for ref in ("main", "origin/main"))
    confined = push.before_push(Call(clone.project, ["origin"], line, is_confined=True))
    assert "Ask the user to push" in confined.findings[-1].message
    [item] = listing.waiting(clone.project)
    listing.resolve(clone.project, item)
    assert clone.attempt("push")[0]


def test_new_branches_tags_and_deletions(clone):
    clone.repo.git("checkout", "-qb", "bad")
    clone.quietly({"value.py": "x = -1\n"})
    clone.repo.git("tag", "-am", "Bad", "v0")
    clone.repo.git("checkout", "-qb", "good", "main")
    good = clone.quietly({"value.py": "x = 2\n"})
    clone.repo.git("tag", "v1")
    assert not clone.attempt("push", "origin", "v0")[0]
    runs = clone.runs
    assert (clone.attempt("push", "origin", "good", "v1")[0], clone.runs) == (True, runs + 1)
    assert (clone.attempt("push", "origin", ":good")[0], clone.runs) == (True, runs + 1)
    assert [(one.ref, one.pushed, one.rollback) for one in push.recorded(clone.project)] == [
        ("refs/heads/good", good, ""),
        ("refs/tags/v1", good, ""),
        ("refs/heads/good", "", good),
    ]


def test_a_push_over_commits_that_this_clone_lacks_has_no_way_back(clone):
    remote = clone.repo.path.parent / "origin.git"
    theirs = clone.attempt("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}", folder=remote)[1].strip()
    clone.attempt("update-ref", "refs/heads/main", theirs, folder=remote)
    done, said = clone.attempt("push", "--force")
    assert not done
    assert "git fetch origin refs/heads/main" in said


def test_a_check_that_is_not_trusted_is_not_run(clone):
    clone.quietly({"value.py": "x = 2\n"})
    (clone.repo / clone.project.trust_file).unlink()
    done, said = clone.attempt("push")
    assert (done, clone.runs) == (True, 0)
    assert "has not trusted" in said


def test_what_the_audit_finds_new_stops_a_push(clone):
    clone.quietly({"a.py": "import b\n\nprint(b.y)\nx = 1\n", "b.py": "import a\n\nprint(a.x)\ny = 1\n"})
    done, said = clone.attempt("push")
    assert not done
    assert "a.py" in said


def test_under_pre_commit_the_push_comes_in_variables(clone):
    given = {"FROM_REF": "origin/main", "TO_REF": clone.quietly({"value.py": "x = -1\n"})}
    given |= {"REMOTE_NAME": "origin", "REMOTE_BRANCH": "refs/heads/main"}
    env = os.environ | {f"PRE_COMMIT_{name}": value for name, value in given.items()}
    assert "new with your change" in run(clone.repo, "git-hook", "pre-push", env=env, status=1)


def test_a_secret_in_any_pushed_commit_or_message_is_refused(clone):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    clone.quietly({"old.py": f"OLD = '{token[:-1]}x'\n"})
    clone.unhooked("push")
    added = clone.quietly({"keys.py": f"\nTOKEN = '{token}'\n", "tests/fixtures/hex.txt": "a1B2c3D4e5f6G7h8\n"})
    told = clone.quietly({"keys.py": ""}, f"Take out {token}")
    clone.repo.git("tag", "-am", token, "v1")
    done, said = clone.attempt("push", "origin", "main", "v1")
    assert (done, token in said, said.count("has a secret")) == (False, False, 3)
    assert f"commit {added[:10]} has a secret in keys.py:2" in said
    assert f"commit {told[:10]} has a secret in its message" in said


def test_a_history_that_is_not_the_projects_runs_no_check(clone):
    clone.repo.git("notes", "add", "-m", "Read.")
    done, said = clone.attempt("push", "origin", "refs/notes/commits")
    assert (done, "tests" in said) == (True, False)


def test_a_first_push_is_not_refused_for_debt_from_before_the_hooks(clone, monkeypatch):
    clone.repo.git("init", "-q", "--bare", "../empty.git")
    clone.repo.git("remote", "remove", "origin")
    with monkeypatch.context() as past:
        past.setenv("GIT_COMMITTER_DATE", "2015-01-01T00:00:00Z")
        clone.quietly({"old.py": "breakpoint()\n"})
    clone.quietly({"new.py": "breakpoint()\n"})
    done, said = clone.attempt("push", "../empty.git", "main")
    assert (done, "new.py" in said, "old.py" in said) == (False, True, False)
