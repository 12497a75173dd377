import os
import time

import pytest

from nosayso.kernel import prune, state
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.prune import DAY, prune_if_due
from nosayso.kernel.tree import Store


@pytest.fixture
def project(tmp_path):
    return Project(str(tmp_path))


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def copy(project, blob, seconds=DAY):
    Store(project).keep(blob, bytes(10_000))
    age(project.state("objects", blob), seconds)


def document(project, path, blobs, seconds):
    for blob in blobs:
        copy(project, blob)
    state.save(file := project.state(*path.split("/")), {"files": [f"100644 {blob}" for blob in blobs]})
    age(file, seconds)


def run(project, name, seconds):
    ledger = Ledger.of(project, name)
    ledger.append("prompt", {"text": "x" * 1000})
    for file in os.scandir(ledger.folder):
        age(file, seconds)


def names(project, folder):
    return sorted(os.listdir(project.state(folder)))


def test_old_runs_go(project):
    run(project, "old", 91 * DAY)
    run(project, "young", 89 * DAY)
    prune_if_due(project)
    assert names(project, "runs") == ["young"]


def test_runs_over_the_size_go_oldest_first_but_never_todays(project, monkeypatch):
    monkeypatch.setattr(prune, "LEDGER_BYTES", 1500)
    for name, seconds in {"a": 10, "b": 20, "c": 2 * DAY}.items():
        run(project, name, seconds)
    prune_if_due(project)
    assert names(project, "runs") == ["a", "b"]


def test_a_copy_lives_while_a_young_document_names_it(project):
    run(project, "one", 0)
    document(project, "runs/one/work.json", ["aa"], 0)
    document(project, "snapshots/young", ["bb", "cc"], 13 * DAY)
    document(project, "snapshots/old", ["cc", "dd"], 15 * DAY)
    copy(project, "ee")
    copy(project, "ff", seconds=1)
    prune_if_due(project)
    assert (names(project, "snapshots"), names(project, "objects")) == (["young"], ["aa", "bb", "cc", "ff"])


@pytest.mark.parametrize(("room", "kept"), [(35_000, ["1", "2"]), (1, ["1"])])
def test_snapshots_over_the_size_go_whole_and_oldest_first(project, monkeypatch, room, kept):
    monkeypatch.setattr(prune, "SNAPSHOT_BYTES", room)
    for number in "123":
        document(project, f"snapshots/{number}", ["shared", number], int(number))
    prune_if_due(project)
    assert (names(project, "snapshots"), names(project, "objects")) == (kept, [*kept, "shared"])


def test_pruning_waits_for_a_day_or_for_growth(project, monkeypatch):
    monkeypatch.setattr(prune, "GROWTH_BYTES", 20_000)
    prune_if_due(project)
    for blob, left in (("aa", ["aa"]), ("bb", []), ("cc", ["cc"])):
        copy(project, blob)
        prune_if_due(project)
        assert names(project, "objects") == left
    age(project.state("pruned"), DAY + 1)
    prune_if_due(project)
    assert names(project, "objects") == []


def test_a_copy_that_is_wanted_again_is_fresh_again(project):
    copy(project, "aa")
    assert Store(project).keep("aa", bytes(10_000))
    prune_if_due(project)
    assert names(project, "objects") == ["aa"]


def test_what_an_abandoned_working_tree_left_expires_too(tmp_path):
    projects = {days: Project(str(tmp_path / str(days))) for days in (1, 20, 100)}
    for days, project in projects.items():
        for name in ("objects", "runs"):
            state.write(project.state(name, "a"), b"")
            os.utime(project.state(name), (time.time() - days * prune.DAY,) * 2)
    prune.prune_if_due(Project(str(tmp_path / "here")))
    left = [[os.path.exists(one.state(name)) for name in ("objects", "runs")] for one in projects.values()]
    assert left == [[True, True], [False, True], [False, False]]


def test_old_caches_and_the_texts_of_old_proposals_expire(project):
    folders = state.folder("cache"), project.shared_state("proposals")
    files = {os.path.join(folder, str(days)): days for folder in folders for days in (20, 100)}
    for file, days in files.items():
        state.write(file, b"")
        age(file, days * DAY)
    prune_if_due(project)
    assert [days for file, days in files.items() if os.path.exists(file)] == [20, 20]
