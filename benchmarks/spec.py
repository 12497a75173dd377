"""`spec` beside the real OpenSpec: how much faster it is, and whether the two agree.

    NOSAYSO_TEST_NPM=FOLDER python benchmarks/spec.py [OPENSPEC_PROJECT...]

FOLDER is where `npm install @fission-ai/openspec` was run. Times are of whole processes, the best of five. Agreement is
on JSON without its wording, exit status and every byte left by an archive: for broken copies of a made-up project, and
for each change of the projects given, archived ones included, whole and broken.
"""

import compileall
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import nosayso
from nosayso.kernel.render.columns import columns
from support import openspec as made
from support.toolchains import MODULES

PROGRAMS = (
    [shutil.which("node"), MODULES / made.PACKAGE / "bin/openspec.js"],
    [sys.executable, "-m", "nosayso", "spec"],
)
BROKEN = 600


def timed(program, arguments, files):
    """Seconds on the clock, and of CPU."""
    with tempfile.TemporaryDirectory() as folder:
        made.lay(folder, files)
        started, before = time.perf_counter(), os.times()
        subprocess.run(
            [*program, *arguments], cwd=folder, env=os.environ | made.ENVIRONMENT, capture_output=True, check=True
        )
        return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def speed():
    more = "".join(made.block(f"Extra {n}", "First", "Second", "Third") for n in range(8))
    one = made.SHOP | {made.DELTA: f"{made.SHOP[made.DELTA]}\n## ADDED Requirements\n{more}"}
    hundred = {path.replace("/grow/", f"/grow-{n}/"): text for n in range(100) for path, text in one.items()}
    for call, files in (("validate grow", one), ("archive grow --yes", one), ("validate --all", hundred)):
        runs = [[timed(program, [*call.split(), "--json"], files) for program in PROGRAMS] for _ in range(5)]
        (real, real_cpu), (ours, our_cpu) = (map(min, zip(*side, strict=True)) for side in zip(*runs, strict=True))
        yield call, f"{real:.3f} s", f"{ours:.3f} s", f"{real / ours:.1f}", f"{real_cpu / our_cpu:.1f}"


def changes_of(project):
    """Each change as if it were the only one, with the main specs that it touches."""
    files = {path: data.decode() for path, data in made.contents(project).items()}
    for folder in sorted(Path(project, "openspec/changes").glob("*")) + sorted(
        Path(project, "openspec/changes/archive").glob("*")
    ):
        if folder.is_dir() and folder.name != "archive":
            start = folder.relative_to(Path(project, "openspec")).as_posix() + "/"
            own = {path.removeprefix(start): text for path, text in files.items() if path.startswith(start)}
            mains = {path: files[path] for path in own if path.startswith("specs/") and path in files}
            yield {f"changes/{folder.name}/{path}": text for path, text in own.items()} | mains, folder.name


def broken_copies(chance, projects):
    for files, name in projects:
        if mains := sorted(path for path in files if path.startswith("specs/")):
            main = chance.choice(mains)
            yield made.broken(chance, files, main, f"changes/{name}/{main}", f"changes/{name}"), name


def agreement(label, projects):
    with tempfile.TemporaryDirectory() as folder:
        pairs = list(made.compare(folder, projects))
    ends = Counter((real[0][3][0].get("status") or [{"code": "archived"}])[0]["code"] for real, _ in pairs)
    differing = [number for number, (real, ours) in enumerate(pairs) if real != ours]
    print(f"{label}: {len(pairs) - len(differing)} of {len(pairs)} agree", *differing, dict(ends))


if __name__ == "__main__":
    compileall.compile_dir(Path(nosayso.__file__).parent, quiet=2)
    print(columns(speed(), ("", "OpenSpec", "nosayso", "times faster", "by CPU")))
    agreement("made up, broken", [(made.broken(random.Random(n)), "grow") for n in range(BROKEN)])
    for project in sys.argv[1:]:
        changes = list(changes_of(project))
        agreement(project, changes)
        agreement(f"{project}, broken", list(broken_copies(random.Random(0), changes)))
