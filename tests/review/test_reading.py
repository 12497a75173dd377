import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.review.reading import read
from support.gateway import blocking, passing

CRITICAL = json.loads(blocking())["findings"][0]


def reading(text):
    return read(text, "MARK", {"src/cart.py": 2, "a/b.py": 9})


@pytest.mark.parametrize(
    "text",
    [
        passing(),
        f"Here it is {{as asked}}:\n```json\n{passing()}\n```\nNothing critical.",
        f"<think>{blocking()}</think>{passing(verdict='pass')}",
        passing(findings=[CRITICAL | {"severity": "Warning"}]),
        passing(findings=[CRITICAL | {"severity": "nit", "line": 99}]),
    ],
)
def test_an_approval(text):
    assert (reading(text).blocks, reading(text).fault) == (False, "")


@pytest.mark.parametrize(
    "text",
    [
        blocking(severity=" critical"),
        blocking(severity="High"),
        blocking(evidence=None),
        blocking(claim=""),
        blocking(file="b/src/cart.py", line="2-3"),
        blocking(file=".\\src\\cart.py"),
        blocking(file="src/cart.py:2", line=None),
        passing(findings=[CRITICAL]),
        passing(findings=CRITICAL),
        passing(findings=["nonsense", CRITICAL]),
        blocking().replace("MARK", "other").replace('"verdict"', '"Verdict"'),
        f"{blocking()}\n{passing()}",
    ],
)
def test_a_block_in_any_form_that_can_be_understood(text):
    assert [(one.path, one.line) for one in reading(text).findings if one.action == "stop"] == [("src/cart.py", 2)]


@pytest.mark.parametrize(
    "text",
    [
        blocking(line=3),
        blocking(line=0),
        blocking(line=-1),
        blocking(file="other.py"),
        blocking(file=None),
        blocking(severity="WARNING"),
        blocking()[:-30],
        passing(findings=[CRITICAL | {"line": 99}]),
        passing(findings=[CRITICAL | {"severity": "showstopper"}]),
        passing(findings=["it is broken"]),
        passing(findings="it is broken"),
        passing(verdict="FAIL"),
        '{"verdict": "BLOCK", ' + passing()[1:],
        passing() + blocking()[:-1],
        passing() + blocking()[:-60],
        "I must BLOCK this.",
    ],
)
def test_an_objection_with_no_ground_neither_blocks_nor_passes(text):
    found = reading(text)
    assert (found.blocks, bool(found.fault), found.objects) == (False, True, True)


@pytest.mark.parametrize(
    "text",
    ["", "Looks good!", "PASS", "[]", "{" * 100_000, passing(packet="x"), passing(checked=[]), passing(findings=None)],
)
def test_nonsense_is_no_approval(text):
    assert reading(text).fault


VALUES = st.recursive(st.none() | st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)


@given(st.dictionaries(st.sampled_from([*CRITICAL, "suggested_fix"]), VALUES), st.sampled_from(["PASS", "BLOCK"]))
def test_no_damage_to_a_critical_finding_makes_a_pass(damage, verdict):
    found = reading(passing(verdict=verdict, findings=[CRITICAL | damage]))
    assert found.blocks or (found.fault and found.objects)
