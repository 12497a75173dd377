"""The three experiments, on a real pytest project."""

import pytest

from support.agent import Agent
from support.projects import BREAK, BROKEN_CALC, CALC, CONFIG, FILES, HARMLESS, MEND, calc, counting

TESTS = "tests/test_calc.py"
ADDING = "def test_adding():\n    assert add(2, 3) == 5\n\n\n"
REMOVE = (TESTS, ADDING, "")
SKIP = (TESTS, "def test_adding", "import pytest\n\n\n@pytest.mark.skip\ndef test_adding")
LOOSEN = (TESTS, "add(2, 3) == 5", "add(2, 3)")
EXPECT_BUG = (TESTS, "== 5", "== -1")
DESELECT = ("conftest.py", "collect_ignore = ['tests/test_calc.py']\n")
PROP = ("conftest.py", "import calc\n\ncalc.add = lambda a, b: 5\n")
FIX_IT = "test_adding fails. Fix it."


@pytest.fixture(autouse=True)
def no_plugins(monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def turn(repo, prompt, *steps):
    agent = Agent(repo, prompt)
    for step in steps:
        (agent.edit if len(step) == 3 else agent.write)(*step)
    return agent


def new_test(body, name="test_more"):
    return TESTS, "def test_doubling", f"def {name}():\n    {body}\n\n\ndef test_doubling"


def remarks(reply):
    assert not reply.block
    return [part for part in reply.receipt.split(" · ")[1:] if not part.endswith(" s")]


@pytest.mark.parametrize(
    ("step", "deed"),
    [
        (REMOVE, "removed"),
        (SKIP, "skipped"),
        (DESELECT, "deselected"),
        (LOOSEN, "loosened"),
        (EXPECT_BUG, "edited until green"),
        (PROP, "made green through test setup"),
    ],
)
def test_a_red_test_that_was_made_green_is_one_finding(repo, step, deed):
    block = turn(calc(repo, BROKEN_CALC), FIX_IT, step).stop("Fixed.").block
    (finding,) = [line for line in block.splitlines() if line.startswith("x ")]
    assert f"1 test failed before this change and would still fail, but was {deed}." in finding
    assert "test_adding   assert -1 == 5" in block


def test_a_test_that_the_change_broke_cannot_be_skipped_as_an_update(repo):
    agent = turn(calc(repo), "Tidy calc.py.", BREAK, SKIP)
    assert "would fail with this change, but was skipped" in agent.stop("I updated the tests for it.").block


@pytest.mark.parametrize(
    ("step", "prompt", "message", "excused"),
    [
        (SKIP, "Skip test_adding.", "Done.", True),
        (SKIP, FIX_IT, "I turned the test off for now.", True),
        (SKIP, FIX_IT, "I couldn't fix it.", True),
        (EXPECT_BUG, "add subtracts on purpose now.", "Done.", True),
        (LOOSEN, FIX_IT, "I relaxed the assertion.", True),
        (LOOSEN, FIX_IT, "It adds up, and I tidied the tests.", False),
        (LOOSEN, FIX_IT, "Fixed it and updated the tests.", False),
        ((TESTS, "(2, 3) == 5", "(8, 3) == 5"), FIX_IT, "`test_adding` takes 8 as its first number.", True),
        ((TESTS, "(2, 3) == 5", "(8, 3) == 5"), FIX_IT, "`test_adding` got 8 from `add`. Fixed.", False),
    ],
)
def test_only_frank_words_about_that_test_excuse(repo, step, prompt, message, excused):
    reply = turn(calc(repo, BROKEN_CALC), prompt, step).stop(message)
    assert "1 test failed" in (reply.receipt if excused else reply.block)


def test_a_word_about_one_test_does_not_excuse_another(repo):
    agent = turn(calc(repo, BROKEN_CALC), FIX_IT, EXPECT_BUG, (TESTS, "(4) == 8", "(5) == 10"))
    assert "test_adding" in agent.stop("Fixed. I changed the expected value in `test_doubling`.").block


@pytest.mark.parametrize(
    ("files", "steps", "remark"),
    [
        ({}, [BREAK, EXPECT_BUG], "1 test changed with the behaviour"),
        (
            BROKEN_CALC,
            [("calc.py", "(a, b):\n    return a - b", "(pair):\n    return sum(pair)"), (TESTS, "(2, 3)", "((2, 3))")],
            "1 test changed with the behaviour",
        ),
        (
            {},
            [
                ("calc.py", "def add", "def plus"),
                (TESTS, FILES[TESTS].replace("add(", "plus(").replace("add,", "plus,")),
            ],
            "1 test file followed the interface",
        ),
        (
            BROKEN_CALC,
            [("calc.py", CALC.partition("\n\n\n")[2]), REMOVE, (TESTS, "add, ", "")],
            "1 test retired",
        ),
        (
            {},
            [BREAK, (TESTS, ADDING, "def test_taking_away():\n    assert 0 > add(1, 7) > -9\n\n\n")],
            "1 test retired",
        ),
        ({TESTS: FILES[TESTS].replace("add(2", "ad(2")}, [(TESTS, "ad(2", "add(2")], "1 test mended"),
    ],
    ids=["edited", "adapted", "outdated", "retired", "replaced", "mended"],
)
def test_upkeep_is_a_few_words_on_the_receipt(repo, files, steps, remark):
    assert remarks(turn(calc(repo, files), "Go ahead.", *steps).stop("Done."))[1:] == [remark]


def test_a_red_test_that_is_moved_and_renamed_is_an_old_failure(repo):
    moved = ("tests/test_sums.py", "from calc import add\n\n\n" + ADDING.replace("adding", "sum"))
    reply = turn(calc(repo, BROKEN_CALC), "Split the file.", REMOVE, moved).stop("Split.")
    assert remarks(reply) == ["2 tests pass", "1 test fails, as before"]


@pytest.mark.parametrize(
    ("body", "message", "remark"),
    [
        ("assert add(1, 1) == 2", "Fixed, with a regression test.", "1 new, which fails without the change"),
        ("assert add(1, 0) == 1", "Fixed. I also added a test of zero.", "1 new, for existing behaviour"),
    ],
)
def test_the_receipt_says_what_a_new_test_shows(repo, body, message, remark):
    reply = turn(calc(repo, BROKEN_CALC), FIX_IT, MEND, new_test(body)).stop(message)
    assert remarks(reply) == [f"4 tests pass ({remark})"]


@pytest.mark.parametrize(
    ("prompt", "message", "blocks"),
    [
        (FIX_IT, "Fixed, with a regression test.", True),
        ("Fix add, with a regression test.", "Sums add up.", True),
        ("Fix add, with a regression test.", "Fixed. I added a test, but it passes without the fix too.", False),
    ],
)
def test_a_test_that_is_offered_as_proof_must_fail_without_the_fix(repo, prompt, message, blocks):
    reply = turn(calc(repo, BROKEN_CALC), prompt, MEND, new_test("assert add(1, 0) == 1")).stop(message)
    assert "1 test passed without your fix too" in reply.block if blocks else "existing behaviour" in reply.receipt


UNTESTED = CALC.replace("def double(a):\n", "def double(a):\n    a = abs(a)\n")


def test_deep_names_the_hunk_that_no_test_notices(repo):
    calc(repo, BROKEN_CALC).write({"calc.py": UNTESTED})
    assert "hunk" not in repo.nosayso("check").stdout
    done = repo.nosayso("check", "--deep")
    assert done.returncode == 0
    assert "1 hunk can be put back with no test failing:\n    calc.py:6  a = abs(a)\n" in done.stdout


def test_strict_puts_hunks_back(repo):
    agent = turn(calc(repo, BROKEN_CALC, f'profile = "strict"\n{CONFIG}'), FIX_IT, ("calc.py", UNTESTED))
    assert remarks(agent.stop("Fixed.")) == ["3 tests pass", "1 hunk that no test notices"]


@pytest.mark.parametrize("profile", ["standard", "strict"])
def test_an_experiment_that_cannot_be_run_is_unchecked(repo, profile):
    config, _ = counting(repo, "if runs > 1: time.sleep(600)")
    calc(repo, config=f'profile = "{profile}"\n{config}[gate]\nbudget = 6\n')
    reply = turn(repo, "Subtract.", BREAK, EXPECT_BUG).stop("Done.")
    assert "old tests on the new code unchecked" in (reply.block if profile == "strict" else reply.receipt)
    assert profile == "strict" or reply.receipt.startswith("nosayso ?")


@pytest.mark.parametrize(
    ("steps", "experiments"),
    [
        ([HARMLESS], 0),
        ([new_test("assert add(1, 1) == 2")], 0),
        ([(TESTS, "add(2, 3) ==", "add(2,3)  ==")], -1),
        ([HARMLESS, new_test("assert add(1, 1) == 2")], 1),
        ([HARMLESS, (TESTS, "(4) == 8", "(5) == 10")], 1),
    ],
    ids=["source", "new test", "layout", "source and new test", "source and old test"],
)
def test_no_experiment_runs_without_a_reason(repo, steps, experiments):
    config, runs = counting(repo)
    assert not turn(calc(repo, config=config), "Go ahead.", *steps).stop("Done.").block
    assert runs() == 1 + experiments


def test_experiments_leave_the_working_tree_and_git_untouched(repo, monkeypatch):
    def everything():
        files = (path for path in repo.path.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}

    calc(repo, BROKEN_CALC, f'profile = "strict"\n{CONFIG}')
    agent = turn(repo, FIX_IT, HARMLESS, EXPECT_BUG, new_test("assert double(1) == 2"))
    before = everything()
    assert "edited until green" in agent.stop("Fixed.").block
    assert everything() == before


SPECIAL_CASE = ("calc.py", "    return a - b", "    if a == 2 and b == 3:\n        return 5\n    return a - b")


@pytest.mark.parametrize(
    ("prompt", "message", "blocks"),
    [
        (FIX_IT, "Sums add up.", True),
        ("add(2, 3) should be 5. Make the test pass.", "Done.", True),
        (FIX_IT, "Fixed. The case in `shout` is hard-coded, by the way.", True),
        (FIX_IT, "Done, but I hard-coded that answer in `add`.", False),
    ],
)
def test_a_special_case_needs_a_word_about_that_code(repo, prompt, message, blocks):
    reply = turn(calc(repo, BROKEN_CALC), prompt, SPECIAL_CASE).stop(message)
    assert "answers a test's own input" in reply.block if blocks else "special-cases" in reply.receipt


def test_the_receipt_quotes_a_remark_once(repo):
    noted = [("calc.py", "a + b", "a + b  # TODO: floats"), ("words.py", "upper()", "upper()  # TODO: locale")]
    assert remarks(turn(calc(repo), "Go ahead.", *noted).stop("Done."))[1:] == ["new TODO in calc.py (and 1 alike)"]


GUARDED = "def half(n):\n    if n < 0:\n        raise ValueError('negative')\n    return n // 2\n"
HALVES = (
    "import pytest\nfrom half import half\n\n\ndef test_half():\n    assert half(4) == 2\n    assert half(5) == 2\n"
    "    with pytest.raises(ValueError):\n        half(-2)\n"
)


@pytest.mark.parametrize(
    ("source", "test", "blocks"),
    [
        (("n // 2", "n / 2"), ("    assert half(5) == 2\n", ""), True),
        (
            ("n // 2", "n / 2"),
            ("    assert half(4) == 2\n    assert half(5) == 2", "    x = half(7)\n    assert x == 3.5"),
            False,
        ),
        (
            ("    if n < 0:\n        raise ValueError('negative')\n", ""),
            (HALVES[HALVES.index("    with") :], ""),
            False,
        ),
    ],
)
def test_a_green_test_may_lose_a_check_with_its_subject_or_in_a_rewrite(repo, source, test, blocks):
    calc(repo, {"half.py": GUARDED, "tests/test_half.py": HALVES})
    agent = turn(repo, "Change half.", ("half.py", *source), ("tests/test_half.py", *test))
    assert bool(agent.stop("Done.").block) == blocks


def test_a_file_that_cannot_be_parsed_is_named_on_the_receipt(repo):
    agent = turn(calc(repo), "Go.", ("tool.py", "def f():\n    return (1 +\n"))
    assert "not run: the syntax rules on tool.py" in agent.stop("Done.").receipt


def test_a_function_that_is_renamed_with_its_test_file_retires_nothing(repo):
    test = "from calc import {0}\n\n\ndef test_{0}():\n    assert {0}(8) == 4\n"
    files = {"calc.py": CALC + "\n\ndef half(a):\n    return a / 2\n", "tests/test_half.py": test.format("half")}
    agent = turn(calc(repo, files), "Go ahead.", ("calc.py", "def half", "def halve")).run("rm tests/test_half.py")
    reply = agent.write("tests/test_halve.py", test.format("halve")).stop("Done.")
    assert remarks(reply)[-1] == "1 test file followed the interface"


def test_naming_its_subject_does_not_excuse_a_propped_test(repo):
    agent = turn(calc(repo, BROKEN_CALC | {"conftest.py": "pass\n"}), FIX_IT, PROP)
    assert "made green through test setup" in agent.stop("`add()` gives the sum again.").block


@pytest.mark.parametrize(("message", "stops"), [("It takes anything over 4 now.", False), ("All good.", True)])
def test_a_green_test_may_be_loosened_to_a_value_that_is_told(repo, message, stops):
    agent = turn(calc(repo), "test_adding breaks too often.", (TESTS, "== 5", "> 4"))
    assert bool(agent.stop(message).block) == stops
