"""The cheap share of benchmarks/limits.py: those limits past which something could go unchecked in silence."""

import sys

import pytest

if sys.platform != "linux":
    pytest.skip("needs Linux", allow_module_level=True)

from support.faults import limits

pytestmark = pytest.mark.filterwarnings("ignore:This process.*multi-threaded")

CHEAP = (
    "A hook's payload: paths before",
    "A hook's payload: pathspecs",
    "A hook's payload: branches",
    "A hook's payload: one statement",
    "Any other file that it runs",
    "Scripts that run scripts",
    "Targets of",
    "A wildcard: 2,000",
    "Calls of",
    "Commits searched",
    "One such file",
    "Comments in a row",
    "New mocks",
    "An agent's message",
    "The braces",
    "A gateway's answer",
    "Runs of: 90 days",
)


def test_each_number_on_the_page_has_a_trial_and_each_trial_a_number():
    stated = {(row, number) for row, numbers in limits.stated().items() for number in numbers}
    tried = {(limits.row_of(limit), limit.stated) for limit in limits.LIMITS.values()}
    assert tried == stated


@pytest.mark.parametrize("name", [name for name in limits.LIMITS if name.startswith(CHEAP)])
def test_the_page_is_right_on_both_sides_of_a_limit(tmp_path, name):
    limits.hold(tmp_path, name, grown=False)
