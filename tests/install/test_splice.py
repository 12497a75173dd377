"""Hooks go into any JSON text, however it is laid out, and come out leaving the very same text."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nosayso.harnesses import setup
from nosayso.install.hook_lists import HookLists
from nosayso.install.splice import Document

OURS = {"hooks": [{"type": "command", "command": "nosayso hook claude shared"}]}
ENTRIES = {"Stop": OURS, "PreToolUse": OURS}
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./check"}]}

words = st.text('ab"\\/*{}[],: é\n', max_size=5)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)
hooks = st.dictionaries(st.sampled_from([*ENTRIES, "Other"]), st.lists(st.just(THEIRS), max_size=2))
documents = st.fixed_dictionaries({}, optional={"a": values, "hooks": hooks, "version": st.just(1), "z": values})
SPACES = ["", "", " ", "\n", "\r\n", "\n\t", "\n\n    "]
COMMENTS = [' // a, "b" ] \n', "/* } , // */", "// /* x */\r\n"]


def spell(value, gap):
    """The value as JSON, with a gap wherever one may stand."""
    if isinstance(value, dict):
        items = [f"{gap()}{json.dumps(key)}{gap()}:{spell(item, gap)}" for key, item in value.items()]
        return f"{gap()}{{{','.join(items) or gap()}}}{gap()}"
    if isinstance(value, list):
        return f"{gap()}[{','.join(spell(item, gap) for item in value) or gap()}]{gap()}"
    return gap() + json.dumps(value, ensure_ascii=False) + gap()


def opened(text, vacancies=None, **traits):
    return HookLists(Path("settings.json"), text, replace(setup.load("claude"), **traits), vacancies or {})


@settings(max_examples=400)
@given(documents, st.randoms(use_true_random=True), st.booleans(), st.sampled_from([{}, {"version": 1}]), st.booleans())
def test_any_layout_comes_back(document, random, comments, required, bom):
    text = "\ufeff" * bom + spell(document, lambda: random.choice(SPACES + COMMENTS * comments))
    traits = {"comments": comments, "required": required}
    first = opened(text, **traits)
    installed = first.with_hooks(ENTRIES)

    theirs = document.get("hooks", {})
    merged = theirs | {event: [*theirs.get(event, []), OURS] for event in ENTRIES}
    assert Document(installed, comments).value == required | document | {"hooks": merged}
    assert opened(installed, first.vacancies, **traits).with_hooks(ENTRIES) == installed
    assert opened(installed, first.vacancies, **traits).without_hooks() == text


@given(st.lists(values, min_size=1, max_size=4), st.randoms(use_true_random=True))
def test_removing_any_item_keeps_the_others_and_the_comments_between_them(items, random):
    gaps = []
    spelled = [f"{random.choice(SPACES)}{json.dumps(item)}{random.choice(SPACES)}" for item in items]
    for index in range(len(items)):
        gaps += [f"// before {index}\n", f"/* after {index} */"]
        spelled[index] = gaps[-2] + spelled[index] + gaps[-1]
    document, index = Document(f"[{','.join(spelled)}]", comments=True), random.randrange(len(items))
    document.remove((index,))
    assert Document(document.text, comments=True).value == items[:index] + items[index + 1 :]
    assert all(gap.strip() in document.text for gap in gaps)


@pytest.mark.parametrize("text", [None, "", "\r\n", "\ufeff", '{"hooks": 1, "hooks": {}}'])
def test_a_missing_blank_or_odd_file_comes_back(text):
    first = opened(text)
    installed = first.with_hooks(ENTRIES)
    assert json.loads(installed)["hooks"] == {"Stop": [OURS], "PreToolUse": [OURS]}
    assert opened(installed, first.vacancies).without_hooks() == text


@pytest.mark.parametrize(("indent", "newline"), [(2, "\n"), (4, "\r\n"), ("\t", "\n")])
def test_new_text_is_laid_out_like_the_old(indent, newline):
    def saved(value):
        return (json.dumps(value, indent=indent) + "\n").replace("\n", newline)

    installed = opened(saved({"hooks": {"Stop": [THEIRS]}, "model": "x"})).with_hooks(ENTRIES)
    assert installed == saved({"hooks": {"Stop": [THEIRS, OURS], "PreToolUse": [OURS]}, "model": "x"})


def test_an_upgrade_keeps_places_and_drops_what_is_no_longer_wanted():
    old = {"hooks": [OURS["hooks"][0] | {"timeout": 1}]}
    text = json.dumps({"hooks": {"Stop": [old, THEIRS, old], "Retired": [old]}})
    assert json.loads(opened(text).with_hooks(ENTRIES))["hooks"] == {"Stop": [OURS, THEIRS], "PreToolUse": [OURS]}


def test_a_handler_that_joined_our_group_stays():
    text = json.dumps({"hooks": {"Stop": [{"hooks": OURS["hooks"] + THEIRS["hooks"]}]}})
    assert opened(text).without_hooks() == json.dumps({"hooks": {"Stop": [{"hooks": THEIRS["hooks"]}]}})
