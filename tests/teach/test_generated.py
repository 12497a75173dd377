import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project
from nosayso.teach import generated
from nosayso.teach.generated import Plan, Wanted
from nosayso.teach.place import Place
from nosayso.teach.record import PART
from nosayso.teach.region import Part, Region

RECORD = ".nosayso/generated/notes.tsv"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project").mkdir()
    return (tmp_path / "project").resolve()


def planned(root, *wanted, owner="notes"):
    plan = Plan(Place(Project(str(root))))
    plan.want(owner, wanted)
    return plan


def tree(root):
    return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in root.rglob("*")}


def both(text):
    return Wanted("a/b/rule.md", text, "one.md"), Wanted("AGENTS.md", text, "one.md", PART)


@pytest.mark.parametrize("mine", [None, b"", b"Mine", b"\xef\xbb\xbfMine\r\n\r\nMore\r\n", b"caf\xe9\n"])
def test_wanting_nothing_gives_everything_back(root, mine):
    (root / "a").mkdir()
    if mine is not None:
        (root / "AGENTS.md").write_bytes(mine)
    before = tree(root)
    for text in ("First", "Second"):
        planned(root, *both(text)).apply()
        assert (root / "a/b/rule.md").read_text() == text
        assert (root / "AGENTS.md").read_bytes().startswith(mine or b"")
        assert planned(root, *both(text)).changes == []
    planned(root).apply()
    assert tree(root) == before


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("a \r\n\ufeff#"), st.lists(st.sampled_from(["x", "  y\n\nz", "<!-- w -->"]), min_size=1, max_size=3))
def test_a_region_reads_back_and_leaves_no_trace(mine, texts):
    parts = [Part(f"{number}.md", text) for number, text in enumerate(texts)]
    region = Region(Region(mine, "notes", "A.md").holding(parts), "notes", "A.md")
    assert [part[:2] for part in region.parts] == [part[:2] for part in parts]
    assert region.holding([]) == mine


@pytest.mark.parametrize("wanted", [both("Old"), both("New"), ()])
def test_a_hand_edit_stops_everything(root, wanted):
    planned(root, *both("Old")).apply()
    for path in ("a/b/rule.md", "AGENTS.md"):
        (root / path).write_text((root / path).read_text().replace("Old", "Edited"))
    before = tree(root)
    with pytest.raises(Problem, match=r"AGENTS.md:3  generated text was edited. To keep the edit, move it to one.md"):
        planned(root, *wanted).apply()
    assert tree(root) == before
    assert [each.can_carry_back for each in planned(root, *wanted).conflicts] == [wanted == both("Old")] * 2
    assert planned(root, *both("Edited")).conflicts == []


def test_a_file_of_somebody_elses_is_not_replaced(root):
    (root / "rule.md").write_text("Mine")
    with pytest.raises(Problem, match="did not write this"):
        planned(root, Wanted("rule.md", "Ours", "one.md")).apply()


def test_line_ends_and_a_byte_order_mark_are_no_drift(root):
    planned(root, *both("One\nTwo\n")).apply()
    for path in ("a/b/rule.md", "AGENTS.md", RECORD):
        (root / path).write_bytes(b"\xef\xbb\xbf" + (root / path).read_bytes().replace(b"\n", b"\r\n"))
    plan = planned(root, *both("One\nTwo\n"))
    assert (plan.changes, plan.conflicts) == ([], [])
    planned(root, *both("One\nThree\n")).apply()
    assert all(b"One\r\nThree\r\n" in (root / path).read_bytes() for path in ("a/b/rule.md", "AGENTS.md"))


def test_owners_share_a_file(root):
    planned(root, Wanted("AGENTS.md", "Ours", "one.md", PART)).apply()
    alone = tree(root)
    planned(root, Wanted("AGENTS.md", "Theirs", "two.md", PART), owner="other").apply()
    assert planned(root, Wanted("AGENTS.md", "Ours", "one.md", PART)).changes == []
    planned(root, owner="other").apply()
    assert tree(root) == alone


def test_a_link_stays_a_link_and_its_file_gets_the_text_once(root):
    (root / "AGENTS.md").write_text("Mine\n")
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    planned(root, *(Wanted(name, "Ours", "one.md", PART) for name in ("AGENTS.md", "CLAUDE.md"))).apply()
    assert (root / "CLAUDE.md").is_symlink()
    assert (root / "CLAUDE.md").read_text().count("Ours") == 1


@pytest.mark.parametrize("path", ["../out.md", "link/out.md", ".git/config", "a/../../out.md"])
def test_nothing_outside_the_project_is_written_or_removed(root, path):
    (root / "link").symlink_to(root.parent)
    with pytest.raises(Problem, match="no file of this project"):
        planned(root, Wanted(path, "Ours", "one.md"))
    (root / RECORD).parent.mkdir(parents=True)
    (root / RECORD).write_text(f"{path}\tfile\tone.md\t0\n")
    with pytest.raises(Problem, match="no file of this project"):
        planned(root)


@pytest.mark.parametrize("writes", range(6))
@pytest.mark.parametrize("then", ["Old", "New", "Newer"])
def test_a_run_that_dies_leaves_whole_files_and_the_next_one_right(root, monkeypatch, writes, then):
    planned(root, *both("Old")).apply()
    left, write = iter(range(writes)), generated.write_whole

    def dying(file, data, mode):
        if next(left, None) is None:
            raise OSError("No space left on device")
        write(file, data, mode)

    monkeypatch.setattr(generated, "write_whole", dying)
    with pytest.raises(OSError, match="No space"):
        planned(root, *both("New")).apply()
    monkeypatch.setattr(generated, "write_whole", write)
    assert (root / "a/b/rule.md").read_text() in ("Old", "New")
    planned(root, *both(then)).apply()
    assert (root / "a/b/rule.md").read_text() == then
    assert len((root / RECORD).read_text().splitlines()) == 3


def test_a_killed_runs_draft_is_removed(root):
    (root / "AGENTS.md.77.nosayso-tmp").write_text("Hal")
    planned(root, *both("New")).apply()
    assert sorted(os.listdir(root)) == [".nosayso", "AGENTS.md", "a"]


def test_damaged_marks_are_named(root):
    planned(root, *both("Old")).apply()
    (root / "AGENTS.md").write_text((root / "AGENTS.md").read_text().replace("nosayso:end", "gone"))
    with pytest.raises(Problem, match=r"AGENTS.md, line 1: there must be one"):
        planned(root, *both("Old"))
