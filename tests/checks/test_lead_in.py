import json

import pytest

from nosayso.checks.lead_in import without_lead_in
from nosayso.checks.run import execute
from nosayso.kernel.check import Check
from support.repo import needs

SCRIPTS = {
    "test": "tsc -p spec.json && vitest --run",
    "built": "tsc && vitest",
    "all": "npm run lint && npm run gen && npm run unit",
    "lint": "eslint . && tsc --noEmit",
    "gen": "node gen.js",
    "unit": "jest",
    "early": "eslint . && jest",
    "preearly": "node gen.js",
    "plain": "jest",
    "preplain": "npm run lint",
}


@pytest.mark.parametrize(
    ("line", "short"),
    [
        ("npm test", "vitest --run"),
        ("npm test -- --bail=1", "vitest --run --bail=1"),
        ("pnpm all", "npm run gen && npm run unit"),
        ("npm run early", "npm run preearly && jest"),
        ("ruff check . && mypy && pytest -k 'a && b'", "pytest -k 'a && b'"),
        ("npm run plain", "jest"),
        ("npm run built", None),
        ("npm run unit", None),
        ("cd web && npm test", None),
        ("mypy || true && pytest", None),
        ("export A=1 && pytest", None),
    ],
)
def test_only_the_steps_that_build_nothing_are_dropped(repo, line, short):
    configs = {"spec.json": '{"compilerOptions": {"noEmit": true}}', "tsconfig.json": '{\n// "noEmit": true\n}'}
    repo.write(configs | {"package.json": json.dumps({"scripts": SCRIPTS})})
    assert without_lead_in(line, repo.root, []) == (short or line)


@pytest.mark.parametrize(
    ("runner", "source", "is_dropped"),
    [
        ("vitest", "../src/cart", True),
        ("vitest", "../dist/cart", False),
        ("vitest", "shop", False),
        ("jest", ".", False),
    ],
)
def test_tsc_builds_only_for_tests_that_may_use_its_output(repo, runner, source, is_dropped):
    package = {"name": "shop", "scripts": {"test": f"tsc && {runner}"}}
    repo.write({"package.json": json.dumps(package), "tsconfig.json": '{"compilerOptions": {"outDir": "./dist/"}}'})
    repo.write({"test/cart.test.ts": f"import {{ total }} from '{source}';\n"})
    short = without_lead_in("npm test", repo.root, [str(repo / "test/cart.test.ts")])
    assert short == (runner if is_dropped else "npm test")


@needs("npm", "node")
def test_a_run_that_is_held_to_some_files_skips_the_type_checker(repo):
    test = "require('node:test')('adds', () => {})\n"
    package = {"scripts": {"test": "tsc --noEmit --no-such-option && node --test"}}
    repo.write({"package.json": json.dumps(package), "a.test.js": test, "b.test.js": test})
    result = execute(Check("tests", "npm test", kind="tests"), repo.root, seconds=30, files=["a.test.js"])
    assert (result.outcome, result.tally.passed) == ("passed", 1)
