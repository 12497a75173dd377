"""What failed in a turn that has been taken back is open nowhere."""

import json

import pytest

from nosayso.gate import unmended
from nosayso.kernel.ledger import PERSON
from nosayso.kernel.project import find
from nosayso.log.index import Index
from nosayso.workbench.views import attention
from nosayso.workbench.visit import Visit
from support.agent import Agent, configure
from support.installs import run

FILES = {"calc.py": "ONE = 1\n", "check.py": "import calc\nassert calc.ONE == 1\n", ".gitignore": "__pycache__\n"}


def breaking(repo):
    configure(repo, '[checks.tests]\nrun = "python check.py"\n').commit(FILES)
    agent = Agent(repo, "Change it.").write("calc.py", "ONE = 22\n")
    assert agent.stop("Done.").block
    return agent


def standings(repo):
    """As a Workbench that has been running all along has them."""
    return [one.standing for one in Index.of(find(repo.root)).runs() if one.id != PERSON]


def still_open(repo):
    return [
        "open-findings" in run(repo, "inbox"),
        "Mend" in run(repo, "handoff"),
        bool(unmended.of(find(repo.root))),
        bool({"failed", "blocked"} & attention.page(Visit(find(repo.root), "", {}))["shown"].keys()),
        "✗" in run(repo, "log"),
        bool({"failed", "blocked"} & set(standings(repo))),
    ]


@pytest.mark.parametrize("ended", [False, True])
def test_an_undo_closes_it_and_its_undo_opens_it_again(repo, ended):
    agent = breaking(repo)
    agent.stop("Done.")
    if ended:
        agent.fire("SessionEnd", reason="other")
    assert all(still_open(repo))
    undo = run(repo, "undo").split()[-1]
    assert not any(still_open(repo))
    assert "[undone] Change it." in run(repo, "log")
    assert (standings(repo), json.loads(run(repo, "log", "--json"))[1]["outcome"]) == (["undone"], "undone")
    page = run(repo, "handoff")
    assert "had its last turn undone" in page
    assert "calc.py" not in page
    run(repo, "undo", undo)
    assert all(still_open(repo))


def test_a_file_that_was_taken_back_is_not_said_to_have_passed(repo):
    configure(repo, '[checks.tests]\nrun = "python check.py"\n').commit(FILES)
    Agent(repo, "Add notes.").write("notes.py", "N = 1\n").stop("Done.")
    assert "Passed the gate: notes.py" in run(repo, "handoff")
    run(repo, "undo")
    assert "Passed the gate" not in run(repo, "handoff")


def test_what_an_earlier_turn_broke_stays_open(repo):
    agent = breaking(repo)
    agent.stop("Done.")
    agent.prompt("Add notes.")
    agent.write("notes.py", "N = 1\n").stop("Done.")
    agent.stop("Done.")
    run(repo, "undo")
    assert all(still_open(repo))
    run(repo, "undo")
    assert not any(still_open(repo))


def test_work_that_no_stop_has_judged_is_unchecked_until_it_too_is_undone(repo):
    agent = breaking(repo)
    agent.stop("Done.")
    run(repo, "undo")
    agent.prompt("Add notes.")
    agent.write("notes.py", "N = 1\n").fire("SessionEnd", reason="other")
    assert standings(repo) == ["unchecked"]
    run(repo, "undo")
    assert standings(repo) == ["undone"]


def test_the_alert_can_be_dismissed_without_an_undo(repo):
    breaking(repo).stop("Done.")
    repo.write(FILES)
    assert "1 alert closed" in run(repo, "inbox", "resolve", "--kind", "open-findings")
    assert "Nothing is waiting" in run(repo, "inbox")
    assert "failed" not in attention.page(Visit(find(repo.root), "", {}))["shown"]
