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
OWN = '[audit]\noff = ["ruff", "vulture", "gitleaks", "drift"]\n'
VERSIONS = {
    "shop/cart.py": [f"import shop.tax, requests\n{STUB}{SWALLOWS}{BRANCHES}"],
    "shop/tax.py": ["from . import cart\n\ndef _rate(): ...\n", "def total():\n    _rate()\n", "def f(:\n", None],
    "shop/__init__.py": ["", None],
    "tests/conftest.py": ["@fixture\ndef cart(): ...\n", "@fixture\ndef till(): ...\n"],
    "tests/test_cart.py": ["def test_a(cart):\n    assert cart\n"],
    "web/a.ts": ["import { B } from '@/b'\nimport { B as C } from './b'\nimport './a.css'\n"],
    "web/a.css": ["", None],
    "web/b.ts": ["import './a'\nexport type B = 1\n", "import './a'\nexport const B = 1\n"],
    "tsconfig.json": ['{"compilerOptions": {"paths": {"@/*": ["web/*"]}}}', "{"],
    "go/a.go": ["package a\n\nfunc A() { B() }\n"],
    "go/b.go": ["package a\n\nfunc B() {}\n", "package a\n\nfunc C() {}\n"],
    "src/lib.rs": ["mod a;\nmod b;\n", "mod a;\n"],
    "src/a.rs": ["use crate::b::B;\n"],
    "src/b.rs": ["pub struct B;\n"],
    "README.md": ["See `shop.cart.add_line`.\n", "Call `_rate` and {func}`shop.cart.pick`.\n"],
    "AGENTS.md": ["Read `shop/tax.py`, then [this](out/report.md).\n"],
    "pyproject.toml": ['[project]\nversion = "1"\n', '[project]\nversion = "1"\ndependencies = ["requests"]\n'],
    "fixtures/VERSION": ["1\n", "2\n"],
    ".git/info/exclude": ["", "out/\n"],
    ".nosayso/config.toml": [
        f'{OWN}versions = ["pyproject.toml", "fixtures/VERSION"]\n',
        f'{OWN}versions = ["pyproject.toml", "fixtures/VERSION"]\ncomplexity = 2\n',
        f'{OWN}[rules]\nerror-swallowed = "off"\n',
    ],
}
"""Each new version alters what is found in files that have not changed."""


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


def play(repo, seed):
    """One edit at a time, or else one could renew what another has left stale."""
    chance, kept = random.Random(seed), kept_in(repo)
    repo.commit({path: texts[0] for path, texts in VERSIONS.items()})
    repo.git("tag", "start")
    results(repo)
    later = {path: texts[1:] for path, texts in VERSIONS.items()}
    paths = [path for path, texts in later.items() for _ in texts]
    for path in chance.sample(paths, len(paths)):
        put(repo, path, later[path].pop(0))
        if chance.random() < 0.2:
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
    play(repo, seed=1)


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
