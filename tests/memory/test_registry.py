import os
import subprocess

import pytest

from nosayso.install import launcher
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.memory import registry
from support.repo import posix_only
from support.team import declare

URL = "https://git.example.com/acme/memory.git"


def found(repo):
    return registry.bundles(project.find(repo.root))


def test_with_no_registry_there_are_the_project_and_the_person(repo):
    assert [(one.name, one.tier, one.folder) for one in found(repo)] == [
        ("project", "project", str(repo / ".nosayso/memory")),
        ("personal", "personal", state.data_folder("memory")),
    ]


def test_the_person_overrides_the_project_and_the_local_file_overrides_both(repo):
    declare(repo, acme={"url": URL, "branch": "a", "required": True}, old={"url": URL}, docs={"path": "docs/okf"})
    declare(None, acme={"branch": "b", "folder": "okf"}, guild={"url": "git@example.com:guild.git"})
    declare(repo, "sources.local.toml", acme={"branch": "c"}, old={"enabled": False}, personal={"enabled": False})
    own, acme, docs, guild = found(repo)
    assert (own.name, docs.folder, docs.tier, guild.tier) == ("project", str(repo / "docs/okf"), "project", "team")
    assert (acme.url, acme.branch, acme.required) == (URL, "c", True)
    assert acme.folder == os.path.join(acme.checkout, "okf")


def test_a_file_as_people_save_it_reads_the_same(repo):
    declare(repo, acme={"url": URL, "required": True})
    clean = found(repo)
    repo.write({".nosayso/sources.toml": f'\ufeff\r\n[Sources.ACME]\r\nURL = " {URL} "\r\n\r\nRequired = true'})
    assert found(repo) == clean


@pytest.mark.parametrize(
    "table",
    [
        {"url": "ext::sh -c touch% marker"},
        {"url": "fd::17"},
        {"url": "--upload-pack=touch marker"},
        {"url": "ssh://-oProxyCommand=touch/x"},
        {"url": "-oProxyCommand=touch:x"},
        {"url": "example.com:-x"},
        {"url": "https://example.com/a&b"},
        {"url": "https://example.com/a\nb"},
        {"url": "https://me:hunter22@example.com/a"},
        {"url": "\\\\example.com\\share"},
        {"url": "inside/bare.git"},
        {"url": URL, "branch": "--upload-pack=touch"},
        {"url": URL, "folder": "../.."},
        {"url": URL, "folder": "/etc"},
        {"url": URL, "folder": "a\0b"},
        {"url": URL, "path": "docs"},
        {"url": URL, "tier": "personal"},
        {"url": URL, "uri": "x"},
        {"path": "docs/../../other"},
        {"path": "C:\\other"},
        {},
    ],
    ids=str,
)
@pytest.mark.parametrize("file", ["sources.toml", "sources.local.toml"])
def test_a_bad_source_is_named_and_the_rest_still_load(repo, file, table):
    declare(repo, file, acme=table)
    assert [one.name for one in found(repo)] == ["project", "personal"]
    with pytest.raises(Problem, match=rf"{file}, line \d: "):
        registry.checked(project.find(repo.root))


@pytest.mark.parametrize("name", ["personal", "project", '"../x"'])
def test_a_project_cannot_move_the_bundles_that_are_written_to(repo, name):
    declare(repo, **{name: {"path": "elsewhere"}})
    with pytest.raises(Problem, match="line 1"):
        registry.checked(project.find(repo.root))


@posix_only
def test_a_link_out_of_the_project_is_no_bundle(repo, tmp_path):
    declare(repo, docs={"path": "docs"})
    for name in ("docs", ".nosayso/memory"):
        (repo / name).symlink_to(tmp_path)
    assert [one.name for one in found(repo)] == ["personal"]


def test_a_hook_finds_the_folders_that_the_command_line_used(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    state.write(str(launcher.file()), launcher._source())
    script = (
        "import os, sys; sys.path.append(sys.argv[1]); os._exit = lambda _: None; import nosayso_launcher as hook;"
        "print(hook.state.config_folder(), hook.state.data_folder(), sep='\\n', file=sys.stderr)"
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    command = [launcher.PYTHON, "-I", "-S", "-c", script, str(launcher.file().parent), "claude", "local"]
    done = subprocess.run(command, env=env, input="{}", cwd=tmp_path, capture_output=True, text=True)
    assert done.stderr.splitlines() == [str(tmp_path / "config/nosayso"), str(tmp_path / "data/nosayso")]
