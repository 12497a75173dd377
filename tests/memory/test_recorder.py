import itertools
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nosayso.kernel import frontmatter, project, state
from nosayso.kernel.errors import Problem
from nosayso.memory import recorder
from nosayso.memory.bundle import Bundle
from nosayso.memory.progress import Progress
from support.repo import Repo, posix_only
from support.team import memory, run

STUCK = Progress("task", "blocked", change_id="cart", task_id="1.10", blocker="The tax API has no sandbox.")
PASSED = {"command": "pytest", "exitCode": 0, "summary": "12 passed"}
DONE = replace(STUCK, status="complete", blocker="", touched_files=["src/tax.py"], verification=[PASSED])
TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\x85"))  # YAML folds that line end to a space.
TOKEN = "ghp_" + "u8Kd2Lq9Zx7Vb4Nm1Rt6Yw3Pc5Hs0JfGaE2i"


def record(repo, event, **changes):
    return recorder.record(project.find(repo.root), replace(event, **changes))


def lessons(repo):
    return list(Bundle(repo / ".nosayso/memory").entries())


def logged(repo):
    return sorted(os.listdir(repo / ".nosayso/progress"))


def test_a_repeat_is_a_duplicate_however_much_later(repo):
    first = record(repo, STUCK, observed_at="2027-01-01T09:00:00Z")
    assert (first.result, record(repo, STUCK, elapsed_hours=2).result) == ("recorded", "duplicate")
    assert (len(logged(repo)), len(lessons(repo))) == (1, 1)
    assert "# Task 1.10 of cart: blocked\n\n- Blocked by: The tax API" in Path(first.file).read_text()


def test_repeats_at_the_same_time_are_recorded_once(repo):
    with ThreadPoolExecutor(4) as pool:
        results = sorted(pool.map(lambda hour: record(repo, STUCK, observed_at=f"2027-01-01T0{hour}").result, range(4)))
    assert results == ["duplicate"] * 3 + ["recorded"]


def test_an_id_cannot_name_two_events(repo):
    record(repo, STUCK, event_id="event-001")
    with pytest.raises(Problem, match="already the id of another event"):
        record(repo, DONE, event_id="event-001")


def test_trouble_and_its_end_give_one_draft_in_force_and_plain_success_none(repo):
    assert record(repo, DONE, task_id="1.1").lesson == ""
    stuck, done = record(repo, STUCK), record(repo, DONE)
    by_id = {entry.id: entry for entry in lessons(repo)}
    assert {id: entry.status for id, entry in by_id.items()} == {stuck.lesson: "deprecated", done.lesson: "draft"}
    entry = by_id[done.lesson]
    assert (entry.title, entry.trust, list(entry.about)) == (STUCK.blocker[:-1], "unverified", ["src/tax.py"])
    assert "`pytest` passed: 12 passed" in entry.body
    assert record(repo, DONE, boundary="change", task_id="").lesson.startswith("distilled/how-change-cart-was-done")


def test_distilling_again_keeps_an_edited_draft_and_commits_a_personal_one(repo):
    file = repo / f".nosayso/memory/{record(repo, STUCK).lesson}.md"
    file.write_text(edited := file.read_text() + "\nUse the recorded responses.\n")
    assert (memory(repo, "distil"), file.read_text()) == ([], edited)
    own = Repo.create(Path(state.data_folder("memory"))).write({"mine.txt": "not yet"})
    assert len(memory(repo, "distil", "--bundle", "personal")) == 1
    assert own.git("status", "--porcelain") == "?? mine.txt"


def test_a_lesson_that_cannot_be_written_degrades_and_a_flush_mends_it(repo):
    repo.write({".nosayso/memory": "in the way"})
    assert record(repo, STUCK).result == "degraded"
    assert (len(memory(repo, "log")), run(repo, "memory", "flush").exit_code) == (1, 2)
    (repo / ".nosayso/memory").unlink()
    assert [one["result"] for one in memory(repo, "flush")] == ["recorded"]
    assert (memory(repo, "flush"), len(logged(repo)), len(lessons(repo))) == ([], 1, 1)


@posix_only
def test_a_kill_before_any_step_loses_and_doubles_nothing(tmp_path):
    """Each trial is a fork that dies at its nth change to the file system, as `kill -9` would end it."""
    script = """if True:
        import itertools, json, os, sys
        from nosayso.kernel import project
        from nosayso.memory import progress, recorder
        def trial(step, folder):
            steps = itertools.count()
            def die(name, given):
                is_write = name == "open" and given[2] & (os.O_WRONLY | os.O_RDWR)
                if (is_write or name in ("os.rename", "os.mkdir")) and folder in str(given[0]) and next(steps) == step:
                    os._exit(9)
            sys.addaudithook(die)
            recorder.record(project.find(folder), progress.Progress.read(json.loads(sys.argv[2])))
            os._exit(0)
        for step in itertools.count():
            os.makedirs(f"{sys.argv[1]}/{step}/.git")
            if not os.fork():
                trial(step, f"{sys.argv[1]}/{step}")
            if not os.wait()[1]:
                break
    """
    subprocess.run([sys.executable, "-c", script, tmp_path, json.dumps(STUCK.document())], check=True)
    trials = [Repo(folder) for folder in tmp_path.iterdir()]
    assert len(trials) > 6
    for repo in trials:
        assert record(repo, STUCK).result in ("recorded", "duplicate")
        assert (len(logged(repo)), len(lessons(repo)), memory(repo, "flush")) == (1, 1, [])
        assert not list(repo.path.rglob("*.nosayso-tmp"))


def test_two_branches_that_both_record_add_and_archive_merge(repo):
    hours = (f"2027-01-01T{hour:02}:00:00Z" for hour in itertools.count())
    record(repo, DONE, task_id="0", observed_at="2020-01-01T00:00:00Z")
    repo.commit()
    for branch in ("one", "two"):
        repo.git("switch", "-qc", branch, "main")
        record(repo, STUCK, observed_at=next(hours))
        record(repo, DONE, observed_at=next(hours), commit_sha=branch)
        record(repo, STUCK, task_id=branch)
        run(repo, "memory", "add", f"A lesson of branch {branch}.")
        recorder.archive(project.find(repo.root), days=2000 if branch == "one" else 0)
        repo.commit()
    repo.git("merge", "one", "-m", "Merge")
    assert len(memory(repo, "log", "--all")) == 6


def test_an_archived_event_leaves_the_log_and_is_still_known(repo):
    record(repo, STUCK, observed_at="2020-01-01T00:00:00Z")
    record(repo, DONE)
    assert len(memory(repo, "archive", "--dry-run")) == len(memory(repo, "archive")) == 1
    assert (len(memory(repo, "log")), len(memory(repo, "log", "--all"))) == (1, 2)
    assert record(repo, STUCK).result == "duplicate"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"blocker": f"It wants {TOKEN}"}, "secret"),
        ({"verification": [PASSED | {"summary": f"line\n{TOKEN}"}]}, "secret"),
        ({"blocker": "é" * 128_000}, "the most is 256,000"),
        ({"touchedFiles": ["a"] * 501}, "the most is 500"),
        ({"touchedFiles": ["../a"]}, "a path in the project"),
        ({"touchedFiles": ["C:\\a"]}, "a path in the project"),
        ({"touchedFiles": "a"}, "must be a list"),
        ({"verification": [{"command": "x"}]}, "exitCode"),
        ({"eventId": "../../x1234"}, "eventId"),
        ({"observedAt": "yesterday"}, "ISO 8601"),
        ({"elapsedHours": float("nan")}, "0 or more"),
        ({"boundary": "change"}, "takes no id of a task"),
        ({"taskId": None}, "needs `taskId`"),
        ({"status": "done"}, "one of"),
        ({"schemaVersion": 2}, "schemaVersion"),
        ({"blocker": "\ud800"}, "not Unicode"),
        ({"extra": 1}, "no field `extra`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_event_is_refused_and_nothing_is_written(repo, changes, cause):
    with pytest.raises(Problem, match=cause) as refusal:
        memory(repo, "record", "--from", "-", input=json.dumps(STUCK.document() | changes))
    assert TOKEN not in str(refusal.value)
    assert not (repo / ".nosayso").exists()


def test_the_command_line_and_a_file_as_people_save_it_give_the_same_event(repo):
    given = ("blocked", "--change", "cart", "--task", "1.10", "--blocker", STUCK.blocker)
    assert memory(repo, "record", *given)["result"] == "recorded"
    saved = json.dumps(STUCK.document() | {"status": "Blocked"}, indent=1).replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16"):
        assert memory(repo, "record", "--from", "-", input=saved.encode(encoding))["result"] == "duplicate"


def test_a_broken_file_is_named_and_the_rest_still_read(repo):
    Path(record(repo, STUCK).file).write_text("---\nstatus: [\n---\n")
    record(repo, DONE)
    done = run(repo, "memory", "log")
    assert ("complete" in done.stdout, ".md, line" in done.stderr) == (True, True)


@posix_only
@pytest.mark.parametrize("link", [".nosayso/progress", ".nosayso/memory", ".nosayso/memory/distilled"])
def test_no_link_leads_a_write_out_of_the_project(repo, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (repo / link).parent.mkdir(parents=True)
    (repo / link).symlink_to(outside)
    done = repo.nosayso("memory", "record", "blocked", "--task", "1", "--blocker", "Stuck")
    assert "leads out" in done.stdout + done.stderr
    assert not os.listdir(outside)


@settings(max_examples=60)
@given(TEXT, st.sampled_from(["1.10", "1", "null", "no", "1e3", "08", "-0", "---"]), st.floats(0, 1e6))
def test_an_event_reads_back_as_it_was_written(text, task, hours):
    event = replace(DONE, blocker=text, task_id=task, elapsed_hours=hours).checked()
    assert Progress.read(frontmatter.parse(frontmatter.compose(event.document(), ""), "").values) == event
