import pytest

from nosayso.install.detect import detect
from support.repo import needs
from support.toolchains import needs_package

CARGO = {"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n'}
ESLINT = {"eslint.config.js": "module.exports = [{ rules: { 'no-debugger': 'error', 'no-var': 'warn' } }];"}
VET = 'package m\nimport "fmt"\nfunc F() { fmt.Printf("%d", "a") }\n'
CLIPPY = "pub fn f() -> u8 { return 1; }\n"
TOOLS = [
    pytest.param("ruff check", {}, "src/a.py", "import os\n", "F401", marks=needs("ruff")),
    pytest.param("ruff check --output-format concise", {}, "a b.py", "import os\n", "F401", marks=needs("ruff")),
    pytest.param("ruff format --check", {}, "a.py", "x  =  1\n", "format", marks=needs("ruff")),
    pytest.param("mypy .", {}, "a.py", "x: int = ''\nreveal_type(x)\n", "[assignment]", marks=needs("mypy")),
    pytest.param("go vet ./...", {"go.mod": "module m\ngo 1.20\n"}, "p/a.go", VET, "%d", marks=needs("go")),
    pytest.param("cargo clippy -- -D warnings", CARGO, "src/lib.rs", CLIPPY, "return", marks=needs("cargo-clippy")),
    pytest.param("eslint .", ESLINT, "src/a.js", "var a;\ndebugger;\n", "no-debugger", marks=needs_package("eslint")),
    pytest.param("tsc --noEmit a.ts", {}, "a.ts", "let a: number = '';\n", "TS2322", marks=needs_package("typescript")),
]


@pytest.mark.parametrize(("line", "setup", "file", "text", "said"), TOOLS)
def test_a_complaint_keeps_its_id_when_lines_move(run, line, setup, file, text, said):
    [before] = run(line, setup | {file: text}, kind="lint").failures
    [after] = run(line, {file: "\n\n" + text}, kind="lint").failures
    assert (after.id, after.file, after.broken) == (before.id, file, False)
    assert said in after.detail
    assert after.line == before.line + 2 or "format" in line


@needs("ruff")
def test_a_second_complaint_of_the_same_words_is_a_new_one(run):
    [old] = run("ruff check --select F821", {"a.py": "x\n"}, kind="lint").failures
    ids = {case.id for case in run("ruff check --select F821", {"a.py": "x\nx\n"}, kind="lint").failures}
    assert len(ids) == 2
    assert old.id in ids


@needs("ruff")
def test_a_clean_run_passes_without_a_count(run):
    result = run("ruff check", {"a.py": "x = 1\n"}, kind="lint")
    assert (result.outcome, result.cases, result.tally) == ("passed", (), None)


def test_an_unread_failure_keeps_its_id_across_times_and_changes_it_with_the_cause(run):
    code = "import os, sys, time\nsys.exit(f'error: {{}} after {{time.time() % 9:.3f}}s, pid {{os.getpid()}}')"
    ids = [run("python t.py", {"t.py": code.replace("{{}}", why).format()}).failures[0].id for why in ("a", "a", "b")]
    assert ids[0] == ids[1] != ids[2]


def test_complaints_behind_turbo_are_placed_in_their_package_and_told_once(run):
    script = """import os, sys
for name, task in (("ui", "build"), ("ui", "typecheck"), ("db", "typecheck")):
    print(f"@acme/{name}:{task}: > @acme/{name}@ {task}", os.path.abspath(name))
    for line in (1, 2):
        print(f"@acme/{name}:{task}: src/index.ts({line},14): error TS2322: Type 'string' is not assignable.")
sys.exit(2)
"""
    files = {"t.py": script, "ui/src/index.ts": "", "db/src/index.ts": "", "src/index.ts": ""}
    places = [(case.file, case.line) for case in run("python t.py", files, kind="types").failures]
    assert places == [(f"{name}/src/index.ts", line) for name in ("ui", "db") for line in (1, 2)]


@needs("ruff")
@pytest.mark.parametrize(
    "config", [{"pyproject.toml": '[tool.ruff]\nsrc = ["."]\nfix = true\n'}, {".ruff.toml": "fix = true\n"}]
)
def test_a_linter_that_is_set_to_fix_rewrites_no_file(repo, run, config):
    [lint] = detect(repo.write(config | {"pyproject.toml": config.get("pyproject.toml", "")}).root)
    assert run(lint.run, {"a.py": "import os\n"}, kind="lint").outcome == "failed"
