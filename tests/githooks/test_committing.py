import pytest

from nosayso.githooks import Call, commit, encoding
from nosayso.inbox import listing
from support.agent import configure
from support.repo import Repo

BAD = "x = 1\nbreakpoint()\n"
VAIN = {"test_value.py": "def test_it():\n    assert True\n"}


def alerts(clone):
    return [item.kind for item in listing.waiting(clone.project)]


def stops(clone):
    return [f.rule for f in commit.before_commit(Call(clone.project)).findings if f.action == "stop"]


def test_it_judges_what_is_committed_and_not_the_working_tree(clone):
    repo = clone.install().repo
    repo.write({"value.py": BAD}).git("add", "value.py")
    repo.write({"value.py": "x = 2\n"})
    done, said = clone.attempt("commit", "-qm", "Staged")
    assert not done
    assert "value.py:2  `breakpoint()` was left in" in said
    assert clone.attempt("commit", "-qam", "All") == (True, "")
    repo.write({"value.py": BAD, "check.py": "pass\n"})
    assert not clone.attempt("commit", "-qm", "One path", "value.py")[0]
    assert clone.attempt("commit", "-qm", "The other path", "check.py") == (True, "")
    assert (clone.runs, alerts(clone)) == (0, [])


def test_a_skipped_hook_is_an_alert(clone):
    assert "did not pass this commit" in clone.install().commit({"value.py": BAD}, "--no-verify")[1]
    assert alerts(clone) == ["skipped-hook"]


def test_the_first_commit_is_judged(clone, tmp_path):
    clone.repo = Repo.create(tmp_path / "new")
    assert not clone.install().commit({"value.py": BAD})[0]
    assert clone.commit({"value.py": "x = 1\n"}) == (True, "")


def test_what_could_be_meant_is_refused_once_and_a_secret_always(clone):
    clone.repo.write(VAIN).git("add", ".")
    assert (stops(clone), stops(clone), alerts(clone)) == (["always-true"], [], ["let-through"])
    clone.repo.write({"key.txt": "ghp_" + "aB3xK9mQ2wE7rT5yU1iO8pL4sD6fG0hJzXcV\n"}).git("add", ".")
    assert stops(clone) == stops(clone) == ["secret-added"]


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_of_a_merge_only_what_neither_side_had_counts(clone, how):
    clone.repo.git("checkout", "-qb", "theirs")
    clone.quietly({"theirs.py": BAD, "value.py": "x = 2\n"})
    clone.repo.git("checkout", "-q", "main")
    clone.quietly({"value.py": "x = 3\n"})
    assert not clone.attempt("merge", how, "theirs")[0]
    clone.repo.git("add", ".")
    assert stops(clone) == ["conflict-markers"]
    clone.repo.write({"value.py": "x = 5\n"}).git("add", ".")
    assert stops(clone) == []


def test_each_project_of_a_repository_has_its_own_policy(clone):
    configure(clone.repo, '[rules]\ndebugger-left = "off"', "lab").commit()
    clone.repo.write({"lab/try.py": BAD}).git("add", ".")
    assert stops(clone) == []
    clone.repo.write({"value.py": BAD}).git("add", ".")
    assert stops(clone) == ["debugger-left"]


def test_a_partial_commit_and_damaged_text_are_refused_only_if_asked(clone):
    clone.repo.write({"a.txt": "caf\xc3\xa9\n"}).git("add", ".")
    clone.repo.write({"value.py": "x = 2\n"})
    assert stops(clone) == []
    configure(clone.repo, "[git-hooks]\nrefuse_partial = true\nrefuse_encoding = true\n")
    assert stops(clone) == ["damaged-encoding", "partial-commit"]
    clone.repo.write({"a.txt": "café\n"}).git("add", ".")
    assert stops(clone) == []


@pytest.mark.parametrize(
    ("before", "after", "line"),
    [
        ("é\n".encode(), b"a\n\xe9\n", 2),
        (b"", "it’s\n".encode().decode("cp1252").encode(), 1),
        (b"", "a\n\ufffd\n".encode(), 2),
        (b"a\n", "a\n".encode("utf-16"), 1),
        (b"a\r\nb\r\n", b"a\r\nb\nc\r\n", 1),
        (b"\xe9\n", b"\xe9\n\xe8\n", None),
        ("\ufffd\n".encode(), "\ufffd\nb\n".encode(), None),
        (b"", "\ufeffSÃO PAULO, château, naïve, 日本語\r\n".encode(), None),
        (b"", b"\x89PNG\0\xff", None),
    ],
)
def test_only_new_damage_counts(before, after, line):
    assert next(encoding._damage(before, after), [None])[0] == line


def test_under_observe_nothing_is_refused(clone):
    configure(clone.repo, 'profile = "observe"').write({"value.py": BAD}).git("add", ".")
    assert stops(clone) == []
