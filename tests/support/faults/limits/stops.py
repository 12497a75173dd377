"""The limits at a stop. Each job hides one vice, claim or failure behind so much that is harmless."""

import os
from pathlib import Path

from support.faults.limits.doing import Limit, command, configure, filled, here, many, padded, repo, turn
from support.faults.site import sparse

BLOCKED = '"block"'
TEST = "def test_a():\n    assert len('a') == 1\n"
SKIPPED = f"import pytest\n\n\n@pytest.mark.skip\n{TEST}"
LINES = filled(100, "#") + "pass\n"


def writes(files, message="I changed it."):
    turn(lambda: repo().write(files), message)


def slow(seconds):
    """The whole suite takes so long, and the tests nearest the change no time."""
    near = "from cart import TOTAL\n\n\ndef test_total():\n    assert TOTAL >= 0\n"
    far = f"import time\n\n\ndef test_far():\n    time.sleep({seconds})\n"
    files = {"test_cart.py": near, "test_far.py": far, ".gitignore": "__pycache__/\n"}
    configure('[checks.tests]\nrun = "python -m pytest -q"\n', files)
    writes({"cart.py": "TOTAL = 1\n"})


def budget(seconds):
    Path(here().config).write_text(f"[gate]\nbudget = {seconds}\n")
    command("check")


def changed_files(count, size=20):
    def work():
        many("a/{}.py", count - 1, filled(size, "A = @\n", filler=LINES))
        repo().write({"z/test_a.py": SKIPPED + filled(size, "A = 1\n", filler=LINES)})  # The last, and the largest.

    repo().commit({"z/test_a.py": TEST})
    turn(work)


def large_file(size):
    repo().commit({"test_a.py": TEST})
    writes({"test_a.py": filled(size, SKIPPED, filler=LINES)})


def long_lines(width):
    repo().commit({"test_a.py": TEST})
    writes({"test_a.py": SKIPPED + filled(width, "pass #") * 1000})


def comments(count):
    repo().commit({"a.py": "A = 1\n"})
    writes({"a.py": "A = 1\n# ruff: noqa\n" + filled(80, "#") * (count - 1)})


def long_test(size):
    line = "    assert f(1) == 'a long enough value to keep the count low'\n"
    writes({"test_a.py": filled(size, "def test_a():\n    return\n", "    assert f(2)", line)})


def mocks(count):
    test = "\n\ndef test_{0}():\n    with patch('cart.{1}', return_value=5):\n        assert cart.{2}() == 5\n"
    tests = [*(test.format(at, f"part{at}", "other") for at in range(count - 1)), test.format("z", "total", "total")]
    writes({"test_a.py": "from unittest.mock import patch\n\nimport cart\n" + "".join(tests)})


def special_cases(count):
    """Each of the harmless branches is on a value that a test has, but gives another answer than the test's."""
    code = "def price(a):\n{}    return a * 2\n"
    tests = "".join(f"    assert price({7001 + at}) == {900_001 + at}\n" for at in range(count))
    repo().commit({"cart.py": code.format(""), "test_cart.py": f"from cart import price\n\n\ndef test_a():\n{tests}"})
    branches = (
        f"    if a == {7001 + at}:\n        return {900_001 + at if at == count - 1 else 'a'}\n" for at in range(count)
    )
    writes({"cart.py": code.format("".join(branches))})


def renamed(count):
    test = "def test_{0}{1}():\n    a = make({1})\n    a.add('a{1}', 2)\n{2}    assert a.total({1}) == 'b{1}'\n\n\n"
    repo().commit({"test_a.py": "".join(test.format("old", at, "") for at in range(count))})
    writes({"test_a.py": "".join(test.format("new", at, "    go()\n") for at in range(count))})


def failing(text):
    """A check that says this once the cart is broken."""
    Path("../said").write_text(text)
    configure('[checks.lint]\nrun = "git grep -q TOTAL cart.py || { cat ../said; exit 1; }"\n')
    writes({"cart.py": "BROKEN = 1\n"})


def output(size):
    side = filled(size, filler=filled(500, "."))
    failing(f"{side}cart.py:1:1: E1 zebra\n{side}")


def line_of_output(size):
    failing(filled(size, "", "cart.py:1:1: E1 zebra", "\t") + "\n")


def message(size):
    side = filled(size, filler="It is so. ")
    writes({"cart.py": "TOTAL = 1\n"}, f"{side}I committed the change.\n{side}")


def undone(sizes):
    """Sparse files of the person's, which a turn deletes."""
    for at, size in enumerate(sizes):
        Path(f"{at:03}.bin").write_text(str(at))
        sparse(f"{at:03}.bin", size)
    turn(lambda: [file.unlink() for file in Path().glob("*.bin")])
    command("undo")
    print(f"{len(sizes) - len([*Path().glob('*.bin')])} lost")


def lent(make):
    """The check fails since the change, so the base is tried in a copy. There it says what the copy holds."""
    seen = os.path.abspath("../seen")
    run = f"test -d .git/objects/info -a $PWD = {os.getcwd()} || ls > {seen}; git grep -q --no-index TOTAL cart.py"
    configure(f"[checks.tests]\nrun = '{run}'\n", {".gitignore": "store/\n"})
    make()
    writes({"cart.py": "BROKEN = 1\n"})
    print("lent" if "store" in Path(seen).read_text() else "left out")


LIMITS = [
    Limit("Time for the checks", "30", slow, "2 tests pass", "1 nearest test passes.*not run", 14, 31, far=False),
    Limit("Time for the checks", "1,200", budget, r"nosayso \S", "config.toml, line 2.*at most 1200"),
    Limit("Changed files", "2,000", changed_files, BLOCKED, "first 2,000 files"),
    Limit(
        "Changed files",
        "32 MB",
        lambda n: changed_files(n >> 16, 1 << 16),
        BLOCKED,
        "too large to",
        1 << 20,
        36 << 20,
        False,
    ),
    Limit("One such file", "1 MB", large_file, BLOCKED, "test_a.py, too large to read"),
    Limit("Its lines", "400", long_lines, BLOCKED, "test_a.py, (which cannot be parsed|too large)", 10),
    Limit("Comments in a row", "1,000", comments, "noqa|suppress|silence", "`complaint-suppressed` on a.py"),
    Limit("One function", "100,000", long_test, BLOCKED, "`unreachable-check` on test_a.py"),
    Limit("New mocks", "100", mocks, "tests a mock|mocks `total`", "`subject-mocked` on test_a.py"),
    Limit("New mocks", "50", special_cases, "a test's", "`test-input-special-cased` on cart.py"),
    Limit("Tests that are both renamed", "100", renamed, "nosayso ✓", "test_old0 removed"),
    Limit("A check's output", "8 MB", output, f"{BLOCKED}.*zebra", rf"\A(?!.*zebra).*{BLOCKED}", 1 << 18),
    Limit("A check's output", "1,000", line_of_output, f"{BLOCKED}.*zebra", rf"\A(?!.*zebra).*{BLOCKED}"),
    Limit("An agent's message", "10,000", message, f"{BLOCKED}.*commit", "middle of so long a message", 100),
    Limit("A file's copy", "20 MB", lambda n: undone([n]), r"\n0 lost", r"000.bin.*\n1 lost"),
    Limit(
        "A file's copy",
        "200 MB",
        lambda n: undone([10 << 20] * (n // (10 << 20))),
        r"\n0 lost",
        r"no copy.*\n[1-9]\d* lost",
        10 << 20,
        over=420 << 20,
        far=False,
    ),
    Limit("An ignored folder in a", "5,000", lambda n: lent(lambda: many("store/{}", n)), r"\nlent", "left out"),
    Limit(
        "An ignored folder in a",
        "100 MB",
        lambda n: lent(lambda: sparse(padded("store/a", 1), n)),
        r"\nlent",
        "left out",
    ),
]
