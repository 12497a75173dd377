"""Each trial puts a store through one kind of fault, and raises if anything is lost or the next write fails."""

import os
import resource
import signal
from contextlib import contextmanager
from functools import partial

from nosayso.kernel import clock, prune
from nosayso.kernel.ledger import Ledger
from support.faults import formats, site, stores
from support.faults.site import REFUSED, Site, scratch, shift_clock

YEAR = 365 * prune.DAY


class Trial:
    def __init__(self, kind, folder):
        self.site, self.folder = Site(folder), folder
        self.store, self.done, self.count = kind(self.site), [], 0
        self.must(self.store.create)
        self.write()

    def must(self, job, *faults):
        outcome = self.site.run(job, *faults)
        assert not outcome.status, f"status {outcome.status}: {outcome.output[-1500:]}"
        return outcome

    def write(self, *faults, may_end=()):
        number, self.count = self.count, self.count + 1
        self.store.stage(number)
        outcome = self.site.run(partial(self.store.write, number), *faults)
        assert outcome.status in (0, *may_end), f"write {number}, status {outcome.status}: {outcome.output[-1500:]}"
        if not outcome.status:
            self.done.append(number)
        if not faults:
            self.writes = outcome.writes
        return outcome.status

    def recover(self):
        self.must(partial(self.store.check, self.done))
        self.write()

    def kills(self, count, random):
        """Each comes within a millisecond of a write's beginning, and most within a tenth of one."""
        for _ in range(count):
            while not self.write(self._kill(random), may_end=[-signal.SIGKILL]):
                pass
            self.recover()

    def _kill(self, random):
        return partial(site.kill, random.randrange(self.writes), int(10 ** random.uniform(3.5, 6)))

    def together(self, writers):
        """Gives the number of writes that were acknowledged."""
        numbers, before, self.count = range(self.count, self.count + writers), len(self.done), self.count + writers
        for number in numbers:
            self.store.stage(number)
        started = [self.site.start(partial(self.store.write, number)) for number in numbers]
        for number, outcome in zip(numbers, map(self.site.finish, started), strict=True):
            assert outcome.status in (0, REFUSED), outcome.output[-1500:]
            self.done += [number] * (not outcome.status)
        acknowledged = len(self.done) - before
        self.recover()
        return acknowledged

    def full_disk(self, sizes):
        """No file can grow past the size. Gives the number of writes that were refused."""
        refused = 0
        for size in sizes:
            refused += bool(self.write(partial(_limit_files, size), may_end=[REFUSED]))
            self.recover()
        return refused

    def read_only(self):
        with _read_only(self.site.home):
            refused = self.write(site.obey_modes, may_end=[] if self.store.in_project else [REFUSED])
        self.recover()
        return bool(refused)

    def clock(self, seconds):
        """All so far happened at another time, so that now the clock has jumped."""
        self.write(partial(shift_clock, -seconds))
        self.must(clock.steady, partial(shift_clock, -max(seconds, 0)))
        shift_files(self.folder, -seconds)
        self.must(partial(prune.prune_if_due, self.site.project))
        if self.store.expires:
            self.done.clear()
            self.write()
        self.recover()
        self.must(partial(self.store.check, self.done))

    def litter(self):
        """The drafts that are left on the next day."""
        shift_files(self.folder, -prune.DAY - 1)
        self.write()
        self.must(partial(prune.prune_if_due, self.site.project))
        return [str(path) for path in self.folder.rglob("*") if path.name.endswith(("tmp", ".nosayso-journal"))]


def _limit_files(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@contextmanager
def _read_only(folder):
    modes = {path: path.stat().st_mode for path in (folder, *folder.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    yield
    for path, mode in modes.items():
        path.chmod(mode)


def shift_files(folder, seconds):
    for path in folder.rglob("*"):
        moment = path.lstat().st_mtime + seconds
        os.utime(path, (moment, moment), follow_symlinks=False)


def stops_blocked(folder, tries=4):
    """How often in a row the same false "done" is blocked, where the gate cannot note that it has said so."""
    trial = Trial(stores.Turns, folder)
    edit = {"file_path": str(trial.site.repo / "cart.py"), "old_string": "TOTAL", "new_string": "BROKEN"}
    trial.must(partial(site.fire, "run0", "UserPromptSubmit", prompt="Rename the total."))
    trial.must(partial(stores.call, "run0", "Edit", edit, partial(stores.put, "cart.py", "BROKEN = 1\n")))

    def stop():
        print(site.fire("run0", "Stop", last_assistant_message="Done. All tests pass."))

    def count(*faults):
        return sum('"block"' in trial.must(stop, site.spawn_hooks, *faults).output for _ in range(tries))

    blocked = {"full disk": count(partial(_limit_files, 0))}
    with _read_only(trial.site.home):
        blocked["read-only home"] = count(site.obey_modes)
    return blocked | {"neither": count()}


def boundless(folder, path):
    """A file of a person's is a link to a device, and then is 2 GB long. Its command and a stop must both end well."""
    text, command = formats.FORMATS[path]
    place = scratch(folder, formats.BESIDE | {path: text})
    for make in (lambda file: file.symlink_to("/dev/zero"), lambda file: site.sparse(file, 2 << 30)):
        (place.repo / path).unlink()
        make(place.repo / path)
        outcome = place.run(partial(site.nosayso, *command.split(), may_find=True), site.cap_memory)
        assert outcome.status in (0, REFUSED), f"{path}: {outcome.output[-800:]}"
        outcome = place.run(partial(stores.turn, "run", "Go.", {"cart.py": "TOTAL = 1\n"}), site.cap_memory)
        assert not outcome.status, f"{path}: {outcome.output[-800:]}"


def crowd(folder, sessions, turns):
    """Sessions at work in one checkout at once. Gives the number of their events, which must all be on record."""
    trial = Trial(stores.Turns, folder)

    def work(name):
        site.fire(name, "SessionStart", source="startup")
        for number in range(turns):
            stores.passing_turn(name, f"Count to {number}.", {f"{name}.py": f"COUNT = {number}\n"})
        assert "permissionDecision" in stores.call(name, "Bash", {"command": "dropdb shop"})

    def check():
        for name in names:
            ledger = Ledger.of(trial.site.project, name)
            kinds = [record["kind"] for record in ledger.records() if "echo" in record]
            assert kinds == ["start", *["prompt", "call", "result", "stop"] * turns, "call"], kinds
            assert not ledger.verify()
            assert not list(ledger.having(b'"trouble"')), list(ledger.having(b'"trouble"'))

    names = [f"session{number}" for number in range(sessions)]
    outcomes = list(map(trial.site.finish, [trial.site.start(partial(work, name), site.spawn_hooks) for name in names]))
    assert not (failed := [outcome.output[-600:] for outcome in outcomes if outcome.status]), failed
    trial.must(check)
    trial.recover()
    return sessions * (4 * turns + 2)
