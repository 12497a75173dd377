from nosayso.workbench import background
from nosayso.workbench.background import HEAD_START, PATIENCE, Background


class Clock:
    now = 100.0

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
