"""Fuzzes each of nosayso's own readers for crashes and for worse than linear time. POSIX only.

python dev.py python benchmarks/fuzz.py
"""

import argparse
import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.fuzz.engine import fuzz
from support.fuzz.readers import READERS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(READERS))
    parser.add_argument("--mutants", type=int, default=3000, help="for each reader")
    parser.add_argument("--shapes", type=int, default=150, help="for each reader, at two sizes")
    parser.add_argument("--seed", type=int, default=1)
    given, found = parser.parse_args(), 0
    inputs = given.mutants + 2 * given.shapes
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ["NOSAYSO_STATE"] = os.path.join(scratch, "state")
        for name in given.readers:
            began = time.process_time()
            faults = fuzz(*READERS[name], given.mutants, given.shapes, given.seed)
            print(f"{name:13}{inputs:6} inputs {time.process_time() - began:5.1f} s {len(faults):3} faults", flush=True)
            for fault, text in faults.items():
                print(f"    {fault}\n        {text[:600]!a}", flush=True)
            found += len(faults)
    print(f"{inputs * len(given.readers):,} inputs, {found} faults")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
