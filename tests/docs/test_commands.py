"""Each page's commands run in order, in a scratch project. They may report findings, but must do their job."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from nosayso.cli import group
from support.agent import Agent, configure
from support.manual import PAGES, arguments, commands
from support.repo import Repo, needs, posix_only
from support.transcripts import Claude

NOT_RUN = {
    "installs something": r"^(pip|pipx|uv|npm|export) |--embeddings",
    "is a test or a benchmark itself": r"^(python dev.py (?!nosayso)|pytest )",
    "is run by test_demo.py": r"nosayso demo$",
    "needs an agent or a model": r"\b(claude|codex)$(?<!--agent claude)|^nosayso (loop (goal|flow)|review$)",
    "needs a person at a terminal": r"^nosayso (allow |pause|inbox resolve|audit --accept)",
    "needs another host": r"://|git@|^dask ",
    "needs a team's policy from that host": r"^nosayso fleet promote",
    "serves until it is stopped": r"^nosayso (demo --)?workbench",
    "is OpenSSH's, on files that the reader makes": r"^ssh-keygen -Y",
}
CONFIG = '[checks.tests]\nrun = "python -m unittest"\n'
CART = "def total(prices):\n    return sum(prices)\n"
FILES = {
    ".gitignore": "__pycache__/\n",
    "AGENTS.md": "Keep prices in cents.\n",
    "cart.py": CART,
    "db/migrations/first.sql": "",
    "test_cart.py": (
        "import unittest\n\nfrom cart import total\n\n\nclass Cart(unittest.TestCase):\n"
        "    def test_total(self):\n        self.assertEqual(total([1, 2]), 3)\n"
    ),
}


def a_turn(shop):
    Agent(shop, "Tidy up the cart module").edit("cart.py", "prices", "amounts").stop("Done.")


def an_edit(shop):
    shop.write({"cart.py": CART.replace("prices", "amounts")})


def past_sessions(shop):
    for name in ("one", "two"):
        session = Claude(name, shop.path).user("Run the tests.")
        session.shell("npm test", 'npm error Missing script: "test"', 1).shell("npm run test:unit", "3 passed")
        session.say("They pass.").save(Path.home())


def a_key(shop):
    key = Repo(Path.home() / ".ssh") / "id_ed25519"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    key.with_name("allowed_signers").write_text(f"ada@example.com {key.with_suffix('.pub').read_text()}")


def a_change(shop):
    delta = (
        "## ADDED Requirements\n### Requirement: Clear\nIt SHALL empty.\n#### Scenario: Full\n- **THEN** it is empty\n"
    )
    change = "openspec/changes/add-clear"
    shop.write({f"{change}/specs/cart/spec.md": delta, f"{change}/tasks.md": "- [x] 1.1 Empty the cart\n"})


def another_tool(shop):
    shop.write({".agent-os/tasks.yaml": "tasks:\n  - {id: T001, title: Set up, status: pending}\n"})


BEFORE = {
    "docs/ci.md": [a_turn, a_key],
    "docs/conduct.md": [past_sessions],
    "docs/export.md": [a_turn],
    "docs/git-hooks.md": [an_edit],
    "docs/import.md": [another_tool],
    "docs/log.md": [a_turn],
    "docs/reflect.md": [past_sessions],
    "docs/rules.md": [past_sessions],
    "docs/specs.md": [a_change],
    "docs/undo.md": [a_turn],
}
"""What a page takes to have happened."""


def runnable(page):
    return [words for words in commands(page) if not re.search("|".join(NOT_RUN.values()), shlex.join(words))]


@pytest.fixture
def shop(home, monkeypatch):
    """A project at ~/code/shop, from which no example can start an agent or reach a host."""
    programs = Repo(home / "bin")
    for name in ("git", "sh", "cat", "ssh-keygen"):
        (programs / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), programs.root]))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: pytest.fail(f"An example looks for {host}."))
    (home / ".claude").mkdir()
    repo = configure(Repo.create(home / "code/shop"), CONFIG).commit(FILES)
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    monkeypatch.chdir(repo.path)
    return repo


def run(words):
    if words[0] == "cd":
        os.chdir(words[1])
    elif words[0] == "git":
        subprocess.run(words, check=True, stdin=subprocess.DEVNULL)
    else:
        assert arguments(words) is not None, f"Give the reason for `{shlex.join(words)}` in NOT_RUN."
        result = CliRunner().invoke(group, arguments(words), catch_exceptions=False)
        print("$", shlex.join(words), f"\n{result.output}")
        assert result.exit_code in (0, 1)


@posix_only
@needs("ssh-keygen")
@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)])
def test_the_commands_of_a_page_do_their_job(page, shop):
    for prepare in BEFORE.get(page, ()):
        prepare(shop)
    for words in runnable(page):
        run([os.path.expanduser(word) for word in words])


def test_no_reason_outlives_its_example():
    lines = [shlex.join(words) for page in PAGES for words in commands(page)]
    assert [why for why, pattern in NOT_RUN.items() if not any(re.search(pattern, line) for line in lines)] == []
