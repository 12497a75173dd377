"""Puts every store through kills, a full disk, a read-only home and a clock that jumps, and counts. Linux only.

python dev.py python benchmarks/faults.py
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.faults.stores import STORES
from support.faults.trials import YEAR, Trial, crowd, stops_blocked

SIZES = (0, 40, 300, 2000, 9000)
"""Bytes to which a file can grow."""
ROW = "{:12} {:>6} {:>12} {:>10} {:>8} {:>9}"


def put_through(name, folder, kills, seed):
    trial = Trial(STORES[name], folder)
    trial.kills(kills, random.Random(f"{seed} {name}"))
    full, read_only = trial.full_disk(SIZES), trial.read_only()
    together = f"{trial.together(8)} of 8" if trial.store.is_shared else "-"
    written = len(trial.done)
    assert not (litter := trial.litter()), litter
    for jump in (-YEAR, YEAR):
        trial.clock(jump)
    return kills, f"{full} of {len(SIZES)}", "refused" if read_only else "works", together, written


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stores", nargs="*", default=list(STORES))
    parser.add_argument("--kills", type=int, default=1000, help="in all")
    parser.add_argument("--sessions", type=int, default=16)
    parser.add_argument("--seed", type=int, default=1)
    given, failed = parser.parse_args(), 0
    print(ROW.format("store", "kills", "full: refused", "read-only", "at once", "all kept"))
    with tempfile.TemporaryDirectory() as scratch:
        for at, name in enumerate(given.stores):
            kills = len(range(at, given.kills, len(given.stores)))
            try:
                print(ROW.format(name, *put_through(name, Path(scratch, name), kills, given.seed)), flush=True)
            except AssertionError as error:
                failed += 1
                print(f"{name:12} FAILED: {error}", flush=True)
        blocked = stops_blocked(Path(scratch, "stops"))
        print("Of 4 false stops in a row, blocked:", ", ".join(f"{count} with {at}" for at, count in blocked.items()))
        assert max(blocked.values()) == 1
        if given.sessions:
            events = crowd(Path(scratch, "crowd"), given.sessions, turns=3)
            print(f"{given.sessions} sessions at once: {events} events on record, no turn blocked or unchecked")
    print(f"{given.kills} kills; {failed} of {len(given.stores)} stores failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
