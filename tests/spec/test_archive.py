import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from nosayso.spec import OpenSpec, Refusal, journal
from support.openspec import DELTA, MAIN, METADATA, PURPOSE, SHOP, TASKS, block, contents, lay, spec
from support.repo import posix_only

CARD = "changes/grow/specs/pay/card/spec.md"
RETIRING = {
    DELTA: "## REMOVED Requirements\n### Requirement: Add\n### Requirement: Fax\n### Requirement: Total\n",
    METADATA: "schema: spec-driven\nretire_capabilities: true\n",
}


def test_a_change_is_merged_in_place_from_any_subfolder(tmp_path):
    lay(tmp_path, SHOP)
    result = spec(tmp_path / "openspec/specs/cart", "archive", "grow")
    assert "2 added, 1 modified, 1 removed, 1 renamed, in cart, pay/card" in result.output
    blocks = block("Add item", "One", "Two", "Three") + block("Total", "Sum") + block("Clear", "Full cart")
    assert contents(tmp_path)[MAIN].decode() == SHOP[MAIN].partition("### ")[0] + blocks[:-1]


def test_files_as_windows_saves_them_give_the_same_specs(tmp_path):
    files = SHOP | {CARD: SHOP[CARD].removeprefix("# Card\n")}
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
    for name, version in (("clean", files), ("saved", saved)):
        assert spec(lay(tmp_path / name, version), "archive", "grow").exit_code == 0
    clean, saved = contents(tmp_path / "clean"), contents(tmp_path / "saved")
    assert saved[MAIN] == clean[MAIN].replace(b"\n", b"\r\n")
    assert PURPOSE.encode() in saved["specs/pay/card/spec.md"]


@pytest.mark.parametrize(
    ("edits", "code"),
    [
        ({TASKS: "- [x] a\n- [~] b\n"}, "archive_tasks_incomplete"),
        ({CARD: f"## ADDED Requirements\n{block('Bare')}"}, "archive_validation_failed"),
        ({CARD: f"## MODIFIED Requirements\n{block('Absent', 'One')}"}, "archive_spec_update_failed"),
        (RETIRING | {METADATA: SHOP[METADATA]}, "archive_spec_validation_failed"),
        (RETIRING | {MAIN: f"{SHOP[MAIN]}A note of mine.\n"}, "archive_spec_validation_failed"),
        (RETIRING | {MAIN: f"{SHOP[MAIN]}## History\n"}, "archive_spec_validation_failed"),
    ],
)
def test_a_refusal_changes_nothing_even_with_yes(tmp_path, edits, code):
    before = contents(lay(tmp_path, SHOP | edits))
    result = spec(tmp_path, "archive", "grow", "--yes", "--json")
    answer = json.loads(result.stdout)
    assert (result.exit_code, answer["archive"], answer["status"][0]["code"]) == (1, None, code)
    assert contents(tmp_path) == before


def test_a_retired_capability_goes_with_its_folder(tmp_path):
    assert "main spec is deleted" in spec(lay(tmp_path, SHOP | RETIRING), "archive", "grow").output
    assert os.listdir(tmp_path / "openspec/specs") == ["pay"]


def test_a_dry_run_and_skip_specs_leave_the_specs(tmp_path):
    before = contents(lay(tmp_path, SHOP))
    assert "Would archive" in spec(tmp_path, "archive", "grow", "--dry-run").output
    assert contents(tmp_path) == before
    assert spec(tmp_path, "archive", "grow", "--skip-specs").exit_code == 0
    assert contents(tmp_path)[MAIN] == before[MAIN]
    assert "exists already" in spec(lay(tmp_path, SHOP), "archive", "grow").output


KILLED = """
import os, sys
from nosayso.spec import OpenSpec
left = int(sys.argv[1])
def watch(event, arguments):
    global left
    if event == "os.rename" or (event == "os.remove" and os.path.exists(arguments[0])):
        left -= 1
        left or os._exit(9)
sys.addaudithook(watch)
OpenSpec(".").archive("grow")
"""


@pytest.mark.parametrize(("step", "is_archived"), [(1, False), (2, False), (3, False), (4, True)])
@pytest.mark.parametrize("edits", [{}, RETIRING], ids=["merging", "retiring"])
def test_a_kill_at_any_step_leaves_all_or_nothing(tmp_path, edits, step, is_archived):
    killed, whole = lay(tmp_path / "killed", SHOP | edits), lay(tmp_path / "whole", SHOP | edits)
    before = contents(killed)
    OpenSpec(str(whole)).archive("grow")
    assert subprocess.run([sys.executable, "-c", KILLED, str(step)], cwd=killed).returncode == 9
    assert spec(killed, "list").exit_code == 0
    assert contents(killed) == (contents(whole) if is_archived else before)
    assert (killed / "openspec/specs/pay").exists() == is_archived


def test_an_edit_made_after_a_kill_is_kept(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, "3"], cwd=lay(tmp_path, SHOP))
    spec(lay(tmp_path, {MAIN: "Mine."}), "list")
    assert contents(tmp_path)[MAIN] == b"Mine."


def test_a_move_that_fails_takes_the_merge_back(tmp_path):
    before = contents(lay(tmp_path, SHOP | {"changes/archive": "A file is in the way."}))
    with pytest.raises(FileExistsError):
        OpenSpec(str(tmp_path)).archive("grow")
    assert contents(tmp_path) == before


def test_archives_at_once_lose_nothing(tmp_path):
    names = [f"add-{number}" for number in range(6)]
    deltas = {f"changes/{name}/{MAIN}": f"## ADDED Requirements\n{block(name, 'One')}" for name in names}
    lay(tmp_path, {MAIN: SHOP[MAIN]} | deltas)

    def archive(name):
        try:
            return OpenSpec(str(tmp_path)).archive(name).change
        except Refusal as refusal:
            return refusal.code

    with ThreadPoolExecutor(6) as pool:
        ends = list(pool.map(archive, sorted(names * 2)))
    assert sorted(ends) == [*names, *["archive_change_not_found"] * 6]
    assert all(block(name, "One").strip().encode() in contents(tmp_path)[MAIN] for name in names)


@posix_only
def test_nothing_is_written_outside_the_openspec_folder(tmp_path):
    root, outside = lay(tmp_path / "project", SHOP), tmp_path / "outside"
    outside.mkdir()
    (root / "openspec/specs/pay").symlink_to(outside)
    assert "leads out of" in spec(root, "archive", "grow").output
    lay(
        root,
        {".nosayso-journal": json.dumps({"format": 1, "source": "specs", "edits": {"../../outside/a": ["a", None]}})},
    )
    assert spec(root, "list").exit_code == 1
    assert not any(outside.iterdir())


@pytest.mark.parametrize("text", ["new", None])
def test_a_read_only_spec_is_replaced_or_deleted_by_the_rules_of_windows(tmp_path, monkeypatch, text):
    def unless_read_only(action):
        def act(*paths):
            if os.path.exists(paths[-1]) and not os.stat(paths[-1]).st_mode & 0o200:
                raise PermissionError(paths[-1])
            action(*paths)

        return act

    windows = {"name": "nt", "unlink": unless_read_only(os.unlink), "replace": unless_read_only(os.replace)}
    monkeypatch.setattr(journal, "os", SimpleNamespace(**vars(os) | windows))
    for name in ("spec.md", f"spec.md{journal.NAME}"):
        (tmp_path / name).write_text("old")
        (tmp_path / name).chmod(0o444)
    journal.Journal(str(tmp_path)).put("spec.md", text)
    left = [(file.read_text(), file.stat().st_mode & 0o777) for file in tmp_path.glob("spec.md*")]
    assert left == ([(text, 0o444)] if text else [])


def test_a_name_that_only_the_file_system_takes_for_a_change_is_refused(tmp_path, monkeypatch):
    lay(tmp_path, SHOP)
    place = OpenSpec.place
    monkeypatch.setattr(OpenSpec, "place", lambda self, change: place(self, change.lower()))
    with pytest.raises(Refusal, match='Did you mean "grow"'):
        OpenSpec(str(tmp_path)).archive("Grow")


@posix_only
def test_paths_are_shown_from_a_working_folder_that_has_another_real_name(tmp_path, monkeypatch):
    lay(tmp_path / "real", SHOP)
    (tmp_path / "mapped").symlink_to("real")
    monkeypatch.setattr(os, "getcwd", lambda: str(tmp_path / "mapped"))
    assert " as openspec/changes/archive/" in spec(tmp_path / "real", "archive", "grow").output
