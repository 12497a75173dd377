"""What failed in a turn that has been taken back is open nowhere."""

import pytest

from nosayso.gate import unmended
from nosayso.kernel.project import find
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


def still_open(repo):
    return [
        "open-findings" in run(repo, "inbox"),
        "Mend" in run(repo, "handoff"),
        bool(unmended.of(find(repo.root))),
        bool({"failed", "blocked"} & attention.page(Visit(find(repo.root), "", {}))["shown"].keys()),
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
    page = run(repo, "handoff")
    assert "had its last turn undone" in page
    assert "calc.py" not in page
    run(repo, "undo", undo)
    assert all(still_open(repo))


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
