"""The kept copy is always the working tree with the changes asked for, whatever was done to either before."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nosayso.checks import mirror, survey
from nosayso.checks.scratch import Scratch, sweep
from nosayso.kernel import background, prune, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import find
from nosayso.kernel.tree import Workspace
from support.agent import Agent
from support.repo import Repo, posix_only

FILES = {
    ".gitignore": "node_modules\n.env\nlocal/\n",
    ".env": "TOKEN=hush",
    "local/settings.yml": "password: hush",
    "src/a.py": "A = 1",
    "src/deep/b.py": "B = 1",
    "node_modules/dep/index.js": "one",
}
KILLED = """import os, sys
from nosayso.kernel.project import find
from nosayso.checks.scratch import Scratch
from nosayso.kernel.tree import Workspace
Scratch(Workspace(find(".")), "").show([], {"src/a.py": b"altered"})
os._exit(9)
"""


@pytest.fixture(autouse=True)
def _files_settle_quickly(monkeypatch):
    monkeypatch.setattr(mirror, "SETTLED", 0.02)


def opened(repo):
    time.sleep(0.03)
    workspace = Workspace(find(repo.root))
    return Scratch(workspace, workspace.git.commit("HEAD"))


def content(top):
    files = (path for path in Path(top).rglob("*") if ".git" not in path.relative_to(top).parts)
    return {path.relative_to(top).as_posix(): path.is_file() and path.read_bytes() for path in files}


def used(repo):
    scratch = opened(repo)
    copy = Path(scratch.show([], {}))
    assert content(copy) == content(repo.path)
    scratch.close()
    return copy


def in_state(text):
    return [path for path in Path(state.folder()).rglob("*") if path.is_file() and text in path.read_bytes()]


def await_empty_trash():
    deadline = time.monotonic() + 60
    while os.listdir(state.folder(prune.TRASH)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("share", [survey.SHARE, 2], ids=["small tree", "large tree"])
def test_only_what_changed_is_copied_again(repo, monkeypatch, share):
    monkeypatch.setattr(survey, "SHARE", share)
    copy = used(repo.commit(FILES | {"node_modules/other/index.js": ""}))
    names = ["src/a.py", "src/deep/b.py", "node_modules/dep/index.js", "node_modules/other/index.js"]
    before = [(copy / name).stat().st_ctime_ns for name in names]
    used(repo.write({"src/a.py": "A = 2", "node_modules/dep/index.js": "two"}))
    after = [(copy / name).stat().st_ctime_ns for name in names]
    assert [old == new for old, new in zip(before, after, strict=True)] == [False, True, False, True]


def test_a_folder_in_which_nothing_changed_is_not_listed_again(repo, monkeypatch):
    used(repo.commit(FILES))
    used(repo)
    scratch, listed, scandir = opened(repo), set(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.add(os.path.basename(str(path))) or scandir(path))
    scratch.show([], {})
    assert listed & {"local", "src", "deep", "dep"} == {"local"}


def act(top, deed, name):
    path = Path(top, name)
    if deed == "disguise" and path.is_file() and os.name != "nt":
        info = path.stat()
        path.write_bytes(path.read_bytes()[::-1].swapcase())
        os.utime(path, ns=(info.st_atime_ns, info.st_mtime_ns))
    elif deed in ("write", "folder", "remove"):
        for above in [above for above in path.parents if above.is_file()]:
            above.unlink()
        if path.is_dir() or deed != "write":
            mirror.remove(str(path))
        if deed != "remove":
            (path if deed == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
        if deed == "write":
            path.write_text(f"Text {time.time_ns()}")


NAMES = [*list(FILES)[1:], "src", "src/deep", "src/a.py/x", "new", "node_modules/dep", "node_modules/dep/new.js"]
DEEDS = st.lists(st.tuples(st.sampled_from(["write", "disguise", "folder", "remove"]), st.sampled_from(NAMES)))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(DEEDS, DEEDS, DEEDS), min_size=2, max_size=3))
def test_no_edit_is_missed_and_no_experiment_is_felt_by_the_next(tmp_path, stops):
    repo = Repo.create(Path(tempfile.mkdtemp(dir=tmp_path))).commit(FILES)
    for edits, *experiments in stops:
        for deed in edits:
            act(repo.path, *deed)
        scratch, wanted = opened(repo), content(repo.path)
        for deeds in experiments:
            copy = scratch.show([], {})
            assert content(copy) == wanted
            time.sleep(0.005)
            for deed in deeds:
                act(copy, *deed)
        scratch.close()
        assert content(copy).items() <= wanted.items() == content(repo.path).items()


def test_changes_are_taken_back_for_one_experiment_only(repo):
    workspace = Workspace(find(repo.commit(FILES).root))
    before = workspace.capture()
    repo.write({"src/a.py": "A = 2", "pkg/new.py": ""})
    scratch = opened(repo)
    copy = Path(scratch.show(workspace.changes(before, workspace.capture()), {"src/deep/b.py": b"B = 3"}))
    assert [(copy / "src/a.py").read_text(), (copy / "src/deep/b.py").read_text()] == ["A = 1", "B = 3"]
    assert not (copy / "pkg").exists()
    Repo(copy).commit().write({"../stray": ""})
    assert content(scratch.show([], {})) == content(repo.path)
    assert Repo(copy).git("rev-parse", "HEAD") == before.head
    assert not (copy / "../stray").exists()


@posix_only
def test_no_link_leads_a_write_to_the_working_tree(repo):
    (repo.write(FILES) / "alias").symlink_to(repo / "src")
    scratch, before = opened(repo.commit()), content(repo.path)
    copy = Path(scratch.show([], {}))
    assert {path.stat().st_nlink for path in copy.rglob("*") if path.is_file()} == {1}
    (copy / "alias/a.py").write_text("through the project's link")
    shutil.rmtree(copy / "src")
    (copy / "src").symlink_to(repo / "src")
    (copy / "node_modules/dep").chmod(0)
    scratch.show([], {"src/a.py": b"altered"})
    scratch.close()
    assert content(repo.path) == before
    used(repo)


def test_nothing_that_may_be_secret_stays_after_the_stop(repo):
    nested = Repo.create(repo / "nested").commit({".gitignore": "own.cfg", "own.cfg": "hush", "kept.txt": ""})
    repo.commit(FILES).write({"deploy/id_rsa": "hush", "node_modules/dep/.env": "hush"})
    for _ in range(2):
        scratch = opened(repo)
        copy = Path(scratch.show([], {}))
        assert len(in_state(b"hush")) == 5
        for name in ("src/a.py", "src/deep/left.txt"):
            shutil.copy(copy / ".env", copy / name)
        scratch.close()
        assert in_state(b"hush") == []
        assert (copy / nested.path.name / "kept.txt").exists()


def test_a_file_that_becomes_ignored_is_no_longer_kept(repo):
    used(repo.commit(FILES).write({"notes/mine.txt": "private words"}))
    assert in_state(b"private words")
    used(repo.write({".gitignore": FILES[".gitignore"] + "notes/\n"}))
    assert not in_state(b"private words")


def test_a_copy_that_takes_too_long_is_gone_on_with_next_time(repo):
    repo.commit(FILES).write({f"node_modules/p{number % 3}/{number}.js": str(number) for number in range(40)})
    sizes = []
    for _ in range(3):
        with closing(opened(repo)) as scratch:
            scratch.seconds = 0
            for _ in range(2):
                with pytest.raises(Problem, match="goes on next time"):
                    scratch.show([], {})
        sizes.append(len(list(Path(scratch.top).rglob("*.*"))))
    assert sizes[0] < sizes[2] < 40
    assert not in_state(b"hush")
    used(repo)


def test_the_next_hook_has_what_a_killed_experiment_left_removed(repo):
    subprocess.run([sys.executable, "-c", KILLED], cwd=repo.commit(FILES).path)
    with state.Lock(find(repo.root).shared_state("check.lock")):
        sweep(repo.root)
        assert in_state(b"altered")
    Agent(repo, "Go on.")
    assert not os.path.exists(find(repo.root).state("copy"))
    await_empty_trash()
    assert in_state(b"altered") + in_state(b"hush") == []


@pytest.mark.parametrize("cause", ["killed", "killed and swept", "outgrown", "packages gone"])
def test_no_stop_waits_for_a_useless_copy_to_be_removed(repo, monkeypatch, cause):
    jobs, start = [], background.start
    monkeypatch.setattr(background, "start", jobs.append)
    repo.commit(FILES)
    if cause == "outgrown":
        with closing(opened(repo)) as scratch:
            scratch.show([], {})
            monkeypatch.setattr(prune, "COPY_BYTES", 1)
    elif cause == "packages gone":
        used(repo)
        shutil.rmtree(repo / "node_modules")
        used(repo)
    else:
        subprocess.run([sys.executable, "-c", KILLED], cwd=repo.path)
        used(repo) if cause == "killed" else sweep(repo.root)
    assert len(list(Path(state.folder(prune.TRASH)).rglob("index.js"))) == 1
    start(jobs[0])
    await_empty_trash()


def test_the_next_session_takes_up_a_removal_that_was_cut_short(repo):
    prune.prune_if_due(find(repo.root))
    state.write(state.folder(prune.TRASH, "left", ".env"), b"hush")
    prune.prune_if_due(find(repo.root))
    await_empty_trash()
    assert in_state(b"hush") == []


def test_a_killed_copy_that_cannot_be_moved_is_not_trusted(repo, monkeypatch):
    copy = used(repo.commit(FILES))
    used(repo)
    (copy / "src/a.py").write_text("left by a test")
    state.write(find(repo.root).shared_state("scratch"), os.fsencode(copy.parents[1]))
    Path(state.folder(prune.TRASH)).touch()
    used(repo)


def test_an_experiment_straight_after_a_kill_starts_clean(repo):
    used(repo.commit(FILES))
    subprocess.run([sys.executable, "-c", KILLED], cwd=repo.path)
    used(repo)


def test_what_a_disk_cleaner_took_from_the_copy_comes_back(repo):
    used(repo.commit(FILES))
    copy = used(repo)
    shutil.rmtree(copy / "node_modules")
    (copy / "src/deep/b.py").unlink()
    used(repo)


def test_damaged_stamps_cost_only_time(repo):
    used(repo.commit(FILES))
    Path(find(repo.root).state("copy", "stamps")).write_bytes(b"\xff\0")
    used(repo)


def test_a_state_folder_inside_the_project_is_not_copied_into_itself(repo, monkeypatch):
    monkeypatch.setenv("NOSAYSO_STATE", str(repo.commit(FILES) / "state"))
    assert not Path(opened(repo).show([], {}), "state").exists()


def test_copies_are_bounded_by_size_and_age_across_projects(tmp_path, monkeypatch):
    monkeypatch.setattr(prune, "COPY_BYTES", 250_000)
    sizes = {"a": 100_000, "b": 100_000, "c": 100_000, "huge": 300_000}
    repos = [Repo.create(tmp_path / name).commit({"data": "x" * size}) for name, size in sizes.items()]
    copies = list(map(used, repos[:3]))
    with pytest.raises(Problem, match="no room for a copy"):
        used(repos[3])
    assert [copy.exists() for copy in copies] == [False, True, True]
    os.utime(find(repos[1].root).state("copy.json"), (0, 0))
    prune.prune_if_due(find(repos[0].root))
    assert [copy.exists() for copy in copies] == [False, False, True]


def test_purging_removes_the_copy(repo):
    copy = used(repo.commit(FILES))
    done = repo.nosayso("uninstall", "--purge")
    assert (done.returncode, done.stderr[:25]) == (0, "Removing the scratch copy")
    assert not copy.exists()


def test_no_hook_waits_for_an_old_copy_to_be_removed(repo, monkeypatch):
    copy, jobs, start = used(repo.commit(FILES)), [], background.start
    os.utime(find(repo.root).state("copy.json"), (0, 0))
    monkeypatch.setattr(background, "start", jobs.append)
    prune.prune_if_due(find(repo.root))
    trash = Path(state.folder(prune.TRASH))
    assert (copy.exists(), len(list(trash.rglob("index.js")))) == (False, 1)
    start(*jobs)
    await_empty_trash()
