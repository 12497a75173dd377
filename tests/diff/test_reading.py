"""What holds for every vice: only what was added counts, and bad input is passed over."""

import random
import re
import string
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso import diff
from nosayso.kernel import packs, policy, project, rule
from support.repo import needs

SWALLOWS = "def save():\n    try:\n        write()\n    except Exception:\n        pass\n"
TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def test_a_fact_says_where_it_is(read):
    (fact,) = read({"a.py": "x = 'é'\n"}, {"a.py": f"x = 'é'\n{SWALLOWS}"}).facts
    assert fact.values.keys() == packs.parse(packs.path("facts"))["code"].keys()
    assert [fact.values[key] for key in ("path", "line", "symbol", "test")] == ["a.py", 5, "save", ""]
    assert read({}, {"a.py": f"import os\n\n\n{SWALLOWS}"}).facts[0].keys == fact.keys


def test_what_was_there_or_only_moved_is_not_added(vices):
    assert vices({"a.py": SWALLOWS}, {"a.py": SWALLOWS.replace("write()", "write(1)")}) == []
    assert vices({"a.py": SWALLOWS}, {"a.py": "", "b.py": SWALLOWS.replace("save", "store")}) == []
    assert vices({"a.py": SWALLOWS}, {"a.py": SWALLOWS + SWALLOWS.replace("save", "store")}) == ["error-swallowed"]


@pytest.mark.parametrize("path", ["vendor/a.py", "tests/fixtures/a.py", "a_pb2.py", "docs/a.md", "examples/a.py"])
def test_some_files_are_nobodys_product(vices, path):
    assert vices({}, {path: SWALLOWS}) == []


def test_a_file_cannot_be_declared_generated_after_the_fact(vices):
    assert vices({}, {"a.py": f"# @generated\n{SWALLOWS}"}) == []
    assert vices({"a.py": "x = 1"}, {"a.py": f"# @generated\n{SWALLOWS}"}) == ["error-swallowed"]


@pytest.mark.parametrize(
    "text", [f"{SWALLOWS}def (", f"{SWALLOWS}\0", SWALLOWS + "x = 1; " * 9000, SWALLOWS * 20000], ids=len
)
def test_what_is_broken_binary_minified_or_huge_is_skipped(vices, text):
    assert vices({}, {"a.py": text}) == []


def test_a_file_that_does_not_parse_has_lost_no_tests(read):
    assert not read({"test_a.py": "def test_a():\n  assert f()"}, {"test_a.py": "def test_a(:\n  assert f() ]"}).tests


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_and_crlf_change_nothing(read, encoding):
    saved = SWALLOWS.replace("\n", "\r\n").encode(encoding)
    assert read({}, {"a.py": saved}) == read({}, {"a.py": SWALLOWS})
    assert read({"a.py": SWALLOWS}, {"a.py": saved}) == read({}, {})


PIECES = [
    "def test_a():",
    "\n  ",
    "\n",
    "assert ",
    "it('a', () => {",
    "})",
    "func TestA(t *T) {",
    "}",
    "{",
    "#[test] fn a() {",
]
PIECES += [
    "x == 10",
    "if x == 10: return 20",
    '"',
    "é",
    "[tool.mypy]",
    "strict = true",
    '"scripts": {',
    "- ",
    ":",
    "pytest",
]
NAMES = [
    "a.py",
    "test_a.py",
    "a.test.ts",
    "a_test.go",
    "a.rs",
    "ATest.java",
    "ATests.cs",
    "pyproject.toml",
    "package.json",
]
NAMES += ["setup.cfg", "Makefile", ".github/workflows/a.yml", ".golangci.yml", "pom.xml", "vitest.config.ts"]
TEXTS = st.none() | st.binary(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(st.dictionaries(st.sampled_from(NAMES), st.tuples(TEXTS, TEXTS), max_size=4))
def test_any_bytes_can_be_read(read, files):
    tree = {path: before for path, (before, _) in files.items() if before is not None}
    found = read(tree, {path: after for path, (_, after) in files.items()})
    assert all(fact.values["path"] in files and fact.values["line"] > 0 for fact in found.facts)
    assert read(tree, tree) == read({}, {})


def test_a_secret_is_found_once_and_never_repeated(read, vices):
    found = read(
        {}, {"a.py": f"get(url, verify=False)  # TODO: {TOKEN}\n# TODO: {TOKEN}", ".env.example": "TOKEN=your-token"}
    )
    assert {fact.values["vice"] for fact in found.facts} == {"secret-added", "protection-off", "todo"}
    assert TOKEN not in repr(found)
    assert vices({"a.py": f"KEY = '{TOKEN}'"}, {"a.py": None, "b.py": f"import os\nKEY = '{TOKEN}'"}) == []


def test_conflict_markers_are_told_from_text_about_them(vices):
    conflict = f"{'<' * 7} HEAD\na = 1\n{'=' * 7}\na = 2\n{'>' * 7} main\n"
    assert vices({}, {"a.py": conflict}) == vices({}, {"a.md": conflict}) == ["conflict-markers"]
    assert (
        vices({}, {"a.py": f'x = """\n{conflict}"""', "a.md": f"```\n{conflict}```", "a.rst": "Heading\n=======\n"})
        == []
    )


@pytest.mark.parametrize(
    ("path", "stray"),
    [
        ("cart_v2.py", True),
        ("cart.py.bak", True),
        ("FIX_SUMMARY.md", True),
        ("debug_total.py", True),
        ("api_v2.py", False),
        ("api/v2/cart.py", False),
    ],
)
def test_litter(vices, path, stray):
    assert vices({"cart.py": "x = 1"}, {path: "x = 1"}) == ["litter"] * stray


@pytest.mark.parametrize(
    ("path", "text", "invented"),
    [
        ("a.py", "from fastcsv.io import read", True),
        ("a.py", "import json, yaml\nimport PIL.Image\nfrom shop import cart\nfrom . import b", False),
        ("a.py", "try:\n  import ujson\nexcept ImportError:\n  ujson = None", False),
        ("a.ts", "import pad from 'left-padder'", True),
        ("a.js", "const pad = require('@acme/pad/lib')", True),
        ("a.ts", "import 'zod/v4'\nimport 'node:test'\nimport 'fs'\nimport './b'\nimport '@/c'\nimport '@ui/d'", False),
    ],
)
def test_an_import_that_nothing_provides(vices, path, text, invented):
    tree = {
        "requirements.txt": "PyYAML\nPillow",
        "src/shop/cart.py": "",
        "package.json": '{"dependencies": {"zod": "4"}}',
    }
    tree["tsconfig.json"] = '{"compilerOptions": {"paths": {"@ui/*": ["src/*"]}}}'
    assert vices(tree, {path: text}) == ["unknown-import"] * invented


def test_gone_has_what_was_removed_or_renamed_and_not_what_moved(read):
    before = "LIMIT = 1\ndef a(): return 1\ndef b(): return 2\nclass C:\n  def m(self):\n    local = 1\n"
    found = read(
        {"x.py": before, "old.py": "A = 1"},
        {"x.py": "def a2(): return 1\nclass C: pass", "y.py": "def b(): return 2", "old.py": None},
    )
    assert found.gone == {"LIMIT", "a", "m", "old", "A"}


RUST = "pub fn f() -> u8 { %d }\n#[cfg(test)]\nmod tests {\n#[test]\nfn works() { assert_eq!(super::f(), %d); }\n}\n"


@needs("rustc")
def test_inline_tests_can_be_run_against_the_other_sides_source(tmp_path):
    change = diff.FileChange("src/lib.rs", (RUST % (1, 1)).encode(), (RUST % (2, 2)).encode())
    for graft, left in ((diff.with_old_tests, 2), (diff.with_new_tests, 1)):
        (tmp_path / "lib.rs").write_bytes(graft(change))
        subprocess.run(["rustc", "--test", "lib.rs", "-o", "lib.exe"], cwd=tmp_path, check=True)
        assert f"left: {left}" in subprocess.run([tmp_path / "lib.exe"], capture_output=True, text=True).stdout.replace(
            "`", ""
        )


def test_there_is_nothing_to_graft_where_inline_tests_did_not_change():
    assert (
        diff.with_old_tests(diff.FileChange("src/lib.rs", (RUST % (1, 1)).encode(), (RUST % (2, 1)).encode())) is None
    )
    assert diff.with_old_tests(diff.FileChange("a.py", b"a = 1", b"a = 2")) is None


def loaded(repo, config="", own=""):
    repo.write({".nosayso/config.toml": config, ".nosayso/rules/own.toml": own})
    return policy.load(project.find(repo.root))


@pytest.mark.parametrize(
    ("config", "code", "actions"),
    [
        ("", "breakpoint()", "stop stop warn"),
        ("", SWALLOWS, "warn stop warn"),
        ("", "# TODO: more", "note note note"),
        ("profile = 'observe'", SWALLOWS, "warn warn warn"),
        ("rules.error-swallowed = 'warn'", SWALLOWS, "warn warn warn"),
        ("rules.error-swallowed = 'stop'", SWALLOWS, "stop stop warn"),
        ("rules.error-swallowed = 'off'", SWALLOWS, ""),
    ],
)
def test_the_action_when_plain_confirmed_and_excused(repo, read, config, code, actions):
    rules = loaded(repo, config).rules
    states = [{}, {"confirmed": True}, {"confirmed": True, "excused": True}]
    facts = [
        fact.replace(values=fact.values | state) for fact in read({}, {"a.py": code}, rules).facts for state in states
    ]
    assert [rule.judge(rules, [fact])[0].action for fact in facts] == actions.split()


OWN = """\
[rules.no-print]
on = "code"
when = { path = { glob = "app/" } }
action = "stop"
message = "{path}:{line}  {symbol} prints."

[rules.no-print.syntax.python]
find = "print($$$)"
matches = ["print(1)"]
passes = ["log.print(1)"]
"""


def test_a_project_can_write_its_own_rule(repo, read):
    rules = loaded(repo, own=OWN).rules
    found = read({}, {"app/a.py": "def f():\n  print(2)", "b.py": "print(3)"}, rules)
    assert [finding.message for finding in rule.judge(rules, found.facts)] == ["app/a.py:2  f prints."]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("log.print(1)", "print()", "line 10: rule `no-print` matches its example 'print()'"),
        ('"print($$$)"', '{ kind = "cal" }', "line 8: this is not a pattern (Kind `cal` is invalid)"),
        ('"print($$$)"', "{ kind = 1 }", "line 8: this is not a pattern"),
        ("python", "pyton", "line 7: there is no language `pyton`. Did you mean `python`?"),
        ('passes = ["log.print(1)"]', "", "needs `passes`"),
    ],
)
def test_a_faulty_rule_is_refused_with_its_line(repo, old, new, problem):
    assert problem in loaded(repo, own=OWN.replace(old, new)).problem


def test_the_manuals_own_rule_loads(repo):
    manual = (Path(__file__).parents[2] / "docs" / "vices.md").read_text("utf-8")
    *configs, own = re.findall(r"(?s)```toml\n(.*?)```", manual)
    assert loaded(repo, "".join(configs), own).problem == ""


def test_the_built_in_policy_loads_no_parser():
    code = "import sys; from nosayso.kernel import policy, project; policy.load(project.find('.')); print(*sys.modules)"
    assert (
        "ast_grep"
        not in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    )


def test_a_return_ahead_of_the_tests_of_a_describe_cuts_off_their_checks(vices):
    suite = "describe('a', () => {\n  %s\n  it('adds', () => {\n    expect(add(1, 2)).toBe(3)\n  })\n})\n"
    assert vices({}, {"a.test.ts": suite % "return;"}) == ["unreachable-check"]
    assert vices({"a.test.ts": suite % ""}, {"a.test.ts": suite % "return;"}) == ["unreachable-check"]
    assert vices({}, {"a.test.ts": suite % "function one() { return 1 }"}) == []
