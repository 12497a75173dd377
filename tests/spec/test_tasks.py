from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso import spec
from nosayso.kernel.errors import Problem
from nosayso.spec import tasks
from support.openspec import SHOP, TASKS, lay


@pytest.fixture(params=["openspec", "tasks"])
def listed(request, tmp_path):
    """A backend whose change "grow" has this task file."""

    def make(text):
        if request.param == "openspec":
            lay(tmp_path, SHOP)
        backend = spec.detect(str(tmp_path))
        assert backend.name == request.param
        file = Path(backend.task_files("grow")[0])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return backend, file

    return make


@pytest.mark.parametrize(
    ("line", "done"),
    [
        *[(line, [True]) for line in ("- [x] a", "  * [X] a", "12) [ x ] a", "+[x]", "```\n- [x] a")],
        *[(line, [False]) for line in ("- [ ] a", "- [] a", "- [~] a", "- [ ](a)")],
        *[(line, []) for line in ("- [wip] a", "- [x](url)", "- [x][1]", "[x] a", "1234567890. [x] a")],
    ],
)
def test_what_is_a_box(line, done):
    assert [box.done for box in tasks.boxes(line, "tasks.md")] == done


@pytest.mark.parametrize(
    "files",
    [
        "a.go (b)/c.go",
        "a.go (new, with tests), (b)/c.go (edited).",
        "`a.go` (new) and `(b)/c.go`",
        "a.go; (b)/c.go",
    ],
)
def test_files_are_read_however_they_are_listed(files):
    (task,) = tasks.boxes(f"- [ ] Do\n  - files: {files}\n", "tasks.md")
    assert task.files == ("a.go", "(b)/c.go")


def test_a_task_carries_its_checks_scope_and_requirements(listed):
    backend, _ = listed(
        "- [ ] 1.1 Outer\n"
        "  - [x] 1.2 Inner\n"
        "    - files: inner.py\n\n"
        "  - **Check:** `pytest -k 'a, b'` (quick)\n"
        "  - check: make lint\n"
        '  - Files: **/*.py, `a, b.txt`, "docs/",\n'
        "  * **requirements**: Add item, cart/Clear\n"
        "  ```\n  - check: an example\n  ```\n"
        "- check: under no box\n"
        "- [ ]\n"
        "- [ ] Last\n"
    )
    outer, inner, last = backend.list_tasks("grow")
    assert outer.checks == ("pytest -k 'a, b'", "make lint")
    assert outer.files == ("**/*.py", "a, b.txt", "docs/")
    assert outer.requirements == ("Add item", "cart/Clear")
    assert (inner.files, inner.checks, last.id, last.line) == (("inner.py",), (), "3", 14)
    assert backend.progress("grow") == spec.Progress(4, 1)


def test_ticking_changes_only_the_box(listed):
    before = b"\xef\xbb\xbf- [ ] a [ ] \xe9 \r\n\r\n\t* [~] b\n- [ ] c"
    backend, file = listed(before)
    mode, beside = file.stat().st_mode, set(Path(backend.journal.folder).rglob("*"))
    for task in backend.list_tasks("grow")[:2] * 2:
        backend.mark_done("grow", task)
    assert file.read_bytes() == before.replace(b"- [ ] a", b"- [x] a").replace(b"[~]", b"[x]")
    assert (file.stat().st_mode, set(Path(backend.journal.folder).rglob("*"))) == (mode, beside)


@given(st.lists(st.sampled_from(["- ", "1.", "[ ]", "[", "]", "x", "(", " ", "\r\n", "\n", "\r", "\u2028", "- [ ]"])))
def test_a_tick_ticks_that_box_and_no_other(pieces):
    text = "".join(pieces)
    boxes = list(tasks.boxes(text, ""))
    for box in boxes:
        after = list(tasks.boxes(tasks.ticked(text, box.line), ""))
        assert after == [other.replace(done=True) if other is box else other for other in boxes]


@pytest.mark.parametrize("edited", ["- [ ] New\n- [ ] a\n", "- [ ] a\n  - check: make\n", ""])
def test_a_task_edited_since_it_was_read_is_not_ticked(listed, edited):
    backend, file = listed("- [ ] a\n")
    (task,) = backend.list_tasks("grow")
    file.write_text(edited)
    with pytest.raises(Problem, match="edited or moved"):
        backend.mark_done("grow", task)
    assert file.read_text() == edited


def test_no_tick_is_lost_among_many_at_once(listed, tmp_path):
    backend, _ = listed("".join(f"- [ ] {number}\n" for number in range(16)))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda task: backend.mark_done("grow", task), backend.list_tasks("grow")))
    assert backend.progress("grow").remaining == 0


def test_only_finished_work_is_archived(listed):
    backend, file = listed("- [ ] a\n")
    assert backend.verify("grow") == []
    with pytest.raises(spec.Refusal, match=r"an open task .*line 1"):
        backend.archive("grow")
    backend.mark_done("grow", backend.list_tasks("grow")[0])
    assert Path(backend.archive("grow").path).exists()
    assert (file.exists(), backend.changes()) == (False, [])


def test_open_tasks_do_not_hide_in_utf_16(listed):
    backend, _ = listed("- [ ] a\n".encode("utf-16"))
    with pytest.raises(Problem, match="Save it as UTF-8"):
        backend.archive("grow")


@pytest.mark.parametrize("name", ["", "..", "../changes/grow", "archive", "gorw"])
def test_a_name_that_is_no_change_is_refused(listed, name):
    backend, _ = listed("- [x] a\n")
    for operation in (backend.list_tasks, backend.progress, backend.verify, backend.archive):
        with pytest.raises(spec.Refusal, match="There is no change"):
            operation(name)


def test_a_pin_beats_what_is_there(tmp_path):
    lay(tmp_path, {TASKS: ""})
    assert spec.detect(str(tmp_path), "tasks").name == "tasks"
    with pytest.raises(Problem, match="no spec backend"):
        spec.detect(str(tmp_path), "other")
