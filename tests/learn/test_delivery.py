import time

import pytest

from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from nosayso.learn import delivery

HOUR, DAY = 3600, 86400
START = int(time.time()) - 70 * DAY


def lines(name, count=4):
    return "".join(f"{name}_{number} = compute({number})\n" for number in range(count))


@pytest.fixture
def at(monkeypatch):
    def set_clock(seconds):
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_DATE", f"{START + seconds} +0000")

    return set_clock


def measured(repo):
    return delivery.measure(project.find(repo.root), time.time() - 70 * DAY - HOUR)


def test_a_merge_is_one_change_timed_from_its_first_commit_and_a_revert_fails_it(repo, at):
    at(0)
    repo.commit({"a.py": lines("a")}).git("switch", "-qc", "topic")
    at(DAY)
    repo.commit({"b.py": lines("b")})
    at(2 * DAY)
    repo.commit({"c.py": lines("c")}).git("switch", "-q", "main")
    at(4 * DAY)
    repo.git("merge", "-q", "--no-ff", "topic")
    at(4 * DAY + 5 * HOUR)
    repo.git("revert", "--no-edit", "topic")
    figures = measured(repo)
    assert (figures.changes, figures.per_week, figures.lead_time, figures.timed) == (3, 0.3, 3 * DAY, 1)
    assert (figures.failures, figures.time_to_restore) == (1, 5 * HOUR)
    assert (figures.lines, figures.rework) == (12, 0.3333)
    assert "Time to restore      5 hours" in repo.nosayso("usage", "--delivery").stdout


@pytest.mark.parametrize(
    ("message", "after", "failures", "rework"),
    [
        ("fix: wrong rate", DAY, 1, 0.2),
        ("Fix a typo", DAY, 0, 0.2),
        ("Extend", DAY, 0, 0.2),
        ("Fix it", 30 * DAY, 0, 0),
    ],
)
def test_only_a_prompt_fix_of_a_changes_own_lines_fails_it(repo, at, message, after, failures, rework):
    at(0)
    repo.commit({"a.py": lines("a")})
    at(after)
    repo.commit({"a.py": lines("a").replace("compute(0)", "compute(9)")}, message)
    assert (measured(repo).failures, measured(repo).rework) == (failures, rework)


def test_moved_lines_and_lock_files_are_no_rework(repo):
    repo.commit({"a.py": lines("a"), "uv.lock": lines("old")})
    repo.commit({"a.py": "", "b.py": lines("    a"), "uv.lock": lines("new")}, "Fix the layout")
    figures = measured(repo)
    assert (figures.lines, figures.rework, figures.failures, figures.lead_time) == (4, 0, 0, None)


def test_turns_come_from_the_ledgers(repo):
    ledger = Ledger.of(project.find(repo.commit().root), "one")
    for blocked in (False, True, True, False):
        ledger.append("verdict", {"on": "stop", "blocked": blocked})
    ledger.append("verdict", {"on": "call", "blocked": True})
    assert (measured(repo).turns, measured(repo).sent_back) == (2, 0.5)


def test_a_repository_without_commits_is_refused(repo):
    with pytest.raises(Problem, match="no commits"):
        measured(repo)
