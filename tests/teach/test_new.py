import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from nosayso.install import health
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.teach import templating
from nosayso.teach.projects import names, template
from support.auditing import audit, nosayso
from support.installs import contents
from support.repo import Repo, needs, posix_only

BUILT_IN = ("python-cli", "python-mcp", "rust-cli", "rust-mcp")
AWKWARD = 'Says "hi" \\ {{ 1 }} 日本'


@pytest.fixture
def here(tmp_path):
    return Repo(tmp_path / "here")


def new(here, *arguments, **options):
    result = nosayso(here, "new", "--json", *arguments, **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def own(here, files):
    Repo(here / "own").write(files)
    return "./own"


def refusal(here, *arguments):
    """Nothing may be left of the attempt."""
    before = contents(here.path.parent)
    with pytest.raises(Problem) as raised:
        nosayso(here, "new", *arguments)
    assert contents(here.path.parent) == before
    return str(raised.value)


def trusted(folder):
    found = project.find(str(folder))
    return [check.run for check in health.checks_of(found) if found.trusts(check)]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_project_is_born_committed_synced_trusted_and_clean(here, name):
    made = new(here, name, "deep/My Tool", "--set", f"description={AWKWARD}")
    born = Repo(here / "deep/My Tool")
    assert born.git("ls-files").splitlines() == made["files"]
    assert born.git("status", "--porcelain") == ""
    assert trusted(born.path)[0] == ("cargo test" if "rust" in name else "pytest")
    file, table = ("Cargo.toml", "package") if "rust" in name else ("pyproject.toml", "project")
    about = tomllib.loads((born / file).read_text("utf-8"))[table]
    assert (about["name"], about["description"]) == ("my-tool", AWKWARD)
    assert AWKWARD in (born / "AGENTS.md").read_text("utf-8")
    assert [nosayso(born, *command).exit_code for command in (["sync", "--check"], ["check"])] == [0, 0]
    assert [one for one in audit(born, "--no-base", "--no-run")["findings"] if one["outcome"] == "failed"] == []


def test_the_python_tool_installs_and_passes_its_own_tests(here, tmp_path):
    said = nosayso(here, "new", "python-cli", "tally", "--agent", "claude").stdout
    assert "the hook fires" in said
    assert "tests  pytest" in said
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, here / "tally"], check=True)
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert b"4 passed" in subprocess.check_output([sys.executable, "-m", "pytest"], cwd=here / "tally", env=env)


@pytest.mark.parametrize(
    "name", ["python-cli", "python-mcp", *(pytest.param(n, marks=needs("rustfmt")) for n in BUILT_IN[2:])]
)
def test_the_code_is_as_its_formatter_and_linter_want_it(here, name):
    new(here, name, "a-rather-long-name-for-a-project")
    folder = here / "a-rather-long-name-for-a-project"
    rust = [["rustfmt", "--check", "--edition=2024", *folder.rglob("*.rs")]]
    for command in rust if "rust" in name else (["ruff", "check"], ["ruff", "format", "--check"]):
        subprocess.run(command, cwd=folder, check=True)


@pytest.mark.parametrize(
    ("given", "name"),
    [("My Café", "my-cafe"), ("my_tool.rs", "my-tool-rs"), ("Ann's S3 Größe", "anns-s3-grosse"), ("-x-", "x")],
)
def test_a_name_is_made_of_any_sensible_folder(given, name):
    assert names.spellings(given, "rust", []) == {"name": name, "package": name.replace("-", "_")}


@pytest.mark.parametrize(
    ("source", "folder"),
    [("python-cli", name) for name in ("json", "Class", "tests", "2048", "日本", "___", "nul", "x" * 65)]
    + [("python-mcp", "mcp"), ("rust-cli", "build"), ("rust-cli", "serde-json"), ("rust-mcp", "self")],
)
def test_an_unusable_name_is_refused(here, source, folder):
    assert "--set name=NAME" in refusal(here, source, folder)


def test_variables_have_defaults_and_kinds_and_can_leave_files_out(here):
    manifest = '\ufeff[variables]\r\ntitle = "{{ name | title }}"\r\nport = 80\r\nci = true\r\ntags = []\r\n'
    files = {
        "template.toml": manifest,
        "{{package}}/about.txt.jinja": "\ufeff{{ title }} {{ port + 1 }} {{ tags | json }}\r\n",
        "{% if ci %}ci{% endif %}/run.yml": "on: push",
        "raw.bin": b"\xff{{ untouched }}\r\n",
    }
    settings = ["--set", "name=big shop", "--set", "port=8000", "--set", "ci=No", "--set", "tags=a, b"]
    made = new(here, own(here, files), "日本", *settings)
    assert made["files"] == [".nosayso/config.toml", "big_shop/about.txt", "raw.bin"]
    assert (here / "日本/big_shop/about.txt").read_bytes() == b'Big-Shop 8001 ["a", "b"]\n'
    assert (here / "日本/raw.bin").read_bytes() == files["raw.bin"]
    assert "ci/run.yml" in new(here, "./own", "other")["files"]
    assert "whole number" in refusal(here, "./own", "third", "--set", "port=many")
    assert "It has: name, title, port" in refusal(here, "./own", "third", "--set", "prot=1")


def test_your_own_go_by_name_and_a_folder_here_never_poses_as_one(here):
    Repo(Path(state.config_folder("templates", "Site"))).write({"index.html": "hi"})
    here.write({"rust-cli/planted": ""})
    listed = {one["name"]: one["built_in"] for one in new(here, "--list")}
    assert listed == dict.fromkeys(BUILT_IN, True) | {"Site": False}
    assert "index.html" in new(here, "site", "2048")["files"]
    assert "planted" not in template.find("rust-cli").files
    assert "./missing" in refusal(here, "missing", "shop")


def test_a_repository_is_taken_at_its_ref(here, repo):
    first = repo.commit({"a.txt.jinja": "{{ name }}"}).git("rev-parse", "HEAD")
    repo.commit({"a.txt.jinja": "later"})
    assert new(here, repo.root, "shop", "--ref", first)["template"]["commit"] == first
    assert (here / "shop/a.txt").read_text() == "shop"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"{{ path }}": "", "template.toml": f"variables.path = '{path}'"}, "Rename it")
        for path in ("../../../out", "/out", "a/../../out", "..\\out", "C:out", ".git/config", "a/.GIT/x", "git~1/x")
    ]
    + [
        ({"a.jinja": "{% include 'template.toml' %}"}, "a.jinja, line 1"),
        ({"a.jinja": "\n{{ name.__class__.__mro__ }}"}, "a.jinja, line 2: access to attribute '__class__'"),
        ({"a.jinja": "{{ lipsum.__globals__.os }}"}, "unsafe"),
        ({"a.jinja": "\n\n{{ typo | toml }}"}, "a.jinja, line 3: 'typo' is undefined"),
        ({"a.jinja": "{% if %}"}, "a.jinja, line 1"),
        ({"a.jinja": b"\xff"}, "UTF-8"),
        ({"a.jinja": "", "a": ""}, "another file's"),
        ({"template.toml": ""}, "no files"),
        ({"a": "", "template.toml": "\nrun = 'make'"}, "template.toml, line 2: there is no setting `run`"),
        ({"a": "", "template.toml": "[variables]\nname = 'x'"}, "template.toml, line 2"),
        ({".nosayso/config.toml": "profile = 3"}, "Nothing was made"),
        ({".nosayso/instructions/a.md": "---\nwhen: x\n---\nText"}, "Nothing was made"),
    ],
)
def test_a_bad_template_is_refused_and_leaves_nothing(here, files, cause):
    assert cause in refusal(here, own(here, files), "deep/shop")


@posix_only
@pytest.mark.parametrize(
    ("link", "target"), [("key", "secret/key"), ("keys", "secret"), ("template.toml", "secret/key")]
)
def test_a_link_reads_nothing_of_yours(here, link, target):
    own(here.write({"secret/key": "mine"}), {"a": ""})
    (here / "own" / link).symlink_to(here / target)
    assert "is a link" in refusal(here, "./own", "shop")


@posix_only
def test_a_template_from_elsewhere_runs_nothing_and_is_not_trusted(here, home):
    mark = home / "ran"
    (home / ".gitconfig").write_text(f'[filter "x"]\nclean = touch {mark}\n[core]\nhooksPath = hooks\n')
    files = {".gitattributes": "* filter=x", "hooks/pre-commit": f"#!/bin/sh\ntouch {mark}\n"}
    own(here, files | {".nosayso/config.toml": f"[checks.tests]\nrun = 'touch {mark}'"})
    (here / "own/hooks/pre-commit").chmod(0o755)
    earlier = project.Project(str(here / "shop"), str(here / "shop"))
    (here / "shop/.git").mkdir(parents=True)
    earlier.trust(health.checks_of(project.find(str(here / "own"))))
    (here / "shop/.git").rmdir()

    said = nosayso(here, "new", "./own", "shop").stdout
    assert f"Checks, not trusted yet\n  tests  touch {mark}" in said
    assert (trusted(here / "shop"), mark.exists()) == ([], False)
    assert os.access(here / "shop/hooks/pre-commit", os.X_OK)


def test_nothing_is_written_over(here):
    here.write({"shop/mine": "", "file": ""})
    for folder in ("shop", "file"):
        assert "nothing is written over" in refusal(here, "rust-cli", folder)
    assert "not a folder" in refusal(here, "rust-cli", "file/shop")


def test_a_dry_run_names_the_files_and_writes_none(here):
    planned = new(here, "rust-cli", "shop", "--dry-run")
    assert (contents(here.path), planned["written"]) == ({}, False)
    assert planned["files"] == new(here, "rust-cli", "shop")["files"]


@pytest.mark.parametrize("folder", [".", "tools/shop"])
def test_a_repository_that_is_there_is_used_and_not_committed_to(repo, folder):
    assert not new(repo, "rust-cli", folder)["committed"]
    assert list(repo.path.rglob(".git")) == [repo / ".git"]
    assert repo.git("rev-list", "--all") == ""
    assert nosayso(repo, "sync", "--check", folder=folder).exit_code == 0


def test_without_an_identity_or_a_state_folder_the_project_is_whole(here, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "")
    monkeypatch.setenv("NOSAYSO_STATE", str(here.write({"file": ""}) / "file/state"))
    done = here.nosayso("new", "rust-cli", "shop")
    assert done.returncode == 0, done.stderr
    assert "Nothing is committed yet" in done.stdout
    assert "The hooks could not be installed" in done.stdout
    assert (here / "shop/AGENTS.md").exists()


@given(st.text())
def test_quoted_text_reads_back_in_each_format(text):
    def filled(line):
        return templating.render(line, {"text": text}, "test")

    assert (
        tomllib.loads(filled("a = {{ text | toml }}")) == yaml.safe_load(filled("a: {{ text | yaml }}")) == {"a": text}
    )
    assert json.loads(filled("{{ text | json }}")) == text
