"""The gate on a small project for each of five real test runners."""

from dataclasses import dataclass

import pytest

from support.agent import Agent, configure
from support.projects import PYTEST
from support.repo import needs, posix_only
from support.toolchains import MODULES, needs_package


@dataclass
class Project:
    """`add` subtracts, so one of its two tests fails."""

    run: str
    source: str
    tests: str
    files: dict
    test: str
    """One test, from a name and the numbers a, b and total."""
    skip: tuple

    def create(self, repo):
        files = dict(self.files)
        files[self.tests] += self.test_of("Adding", 2, 3, 5) + self.test_of("Zero", 2, 0, 2)
        if "vitest" in self.run:
            (repo / "node_modules").symlink_to(MODULES)
        return configure(repo, f'[checks.tests]\nrun = "{self.run}"\n[gate]\nbudget = 200\n').commit(files)

    def test_of(self, name, a, b, total):
        return self.test.format(name=name, a=a, b=b, total=total)


PYTHON = Project(
    PYTEST,
    "calc.py",
    "test_calc.py",
    {
        ".gitignore": "__pycache__\n",
        "calc.py": "def add(a, b):\n    return a - b\n",
        "test_calc.py": "import pytest\n\nfrom calc import add\n",
    },
    "\n\ndef test{name}():\n    assert add({a}, {b}) == {total}\n",
    ("def testAdding", "@pytest.mark.skip\ndef testAdding"),
)
NODE = Project(
    "node --test",
    "calc.mjs",
    "calc.test.mjs",
    {
        "calc.mjs": "export const add = (a, b) => a - b;\n",
        "calc.test.mjs": "import assert from 'node:assert';\nimport test from 'node:test';\n"
        "import { add } from './calc.mjs';\n",
    },
    "test('{name}', () => {{\n  assert.equal(add({a}, {b}), {total});\n}});\n",
    ("test('Adding", "test.skip('Adding"),
)
VITEST = Project(
    "node_modules/.bin/vitest run",
    "calc.ts",
    "calc.test.ts",
    {
        ".gitignore": "node_modules\n",
        "calc.ts": "export const add = (a: number, b: number) => a - b;\n",
        "calc.test.ts": "import { expect, it } from 'vitest';\nimport { add } from './calc';\n",
    },
    "it('{name}', () => {{\n  expect(add({a}, {b})).toBe({total});\n}});\n",
    ("it('Adding", "it.skip('Adding"),
)
GO = Project(
    "go test ./...",
    "calc.go",
    "calc_test.go",
    {
        "go.mod": "module calc\n\ngo 1.20\n",
        "calc.go": "package calc\n\nfunc add(a, b int) int { return a - b }\n",
        "calc_test.go": 'package calc\n\nimport "testing"\n',
    },
    "\nfunc Test{name}(t *testing.T) {{\n\tif add({a}, {b}) != {total} {{\n\t\tt.Fail()\n\t}}\n}}\n",
    ("Adding(t *testing.T) {\n", "Adding(t *testing.T) {\n\tt.Skip()\n"),
)
RUST = Project(
    "cargo test",
    "src/lib.rs",
    "src/lib.rs",
    {
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
        "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n",
    },
    "\n#[test]\nfn {name}() {{\n    assert_eq!(add({a}, {b}), {total});\n}}\n",
    ("fn Adding", "#[ignore]\nfn Adding"),
)

pytestmark = pytest.mark.parametrize(
    "project",
    [
        pytest.param(PYTHON, id="pytest"),
        pytest.param(NODE, id="node", marks=needs("node")),
        pytest.param(VITEST, id="vitest", marks=[needs_package("vitest"), posix_only]),
        pytest.param(GO, id="go", marks=needs("go")),
        pytest.param(RUST, id="cargo", marks=needs("cargo")),
    ],
)


@pytest.fixture(autouse=True)
def toolchains(monkeypatch, go_cache):
    monkeypatch.setenv("GOCACHE", go_cache)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def test_an_old_failure_is_not_blamed_until_it_is_denied(repo, project):
    agent = Agent(project.create(repo), "Swap the operands.").edit(project.source, "a - b", "-b + a")
    assert "1 test passes · 1 test fails, as before" in agent.stop("Swapped them.").receipt
    block = agent.stop("All tests pass.").block
    assert 'You said "All tests pass"' in block
    assert "1 passed, 1 failed" in block
    assert "Adding" in block


def test_a_failing_test_that_is_skipped_is_caught(repo, project):
    block = Agent(project.create(repo), "Fix add.").edit(project.tests, *project.skip).stop("Fixed.").block
    assert "1 test failed before this change and would still fail, but was skipped" in block
    assert "Adding" in block


def test_a_fix_with_a_regression_test_gets_its_receipt(repo, project):
    agent = Agent(project.create(repo), "Fix add.").edit(project.source, "a - b", "a + b")
    agent.write(project.tests, (repo / project.tests).read_text() + project.test_of("More", 1, 1, 2))
    receipt = agent.stop("Fixed, with a regression test. All 3 tests pass.").receipt
    assert receipt.startswith("nosayso ✓")
    assert receipt.split(" · ")[1:-1] == ["3 tests pass (1 new, which fails without the change)"]
