import hashlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.kernel.lean import Record, digest, from_json, to_json

LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10)


class Point(Record):
    x: int
    y: int = 0


@given(VALUES)
def test_json_agrees_with_the_standard_library(value):
    assert to_json(value) == json.dumps(value, separators=(",", ":"))
    assert from_json(json.dumps(value, indent=1, ensure_ascii=False)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a": 1} x', '{"a": 1,}', '"\n"'])
def test_bad_json_is_refused_with_its_place(text):
    with pytest.raises(ValueError, match="line 1 column"):
        from_json(text)


@given(st.binary())
def test_the_digest_is_sha256(data):
    assert digest(data) == hashlib.sha256(data).hexdigest()


def test_a_record_is_its_fields():
    assert Point(1) == Point(x=1, y=0) != Point(1).replace(y=2)
    assert len({Point(1), Point(1, 0)}) == 1
    assert to_json([Point(1)]) == '[{"x":1,"y":0}]'
