import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.graph import cycles, nearest_tests

X = "x = 1\n"
PYTHON = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["tools"]\n',
    **dict.fromkeys(("src/shop/__init__.py", "src/shop/cart.py", "src/shop/json.py", "src/shop/pay/card.py"), X),
    **dict.fromkeys(("libs/tax/src/acme/tax/rates.py", "tools/kit.py", "examples/a/flask/__init__.py", "bin/by.py"), X),
    "libs/tax/pyproject.toml": "",
}
SCRIPT = {
    "tsconfig.base.json": '{ // Shared\n"compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["web/src/*"],},},}',
    "web/tsconfig.json": '{"extends": "../tsconfig.base"}',
    "web/package.json": '{"imports": {"#cart": "./src/cart.ts"}}',
    "ui/package.json": '{"name": "@acme/ui", "exports": {".": {"import": "./dist/index.js"}, "./*": "./src/*.tsx"}}',
    **dict.fromkeys(("web/src/cart.ts", "web/src/pay/index.tsx", "web/src/a.b.mts", "ui/src/index.ts"), X),
    "ui/src/button.tsx": X,
}
GO = {
    "go.mod": "module example.com/shop\n",
    "tools/go.mod": "module example.com/tools/v2\n",
    "cart/sum.go": "package cart\nfunc Sum() {}\n",
    "cart/tax.go": "package cart\nfunc Tax() {}\n",
    "tools/gen.go": "package tools\n",
}
RUST = {
    "Cargo.toml": '[package]\nname = "my-shop"\n',
    "src/lib.rs": 'mod cart; mod pay; #[path = "odd.rs"] mod even;\n',
    "src/cart.rs": "mod line;\n",
    **dict.fromkeys(("src/cart/line.rs", "src/pay/mod.rs", "src/odd.rs"), "fn f() {}\n"),
}
CASES = {
    "python": (
        PYTHON,
        [
            ("tests/test_a.py", "from shop import cart, x", ["src/shop/__init__.py", "src/shop/cart.py"]),
            ("tests/test_b.py", "import shop.pay.card, kit", ["src/shop/pay/card.py", "tools/kit.py"]),
            (
                "src/shop/pay/a.py",
                "from ..cart import x\nfrom . import card",
                ["src/shop/cart.py", "src/shop/pay/card.py"],
            ),
            ("src/shop/b.py", "import json, cart, flask\nfrom ...... import x", []),
            ("src/shop/c.py", "from acme.tax import rates", ["libs/tax/src/acme/tax/rates.py"]),
            ("src/shop/d.py", "importlib.import_module('shop.cart')", ["src/shop/cart.py"]),
            ("bin/run.py", "import by", ["bin/by.py"]),
        ],
    ),
    "javascript": (
        SCRIPT,
        [
            ("web/src/a.ts", "import './cart.js'; import './pay'", ["web/src/cart.ts", "web/src/pay/index.tsx"]),
            (
                "web/src/b.ts",
                "export { x } from '@/cart'; require('./a.b.mjs')",
                ["web/src/a.b.mts", "web/src/cart.ts"],
            ),
            ("web/src/c.ts", "import '@acme/ui'; import '@acme/ui/button'", ["ui/src/button.tsx", "ui/src/index.ts"]),
            ("web/src/pay/d.ts", "import '.'; import '#cart'", ["web/src/cart.ts", "web/src/pay/index.tsx"]),
            ("web/src/e.ts", "import 'cart'; import 'react'; import '../../../../cart'", []),
        ],
    ),
    "go": (
        GO,
        [
            ("main.go", 'package main\nimport "example.com/shop/cart"\nvar a = cart.Tax()', ["cart/tax.go"]),
            ("cart/sum_test.go", "package cart\nfunc TestA() { Sum() }", ["cart/sum.go"]),
            ("b.go", 'package main\nimport (\n"other.com/cart"\n_ "example.com/tools/v2"\n)', ["tools/gen.go"]),
        ],
    ),
    "rust": (
        RUST,
        [
            ("src/cart/line.rs", "use crate::{pay::{A, B as C}, even};", ["src/odd.rs", "src/pay/mod.rs"]),
            ("src/pay/mod.rs", "mod tests { use super::*; }\nfn f() { super::cart::g(); }", ["src/cart.rs"]),
            ("tests/a.rs", "use my_shop::cart::line::f; use std::pay;", ["src/cart/line.rs"]),
        ],
    ),
}


@pytest.mark.parametrize("language", CASES)
def test_imports_lead_to_the_files_that_the_language_would_load(build, language):
    project, cases = CASES[language]
    found = build(project | {path: f"{code}\n" for path, code, _ in cases})
    assert {path: sorted(found.used.get(path, ())) for path, _, _ in cases} == {path: to for path, _, to in cases}
    assert found.unread == {}


def test_only_imports_that_run_at_load_time_make_a_cycle(build):
    back = {
        "py": ["import {}", "if TYPE_CHECKING:\n    import {}", "def f():\n    import {}"],
        "ts": [
            "import {{ x }} from './{}'",
            "import type {{ x }} from './{}'",
            "import {{ Row }} from './{}'",
            "const f = () => require('./{}')",
            "import('./{}')",
        ],
    }
    files = {}
    for suffix, lines in back.items():
        for number, line in enumerate(lines):
            forth = f"import b{number}\n" if suffix == "py" else f"import './b{number}'\nexport interface Row {{}}\n"
            files |= {f"a{number}.{suffix}": forth, f"b{number}.{suffix}": f"\n{line.format(f'a{number}')}\n"}
    assert [[link[:3] for link in cycle.ring] for cycle in build(files).cycles] == [
        [("a0.py", "b0.py", 1), ("b0.py", "a0.py", 2)],
        [("a0.ts", "b0.ts", 1), ("b0.ts", "a0.ts", 2)],
    ]


def test_go_has_cycles_between_packages_and_rust_has_none(build):
    files = {
        "go.mod": "module m\n",
        "a/one.go": 'package a\nimport "m/b"\nvar One = b.Two\n',
        "a/three.go": "package a\nvar Three = One\n",
        "b/two.go": 'package b\nimport "m/a"\nvar Two = a.Three\n',
        "src/lib.rs": "mod a;\n",
        "src/a.rs": "use crate::X;\n",
    }
    assert [cycle.files for cycle in build(files).cycles] == [["a/one.go", "b/two.go"]]


@given(st.dictionaries(st.sampled_from("abcdef"), st.sets(st.sampled_from("abcdef"))))
def test_tangles_are_the_nodes_that_reach_each_other(edges):
    edges = {node: edges.get(node, set()) - {node} for node in "abcdef"}
    reach = {node: set(targets) for node, targets in edges.items()}
    for _ in edges:
        reach = {node: targets.union(*map(reach.get, targets)) for node, targets in reach.items()}
    expected = {tuple(sorted(other for other in reach[node] if node in reach[other])) for node in edges} - {()}
    assert set(map(tuple, cycles.tangles(edges))) == expected
    for group in expected:
        way = cycles.ring(group[0], edges, group)
        assert way[0] == way[-1] == group[0]
        assert all(way[at + 1] in edges[way[at]] for at in range(len(way) - 1))


def test_a_very_long_cycle_does_not_overflow_the_stack():
    assert list(map(len, cycles.tangles({str(n): [str((n + 1) % 5000)] for n in range(5000)}))) == [5000]


def test_a_hub_is_documented_by_its_path_or_a_symbol_but_not_by_a_changelog(build):
    files = {f"use{n}.py": "import db, log, util\n" for n in range(5)} | {"test_a.py": "import db, rare\n"}
    files |= {"db.py": X, "log.py": "def log_line(): ...\n", "util.py": X, "rare.py": X}
    files |= {"README.md": "See [it](db.py), and `log_line()`.\n", "CHANGELOG.md": "`util.py`\n"}
    assert build(files).hubs == [("db.py", 5, ["README.md"]), ("log.py", 5, ["README.md"]), ("util.py", 5, [])]


def test_the_nearest_tests_go_by_imports_and_by_paths_only_where_there_are_none(build):
    files = {
        "shop/__init__.py": "from shop.rates import vat\nfrom shop.cart import total\n",
        "shop/rates.py": "def vat(): ...\n",
        "shop/cart.py": "from shop import round\ndef total(): ...\n",
        "shop/round.py": X,
        "shop/cli.py": X,
        "tests/conftest.py": "@fixture\ndef basket(): ...\n",
        "tests/test_invoice.py": "import shop\nassert shop.vat() == shop.vat(0)\n",
        "tests/test_receipt.py": "from shop.rates import *\n",
        "tests/test_rates.py": "import decimal\n",
        "tests/test_own.py": "import shop\ndef vat(): ...\nvat()\n",
        "tests/test_buying.py": "from shop.cart import total\ndef test_a(basket): ...\n",
        "tests/test_cli.py": "import subprocess\n",
    }
    graph = build(files)

    def near(path, most=None):
        return [test[len("tests/test_") : -3] for test in nearest_tests(graph, [path], list(files), most)]

    assert near("shop/rates.py") == ["invoice", "receipt"]
    assert near("shop/rates.py", most=1) == ["invoice"]
    assert near("shop/round.py") == near("tests/conftest.py") == ["buying"]
    assert near("shop/cli.py") == near("tests/test_cli.py") == ["cli"]
    assert nearest_tests(None, ["shop/rates.py"], list(files)) == ["tests/test_rates.py"]


def test_a_module_named_setup_does_not_make_its_package_a_root(build):
    files = dict.fromkeys(["shop/__init__.py", "shop/setup.py", "shop/tools.py", "lib/setup.py", "lib/tax.py"], "\n")
    assert build(files | {"app/main.py": "import tools\nimport tax\n"}).used == {"app/main.py": {"lib/tax.py"}}
