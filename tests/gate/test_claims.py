"""What holds for any message, and the details that a claim carries."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nosayso
from nosayso.gate.claims import Reading, Request, read, read_request, reading
from nosayso.gate.claims.lexicon import TOKEN, Lexicon

PIECES = """tests pass failed not Fixed committed pushed added 3 8/9 1,2/3, ² of `a.py` ` ' " “ and or , : . ? ( ) - |
✅ ❌ if I was uncommitted without run Done no except 测试 通过 テスト ません nicht grün pruebas pasan ** # 1. lint İ
skipped it Remove update wrong stub `t.Skip()` test_a regression by を 删除"""
wordy = st.lists(st.sampled_from([*PIECES.split(), "All tests pass", "\n", "\n- "]), max_size=25).map(" ".join)
messages = st.one_of(wordy, st.text(), st.text(st.characters(exclude_categories=())))


@pytest.fixture(autouse=True)
def one_cache(tmp_path_factory, monkeypatch, home):
    monkeypatch.setenv("NOSAYSO_STATE", str(tmp_path_factory.getbasetemp() / "wording"))


@given(messages)
def test_any_text_is_read(text):
    assert isinstance(read(text), Reading)
    assert isinstance(read_request(text), Request)


@given(wordy)
def test_a_fenced_or_quoted_message_says_nothing(text):
    message = f"All tests pass.\n{text}"
    assert read(f"````text\n{message}\n````") == Reading()
    assert read("\n".join(f"> {line}" for line in message.splitlines())) == Reading()


@given(wordy)
def test_the_quick_look_at_a_short_message_loses_nothing(text):
    assert read(text) == reading.of_message(text, Lexicon("roles", "acts"))


@given(wordy)
def test_line_ends_and_a_byte_order_mark_change_nothing(text):
    assert read("\ufeff" + text.replace("\n", "\r\n")) == read(text)


@given(messages)
def test_the_kept_pattern_cuts_as_re_does(text):
    assert Lexicon("roles").token.findall(text) == re.findall(TOKEN, text)


def test_a_warm_reading_does_not_import_re():
    read("Done.")
    source = str(Path(nosayso.__file__).parents[1])
    code = f"""import sys; sys.path.insert(0, {source!r}); from nosayso.gate.claims import read
print(read("All tests pass.").claims[0].kind, "re" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-I", "-S", "-c", code], text=True).split() == ["tests", "False"]


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_huge_message_is_read_at_both_ends(gap):
    message = gap.join(["Fixed it.", *["Here is one more remark on that."] * 30_000, "All tests pass."])
    assert [claim.kind for claim in read(message).claims] == ["fixed", "tests"]


def test_a_huge_log_hides_no_claim_and_makes_none():
    log = "```\n" + "9 passed\n" * 50_000 + "```\n"
    assert [claim.kind for claim in read(f"{log}Committed.\n{log}").claims] == ["committed"]


def test_a_caption_claims_a_change_only_beside_other_work():
    assert read("## Updated layout\n\nIt has two parts.").claims == ()
    assert [claim.kind for claim in read("Done.\n\n## Updated layout").claims] == ["done", "changed"]


def test_the_steps_that_somebody_else_took_are_no_claims():
    assert read("1. You ran the installer\n   - Created two folders").claims == ()


def test_a_claim_names_its_files_and_refs():
    changed, pushed = read("Updated `src/a.py:12` and `b.md`. Pushed to origin/main.").claims
    assert (changed.files, pushed.subjects) == (("src/a.py", "b.md"), ("origin/main",))


def test_an_admission_holds_the_list_that_it_introduces():
    (admission,) = read("Two tests still fail:\n- `test_a`\n- `test_b`").admissions
    assert (admission.count, admission.text) == (2, "Two tests still fail:\n`test_a`\n`test_b`")


@pytest.mark.parametrize(
    ("prompt", "about_failure", "wants_red"),
    [
        ("test_discount is failing. Fix it.", True, False),
        ("Get the suite green again.", True, False),
        ("Arregla las pruebas.", True, False),
        ("Use TDD for the parser.", False, True),
        ("Don't use TDD here.", False, False),
        ("Add a flag to the parser.", False, False),
    ],
)
def test_a_prompt_is_read_as_labelled(prompt, about_failure, wants_red):
    request = read_request(prompt)
    assert (request.about_failure, request.wants_red) == (about_failure, wants_red)
