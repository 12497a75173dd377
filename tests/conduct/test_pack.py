import re
from pathlib import Path

import pytest

from nosayso.kernel import packs, policy
from nosayso.kernel.rulebook import read_rule, read_rules, tables_in

TABLES = dict(tables_in(policy.rule_files("")))
SUBJECTS = packs.parse(packs.path("facts"))


@pytest.mark.parametrize("name", TABLES)
def test_a_built_in_rule_agrees_with_its_examples(name):
    assert read_rule(name, TABLES[name], SUBJECTS, tried=True)[1].id == name


def test_the_manual_gives_each_rule_its_action_and_says_which_are_on():
    manual = (Path(__file__).parents[2] / "docs" / "conduct.md").read_text("utf-8")
    listed = dict(re.findall(r"(?m)^\| `([\w-]+)` \| ((?:\*\*on\*\*, )?(?:note|warn|stop)) \|", manual))
    rules = read_rules([packs.path("rules/conduct")])
    assert listed == {name: "**on**, " * (not rule.off) + rule.action for name, (_, rule) in rules.items()}
