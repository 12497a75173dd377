import os
import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.kernel.ledger import TEXT_KEPT, Ledger
from nosayso.kernel.project import Project
from support.repo import posix_only

WRITER = """
import sys
from nosayso.kernel.ledger import Ledger
for number in range(int(sys.argv[3])):
    Ledger(sys.argv[1]).append("note", {"by": sys.argv[2], "number": number, "text": "x" * 900})
    print(number, flush=True)
"""


def writer(ledger, name, count, **options):
    command = [sys.executable, "-c", WRITER, ledger.folder, name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def numbers_by(ledger, name):
    return [record["number"] for record in ledger.records() if record.get("by") == name]


@pytest.fixture
def ledger(tmp_path):
    return Ledger(str(tmp_path / "run"))


@pytest.fixture
def lines(ledger):
    for number in range(5):
        ledger.append("note", {"text": f"note {number}"})
    return Path(ledger.file).read_bytes().splitlines(keepends=True)


def test_any_text_comes_back_as_it_was_written(ledger):
    @given(st.text(st.characters(exclude_characters="=:@- "), min_size=1))
    def holds(text):
        offset = ledger.size()
        ledger.append("note", {"text": text})
        assert [record["text"] for record in ledger.records(offset)] == [text]

    holds()
    assert ledger.verify() == []


def test_what_only_pythons_json_reads_is_no_damage(ledger):
    ledger.append("note", {"text": "half \ud83d", "seconds": float("inf"), "count": 1 << 80})
    assert (list(ledger.checked(faults := [])), faults) == (list(ledger.records()), [])


def test_a_long_text_keeps_its_ends(ledger):
    ledger.append("note", {"text": "start" + "." * 10_000_000 + "end"})
    [text] = [record["text"] for record in ledger.records()]
    assert (text[:5], text[-3:]) == ("start", "end")
    assert len(text) < TEXT_KEPT + 10


def test_secrets_are_not_stored_at_any_depth(ledger):
    key = "ghp_" + "a1B2" * 9
    ledger.append("note", {"text": f"use {key}", "findings": [{"details": (key,)}]})
    assert key not in Path(ledger.file).read_text()


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda lines: [*lines[:2], lines[2].replace(b"note 2", b"note 9"), *lines[3:]], "(record 3) was edited"),
        (lambda lines: [*lines[:2], *lines[3:]], "dropped or reordered"),
        (lambda lines: lines[1:], "dropped or reordered"),
        (lambda lines: [lines[0], lines[2], lines[1], *lines[3:]], "dropped or reordered"),
        (lambda lines: lines[:-1], "ends at record 4, but 5 were written"),
        (lambda lines: [], "ends at record 0"),
        (lambda lines: [*lines[:2], b"junk\n", *lines[2:]], "line 3 is not a record"),
        (lambda lines: [*lines[:2], b"[" * 100_000 + b"\n", *lines[2:]], "line 3 is not a record"),
        (lambda lines: [lines[0].replace(b'"hash":"', b'"hash":"\\ud800'), *lines[1:]], "(record 1) was edited"),
    ],
)
def test_verify_finds_damage_and_later_records_do_not_hide_it(ledger, lines, damage, fault):
    Path(ledger.file).write_bytes(b"".join(damage(lines)))
    assert fault in ledger.verify()[0]
    ledger.append("note", {})
    assert ledger.verify()


def test_verify_finds_any_changed_byte(ledger, lines):
    data = b"".join(lines)
    for at in range(len(data)):
        Path(ledger.file).write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
        assert ledger.verify(), at


def test_a_writer_cut_off_at_any_byte_leaves_a_whole_ledger(ledger, lines):
    head = Path(ledger.folder, "head")
    before = head.read_bytes()
    ledger.append("note", {"text": "cut off"})
    data = Path(ledger.file).read_bytes()
    for end in range(len(b"".join(lines)), len(data) + 1):
        Path(ledger.file).write_bytes(data[:end])
        head.write_bytes(before)
        assert ledger.verify() == []
        ledger.append("note", {"text": "next"})
        assert ledger.verify() == []
        assert len(list(ledger.records())) == 6 + (end == len(data))


def test_sixteen_writers_at_once_lose_nothing(ledger):
    writers = [writer(ledger, str(name), 25) for name in range(16)]
    assert [process.communicate()[1] for process in writers] == [""] * 16
    assert all(numbers_by(ledger, str(name)) == list(range(25)) for name in range(16))
    assert ledger.verify() == []


def test_a_kill_loses_no_record_that_was_written(ledger):
    pauses = random.Random(1)
    for name in map(str, range(8)):
        process = writer(ledger, name, 10**6)
        first = process.stdout.readline()
        time.sleep(pauses.uniform(0, 0.01))
        process.kill()
        with process:
            written = (first + process.stdout.read()).count("\n")
        assert numbers_by(ledger, name)[:written] == list(range(written))
        assert ledger.verify() == []


@posix_only
def test_a_full_disk_loses_no_record_that_was_written(ledger):
    import resource

    process = writer(ledger, "a", 100, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)))
    output, errors = process.communicate()
    assert "File too large" in errors
    ledger.append("note", {})
    assert numbers_by(ledger, "a") == list(map(int, output.split())) != []
    assert ledger.verify() == []


def test_an_event_heard_through_two_hooks_is_kept_once(ledger):
    heard = [("a", "user"), ("a", "local"), ("b", "local"), ("a", "user"), ("a", "local")]
    assert [ledger.append("note", {}, echo) for echo in heard] == [True, False, True, True, False]


@pytest.mark.parametrize("session", ["../../elsewhere", "a/b", "", "x" * 500, "é\0"])
def test_a_session_id_cannot_choose_the_folder(tmp_path, session):
    project = Project(str(tmp_path))
    assert os.path.dirname(Ledger.of(project, session).folder) == project.state("runs")


@posix_only
def test_only_its_owner_can_read_it(ledger, lines):
    assert [os.stat(path).st_mode & 0o077 for path in (ledger.folder, ledger.file)] == [0, 0]
