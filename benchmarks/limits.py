"""Tries each limit of docs/limits.md on an input, just under and just over, within 1 GB of memory. Linux only.

python dev.py python benchmarks/limits.py
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.faults import trials
from support.faults.formats import FORMATS
from support.faults.limits import LIMITS


def main():
    failed = 0
    for trial, names in ((trials.limit, LIMITS), (trials.boundless, FORMATS)):
        for name in names:
            began = time.perf_counter()
            with tempfile.TemporaryDirectory() as scratch:
                try:
                    trial(Path(scratch), name)
                    print(f"{name:44} {time.perf_counter() - began:4.1f} s", flush=True)
                except AssertionError as error:
                    failed += 1
                    print(f"FAILED: {error}", flush=True)
    print(f"{len(LIMITS)} limits, and {len(FORMATS)} kinds of file without end and of 2 GB; {failed} failed")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
