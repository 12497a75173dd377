"""Each built-in pattern against its own examples."""

import re
from pathlib import Path

import pytest

from nosayso.diff.examples import fires
from nosayso.kernel import packs
from nosayso.kernel.rulebook import read_rules

RULES = {name: rule for name, (_, rule) in read_rules([packs.path("rules/vices")]).items()}
LANGUAGES = {
    name: packs.parse(packs.path(f"syntax/{name}")) for name in packs.parse(packs.path("syntax/files"))["examples"]
}
TABLES = [(language, vice, table) for language, pack in LANGUAGES.items() for vice, table in pack["rules"].items()]


@pytest.mark.parametrize(
    ("language", "vice", "table"), TABLES, ids=[f"{language}-{vice}" for language, vice, _ in TABLES]
)
def test_a_pattern_finds_its_vice_and_none_of_its_look_alikes(language, vice, table):
    assert table["matches"]
    assert table["passes"]
    assert [example for example in table["matches"] if not fires(RULES[vice], language, example)] == []
    assert [example for example in table["passes"] if fires(RULES[vice], language, example)] == []


def test_the_manual_gives_each_rule_its_actions():
    manual = (Path(__file__).parents[2] / "docs" / "vices.md").read_text("utf-8")
    listed = dict(re.findall(r"(?m)^\| `([\w-]+)` \| ([a-z, ]+) \|", manual))
    assert listed == {name: ", ".join(filter(None, (rule.action, rule.confirmed))) for name, rule in RULES.items()}
