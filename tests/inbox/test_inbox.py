import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from nosayso import hook, inbox
from nosayso.inbox import listing, reminder, store
from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.prune import DAY
from support.agent import Agent, configure
from support.projects import BREAK, CALC, MEND, calc
from support.repo import Repo, posix_only
from support.terminal import as_person

CHECK = '[checks.tests]\nrun = "python check.py"\n'


def waiting(repo, kind="commit"):
    return [item for item in listing.waiting(project.find(repo.root)) if item.kind == kind]


def subjects(repo):
    return sorted(item.message for item in waiting(repo))


@pytest.fixture
def worked(repo):
    """The person has made one commit, and then an agent two within a moment."""
    repo.commit({"a.txt": "1\n2\n3\n"}, "Mine")
    agent = Agent(repo, "Add the notes.")
    agent.run("echo 4 >> a.txt && git commit -qam First && echo b > b.txt && git add . && git commit -qm Second")
    agent.stop("Which next?")
    return agent


def test_it_lists_an_agents_commits_in_every_worktree_and_not_the_persons(repo, worked, tmp_path):
    time.sleep(1)
    repo.commit({"c.txt": "c"}, "Mine too")
    worked.prompt("Go on.")
    repo.git("worktree", "add", "-q", str(tmp_path / "other"))
    assert subjects(repo) == subjects(Repo(tmp_path / "other")) == ["First", "Second"]
    assert {(item.agent, item.run) for item in waiting(repo)} == {("claude", worked.session)}
    assert repo.git("rev-parse", "--short=8", "HEAD~") in repo.nosayso("inbox").stdout


def test_a_review_outlasts_a_rebase_and_a_new_message_but_not_new_content(repo, worked):
    here = project.find(repo.root)
    repo.git("checkout", "-qb", "upstream", "HEAD~2")
    time.sleep(1)
    repo.commit({"a.txt": "0\n1\n2\n3\n"}, "Theirs")
    for item in waiting(repo):
        listing.resolve(here, item)
    repo.git("rebase", "-q", "upstream", "main")
    repo.git("commit", "-q", "--amend", "-m", "Second, reworded")
    assert subjects(repo) == []
    repo.write({"b.txt": " b\n"}).git("commit", "-qa", "--amend", "--no-edit")
    assert [item.commit for item in waiting(repo)] == [repo.git("rev-parse", "HEAD")]
    repo.git("reset", "-q", "--hard", "upstream")
    assert subjects(repo) == []


@posix_only
def test_only_a_person_marks_a_commit_reviewed(repo, worked):
    name = repo.git("rev-parse", "--short", "HEAD")
    assert repo.nosayso("inbox", "resolve", "--all").returncode == 2
    assert as_person(repo, "inbox", "resolve", name, env={"CLAUDECODE": "1"})[0] == 2
    assert subjects(repo) == ["First", "Second"]
    assert as_person(repo, "inbox", "resolve", name, "--note", "fine") == (0, "1 commit reviewed, 0 alerts closed.\n")
    assert subjects(repo) == ["First"]
    [closed] = json.loads(repo.nosayso("inbox", "--resolved", "--json").stdout)
    assert (closed["message"], closed["note"]) == ("Second", "fine")


def test_a_turn_that_ends_with_findings_is_an_alert_until_they_are_mended(repo):
    configure(repo, CHECK).commit({"check.py": "import value", "value.py": "x = 1\n"})
    agent = Agent(repo, "Change it.").write("value.py", "x = 1 / 0\n")
    assert agent.stop("Done.").block
    assert not waiting(repo, "open-findings")
    assert not agent.stop("Done.").block
    assert [item.message[:8] for item in waiting(repo, "open-findings")] == ["not done"]
    agent.write("value.py", "x = 2\n").stop("Done.")
    assert not waiting(repo, "open-findings")


def left_failing(repo, files=None):
    agent = Agent(calc(repo), "Tidy up.").edit(*BREAK)
    for name, text in (files or {}).items():
        agent.write(name, text)
    assert agent.stop("All tests pass.").block
    assert agent.stop("All tests pass.").receipt.startswith("nosayso ✗")
    assert waiting(repo, "open-findings")


def mended(repo):
    agent = Agent(repo, "Mend it.")
    agent.begin("Read", file_path=str(repo / "calc.py"))
    agent.end()
    return agent.edit(*MEND)


@pytest.mark.parametrize("by", ["a person", "another session"])
def test_failing_checks_are_no_alert_once_they_have_passed(repo, by):
    left_failing(repo)
    assert repo.nosayso("check").returncode == 1
    assert waiting(repo, "open-findings")
    if by == "a person":
        assert repo.write({"calc.py": CALC.replace("a * 2", "2 * a")}).nosayso("check").returncode == 0
    else:
        assert mended(repo).stop("Done.").receipt.startswith("nosayso ✓")
    assert not waiting(repo, "open-findings")


def test_a_pass_on_another_branch_closes_nothing(repo):
    left_failing(repo)
    repo.commit({}, "Broken").git("switch", "-qc", "sound", "HEAD~")
    assert repo.nosayso("check", "--message", "All tests pass.").returncode == 0
    assert waiting(repo, "open-findings")


def test_a_pass_does_not_close_the_alert_of_a_weakened_test(repo):
    left_failing(repo, {"tests/test_words.py": "def test_shouting():\n    assert True\n"})
    assert mended(repo).stop("Done.").receipt.startswith("nosayso ✓")
    assert waiting(repo, "open-findings")


def test_a_damaged_ledger_is_an_alert(repo, worked):
    assert not waiting(repo, "damaged-ledger")
    with open(worked.ledger.file, "r+b") as file:
        text = file.read().replace(b"Add the notes", b"Add the NOTES")
        file.seek(0)
        file.write(text)
    [item] = waiting(repo, "damaged-ledger")
    assert "was edited" in item.message
    assert repo.nosayso("inbox", "resolve", item.id[:8]).returncode == 0
    assert not waiting(repo, "damaged-ledger")


def test_the_same_key_is_one_alert_and_stays_closed(repo):
    here = project.find(repo.root)
    for _ in range(2):
        inbox.alert(here, "audit", "k", "password=hunter2hunter2\x1b[2J is here", "a.py", 3)
    [item] = waiting(repo, "audit")
    assert (item.path, item.line) == ("a.py", 3)
    assert "hunter2" not in item.message
    assert "\x1b" not in item.message
    listing.resolve(here, item)
    inbox.alert(here, "audit", "k", "again")
    with pytest.raises(Problem, match="no item"):
        listing.find(listing.waiting(here), item.id)


def test_it_is_bounded_and_keeps_the_newest(repo, monkeypatch):
    monkeypatch.setattr(store, "MOST", 20)
    for number in range(100):
        inbox.alert(project.find(repo.root), "audit", str(number), str(number))
    assert 18 <= len(waiting(repo, "audit")) <= 20
    assert waiting(repo, "audit")[-1].message == "99"


def test_writers_at_once_lose_nothing(repo):
    script = "import sys; from nosayso import inbox; from nosayso.kernel.project import find\n"
    script += "for n in range(60): inbox.alert(find('.'), 'audit', str(n + int(sys.argv[1])), 'x')"
    writers = [subprocess.Popen([sys.executable, "-c", script, start], cwd=repo.path) for start in ("0", "30", "60")]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(waiting(repo, "audit")) == 120


def test_the_person_is_reminded_once_a_day_and_only_if_they_ask(repo, worked, monkeypatch):
    def greeting(days):
        monkeypatch.setattr(reminder, "time", SimpleNamespace(time=lambda: time.time() + days * DAY))
        payload = json.dumps(worked.payload("SessionStart", source=f"day {days}")).encode()
        return hook.answer("claude", "local", payload)

    monkeypatch.chdir(repo.path)
    assert greeting(2) == {}
    configure(repo, "[inbox]\nremind = true\n")
    assert greeting(0) == {}
    listing.resolve(project.find(repo.root), waiting(repo)[0])
    told = "nosayso: 1 unreviewed commit by an agent, waiting for up to 3 days. `nosayso inbox` has the list."
    assert (greeting(3), greeting(3.5)) == ({"systemMessage": told}, {})
    listing.resolve(project.find(repo.root), waiting(repo)[0])
    assert greeting(5) == {}


def test_a_damaged_summary_of_a_run_does_not_hide_the_inbox(repo):
    Agent(configure(repo, "").commit()).prompt("Hello")
    here = project.find(repo.root)
    (ledger,) = Ledger.all_of(here)
    Path(ledger.folder, "alerts.json").write_text("{")
    inbox.alert(here, "audit", "key", "Look")
    assert [item.message for item in listing.waiting(here)] == ["Look"]
