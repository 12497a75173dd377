"""Whatever is kept between runs, the result is that of a first run."""

import random
import shutil
from pathlib import Path

from nosayso.graph import listing, reading
from nosayso.kernel import project
from support.auditing import audit, found, nosayso
from support.repo import Repo, posix_only

SWALLOWS = "def save():\n    try:\n        write()\n    except Exception:\n        pass\n"
BRANCHES = "def pick(a):\n    if a:\n        return 1\n    if a > 1:\n        return 2\n"
STUB = "class Cart:\n    def total(self):\n        raise NotImplementedError\n"
VERSIONS = {
    "shop/__init__.py": ["", "from shop.cart import *\n", None],
    "shop/cart.py": ["import shop.tax\n\ndef add_line(): ...\n", f"import requests\n{SWALLOWS}", STUB, "def f(:\n"],
    "shop/tax.py": [
        "from . import cart\n\ndef _rate():\n    return 1\n",
        BRANCHES,
        "def total():\n    _rate()\n",
        None,
    ],
    "shop/tax copy.py": [None, "import os\n"],
    "tests/conftest.py": ["@fixture\ndef cart(): ...\n", "@fixture\ndef till(): ...\n"],
    "tests/test_cart.py": ["def test_a(cart):\n    assert cart\n", "def test_a(till):\n    assert True\n"],
    "web/a.ts": ["import { B } from '@/b'\nexport const a = B\n", "import { B } from './b'\n"],
    "web/b.ts": ["import './a'\nexport type B = 1\n", "import './a'\nexport const B = 1\n"],
    "tsconfig.json": ['{"compilerOptions": {"paths": {"@/*": ["web/*"]}}}', "{}", "{"],
    "go/a.go": ["package a\n\nfunc A() { B() }\n"],
    "go/b.go": ["package a\n\nfunc B() {}\n", "package a\n\nfunc C() {}\n"],
    "src/lib.rs": ["mod a;\nmod b;\n", "mod a;\n"],
    "src/a.rs": ["use crate::b::B;\n"],
    "src/b.rs": ["pub struct B;\n"],
    "README.md": ["See `shop.cart.add_line` and [tax](shop/tax.py).\n", "Call `_rate`, then see [it](out/a.md).\n"],
    "AGENTS.md": ["Read `shop/tax.py`.\n", "@README.md\n"],
    "pyproject.toml": ['[project]\nname = "shop"\nversion = "1"\n', '[project]\ndependencies = ["requests"]\n'],
    "fixtures/VERSION": ["1\n", "2\n"],
    "ruff.toml": [None, '[lint.per-file-ignores]\n"*" = ["F"]\n'],
    ".gitignore": ["", "shop/tax*\nruff.toml\n"],
    ".git/info/exclude": ["", "out/\n"],
    ".nosayso/config.toml": [
        "",
        '[audit]\ncomplexity = 2\ntokens = 5\nversions = ["pyproject.toml", "fixtures/VERSION"]\n',
        '[rules]\nerror-swallowed = "off"\n',
    ],
}


def kept_in(repo):
    return Path(project.find(repo.root).state("kept"))


def results(repo):
    report = audit(repo, "--all", "--no-run", "--base", "start", "--policy", "working")
    return report | {"receipt": ""}, nosayso(repo, "graph").output, nosayso(repo, "graph", "--json").output


def put(repo, path, text):
    (repo / path).unlink(missing_ok=True)
    repo.write({} if text is None else {path: text})


def damage(file, chance):
    data = bytearray(file.read_bytes())
    data[chance.randrange(len(data))] ^= 1
    file.write_bytes(chance.choice([data, data[: len(data) // 2], b"?"]))


def play(repo, seed, steps):
    chance, kept = random.Random(seed), kept_in(repo)
    repo.commit({path: texts[0] for path, texts in VERSIONS.items() if texts[0] is not None})
    repo.git("tag", "start")
    results(repo)
    for _ in range(steps):
        for path in chance.sample(list(VERSIONS), chance.choice([1, 3, 8])):
            put(repo, path, chance.choice(VERSIONS[path]))
        if chance.random() < 0.3:
            repo.git("add", ".")
            repo.git("commit", "--allow-empty", "-m", "Go on")
            repo.git("tag", "--force", "start", chance.choice(["start", "HEAD"]))
        if chance.random() < 0.3:
            damage(chance.choice(sorted(kept.glob("*/*"))), chance)
        warm, aside = results(repo), kept.rename(kept.with_name("aside"))
        assert warm == results(repo)
        shutil.rmtree(kept)
        aside.rename(kept)


def test_after_random_edits_the_results_are_those_of_a_first_run(repo, monkeypatch):
    monkeypatch.setattr(listing, "SETTLED", -1)  # Or else no file here would be old enough to be known by its times.
    play(repo, seed=1, steps=6)


def test_only_a_changed_file_is_unpacked_and_a_repeat_unpacks_none(repo, monkeypatch):
    repo.commit({"a.py": SWALLOWS, "b.py": "B = 0\n", "README.md": "Call `a.save`.\n"})
    audit(repo.write({"b.py": "B = 1\n"}), "--no-run")
    unpacked, unpack = set(), reading.Reading.contents.func
    monkeypatch.setattr(reading.Reading, "contents", property(lambda file: unpacked.add(file.path) or unpack(file)))
    audit(repo, "--no-run")
    assert not unpacked
    audit(repo.write({"b.py": "B = 2\n"}), "--no-run")
    assert unpacked == {"b.py"}


def test_a_tool_is_asked_again_when_a_config_that_git_ignores_or_that_lies_above_changes(repo):
    repo.commit({"shop/.nosayso/config.toml": "", "shop/a.py": "import os\n", ".gitignore": ".ruff.toml\n"})
    for config in ("ruff.toml", "shop/.ruff.toml"):
        assert found(repo, "--no-base", "--no-run", folder="shop") == ["a.py:1 ruff/F401"]
        repo.write({config: '[lint.per-file-ignores]\n"*" = ["F"]\n'})
        assert found(repo, "--no-base", "--no-run", folder="shop") == []
        (repo / config).unlink()


@posix_only
def test_a_file_that_came_through_a_filter_is_read_as_it_stands(repo):
    repo.git("config", "filter.hide.clean", "sed s/Exception/KeyError/")
    repo.commit({".gitattributes": "a.py filter=hide\n", "a.py": SWALLOWS.replace("write()", "pass")})
    assert "a.py:4 error-swallowed" in found(repo, "--no-base", "--no-run")


def test_what_is_gone_is_sought_again_when_a_shallow_clone_is_deepened(repo, tmp_path):
    repo.commit({"a.py": "def add_line(): ...\n", "README.md": "Call `add_line`.\n"}).commit({"a.py": "A = 1\n"})
    repo.git("clone", "--depth", "1", Path(repo.root).as_uri(), str(tmp_path / "clone"))
    clone = Repo(tmp_path / "clone")
    assert found(clone, "--no-base", "--only", "completeness") == []
    clone.git("fetch", "--unshallow")
    assert found(clone, "--no-base", "--only", "completeness") == ["README.md:1 dead-reference"]


def test_nothing_is_kept_of_a_file_that_changed_after_it_was_listed(repo, monkeypatch):
    present = listing.present
    with monkeypatch.context() as patch:
        patch.setattr(listing, "present", lambda workspace: (present(workspace), repo.write({"a.py": SWALLOWS}))[0])
        assert found(repo.write({"a.py": "A = 1\n"}), "--only", "errors", "--no-base") == ["a.py:4 error-swallowed"]
    assert found(repo.write({"a.py": "A = 1\n"}), "--only", "errors", "--no-base") == []
