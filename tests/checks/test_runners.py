"""Each runner, for real: one test that passes, one that fails and one that is skipped, in two files."""

import json
import os
import py_compile

import pytest

from nosayso.checks.run import execute, selects
from nosayso.kernel.check import Check, Tally
from nosayso.kernel.lean import Record
from support.repo import needs, posix_only
from support.toolchains import needs_package


class Sample(Record):
    line: str
    setup: dict
    good: dict
    bad: dict
    failure: str
    file: str
    syntax_error: str = "\n)(\n"


def package(script):
    return {"package.json": json.dumps({"name": "p", "scripts": {"test": script}})}


def javascript(line, script, imports, equal, suffix="js"):
    good = f"{imports}\ntest('adds', () => {equal.format(2)});\ntest.skip('later', () => {{}});\n"
    bad = f"{imports}\ndescribe('cart', () => {{ test('totals', () => {equal.format(41)}); }});\n"
    file = f"test/b.test.{suffix}"
    return Sample(line, package(script), {f"test/a.test.{suffix}": good}, {file: bad}, f"{file} > cart > totals", file)


PYTEST = Sample(
    "pytest -x",
    {},
    {"tests/test_a.py": "import pytest\ndef test_adds(): pass\n@pytest.mark.skip\ndef test_later(): pass\n"},
    {"tests/test_b.py": "class TestCart:\n    def test_totals(self):\n        assert 2 == 41\n"},
    "tests/test_b.py::TestCart::test_totals",
    "tests/test_b.py",
)
CASE = "import unittest\nclass T(unittest.TestCase):\n"
UNITTEST = Sample(
    "python -m unittest",
    {"tests/__init__.py": ""},
    {"tests/test_a.py": CASE + " def test_adds(self): pass\n @unittest.skip('')\n def test_later(self): pass\n"},
    {"tests/test_b.py": CASE + " def test_totals(self): self.assertEqual(2, 41)\n"},
    "tests.test_b.T.test_totals",
    "tests/test_b.py",
)
NODE_IMPORTS = "const { test, describe } = require('node:test'), assert = require('node:assert');"
NODE = javascript("npm test", "node --test", NODE_IMPORTS, "assert.strictEqual(2, {})")
VITEST = javascript("npm test", "vitest --globals", "", "expect(2).toBe({})")
JEST = javascript("npm test", "jest --watchAll", "", "expect(2).toBe({})")
GO_HEAD = 'package p\nimport "testing"\n'
GO = Sample(
    "go test ./...",
    {"go.mod": "module example.com/m\ngo 1.20\n", "m.go": "package m\n"},
    {"a/a_test.go": GO_HEAD + "func TestAdds(t *testing.T) {}\nfunc TestLater(t *testing.T) { t.Skip() }\n"},
    {"b/b_test.go": GO_HEAD + 'func TestTotals(t *testing.T) { t.Log("start"); t.Error("want 41") }\n'},
    "example.com/m/b.TestTotals",
    "b",
)
CARGO = Sample(
    "cargo test",
    {"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": ""},
    {"tests/b.rs": "#[test] fn adds() {}\n#[test] #[ignore] fn later() {}\n"},
    {"tests/a.rs": "#[test] fn totals() { assert_eq!(2, 41); }\n"},
    "a::totals",
    "tests/a.rs",
)


def made(sample, line=""):
    return sample.replace(
        line="make test", setup=sample.setup | {"Makefile": f".PHONY: test\ntest:\n\t{line or sample.line}\n"}
    )


DIRECT = [
    pytest.param(PYTEST, id="pytest"),
    pytest.param(UNITTEST, id="unittest"),
    pytest.param(NODE, id="node", marks=needs("npm")),
    pytest.param(VITEST, id="vitest", marks=needs_package("vitest")),
    pytest.param(JEST, id="jest", marks=needs_package("jest")),
    pytest.param(GO, id="go", marks=needs("go")),
]
RUNNERS = [*DIRECT, pytest.param(CARGO, id="cargo", marks=needs("cargo"))]
WRAPPED = [
    pytest.param(made(PYTEST, "pytest"), id="make-pytest", marks=needs("make")),
    pytest.param(made(PYTEST, "PYTHONPATH=. pytest"), id="make-pytest-unprobed", marks=needs("make")),
    pytest.param(made(GO), id="make-go", marks=needs("make", "go")),
    pytest.param(made(VITEST), id="make-vitest", marks=[needs("make"), needs_package("vitest")]),
    pytest.param(made(JEST, "jest"), id="make-jest", marks=[needs("make"), needs_package("jest")]),
]


@pytest.mark.parametrize("sample", RUNNERS + WRAPPED)
def test_the_failing_test_is_named_with_its_file_and_its_reason(run, sample):
    result = run(sample.line, sample.setup | sample.good | sample.bad)
    assert (result.outcome, result.tally) == ("failed", Tally(1, 1, 1))
    assert [(case.id, case.file, case.broken) for case in result.failures] == [(sample.failure, sample.file, False)]
    assert "41" in result.failures[0].detail


@pytest.mark.parametrize("sample", DIRECT)
def test_a_run_can_be_held_to_some_files(run, repo, sample):
    result = run(sample.line, sample.setup | sample.good | sample.bad, files=[*sample.good])
    assert selects(Check("tests", sample.line), repo.root)
    assert (result.outcome, result.tally) == ("passed", Tally(1, 0, 1))
    assert sorted(case.status for case in result.cases) == ["passed", "skipped"]


@pytest.mark.parametrize("sample", RUNNERS)
def test_zero_tests_is_not_a_pass(run, sample):
    result = run(sample.line, sample.setup)
    assert (result.outcome, result.tally, result.reason) == ("unchecked", Tally(), "no tests ran")


@pytest.mark.parametrize("sample", RUNNERS)
def test_a_file_that_does_not_compile_is_a_broken_case(run, repo, sample):
    broken = {name: text + sample.syntax_error for name, text in sample.bad.items()}
    result = run(sample.line, sample.setup | sample.good | broken)
    assert result.outcome == "failed"
    assert [(case.file, case.broken) for case in result.failures] == [(sample.file, True)]
    assert result.failures[0].detail
    assert repo.root not in result.failures[0].detail


def test_a_suite_that_is_all_skipped_is_not_a_pass(run):
    result = run("pytest", {"test_a.py": "import pytest\n@pytest.mark.skip\ndef test_a(): pass\n"})
    assert (result.outcome, result.reason) == ("unchecked", "every test was skipped")


def test_a_script_that_swallows_the_status_still_fails(run):
    assert [case.id for case in run("pytest || exit 0", PYTEST.bad).failures] == [PYTEST.failure]


def test_a_command_that_fails_after_its_tests_pass_has_a_case_of_its_own(run):
    result = run("pytest && python -c \"raise SystemExit('error: coverage is low')\"", PYTEST.good)
    assert [(case.detail, case.broken) for case in result.failures] == [("error: coverage is low", True)]


def test_tests_that_a_test_runs_are_not_counted(run):
    outer = "import subprocess\ndef test_outer(): assert subprocess.call(['pytest', 'inner.py']) == 1\n"
    result = run("pytest -s", {"test_a.py": outer, "inner.py": "def test_inner(): assert 0\n"})
    assert (result.outcome, result.tally) == ("passed", Tally(1, 0, 0))


@needs("make")
def test_a_target_that_make_takes_for_the_folder_of_that_name_is_not_a_pass(run):
    assert run("make test", {"Makefile": "test:\n\tfalse\n", "test/a": ""}).reason == "no tests ran"


def test_an_exit_in_mid_run_fails_the_test_that_made_it(run):
    tests = "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\ndef test_c(): assert 0\n"
    assert [case.name for case in run("pytest", {"test_a.py": tests}).failures] == ["test_b"]
    tests = CASE + " def test_a(self): pass\n def test_b(self): __import__('os')._exit(0)\n"
    assert [case.name for case in run("python -m unittest", {"test_a.py": tests}).failures] == ["test_b"]


def test_paths_are_from_the_root_for_a_check_in_a_folder(run):
    result = run("pytest", {f"my api/é/{name}": text for name, text in PYTEST.bad.items()}, dir="my api/é")
    assert [case.id for case in result.failures] == [f"my api/é/{PYTEST.failure}"]


@posix_only  # Once the time of writing is set back, `stat` on Windows shows no trace of the edit.
def test_an_edit_of_the_same_size_in_the_same_second_is_seen(run, repo):
    repo.write({".gitignore": "__pycache__\n", "m.py": "N = 1\n", "test_m.py": "import m\ndef test(): assert m.N == 1"})
    before = (repo / "m.py").stat()
    py_compile.compile(str(repo / "m.py"), invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    repo.write({"m.py": "N = 2\n"})
    os.utime(repo / "m.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run("pytest").outcome == "failed"


def test_what_people_make_during_a_run_is_not_taken_for_its_litter(repo):
    script = "import os\nos.system('git switch -q locked')\nos.mkdir('coverage')\n"
    script += "open('coverage/notes.py', 'w')\nopen('.coverage', 'w')\n"
    repo.commit({"uv.lock": "theirs\n", "make.py": script}).git("branch", "locked")
    repo.git("rm", "-q", "uv.lock")
    execute(Check("check", "python make.py"), repo.commit().root, seconds=60)
    assert [(repo / name).exists() for name in ("uv.lock", "coverage/notes.py", ".coverage")] == [True, True, False]


def test_a_failure_does_not_repeat_a_secret_of_the_projects(run):
    test = "def test_it():\n    assert open('.env').read().split('=')[1] == 'x'\n"
    result = run("pytest", {".gitignore": ".env\n", ".env": "DB_PASSWORD=Zx9vQ2mLp8Rt4w", "test_a.py": test})
    assert "'[redacted]' == 'x'" in result.failures[0].detail


def test_the_logs_that_turbo_makes_in_packages_go_and_older_ones_stay(repo):
    script = "import os\nfor at in ('.', 'apps/a', 'apps/b', 'new'):\n    os.makedirs(at + '/.turbo', exist_ok=True)\n"
    packages = dict.fromkeys(("turbo.json", "apps/a/package.json", "apps/b/package.json"), "{}")
    repo.commit(packages | {"make.py": script, ".gitignore": ".turbo\n"}).write({"apps/b/.turbo/old.log": ""})
    repo.write({"new/package.json": "{}"})
    assert execute(Check("check", "python make.py"), repo.root, seconds=60).outcome == "passed"
    assert [at for at in (".", "apps/a", "apps/b", "new") if (repo / at / ".turbo").exists()] == ["apps/b"]
