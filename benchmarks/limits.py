"""Tries each limit of docs/limits.md just under and just over, and at a tenth and ten times, in 1 GB. Linux only.

python dev.py python benchmarks/limits.py [WORDS...]   # Only the trials with one of these in their names.
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.faults import limits, trials
from support.faults.formats import FORMATS


def main(words):
    jobs = dict.fromkeys(limits.LIMITS, limits.hold) | dict.fromkeys(FORMATS, trials.boundless)
    names = [name for name in jobs if not words or any(word in name for word in words)]
    failed, began = 0, time.perf_counter()
    with tempfile.TemporaryDirectory() as shared:
        for name in names:
            with tempfile.TemporaryDirectory(dir=shared) as folder:
                try:
                    seconds = jobs[name](Path(folder), name) or {}
                    print(f"{name:50}", *(f"{size:,}: {spent} s " for size, spent in seconds.items()), flush=True)
                except AssertionError as error:
                    failed += 1
                    print(f"FAILED {name}: {error}", flush=True)
    files = sum(name in FORMATS for name in names)
    print(f"{len(names) - files} trials of limits, and {files} kinds of file without end and of 2 GB")
    print(f"{failed} failed, in {time.perf_counter() - began:.0f} s")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
