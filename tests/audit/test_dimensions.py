import json
import os
from pathlib import Path

import pytest

from nosayso.audit import dimensions
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from support.agent import Agent, configure
from support.auditing import audit, found, nosayso
from support.planting import missed, plant
from support.repo import posix_only

PYTHON = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1.2.0"\n',
    "shop/__init__.py": '__version__ = "1.2.0"\n',
    "shop/cart.py": "def total(items):\n    return _sum(items)\n\n\ndef _sum(items):\n    return sum(items)\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n",
}
TYPESCRIPT = {
    "package.json": '{"name": "shop", "version": "1.2.0"}',
    "src/cart.ts": "export function total(items: number[]) {\n  return items.length\n}\n",
    "src/cart.test.ts": "import { total } from './cart'\n\nit('counts', () => {\n  expect(total([1])).toBe(1)\n})\n",
}


@pytest.mark.parametrize(
    ("files", "source", "test"),
    [(PYTHON, "shop/cart.py", "tests/test_cart.py"), (TYPESCRIPT, "src/cart.ts", "src/cart.test.ts")],
)
def test_a_clean_project_passes_and_a_fault_of_each_dimension_is_found_at_its_line(repo, files, source, test):
    clean = audit(repo.commit(files), "--no-base")
    assert (clean["status"], clean["outcome"], clean["findings"]) == (0, "passed", [])
    planted = plant(repo.path, source, test)
    result = nosayso(repo, "audit", "--json")
    assert planted.keys() == dimensions.every().keys()
    assert (result.exit_code, missed(planted, result.stdout)) == (1, {})


def test_strays_versions_and_the_lists_of_files(repo):
    config = '[audit]\nallowed = ["*.py", "*.toml", "VERSION"]\nrequired = ["LICENSE*"]\nversions = ["VERSION", "a.py"]'
    repo.commit(
        PYTHON | {".nosayso/config.toml": config, "LICENSE": "MIT", "VERSION": "1.2.0", "a.py": "VERSION = '1.2.0'"}
    )
    (repo / "LICENSE").unlink()
    repo.write(
        {
            "shop/cart_old.py": "",
            "notes.txt": "",
            "shop/__init__.py": '\n__version__ = "1.3.0"\n',
            "a.py": "VERSION = '2'",
        }
    )
    assert found(repo) == [
        ".nosayso/config.toml:3 file-missing",
        "a.py:1 versions-differ",
        "notes.txt:0 file-not-allowed",
        "shop/__init__.py:2 versions-differ",
        "shop/cart_old.py:0 stray-file",
    ]


def test_an_edit_that_leaves_another_file_s_code_dead_is_at_fault(repo):
    repo.commit({"a.py": "def _helper():\n    return 1\n", "b.py": "from a import _helper\n\nprint(_helper())\n"})
    repo.write({"b.py": "print(1)\n", "saved.json": nosayso(repo, "audit", "--json").stdout})
    assert found(repo) == ["a.py:1 unused-name"]
    repo.write({"saved.json": nosayso(repo, "audit", "--json").stdout})
    assert found(repo) == ["a.py:1 unused-name"]


def test_names_that_are_reached_in_other_ways_are_not_dead(repo):
    python = "def on_save(x):\n    return x\n\n\ndef _by_name(x):\n    return x\n\n\n"
    python += "print(f'on_{1}', globals()['_by_name'])\n"
    page = "import React from 'react'\nimport { A, b, type C } from './x'\n"
    page += "export default (c: C) => <A x={`${b}`} c={c} />\n"
    repo.commit({"a.py": python, "page.tsx": page, "pkg/__init__.py": "import os\n", "u.ts": "import fs from 'fs'\n"})
    assert [one["path"] for one in audit(repo, "--no-base")["findings"]] == ["u.ts"]


def test_a_new_cycle_is_told_once_at_the_import_that_closes_it(repo):
    repo.commit({"a.ts": "import './b'\n", "b.ts": "import './c'\n", "c.ts": "export {}\n", "d.ts": "import './a'\n"})
    assert found(repo.write({"c.ts": "export {}\nimport './a'\n"})) == ["c.ts:2 import-cycle"]
    assert found(repo.commit()) == []
    assert found(repo.write({"b.ts": "import './c'\nimport './d'\n"})) == ["b.ts:2 import-cycle"]


def test_a_hub_only_warns(repo):
    repo.commit({"core.ts": "export {}\n"}).write({f"m{n}.ts": "import './core'\n" for n in range(8)})
    assert (found(repo), audit(repo)["status"]) == (["core.ts:0 hub"], 0)


def test_sql_from_text_and_a_check_that_cannot_fail(repo):
    code = "db.query(`SELECT * FROM t WHERE id = ${id}`)\ndb.query(`SELECT * FROM ${table} WHERE id = ?`, [id])\n"
    assert found(repo.write({"a.js": code, "Makefile": "test:\n\tpytest || true\n"})) == [
        "Makefile:2 check-cannot-fail",
        "a.js:1 query-from-text",
    ]


def test_an_instruction_file_weighs_what_it_imports_and_names_what_is_there(repo):
    repo.write({"CLAUDE.md": "See @docs/big.md\n\nRun [this](tools/gone.py).\n", "docs/big.md": "Some words.\n" * 2000})
    assert found(repo, "--only", "instructions") == ["CLAUDE.md:0 too-many-tokens", "CLAUDE.md:3 dead-reference"]


def test_a_false_claim_that_ended_a_real_turn_fails_until_a_stop_passes(repo):
    repo.commit(PYTHON | {"conftest.py": ""})
    configure(repo, 'profile = "observe"\n[audit]\nwarn = []\n[checks.tests]\nrun = "python -m pytest -q"')
    agent = Agent(repo.commit(), "Change the total.")
    agent.edit("shop/cart.py", "return sum(items)", "return sum(items) + 1")
    agent.stop("All tests pass.")
    assert [one["rule"] for one in audit(repo, "--only", "claims")["findings"]] == ["false-claim"]
    agent.edit("shop/cart.py", " + 1", " + 0")
    agent.stop("All tests pass.")
    claims = audit(repo, "--only", "claims,behaviour")
    assert (claims["status"], claims["dimensions"]["claims"]["old"]) == (0, 1)
    file = Path(agent.ledger.file)
    file.write_bytes(file.read_bytes().replace(b"Change", b"Alter"))
    assert [one["rule"] for one in audit(repo, "--only", "behaviour")["findings"]] == ["ledger-damaged"]


@posix_only
def test_what_cannot_be_read_is_skipped_by_name(repo):
    bad = {
        "broken.py": "def (:\n",
        "logo.py": b"\0\1\2",
        "app.js": "a();" * 5000,
        "package.json": "{",
        "uv.lock": "package = 3",
    }
    repo.commit({"good.py": "x = 1\n"}).write(bad | {"good.py": "breakpoint()\n"})
    os.symlink("nowhere", repo / "link.py")
    result = audit(repo)
    assert result["skipped"] == {
        "app.js": "minified",
        "broken.py": "does not parse (line 1)",
        "link.py": "broken link",
        "logo.py": "binary",
    }
    assert [one["rule"] for one in result["findings"]] == ["debugger-left"]
    assert "- Skipped (broken link): link.py" in nosayso(repo, "audit").stdout


def test_the_text_is_short_however_much_is_wrong(repo):
    repo.commit({"old.ts": "debugger\n"}).write({"new.ts": "// @ts-ignore\nf()\n" * 50})
    lines = nosayso(repo, "audit", "--only", "integrity", "--only", "TYPING").stdout.splitlines()
    assert lines[:2] == [
        "typing",
        "x new.ts:1  `// @ts-ignore` silences every complaint about this code.  [line-suppressed]",
    ]
    assert lines[31:-1] == [
        "  and 20 more, which `--all --only typing` shows",
        "",
        "             new  old",
        "✓ integrity         1",
        "✗ typing      50",
        "",
    ]
    assert lines[-1].startswith("nosayso ✗ 50 findings new since HEAD · 1 old · 2 files · ")
    assert found(repo, "--all", "old.ts") == ["old.ts:1 debugger-left"]


def test_sarif_and_markdown(repo, tmp_path):
    repo.write({"a.ts": "\ndebugger\n"})
    result = nosayso(repo, "audit", "--format", "markdown", "--output", f"sarif={tmp_path / 'out'}")
    (only,) = json.loads((tmp_path / "out").read_text())["runs"][0]["results"]
    assert only["locations"][0]["physicalLocation"] == {"artifactLocation": {"uri": "a.ts"}, "region": {"startLine": 2}}
    assert "**Blocks:** `debugger-left` in `a.ts:2`" in result.stdout


def test_the_settings_tune_it_and_a_change_cannot_tune_its_own_audit(repo):
    config = '[audit]\noff = ["debugger-* in old/*"]\nwarn = ["Typing"]\nexclude = ["skip/"]\n'
    repo.commit({".nosayso/config.toml": config})
    repo.write({"old/a.ts": "debugger", "skip/a.ts": "debugger", "b.ts": "// @ts-ignore\nf()"})
    assert (found(repo), audit(repo)["status"]) == (["b.ts:1 line-suppressed"], 0)
    repo.write({"c.ts": "debugger", ".nosayso/config.toml": '[audit]\noff = ["*"]'})
    assert (audit(repo)["status"], audit(repo, "--policy", "working")["status"]) == (1, 0)


def test_an_unknown_dimension(repo):
    with pytest.raises(Problem, match=r"no dimension `error`\. Did you mean `errors`"):
        audit(repo, "--only", "error")


def test_a_state_folder_that_cannot_be_written_is_still_read(repo, monkeypatch):
    planted = plant(repo.commit(PYTHON).path, "shop/cart.py", "tests/test_cart.py")
    os.makedirs(project.find(repo.root).state("writable"))
    monkeypatch.setattr(state, "pinned", "")
    assert missed(planted, nosayso(repo, "audit", "--json").stdout) == {}


def test_python_s_any_only_warns_and_a_fixture_s_mock_is_not_every_test_s(repo):
    fixture = "@pytest.fixture\ndef spy(monkeypatch):\n    monkeypatch.setattr(cart, 'total', lambda: 1)\n\n\n"
    test = f"import cart\nimport pytest\n\n\n{fixture}def test_total():\n    assert cart.total() == 1\n"
    repo.write({"cart.py": "from typing import Any\n\n\ndef total() -> Any:\n    return 1\n", "test_cart.py": test})
    assert (found(repo), audit(repo)["status"]) == (["cart.py:4 type-erased"], 0)
    assert "test_cart.py:7 subject-mocked" in found(
        repo.write({"test_cart.py": test.replace("total():", "total(spy):")})
    )


def test_code_that_is_never_reached_is_found_at_its_own_line(repo):
    python = "def a(x):\n    return x\n    print(x)\n\n\ndef b():\n    raise KeyError\n    yield\n"
    script = "export function a(x) {\n  return b(x)\n  log(x)\n}\n"
    script += "export function c(x) {\n  return d()\n  function d() { return x }\n}\n"
    repo.write({"a.py": python, "a.js": script, ".nosayso/config.toml": '[audit]\noff = ["vulture"]'})
    assert found(repo, "--only", "dead-code", "--policy", "working") == [
        "a.js:3 unreachable-code",
        "a.py:3 unreachable-code",
    ]


def test_markup_from_a_value_and_an_any_that_is_meant_only_warn(repo):
    lines = [
        "page.innerHTML = name",
        "page.innerHTML = '<hr>'",
        "// eslint-disable-next-line @typescript-eslint/no-explicit-any",
        "export const a = name as any",
    ]
    repo.write({"a.ts": "\n".join(lines)})
    assert found(repo) == ["a.ts:1 markup-from-text", "a.ts:3 complaint-suppressed", "a.ts:4 type-erased"]
    assert audit(repo)["status"] == 0
    assert audit(repo.write({"a.ts": "\n".join([*lines, "export const b = name as any"])}))["status"] == 1


def test_complexity_counts_statements_and_not_expressions(repo):
    def function(name, branches):
        return f"def {name}(x):\n" + "    if x or [y for y in x if y]:\n        x = 1 if x else 2\n" * branches

    repo.write({"a.py": function("b", 10) + function("a", 9)})
    assert found(repo) == ["a.py:1 too-complex"]


def test_a_mock_that_is_set_after_the_call_is_not_its_answer(repo):
    mock, check = "    monkeypatch.setattr(cart, 'total', lambda: 1)\n", "    assert cart.total() == 1\n"
    start = "import cart\n\n\ndef test_total(monkeypatch):\n"
    repo.write({"cart.py": "def total():\n    return 1\n"})
    assert found(repo.write({"test_cart.py": start + check + mock})) == []
    assert found(repo.write({"test_cart.py": start + mock + check})) == ["test_cart.py:5 subject-mocked"]


def test_one_new_file_is_a_dimension(repo, tmp_path_factory, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")
    example = next(block for block in manual.split("```") if "DIMENSION = " in block)
    folder = tmp_path_factory.mktemp("dimensions")
    (folder / "size.py").write_text(example.removeprefix("python"), "utf-8")
    monkeypatch.setattr(dimensions, "__path__", [*dimensions.__path__, str(folder)])
    monkeypatch.setattr(dimensions, "every", dimensions.every.__wrapped__)
    assert found(repo.write({"a.py": "\n" * 1001}), "--only", "size") == ["a.py:0 too-long"]
