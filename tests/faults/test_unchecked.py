"""What is too long to read is unchecked, and never passed."""

import pytest

from nosayso.diff.source import LONGEST_FUNCTION
from nosayso.guard import inline, scripts
from support.auditing import nosayso
from support.flows import Hooked
from support.projects import calc

SCRIPT = "#" * scripts.LONGEST_SCRIPT + "\nls\n"
CODE = "#" * inline.LONGEST + "\nimport os\n"
LINE = f"    assert len('{'a' * 100}') == 100\n"
LONG_TEST = "def test_long():\n    return\n" + LINE * (LONGEST_FUNCTION // len(LINE) + 1)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sh long.sh", "`sh long.sh` took in a script of over 200,000 characters"),
        ("cat long.sh | sh", "a script of over 200,000 characters"),
        ("pwsh -File long.ps1", "a script of over 200,000 characters"),
        ("sh busy.sh", "`sh busy.sh` took in a script too large to follow"),
        (f"python -c '{CODE}'", "code of over 100,000 characters"),
        ("python new.py", "code of over 100,000 characters"),
    ],
    ids=range(6),
)
def test_the_person_hears_of_what_the_guard_could_not_read(repo, command, cause):
    """The command is only text in a payload."""
    busy = "".join(f"git log -{number};" for number in range(12_000))
    calc(repo, {"long.sh": SCRIPT, "long.ps1": SCRIPT, "busy.sh": busy}).write({"new.py": CODE})
    agent = Hooked(repo, "Go.")
    assert not agent.begin("Bash", command=command).block
    assert list(agent.ledger.records())[-1]["outcome"] == "unchecked"
    assert cause in agent.stop("I ran it.").receipt


def test_the_receipt_names_a_rule_that_skipped_a_long_function(repo):
    receipt = Hooked(calc(repo), "Go.").write("test_long.py", LONG_TEST).stop("Done.").receipt
    assert "`unreachable-check` on test_long.py" in receipt


def test_the_audit_names_it_too(repo):
    done = nosayso(repo.commit({"test_long.py": LONG_TEST}), "audit", "--no-base", "--no-run")
    assert "unreachable-check in test_long.py" in done.output
