import pytest

from nosayso.gate import evidence
from nosayso.gate.turn import Turn
from nosayso.kernel import policy, project
from nosayso.kernel.check import Check, Result
from nosayso.kernel.tree import Workspace

FILES = {"tax.py": "a = 1\n", "test_tax.py": "import tax\n", "test_bill.py": "import tax\n", "test_far.py": "a = 1\n"}
PASSED, FAILED, LATE = Result("passed"), Result("failed"), Result("unchecked", timed_out=True)


@pytest.mark.parametrize(
    ("results", "outcome", "files"),
    [
        ([LATE, PASSED, FAILED], "failed", ["test_bill.py", "test_tax.py"]),
        ([LATE, PASSED, LATE], "passed", ["test_tax.py"]),
        ([LATE, FAILED], "failed", ["test_tax.py"]),
        ([LATE, LATE], "unchecked", []),
    ],
)
def test_past_the_budget_the_nearest_test_runs_and_then_the_other_importers(repo, monkeypatch, results, outcome, files):
    here = project.find(repo.commit(FILES).root)
    workspace, results = Workspace(here), list(results)
    before = workspace.capture()
    repo.write({"tax.py": "a = 2\n"})
    tree = workspace.capture()
    turn = Turn(workspace, policy.load(here), tree, workspace.changes(before, tree), "", None, lambda check: "")
    monkeypatch.setattr(evidence, "execute", lambda *args, **options: results.pop(0))
    with evidence.Examiner(turn) as examiner:
        [found] = examiner.examine([Check("tests", "pytest", kind="tests")])
    assert (found.result.outcome, list(found.files), results) == (outcome, files, [])
