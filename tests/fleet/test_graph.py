from support.fleet import SHARED, member, nosayso

PIN = {f"{SHARED}/pin.toml": f'source = "git@host:acme/policy"\ncommit = "{"0" * 40}"\n'}
LIBRARY = {
    "pyproject.toml": '[project]\nname = "Acme_Core"\n',
    "js/package.json": '{"name": "@acme/ui"}',
    "Cargo.toml": '[package]\nname = "acme-sys"\n',
    "go.mod": "module host/acme/core\n",
    "docs/api.md": "",
}
APP = {
    "pyproject.toml": '[project]\nname = "app"\ndependencies = [\n  "click",\n  "acme.core>=2",\n]\n',
    "requirements-dev.txt": "# acme-core\nacme-sys\n",
    "package.json": '\ufeff{\r\n"devDependencies": {"@acme/ui": "1"}}',
    "Cargo.toml": '[target.x.dependencies]\nsys = { package = "acme-sys" }\n',
    "go.mod": "module app\n\nrequire (\n\thost/acme/core v1.0.0\n)\n",
    "README.md": """\
[a](../core/docs/api.md#top) [b](../../issues)
[c](../core/docs/old.md)
See https://host.example/acme/core/blob/main/docs/gone.md.
[d](https://host.example/acme/core/blob/v1/docs/then.md)
```
[e](../core/example.md) https://host.example/acme/core/blob/main/example.md
```
""",
}


def test_projects_are_joined_by_manifests_documents_and_policy(tmp_path):
    member(tmp_path / "core", LIBRARY | PIN).git("remote", "add", "origin", "git@host.example:Acme/core.git")
    member(tmp_path / "app", APP | PIN)
    member(tmp_path / "odd [x]", {"package.json": "{"})
    graph = nosayso("fleet", "graph", "--json")
    assert {(link["source"], link["target"]) for link in graph["links"]} == {("app", "core")}
    assert sorted((link["path"], link["line"], link["name"], link["broken"]) for link in graph["links"]) == [
        ("Cargo.toml", 2, "acme-sys", False),
        ("README.md", 1, "docs/api.md", False),
        ("README.md", 2, "docs/old.md", True),
        ("README.md", 3, "docs/gone.md", True),
        ("README.md", 4, "docs/then.md", False),
        ("go.mod", 4, "host/acme/core", False),
        ("package.json", 2, "@acme/ui", False),
        ("pyproject.toml", 5, "acme-core", False),
    ]
    assert graph["policies"] == [{"source": "git@host:acme/policy", "projects": ["app", "core"]}]
    text, chart = nosayso("fleet", "graph"), nosayso("fleet", "graph", "--mermaid")
    assert "app/README.md:2  → core/docs/old.md" in text
    assert "package.json does not parse" in text
    assert all(line in chart for line in ("n0 --> n1", "n0 -. broken .-> n1", 'n2["odd #91;x#93;"]', "subgraph p0"))
