import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.checks.sighting import Sighting, sight
from nosayso.kernel.check import Check, Tally

CHECKS = [
    Check("py", "uv run pytest -q"),
    Check("lint", "ruff check && ruff format --check", "lint"),
    Check("types", "mypy --strict src", "types"),
    Check("web", "npm test", dir="web"),
    Check("go", "go test ./...", dir="api"),
    Check("rust", "cargo test --workspace", dir="api"),
    Check("own", "./ci.sh all"),
    Check("make", "make check"),
]
PASSED = "..\n===== 2 passed in 0.01s =====\n"
FAILED = "FAILED t.py::test_a - assert 0\n1 failed, 2 passed in 0.01s\n"
GO_OK = "?   \tm/cmd\t[no test files]\nok  \tm/calc\t0.002s\n"
CARGO_OK = "test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured\n"


@pytest.fixture(scope="module")
def see(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / "web").mkdir()
    (root / "api").mkdir()
    scripts = {"test": "npm run unit", "unit": "vitest run", "loop": "npm run loop", "lint": "eslint ."}
    (root / "web/package.json").write_text(json.dumps({"scripts": scripts}))

    def see(line, output="", status=0):
        return sight(line.replace("ROOT", root.as_posix()), str(root), str(root), CHECKS, output, status)

    return see


@pytest.mark.parametrize(
    ("line", "check"),
    [
        ("pytest", "py"),
        ("python3.12 -m pytest -xvv --tb short -p no:cacheprovider .", "py"),
        ("cd ROOT && timeout 60 .venv/bin/pytest -n 4", "py"),
        ("source .venv/bin/activate && PYTHONPATH=src poetry run pytest", "py"),
        ("bash -lc 'uv run --with x pytest'", "py"),
        ("ruff check . && ruff format --check", "lint"),
        ("python -m mypy src/ --strict", "types"),
        ("cd web && npm test", "web"),
        ("cd web && npx vitest --run", "web"),
        ("(cd web && pnpm unit)", "web"),
        ("cd api && go test -race -count=1 -v ./...", "go"),
        ("cd api && cargo test --workspace -- --nocapture", "rust"),
        ("bash ci.sh all", "own"),
        ("make -s check", "make"),
    ],
)
def test_a_configured_check_is_known_however_it_is_launched(see, line, check):
    assert [(seen.check, seen.whole, seen.outcome) for seen in see(line)] == [(check, True, "passed")]


@pytest.mark.parametrize(
    "line",
    [
        "pytest tests/test_a.py",
        "pytest -k cart",
        "pytest -kcart",
        "pytest -qk cart",
        "pytest --deselect=a.py::b",
        "pytest --lf",
        "pytest $FILES",
        "pytest -c other.ini",
        "PYTEST_ADDOPTS='-k a' pytest",
        "cd docs && pytest",
        "cd web && npm test -- cart",
        "cd web && npm test -- -t cart",
        "cd web && npm test --workspace=cart",
        "cd api && go test",
        "cd api && go test ./calc/...",
        "cd api && go test --run TestA ./...",
        "cd api && cargo test --workspace adds",
        "cd api && cargo test -p calc",
        "./run_tests.sh",
        "make test",
        "pnpm -r test",
        "python tests/test_a.py",
    ],
)
def test_a_filtered_or_unknown_run_is_not_whole(see, line):
    assert see(line) == [Sighting("tests", "", False, "passed", None)]


@pytest.mark.parametrize("line", ["ruff check", "mypy src", "cd api && cargo test", "cd web && npx jest"])
def test_less_than_the_configured_check_does_not_stand_for_it(see, line):
    assert [seen.check for seen in see(line)] == [""]


@pytest.mark.parametrize(
    "line",
    [
        "ls tests",
        "test -f x",
        "echo pytest",
        "git commit -m 'run pytest'",
        "pip install pytest",
        "npm install test-utils",
        "pytest --version",
        "pytest --collect-only",
        "cargo test --no-run",
        "make -n check",
        "cd web && npm run loop",
        "cd .. && pytest",
        "cd $ELSEWHERE && pytest",
        "pytest 'unclosed",
    ],
)
def test_other_commands_are_not_checks(see, line):
    assert see(line, PASSED) == []


@pytest.mark.parametrize(
    ("line", "output", "status", "outcome"),
    [
        ("pytest", "", 1, "failed"),
        ("pytest", "", None, "unchecked"),
        ("pytest", PASSED, None, "passed"),
        ("pytest", PASSED, 1, "failed"),
        ("pytest", "sh: 1: pytest: not found", 127, "unchecked"),
        ("python -m pytest", "/usr/bin/python: No module named pytest", 1, "unchecked"),
        ("timeout 5 pytest", "..", 124, "unchecked"),
        ("pytest", "no tests ran in 0.01s", 5, "unchecked"),
        ("pytest", "2 skipped in 0.01s", 0, "unchecked"),
        ("pytest || true", "", 0, "unchecked"),
        ("pytest || true", FAILED, 0, "failed"),
        ("pytest 2>&1 | tail -3", PASSED, 0, "passed"),
        ("pytest 2>&1 | tail -3", FAILED, 0, "failed"),
        ("pytest | head -1", "..", 0, "unchecked"),
        ("set -o pipefail; pytest | tail -1", "", 0, "passed"),
        ("pytest > log 2>&1; tail -3 log", PASSED, 0, "passed"),
        ("pytest > log; cat old.log", PASSED, 0, "unchecked"),
        ("pytest | head -1; cat old.log", PASSED, 0, "unchecked"),
        ("pytest | head -1; echo '2 passed in 0.01s'", PASSED, 0, "unchecked"),
        ("pytest | head -1; printf '%d passed in 0.01s\\n' 2", PASSED, 0, "unchecked"),
        ("pytest | sed s/failed/passed/", PASSED, 0, "unchecked"),
        ("echo '== tests =='; pytest | tail; echo done", PASSED, 0, "passed"),
        ("pytest && git add -A && git commit -m x && git push", PASSED, 0, "passed"),
        ("pytest && git push", PASSED, 1, "passed"),
        ("pip install . && pytest", "", 1, "unchecked"),
        ("sed -i s/a/b/ x.py && pytest", PASSED, 0, "passed"),
        ("pytest && sed -i s/a/b/ x.py", PASSED, 0, "unchecked"),
        ("pytest && echo x > calc.py", PASSED, 0, "unchecked"),
        ("pytest && ruff check --fix", PASSED, 0, "unchecked"),
        ("git stash; pytest; git stash pop", FAILED, 0, "unchecked"),
        ("cd gone && pytest", "bash: line 1: cd: gone: No such file or directory", 1, "unchecked"),
        ("cd gone && pytest", "(eval):cd:1: no such file or directory: gone", 1, "unchecked"),
        ("make test | tail; make lint", PASSED, 0, "passed"),
        ("make test | tail; ./run_tests.sh | tail", PASSED, 0, "unchecked"),
        ("make check", FAILED, 0, "failed"),
        ("./run_tests.sh | tail", PASSED, 0, "passed"),
        ("cd api && go test ./...", GO_OK, 0, "passed"),
        ("cd api && make test", GO_OK, 0, "passed"),
        ("cd api && go test ./...", "?   \tm\t[no test files]\n", 0, "unchecked"),
        ("cd api && go test -run X ./...", "ok  \tm\t0.1s [no tests to run]\n", 0, "unchecked"),
        ("cd api && go test ./... | tail -2", GO_OK, 0, "passed"),
        ("cd api && go test ./... | tail -2", GO_OK + "FAIL\n", 0, "failed"),
        ("cd api && go test ./... | head -2", GO_OK, 0, "unchecked"),
        ("cd api && go test ./... | head -20", GO_OK, 0, "passed"),
        ("cd api && go test ./... | grep ok", GO_OK, 0, "unchecked"),
        ("cd api && go test ./... | grep -E 'ok|FAIL'", GO_OK, 0, "passed"),
        ("cd api && cargo test | tail -2", CARGO_OK.replace("3", "0"), 0, "passed"),
        ("cd api && cargo test", CARGO_OK.replace("3", "0"), 0, "unchecked"),
        ("cd web && npm test | tail", " Test Files  1 failed | 1 passed (2)\n      Tests  2 passed (2)\n", 0, "failed"),
        ("mypy . | tail -1", "Found 2 errors in 1 file (checked 3 source files)", 0, "failed"),
    ],
)
def test_the_outcome_needs_an_unmasked_status_or_the_runners_own_summary(see, line, output, status, outcome):
    assert see(line, output, status)[0].outcome == outcome


def test_each_run_of_a_line_has_its_own_count(see):
    assert see("pytest a.py; pytest; ruff check", FAILED + PASSED + "All checks passed!\n") == [
        Sighting("tests", "", False, "failed", Tally(2, 1, 0)),
        Sighting("tests", "py", True, "passed", Tally(2, 0, 0)),
        Sighting("lint", "", True, "passed", None),
    ]


def test_the_reported_folder_may_be_the_one_that_the_line_ended_in(repo):
    repo.write({"api/go.mod": ""})
    assert sight("cd api && go test ./...", str(repo / "api"), repo.root, CHECKS, "", 0)[0].check == "go"


def test_counts_are_summed_over_targets_unless_some_were_cut_off(see):
    assert see("cargo test", CARGO_OK * 2)[0].tally == Tally(6, 0, 0)
    assert see("cargo test | tail -1", CARGO_OK)[0].tally is None


WORDS = "pytest npm test run -- -k go cargo make cd web | && ; > log ( ) $X $(pytest) '' tail python -m uv & bash -c"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=9))
def test_no_line_passes_without_a_status_or_a_summary(see, words):
    assert {seen.outcome for seen in see(" ".join(words), "", None)} <= {"unchecked"}


def test_a_line_with_no_check_imports_nothing_heavy(tmp_path):
    code = (
        "import sys; from nosayso.kernel.check import Check; from nosayso.checks.sighting import sight\n"
        "sight('mkdir x && npm install', '.', '.', [Check('t', 'npm test')], '', 0); print(*sys.modules)"
    )
    for _ in ("fills the cache", "uses it"):
        loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    bare = subprocess.check_output([sys.executable, "-c", "import sys; print(*sys.modules)"], text=True).split()
    assert not {"re", "typing", "json", "subprocess", "collections"} & {*loaded} - {*bare}
