"""A small seeded share of benchmarks/faults.py and benchmarks/limits.py."""

import random
import sys

import pytest

if sys.platform != "linux":
    pytest.skip("needs Linux", allow_module_level=True)

from nosayso.kernel import state
from support.faults import trials
from support.faults.site import nosayso
from support.faults.stores import STORES
from support.faults.trials import YEAR, Trial

pytestmark = pytest.mark.filterwarnings("ignore:This process.*multi-threaded")


@pytest.mark.parametrize("name", ["ledgers", "trust", "specs", "archives"])
def test_a_kill_a_full_disk_and_a_read_only_home_lose_nothing_and_leave_no_drafts(tmp_path, name):
    trial = Trial(STORES[name], tmp_path)
    trial.kills(2, random.Random(name))
    assert trial.full_disk([0]) == 1
    assert trial.read_only() != STORES[name].in_project
    assert trial.litter() == []


@pytest.mark.parametrize("name", STORES)
def test_each_store_goes_on_after_a_kill(tmp_path, name):
    trial = Trial(STORES[name], tmp_path)
    trial.kills(1, random.Random(name))
    assert len(trial.done) == trial.count - 1


@pytest.mark.parametrize("name", ["trust", "audits"])
def test_writers_at_once_lose_nothing(tmp_path, name):
    assert Trial(STORES[name], tmp_path).together(6) == 6


def test_no_stop_is_blocked_for_ever_where_nothing_can_be_written(tmp_path):
    assert trials.stops_blocked(tmp_path) == {"full disk": 0, "read-only home": 0, "neither": 1}


def test_a_write_that_is_not_atomic_is_caught(tmp_path, monkeypatch):
    def careless(path, data):
        with open(state.open_private(path, state.os.O_WRONLY | state.os.O_TRUNC), "wb") as file:
            file.write(data)

    monkeypatch.setattr(state, "write", careless)
    with pytest.raises(AssertionError, match="is damaged"):
        Trial(STORES["trust"], tmp_path).kills(300, random.Random(0))


@pytest.mark.parametrize("jump", [YEAR, -YEAR])
def test_a_clock_that_jumps_prunes_no_run(tmp_path, jump):
    Trial(STORES["ledgers"], tmp_path).clock(jump)


def test_sessions_at_once_are_each_on_record_and_none_is_blocked(tmp_path):
    assert trials.crowd(tmp_path, sessions=4, turns=1) == 24


@pytest.mark.parametrize("path", [".nosayso/config.toml", ".claude/settings.json"])
def test_a_file_without_end_is_not_read(tmp_path, path):
    trials.boundless(tmp_path, path)


@pytest.mark.parametrize("text", ["{{ 9 ** (9 ** 99) }}", "{{ 'a'.ljust(2 * 10 ** 9) }}"])
def test_a_template_cannot_take_all_time_or_memory(tmp_path, monkeypatch, text):
    monkeypatch.setattr("nosayso.teach.projects.template.SECONDS", 0.5 if "99" in text else 20)
    place = trials.scratch(tmp_path, {"mine/a.txt.jinja": text})
    outcome = place.run(lambda: nosayso("new", "./mine", "../made"))
    assert outcome.status == 2
    assert "to fill in" in outcome.output
    assert not (tmp_path / "made").exists()
