import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from nosayso.kernel import frontmatter
from nosayso.kernel.errors import Problem

TEXT = """\
---
# Kept.
name:   café   # Also kept.
tags: [a,
  b]
note: |
  two
  lines

when: 2026-01-02T03:04:05Z
nested:
- { by: human:a, count: 3 }
# About the next.
last: 'no'
---
Body

---
more
"""
VALUES = {
    "name": "café",
    "tags": ["a", "b"],
    "note": "two\nlines\n",
    "when": "2026-01-02T03:04:05Z",
    "nested": [{"by": "human:a", "count": 3}],
    "last": "no",
}
SAVED = {
    "plain": TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "bom": f"\ufeff{TEXT}",
    "blank lines first": f"\n \n{TEXT}",
    "spaces after the fences": TEXT.replace("---\n", "--- \n", 2),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(text):
    document = frontmatter.parse(text, "a.md")
    assert (document.values, document.body, document.text) == (VALUES, "Body\n\n---\nmore\n", text)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("changes", "old", "new"),
    [
        ({"tags": "c"}, "tags: [a,\n  b]\n", "tags: c\n"),
        ({"nested": None}, "nested:\n- { by: human:a, count: 3 }\n", ""),
        ({"note": 1}, "note: |\n  two\n  lines\n\n", "note: 1\n"),
        ({"added": True}, "'no'\n", "'no'\nadded: true\n"),
        ({"name": "café", "absent": None}, "", ""),
    ],
)
def test_a_change_touches_no_other_byte(changes, old, new, ending):
    document = frontmatter.parse(TEXT.replace("\n", ending), "a.md")
    assert document.changed(changes).text == TEXT.replace(old, new).replace("\n", ending)


@pytest.mark.parametrize("front", ["{a: 1, b: 1}", "a: &one 1\nb: *one", "  a: 1\n  b: 1", "A:\nb: 1"])
def test_a_field_can_be_changed_in_any_layout(front):
    document = frontmatter.parse(f"---\n{front}\n---\nBody\n", "a.md").changed({"a": [2]})
    assert (document.values, document.body.strip()) == ({"a": [2], "b": 1}, "Body")


def test_what_only_looks_like_another_kind_of_value_stays_text():
    document = frontmatter.parse(
        "---\nA: no\nb: 1.10\nc: 010\nd: 12:30\ne: 1.5\nf:\ng: !!python/name:os.getcwd x\n---", ""
    )
    assert list(document.values.values()) == ["no", "1.10", "010", "12:30", 1.5, None, "x"]
    assert document.get("a") == "no"


@pytest.mark.parametrize("layout", ["{}", '"{}"', "|-\n  {}"])
def test_only_cr_and_lf_end_a_line(layout):
    value = "a\x85b\u2028c\u2029d"
    document = frontmatter.parse(f"---\na: {layout.format(value)}\nb: 2.0\n---\n", "").changed({"c": 1})
    assert document.values == {"a": value, "b": 2.0, "c": 1}


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"---\na: 1\n", "line 1: the front matter never ends"),
        (b"---\na: 1\nb: c: d\n---\n", "line 3: the front matter is not YAML"),
        (b"---\na: 'open\nb: 1\n---\n", "line 2: the front matter is not YAML"),
        (b"---\r\na: 1\r\na: 2\r\n---\r\n", "line 3: `a` is given twice"),
        (b"---\n- a\n---\n", "line 2: the front matter must be"),
        (b"---\na: 1\nb: \x01\n---\n", "line 3: the front matter holds a control character"),
        (b"---\na: *gone\n---\n", "line 2: there is no anchor"),
        (b"---\na: {{name}}\n---\n", "line 2: a field's name must be text"),
        (b"---\na: caf\xe9\n---\n", "line 2: this is not UTF-8"),
        (b"---\na: " + b"[" * 50 + b"]" * 50 + b"\n---\n", "line 2: the front matter is too deep"),
        (f"---\n{BOMB}---\n".encode(), "too deep or too large"),
    ],
    ids=range(11),
)
def test_a_fault_names_its_file_and_line(tmp_path, content, complaint):
    (tmp_path / "a.md").write_bytes(content)
    with pytest.raises(Problem, match=f"a.md, .*{complaint}"):
        frontmatter.read(str(tmp_path / "a.md"))


TEXTS = st.text("ab -:#'\"\n\r\x85é語.{[0", max_size=8) | st.sampled_from(["---", "a\n---\nb", "tRue", "1.5", "<<"])
DATA = st.recursive(
    TEXTS | st.integers(-9, 9) | st.sampled_from([2.0, -0.5, 1e20, 2.5e-07]) | st.booleans(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner),
    max_leaves=6,
)


@given(st.dictionaries(st.sampled_from("abc"), DATA), st.sampled_from("abd"), DATA)
def test_what_is_written_reads_back_here_and_in_pyyaml(values, key, value):
    document = frontmatter.parse(frontmatter.compose(values, "Body"), "").changed({key: value})
    assert document.values == values | {key: value} == yaml.safe_load(document.text[4 : document.end])


@given(st.text("ab -:#'\"\n\r\t{}[]&*!|>?%,.\ufeff\u2028", max_size=25))
def test_any_front_matter_is_read_or_refused(front):
    try:
        document = frontmatter.parse(f"---\n{front}\n---\n", "")
    except Problem:
        return
    assert document.changed({"a": 1}).get("a") == 1
