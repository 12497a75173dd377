import ntpath
from types import SimpleNamespace

from nosayso.graph import documents
from nosayso.kernel.project import Project

SHOP = {"src/shop/__init__.py": "", "src/shop/cart.py": "def add_line(): ...\ndef total(): ...\n", "docs/guide.md": ""}


def gone(graph):
    return [(each.line, each.name) for each in graph.gone]


def test_what_is_plainly_ours_is_gone_without_any_history(build):
    lines = [
        "[Setup](docs/setup.md#start), [guide](docs/guide.md), ![](docs/logo%20a.png)",
        "Prices are in `src/shop/prices.py`, lines in `src/shop/cart.py:12`.",
        "Call {func}`~shop.cart.discount` or {func}`shop.cart.total`.",
        "",
        "`shop.cart.drop_line()` undoes `shop.cart.add_line()`.",
    ]
    assert gone(build(SHOP | {"README.md": "\r\n".join(lines)})) == [
        (1, "docs/logo a.png"),
        (1, "docs/setup.md"),
        (2, "src/shop/prices.py"),
        (3, "shop.cart.discount"),
        (5, "shop.cart.drop_line"),
    ]


def test_examples_and_other_peoples_names_are_not_gone(repo, build):
    text = """\
`src/index.ts`, `app/main.py`, `~/.bashrc`, `text/html`, `src/shop/foo.py`, `os.path.join`, `useState()`, `shop.toml`

[Site](https://example.com/a.md) [route](/docs/start) [page](docs/guide) [html](docs/guide.html) [bugs](../../issues)
[report](build/report.pdf) [top](#top) `[a](b.md)` [mail](mailto:a@b.md) [folder](docs/)

Create `src/shop/tax.py`.

```md
[In a block](lost.md) `src/shop/lost.py`
```
<!-- [In a comment](lost.md) -->

## Removed

Here:

- `src/shop/prices.py`
"""
    rst = "Use::\n\n    :func:`shop.lost`\n\n`A title <https://example.com>`_ and :ref:`shop.lost`\n"
    repo.commit(SHOP | {"README.md": text, "a.rst": rst, ".gitignore": "build/\n", "CHANGELOG.md": "[a](lost.md)\n"})
    assert gone(build()) == []


def test_a_bare_name_is_gone_if_the_repository_had_it_while_the_document_named_it(repo, build):
    readme = "`add_line()` and `total` are in `cart.py`.\n\nCompare `fetch_rows` in `other.py`.\n"
    repo.commit(SHOP | {"README.md": readme})
    assert gone(build()) == []
    assert gone(build({"src/shop/cart.py": "def total(): ...  # Was add_line.\n"})) == [(1, "add_line")]
    (repo / "src/shop/cart.py").rename(repo / "src/shop/basket.py")
    repo.commit().commit({"docs/guide.md": "In version one, `add_line` took a row.\n"}).commit()
    assert gone(build()) == gone(build()) == [(1, "cart.py"), (1, "add_line")]
    assert gone(build(revision="HEAD~3")) == []


def test_documents_are_linked_to_documents_files_and_symbols(build):
    found = build(SHOP | {"docs/api.rst": "``cart.py``\n\n.. autofunction:: shop.total\n\n.. include:: guide.md\n"})
    assert [link[1:] for link in found.mentions] == [
        ("src/shop/cart.py", 1, "document", ""),
        ("src/shop/cart.py", 3, "document", "total"),
        ("docs/guide.md", 5, "document", ""),
    ]


def test_another_programs_setting_is_not_a_symbol_of_a_module_of_that_name(build):
    files = {"tools.py": "def cut_output(): ...\n", "qt.py": "def drawLine(): ...\n", "tests/ui.py": "a = 1\n"}
    files["pyproject.toml"] = '[tool.pytest.ini_options]\npythonpath = ["tests"]\n'
    files["README.md"] = "Set `tools.outputLimit` and `ui.hide_tips`.\nCall `tools.cut_input` and `qt.drawRing`.\n"
    assert gone(build(files)) == [(2, "qt.drawRing"), (2, "tools.cut_input")]


def test_a_link_is_never_looked_up_on_another_machine(repo, monkeypatch):
    asked = []
    path = SimpleNamespace(join=ntpath.join, exists=lambda name: asked.append(ntpath.splitdrive(name)[0]) or True)
    monkeypatch.setattr(documents, "os", SimpleNamespace(path=path))
    documents.gone_files(Project(r"C:\shop"), {"README.md": r"[a](\\host\share\a.md)"})
    assert asked == ["C:"]
