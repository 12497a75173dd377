import json
import re

import pytest
from click.testing import CliRunner

from nosayso.cli.graph import command
from nosayso.kernel.errors import Problem
from support.repo import posix_only

SHOP = {
    "cart.py": "import tax\ndef total(): ...\n",
    "tax.py": "\nfrom cart import total\n",
    "test_buying.py": "from cart import total\n",
    "README.md": "`cart.py` and [more](more.md)\n",
}


@pytest.fixture
def run(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    return lambda *args: CliRunner().invoke(command, args, catch_exceptions=False).output


def test_the_text_names_what_was_not_read_first(repo):
    done = repo.write(
        SHOP | {"bad.py": "def (:\n", "A.java": "class A {}\n", "package.json": "{", "a.js": "f()"}
    ).nosayso("graph")
    assert done.returncode == 0
    assert re.sub(r" \(Expecting.*", "", done.stdout) == (
        "6 modules · 2 symbols · 1 document · 4 links\n\n"
        "Not read in full, so links may be missing\n"
        "  A.java        imports are not read in this language\n"
        "  bad.py        does not parse (line 1)\n"
        "  package.json  does not parse\n\n"
        "1 cycle at load time\n"
        "  cart.py:1 → tax.py:2 → back\n\n"
        "Named in a document, but gone\n"
        "  README.md:1  file  more.md\n"
    )


def test_a_path_shows_what_touches_it(repo, run):
    repo.write(SHOP | {"other.py": "import tax\n"})
    found = json.loads(run("cart.py", "--json"))
    assert [module["path"] for module in found["modules"]] == ["cart.py"]
    assert {link["source"] for link in found["links"]} == {"cart.py", "tax.py", "test_buying.py", "README.md"}
    assert (found["complete"], found["nearest_tests"], found["gone"]) == (True, ["test_buying.py"], [])
    assert "Used by\n  tax.py          total\n  test_buying.py  total\n" in run("cart.py")


@pytest.mark.parametrize(
    ("files", "args", "cause"),
    [
        ({}, [], "there is no graph"),
        ({"a.py": "def (:\n", "README.md": "Hi\n"}, ["--json"], "a.py: does not parse"),
        ({"a.rb": "puts 1\n"}, ["--mermaid"], "a.rb: imports are not read"),
        (SHOP, ["carts.py"], "carts.py is not a file or a folder"),
        (SHOP, [".."], "lies outside"),
    ],
)
def test_a_failed_extraction_is_never_an_empty_graph(repo, run, files, args, cause):
    repo.write(files)
    with pytest.raises(Problem, match=cause):
        run(*args)


@posix_only
def test_mermaid_marks_cycles_and_keeps_names_as_text(repo, run):
    repo.write(SHOP | {'a"]-->x<b>\n.py': "def f():\n    import cart\n"})
    assert run("--mermaid").splitlines() == [
        "flowchart LR",
        '    n0["a#34;#93;--#62;x#60;b#62; .py"]',
        '    n1["cart.py"]',
        '    n2["tax.py"]',
        "    n0 -.-> n1",
        "    n1 ==> n2",
        "    n2 ==> n1",
    ]


def test_mermaid_folds_many_files_into_folders_and_says_what_it_leaves_out(repo, run):
    repo.write({f"src/p{n % 3}/m{n}.js": f"import '../p{(n + 1) % 3}/m{n + 1}'\n" for n in range(150)})
    assert re.findall(r'"(.*)"', run("--mermaid")) == ["src/p0/", "src/p1/", "src/p2/"]
    repo.write({f"flat/m{n}.js": "f()\n" for n in range(50)})
    assert run("flat", "--mermaid").endswith('more["Not drawn: 10 nodes"]\n')
