import os

from nosayso.kernel.parallel import spread


def test_quick_work_stays_in_this_process():
    assert set(spread(lambda _: os.getpid(), range(50))) == {os.getpid()}


def test_slow_work_is_shared_and_comes_back_in_order(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    jobs = [f"__import__('time').sleep(0.03) or ({number}, __import__('os').getpid())" for number in range(12)]
    numbers, processes = zip(*spread(eval, jobs), strict=True)
    assert list(numbers) == list(range(12))
    assert set(processes) > {os.getpid()}
