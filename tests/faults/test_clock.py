import os
import time

import pytest

from nosayso.gate import pause
from nosayso.guard.undo import steps
from nosayso.handoff import presence
from nosayso.kernel import clock, project, waiver
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.prune import DAY
from nosayso.log import every_run

YEAR = 365 * DAY


@pytest.fixture
def jump(monkeypatch):
    real = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: real() + seconds)


@pytest.mark.parametrize("seconds", [YEAR, -YEAR])
def test_no_pause_leave_or_session_outlasts_a_jump(repo, jump, seconds):
    here = project.find(repo.root)
    pause.pause(here, 3600, "lunch")
    (ledger := Ledger.of(here, "run")).append("prompt", {})
    (block := waiver.Block("a" * 64, time.time(), ledger.folder, "", "", "", [], [])).offer()
    block.allow(False, "")
    assert (bool(pause.reason(here)), len(waiver.recent()), presence.is_silent(ledger)) == (True, 1, False)
    jump(seconds)
    assert (pause.reason(here), waiver.recent(), presence.is_silent(ledger), block.use_leave()) == ("", [], True, False)


def test_what_a_fast_clock_dated_is_not_the_latest(repo):
    here, now = project.find(repo.root), time.time()
    times = {"first": now + YEAR, "second": now + YEAR + 1, "third": now}
    for name, moment in times.items():
        (ledger := Ledger.of(here, name)).append("prompt", {})
        for file in os.scandir(ledger.folder):
            os.utime(file, (moment, moment))
    made = [steps.Step("turn", name, "", "", moment, moment, {}, {}) for name, moment in times.items()]
    assert [step.run for step in steps.latest_first(made)] == ["third", "second", "first"]
    assert [one.name for one in (*Ledger.all_of(here), *every_run(here))] == ["third", "second", "first"] * 2


def test_a_leap_ahead_is_believed_once_it_has_held_for_a_week(jump):
    began = clock.steady()
    for days in (0, 6):
        jump(YEAR + days * DAY)
        assert clock.steady() == began
    jump(YEAR + 8 * DAY)
    assert clock.steady() > began + YEAR
