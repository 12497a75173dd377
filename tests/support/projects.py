"""A small Python project, and the edits that the gate's tests make to it."""

from support.agent import configure

CALC = "def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return a * 2\n"
WORDS = "def shout(text):\n    return text.upper()\n"
FILES = {
    ".gitignore": "__pycache__/\n",
    "README.md": "# Calc\n",
    "calc.py": CALC,
    "words.py": WORDS,
    "tests/test_calc.py": (
        "from calc import add, double\n\n\ndef test_adding():\n    assert add(2, 3) == 5\n\n\n"
        "def test_doubling():\n    assert double(4) == 8\n"
    ),
    "tests/test_words.py": "from words import shout\n\n\ndef test_shouting():\n    assert shout('a') == 'A'\n",
}
PYTEST = "python -m pytest -q"
CONFIG = f'[checks.tests]\nrun = "{PYTEST}"\n'
BREAK = ("calc.py", "a + b", "a - b")
MEND = ("calc.py", "a - b", "a + b")
HARMLESS = ("calc.py", "a * 2", "a + a")
BROKEN_CALC = {"calc.py": CALC.replace("a + b", "a - b")}
BROKEN_WORDS = {"words.py": WORDS.replace("upper", "lower")}


def calc(repo, files=None, config=CONFIG):
    """Three tests, which pass unless `files` breaks them."""
    return configure(repo, config).commit(FILES | (files or {}))


def counting(repo, before="", name="runs"):
    """A check that runs the tests after some Python, and a function that says how often it has been run."""
    log = repo.path.parent / name
    log.touch()
    script = (
        f"import os, sys, time, pytest\nwith open({str(log)!r}, 'a') as log:\n    log.write('x')\n"
        f"runs = os.path.getsize({str(log)!r})\n{before}\n"
        "sys.exit(pytest.main(['-q', *sys.argv[1:]]))\n"
    )
    repo.write({"run_tests.py": script})
    return '[checks.tests]\nrun = "python run_tests.py"\nrunner = "pytest"\n', lambda: log.stat().st_size


def with_remote(repo):
    repo.git("clone", "-q", "--bare", ".", "../origin.git")
    repo.git("remote", "add", "origin", str(repo.path.parent / "origin.git"))
    repo.git("push", "-qu", "origin", "main")
    return repo
