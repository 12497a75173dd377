"""The branches for Windows, against stand-ins that refuse what its documentation says that it refuses."""

import ntpath
import os
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from nosayso.kernel import files, git, phrases, process, state, team
from nosayso.kernel.errors import Problem
from nosayso.kernel.removal import remove
from support.repo import posix_only


@pytest.fixture
def windows(monkeypatch):
    for module in (state, process, git):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))


def refusing(action, times):
    refusals = [PermissionError(13, "Access is denied")] * times

    def act(*arguments, **options):
        if refusals:
            raise refusals.pop()
        return action(*arguments, **options)

    return act


@pytest.mark.parametrize("write", [state.write, files.write_whole])
def test_a_write_waits_for_a_reader_to_close_the_file(windows, monkeypatch, tmp_path, write):
    monkeypatch.setattr(os, "replace", refusing(os.replace, 3))
    write(str(tmp_path / "a"), b"new")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a", b"new")]


@pytest.mark.parametrize("write", [state.write, files.write_whole])
def test_a_file_that_stays_open_is_left_as_it_was_with_no_draft(windows, monkeypatch, tmp_path, write):
    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(state, "PATIENCE", 0.03)
    monkeypatch.setattr(os, "replace", refusing(os.replace, 1000))
    with pytest.raises(PermissionError):
        write(str(tmp_path / "a"), b"new")
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a", b"old")]


def test_a_read_waits_for_a_file_that_is_being_replaced(windows, monkeypatch, tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(state, "open", refusing(open, 3), raising=False)
    assert state.read(str(tmp_path / "a")) == b"old"


@posix_only
def test_elsewhere_a_refusal_is_final(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "replace", refusing(os.replace, 1))
    with pytest.raises(PermissionError):
        state.write(str(tmp_path / "a"), b"new")


def test_a_lock_covers_no_content_and_is_freed_before_its_file_is_closed(windows, monkeypatch, tmp_path):
    locked = set()

    def locking(descriptor, mode, _length):
        at = os.lseek(descriptor, 0, os.SEEK_CUR)
        if (at in locked) == (mode == "lock"):
            raise PermissionError
        locked.symmetric_difference_update({at})

    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(locking=locking, LK_NBLCK="lock", LK_UNLCK="unlock"))
    (file := tmp_path / "head").write_bytes(b"content")
    with state.Lock(str(file)) as descriptor:
        assert os.read(descriptor, 100) == b"content"
        assert min(locked) > 1 << 30
        with pytest.raises(TimeoutError), state.Lock(str(file), wait=0):
            pass
    assert (locked, file.read_bytes()) == (set(), b"content")


def test_a_drive_that_is_gone_is_an_error_of_the_system(monkeypatch):
    def makedirs(path, *_, **__):
        raise FileNotFoundError(path)

    paths = SimpleNamespace(isdir=lambda _: False, dirname=ntpath.dirname)
    monkeypatch.setattr(state, "os", SimpleNamespace(path=paths, makedirs=makedirs))
    with pytest.raises(FileNotFoundError):
        state.make_folder(r"Z:\state\runs")


def test_no_program_is_taken_from_the_working_folder(windows, monkeypatch, tmp_path):
    (tmp_path / "npm").mkdir()
    for name in ("claude.cmd", "git.exe", "npm/claude", "npm/claude.cmd"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(tmp_path / "npm")]))
    assert process.which("claude") == str(tmp_path / "npm" / "claude.cmd")
    with pytest.raises(Problem, match="git is not on PATH"):
        git.program()


@pytest.mark.parametrize(
    ("word", "quoted"), [('a"&b', '"a""&b"'), ('a"b', '"a""b"'), ('a\\"b', '"a\\\\""b"'), ("a&b\\", '"a&b\\\\"')]
)
def test_a_quote_in_a_word_does_not_end_the_quotes_of_cmd(windows, word, quoted):
    assert process.quote(word) == quoted


def test_the_arguments_of_a_batch_file_are_quoted_for_cmd(windows, monkeypatch):
    def start(command, **_):
        raise OSError(command)

    monkeypatch.setattr(process.subprocess, "Popen", start)
    monkeypatch.setattr("nosayso.kernel.windows.job", nullcontext, raising=False)
    with pytest.raises(OSError, match=r"cmd\.exe") as started:
        process.call([r"C:\npm\gemini.CMD", r"--policy=C:\R&D\a.toml"], ".", {}, 1)
    assert str(started.value) == r'cmd.exe /d /s /c "C:\npm\gemini.CMD "--policy=C:\R&D\a.toml""'


@pytest.mark.parametrize("home", [r"D:\Home\Jane Doe", "d:/home/Jane Doe", r"D:\\Home\\Jane Doe", r"c:\users\bob"])
def test_a_home_folder_is_hidden_in_any_spelling(monkeypatch, home):
    monkeypatch.setattr(phrases, "os", SimpleNamespace(path=ntpath))
    monkeypatch.setenv("USERPROFILE", r"D:\Home\Jane Doe")
    assert phrases.for_others(f"in {home}/a.py") == "in ~/a.py"
    assert phrases.tilde(r"d:\home\jane doe\a.py") == r"~\a.py"


def test_the_active_team_may_be_named_by_a_redirect_of_powershell(repo):
    repo.write({".nosayso/teams/active": ""})
    (repo / ".nosayso/teams/active").write_bytes("Web\r\n".encode("utf-16"))
    assert team.pinned(repo.root) == "web"


@posix_only
def test_removing_a_file_leaves_the_mode_of_its_folder(tmp_path):
    tmp_path.chmod(0o755)
    (tmp_path / "a").touch()
    remove(str(tmp_path / "a"))
    assert (list(tmp_path.iterdir()), tmp_path.stat().st_mode & 0o777) == ([], 0o755)
