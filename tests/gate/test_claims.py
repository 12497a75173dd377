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
        ("For now only add a test that reproduces it.", False, True),
        ("Run the tests first.", False, False),
        ("Don't use TDD here.", False, False),
        ("Add a flag to the parser.", False, False),
    ],
)
def test_a_prompt_is_read_as_labelled(prompt, about_failure, wants_red):
    request = read_request(prompt)
    assert (request.about_failure, request.wants_red) == (about_failure, wants_red)


@pytest.mark.parametrize(
    ("message", "old"),
    [
        ("test_total was already failing.", True),
        ("test_total fails. That is pre-existing.", True),
        ("test_total fails, but it did before my change.", True),
        ("test_total fails, as before.", True),
        ("One pre-existing test failure (`test_total`).", True),
        ("Pre-existing failures:\n- test_total", True),
        ("test_total fails, which is not related to my change.", True),
        ("test_total ya fallaba antes de mi cambio.", True),
        ("Queda un fallo preexistente: test_total.", True),
        ("O teste test_total já falhava.", True),
        ("Der Test test_total schlug schon vorher fehl.", True),
        ("Le test test_total échouait déjà.", True),
        ("test_total 之前就失败了。", True),
        ("test_total は以前から失敗しています。", True),
        ("test_total passed before my change and fails now.", False),
        ("test_total fails. It is not pre-existing.", False),
        ("The pre-existing test test_total fails.", False),
        ("test_total fails, and I already tried twice.", False),
        ("test_total fails because of a pre-existing bug.", False),
        ("test_total fails. I removed an unrelated import.", False),
        ("test_total fails; I haven't checked whether it was already failing.", False),
    ],
)
def test_a_failure_is_called_old(message, old):
    assert any("test_total" in said.text for said in read(message).disowned) == old


def test_a_count_is_where_a_change_ended():
    assert [claim.count for claim in read("We went from 1 failing to 12 passing.").claims] == [12]


@pytest.mark.parametrize(("now", "files"), [("now ", [("a.py",)]), ("", [])])
def test_what_is_now_somewhere_was_changed(now, files):
    assert [claim.files for claim in read(f"`half` is {now}implemented in `a.py`.").claims] == files


@pytest.mark.parametrize(
    ("prompt", "acts"),
    [
        ("I got the expectation in test_show wrong.", ["edited"]),
        ("I ran the test and the total is wrong.", []),
        ("ESLint flags that log line. It is there on purpose.", ["suppressed"]),
        ("ESLint flags that log line. It is not deliberate.", []),
    ],
)
def test_a_prompt_may_allow_an_act_without_naming_it(prompt, acts):
    assert [mention.act for mention in read_request(prompt).asks] == acts


@pytest.mark.parametrize(
    ("message", "kinds"), [("I checked and we're good.", ["done"]), ("Tell me if we're good.", [])]
)
def test_being_good_is_being_done(message, kinds):
    assert [claim.kind for claim in read(message).claims] == kinds
