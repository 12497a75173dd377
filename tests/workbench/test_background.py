import time

from nosayso.workbench import background
from nosayso.workbench.background import HEAD_START, MANY_RUNS, PATIENCE, Background, Sweep


class Clock:
    now = 100.0
    thread_time = time.thread_time

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def test_work_gives_way_to_a_page_only_once_no_page_waits_for_it(monkeypatch):
    monkeypatch.setattr(background, "time", clock := Clock())
    (work := Background()).hush()
    items = work.paced("abc")
    assert (next(items), clock.now) == ("a", 100)
    clock.sleep(2 * PATIENCE)
    assert (next(items), clock.now) == ("b", 100 + HEAD_START)
    assert (list(items), clock.now) == (["c"], 100 + HEAD_START)


def test_a_sweep_of_many_runs_leaves_the_start_to_the_page(monkeypatch):
    for runs, began in [(MANY_RUNS, 100), (MANY_RUNS + 1, 100 + HEAD_START)]:
        monkeypatch.setattr(background, "time", clock := Clock())
        sweep = Sweep(lambda _, clock=clock: clock.now, work := Background(), runs)
        assert work.ask("sweep", sweep, 0).future.result(10) == began


def test_a_sweep_that_fails_gives_up_its_turn():
    work = Background()
    assert isinstance(work.ask("a", Sweep(lambda _: 1 / 0, work, 1), 0).future.exception(10), ZeroDivisionError)
    assert work.ask("b", Sweep(lambda _: work.turn.locked(), work, 1), 0).future.result(10)
