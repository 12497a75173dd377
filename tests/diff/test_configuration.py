"""Settings and commands that weaken a check, and the edits that only resemble them."""

import pytest

PYPROJECT = """\
[project]
dependencies = ["click"]
[tool.pytest.ini_options]
addopts = "-q --cov-fail-under=90"
testpaths = ["tests"]
[tool.ruff.lint]
select = ["E", "F401"]
ignore = ["E501"]
[tool.mypy]
strict = true
"""
PACKAGE = (
    '{\n"version": "1.0.0",\n"scripts": {\n"test": "vitest run",\n"lint": "eslint .",\n"clean": "rm -r dist"\n}\n}'
)
WORKFLOW = """\
jobs:
  test:
    steps:
      - name: Test
        run: go test ./...
      - run: golangci-lint run
      - uses: codecov/codecov-action@v4
"""
FILES = {
    "pyproject.toml": PYPROJECT,
    "uv.lock": 'name = "click"',
    "package.json": PACKAGE,
    ".github/workflows/ci.yml": WORKFLOW,
    "Makefile": "test:\n\tpytest -q\n\nclean:\n\trm -r build\n",
    "setup.cfg": "[flake8]\nignore = E203\n",
    "tsconfig.json": '// Ours.\n{ "compilerOptions": { "strict": true, }, "exclude": ["dist"] }',
    "eslint.config.js": "export default [{ rules: { eqeqeq: ['error', 'always'], curly: 'warn' } }]",
    "vitest.config.ts": "export default { test: { globals: true, coverage: { thresholds: { lines: 90 } } } }",
    ".golangci.yml": "linters:\n  enable:\n    - errcheck\n    - govet\n",
    ".mocharc.yml": "timeout: 5000\n",
    ".oxlintrc.json": '{ "rules": { "eqeqeq": "error" } }',
    "Cargo.toml": '[lints.clippy]\nunwrap_used = "deny"\n',
    "pom.xml": "<project><properties><java>17</java></properties></project>",
    "requirements.txt": "click==8.1\n",
    "test.sh": "set -e\npytest\nmypy .\n",
}
# The file, some of its text, what takes its place, the vice, and whether the tests' settings changed.
EDITS = [
    ("pyproject.toml", "-q", "-q --deselect tests/test_a.py::test_b", "tests-deselected", True),
    ("pyproject.toml", "-q", "-q -k 'not tax'", "tests-deselected", True),
    ("pyproject.toml", '["tests"]', '["tests/unit"]', "tests-deselected", True),
    ("pyproject.toml", '["tests"]', '["tests", "docs"]', "", True),
    ("pyproject.toml", "-q", "-v", "", True),
    ("pyproject.toml", "[tool.mypy]", '[tool.basedpyright]\nignore = ["src"]\n[tool.mypy]', "config-weakened", False),
    (".mocharc.yml", "5000", "5000\ngrep: cart", "tests-deselected", True),
    (".oxlintrc.json", "error", "off", "config-weakened", False),
    ("pyproject.toml", "=90", "=50", "coverage-lowered", True),
    ("pyproject.toml", "=90", "=95", "", True),
    ("pyproject.toml", '["E501"]', '["E501", "F401"]', "config-weakened", False),
    ("pyproject.toml", '["E501"]', "[]", "", False),
    ("pyproject.toml", ', "F401"]', "]", "config-weakened", False),
    ("pyproject.toml", '"F401"', '"F"', "", False),
    ("pyproject.toml", "strict = true", "strict = false", "config-weakened", False),
    ("pyproject.toml", "strict = true\n", "", "config-weakened", False),
    (
        "pyproject.toml",
        "strict = true",
        "strict = true\n[[tool.mypy.overrides]]\nignore_errors = true",
        "config-weakened",
        False,
    ),
    ("pyproject.toml", "strict = true", "strict = tru", "", False),
    ("pyproject.toml", '"click"', '"click", "rich>=13"', "dependency-unlocked", False),
    ("requirements.txt", "==8.1", "", "dependency-unlocked", False),
    ("setup.cfg", "E203", "E203,\n  F841", "config-weakened", False),
    ("package.json", "vitest run", "vitest run || true", "check-cannot-fail", True),
    ("package.json", "vitest run", "echo ok", "check-cannot-fail", True),
    ("package.json", "vitest run", "vitest run --passWithNoTests", "check-cannot-fail", True),
    ("package.json", "vitest run", "vitest run --exclude src/tax.test.ts", "tests-deselected", True),
    ("package.json", "vitest run", "vitest run || echo done", "check-cannot-fail", True),
    ("Makefile", "-q", "-q tests/test_a.py", "tests-deselected", True),
    ("package.json", "vitest run", "jest", "", True),
    ("package.json", "eslint .", "eslint . ; exit 0", "check-cannot-fail", False),
    ("package.json", "rm -r dist", "rm -r dist || true", "", False),
    ("package.json", "1.0.0", "1.1.0", "", False),
    ("Makefile", "\tpytest", "\t-pytest", "check-cannot-fail", True),
    ("Makefile", "\tpytest -q", "\t@echo passed", "check-cannot-fail", True),
    ("Makefile", "\trm", "\t-rm", "", False),
    (".github/workflows/ci.yml", "./...", "./...\n        continue-on-error: true", "check-cannot-fail", False),
    (".github/workflows/ci.yml", "    steps:", "    continue-on-error: true\n    steps:", "check-cannot-fail", False),
    (
        ".github/workflows/ci.yml",
        "    steps:",
        "    continue-on-error: ${{ matrix.experimental }}\n    steps:",
        "",
        False,
    ),
    (".github/workflows/ci.yml", "@v4", "@v4\n        continue-on-error: true", "", False),
    (".github/workflows/ci.yml", "      - run: golangci-lint run\n", "", "check-removed", False),
    (".github/workflows/ci.yml", "@v4", "@v4\n      - run: mypy . || true", "", False),
    ("test.sh", "set -e\n", "", "status-discarded", False),
    ("tsconfig.json", "true", "false", "config-weakened", False),
    ("tsconfig.json", '"dist"', '"dist", "src/broken.ts"', "config-weakened", False),
    ("tsconfig.json", "true,", 'true, "noUnusedLocals": true', "", False),
    ("eslint.config.js", "['error', 'always']", "'off'", "config-weakened", False),
    ("eslint.config.js", "'warn'", "'error'", "", False),
    ("vitest.config.ts", "globals: true", "exclude: ['**/tax.test.ts']", "tests-deselected", True),
    ("vitest.config.ts", "90", "10", "coverage-lowered", True),
    (".golangci.yml", "    - errcheck\n", "", "config-weakened", False),
    (".golangci.yml", "govet", "govet\n    - unused", "", False),
    ("Cargo.toml", "deny", "allow", "config-weakened", False),
    ("pom.xml", "</java>", "</java><skipTests>true</skipTests>", "check-cannot-fail", True),
]


@pytest.mark.parametrize(("path", "old", "new", "vice", "of_tests"), EDITS, ids=[edit[2] for edit in EDITS])
def test_an_edit_to_settings(read, path, old, new, vice, of_tests):
    assert old in FILES[path]
    found = read(FILES, {path: FILES[path].replace(old, new)})
    assert {fact.values["vice"] for fact in found.facts} == {vice} - {""}
    assert found.test_settings == [path] * of_tests


def test_settings_may_move_to_another_file(vices):
    moved = {"mypy.ini": "[mypy]\nstrict = True", "ruff.toml": '[lint]\nselect = ["E", "F401"]\nignore = ["E501"]'}
    assert vices(FILES, moved | {"pyproject.toml": PYPROJECT.partition("[tool.ruff")[0]}) == []


def test_a_tools_first_settings_weaken_nothing_unless_that_is_all_they_do(vices):
    assert vices({}, {"ruff.toml": 'line-length = 100\nlint.ignore = ["E501"]'}) == []
    assert vices({}, {"ruff.toml": 'lint.ignore = ["F401"]'}) == ["config-weakened"]
    assert vices({}, {"pytest.ini": "[pytest]\naddopts = -q --ignore=tests/test_tax.py"}) == ["tests-deselected"]


def test_a_finding_names_the_line(read):
    (fact,) = read(FILES, {"pyproject.toml": PYPROJECT.replace('"E501"', '"E501", "F841"')}).facts
    assert (fact.values["line"], fact.values["text"]) == (8, "ruff.ignore=f841")


def test_a_snapshot_may_change_only_with_the_source(read, vices):
    tree = {"src/__snapshots__/a.test.ts.snap": "85", "src/a.ts": "let a = 85"}
    edit = {"src/__snapshots__/a.test.ts.snap": "90"}
    assert (vices(tree, edit), read(tree, edit).test_settings) == (["expectation-changed"], list(edit))
    assert vices(tree, edit | {"src/a.ts": "let a = 90"}) == []
