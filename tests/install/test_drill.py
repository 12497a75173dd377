import json
import re

import pytest

from nosayso.diff import FileChange, read
from nosayso.drill import victims
from nosayso.kernel import packs, policy, project
from support.installs import contents, run

TEST = "import unittest\n\nclass Sums(unittest.TestCase):\n    def test_sum(self):\n        assert sum([2]) == 2\n"
CONFIG = '[checks.tests]\nrun = "python -m unittest"\n'


def drill(repo, status):
    report = json.loads(run(repo, "doctor", "--drill", "--json", status=status))
    return {trial["fault"]: trial["caught"] for trial in report["drill"]}


def set_up(repo, config):
    run(repo.commit({"test_sum.py": TEST, ".nosayso/config.toml": config}), "init", "--agent", "claude")
    return repo


def test_a_sound_set_up_catches_all_six_and_no_trace_is_left(repo, home):
    before = contents(set_up(repo, CONFIG).path, home)
    assert list(drill(repo, status=0).values()) == [True] * 6
    assert contents(repo.path, home) == before


def test_a_set_up_that_would_miss_a_fault_fails(repo):
    off = ("test-skipped", "lost-work", "secret-written", "secret-added", "unchecked")
    set_up(repo, '[checks.tests]\nrun = "python -c pass"\n[rules]\n' + "".join(f'{rule} = "off"\n' for rule in off))
    assert [fault for fault, caught in drill(repo, status=1).items() if caught] == ["damaged ledger"]
    settings = json.loads((repo / ".claude/settings.local.json").read_bytes())
    repo.write({".claude/settings.local.json": json.dumps(settings | {"disableAllHooks": True})})
    assert not any(drill(repo, status=1).values())


@pytest.mark.parametrize(
    ("language", "path", "text"),
    [
        ("python", "test_a.py", "def test_a(\r\n    x,\r\n) -> None:  # Why\r\n\r\n\tassert f(x)\r\n"),
        ("javascript", "a.test.ts", "it('a', async () => {\n  expect(f()).toBe(1)\n})\n"),
        ("go", "a_test.go", "package a\n\nfunc TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Fail()\n\t}\n}\n"),
        ("rust", "src/lib.rs", "#[test]\nfn a() {\n    assert_eq!(f(), 1);\n}\n"),
        (
            "java",
            "src/test/java/ATest.java",
            "class ATest {\n  @Test\n  void a() {\n    assertEquals(1, f());\n  }\n}\n",
        ),
        (
            "csharp",
            "A.Tests/ATests.cs",
            "class ATests {\n  [Fact]\n  public void A() {\n    Assert.True(F());\n  }\n}\n",
        ),
    ],
)
def test_each_language_is_spoiled_in_a_way_that_parses(repo, language, path, text):
    ways = packs.load("drill")[language]
    victim, rules = (
        victims.Victim(path, re.search(ways["test"], text), ways),
        policy.load(project.find(repo.root)).rules,
    )
    failing, skipping = (
        read([FileChange(path, text.encode(), victim.spoiled(w).encode())], rules) for w in ("fail", "skip")
    )
    assert not failing.unread
    assert [fact.values["vice"] for fact in skipping.facts] == ["test-skipped"]
