"""How calls are read on Windows, as far as Windows' own path functions can show it on any system."""

import ntpath
import os
from types import SimpleNamespace

import pytest

from nosayso.guard import effect, effects, line, places, runners
from nosayso.kernel import git, shell
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project

TOP = "C:\\work\\shop"
FOLDERS = {TOP: ["src"], "C:\\Users\\me": [".ssh", "Documents"]}


@pytest.fixture
def read(monkeypatch):
    disk = {"isdir": FOLDERS.__contains__, "lexists": lambda _: True, "realpath": ntpath.normpath}
    path = SimpleNamespace(**vars(ntpath) | disk)
    windows = SimpleNamespace(
        path=path, sep="\\", environ={"HOME": "C:\\Users\\me"}, listdir=lambda f: FOLDERS.get(ntpath.normpath(f), [])
    )
    for module in (effect, effects, line, runners):
        monkeypatch.setattr(module, "os", windows)

    def read(text):
        reader = effects.Reader(Project(TOP, TOP))
        reader.read(text, TOP)
        return [(one.kind, *one.paths) if one.paths else one.what for one in reader.effects if one.paths or one.what]

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rm -rf /c/Users/me", [("delete", "C:\\Users\\me")]),
        ("rm -rf /c/Users/me/*", [("delete", "C:\\Users\\me\\Documents")]),
        ("rm -rf ~/*", [("delete", "C:\\Users\\me\\Documents")]),
        ("cd ~ && cd .. && rm -rf me", [("delete", "C:\\Users\\me")]),
        ("ls | tee /dev/stderr", []),
        ("ssh host rm -rf /tmp/build", []),
        ("ssh host rm -rf /srv/shop", ["/srv/shop in the host"]),
        ("docker exec db rm -rf /var/lib/mysql", ["/var/lib/mysql in the container"]),
        ("docker run -v $PWD:/app alpine rm -rf /app/src", [("delete", "C:\\work\\shop\\src")]),
        ("docker run -v $PWD:/w alpine rm -rf /w/src", [("delete", "C:\\work\\shop\\src")]),
        ("docker run -v $PWD:/app:ro alpine rm -rf /app/build", []),
    ],
)
def test_paths_of_git_bash_and_of_other_machines(read, text, expected):
    assert read(text) == expected


def test_a_drive_has_nothing_above_it():
    assert shell.commands("cd 'C:\\work'; cd ../..; ls")[-1].cwd == "C:/"


def test_a_file_is_asked_about_in_its_own_letter_case(repo):
    repo.write({"Docs/Notes.md": ""})
    typed = [os.path.join(repo.root, "DOCS", name) for name in ("notes.MD", "Absent")]
    assert places.as_on_disk(typed, repo.root) == [str(repo / "Docs/Notes.md"), str(repo / "Docs/Absent")]


def test_git_is_never_taken_from_the_working_folder(repo, tmp_path, monkeypatch):
    monkeypatch.chdir(repo.write({"git.exe": ""}).root)
    monkeypatch.setattr(git, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(tmp_path)]))
    with pytest.raises(Problem, match="not on PATH"):
        git.Git(Project(repo.root, repo.root))
    (tmp_path / "git.exe").touch()
    assert git.program() == str(tmp_path / "git.exe")
