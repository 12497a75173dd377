"""Times what an experiment adds to its test run: python benchmarks/experiments.py [FILES or CHECKOUT]...

A number makes a repository of that many files. A checkout is only read. Each stop runs two experiments, whose command
does nothing. Figures are the medians of seconds of wall time, and of processor time in all processes together.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from nosayso.checks import tidy
from nosayso.checks.run import execute
from nosayso.checks.scratch import Scratch
from nosayso.kernel.check import Check
from nosayso.kernel.project import find
from nosayso.kernel.tree import SETTLED, Workspace

ROUNDS = 7
NOTHING = Check("nothing", "exit 0")


def make(top: Path, count: int) -> Path:
    for number in range(count):
        file = top / "src" / str(number // 1000) / str(number // 25) / f"m{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"N = {number}\n" * 50)
    settings = ("-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
    time.sleep(SETTLED)
    for command in ("init -q", "add -A", "commit -qm First"):
        subprocess.run(["git", *settings, *command.split()], cwd=top, check=True)
    return top


def measure(top: Path, ours: bool) -> dict[str, list[tuple[float, float]]]:
    workspace, times = Workspace(find(str(top))), defaultdict(list)
    head, path = workspace.git.commit("HEAD"), workspace.paths()[-1]

    def timed(label, action, *arguments):
        began, used = time.perf_counter(), sum(os.times()[:4])
        action(*arguments)
        times[label].append((time.perf_counter() - began, sum(os.times()[:4]) - used))

    def experiment(scratch):
        execute(NOTHING, scratch.show([], {path: os.urandom(8)}), seconds=60, origin=workspace.project.root)

    for number in range(ROUNDS + 1):
        if ours:
            (top / path).write_text(f"N = {number}\n")
        scratch = Scratch(workspace, head)
        timed("first experiment of a stop" if number else "first experiment ever", experiment, scratch)
        timed("each further experiment", experiment, scratch)
        timed("end of the stop", scratch.close)
        if ours:
            timed("stale bytecode, before pytest", tidy.drop_stale_bytecode, str(top))
        time.sleep(0 if number else SETTLED)
    return times


for argument in sys.argv[1:] or ("200", "5000", "50000"):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NOSAYSO_STATE"] = os.path.join(folder, "state")
        ours = argument.isdigit()
        top = make(Path(folder).resolve() / "project", int(argument)) if ours else Path(argument)
        print(f"{int(argument):,} files" if ours else top.name)
        for label, samples in measure(top, ours).items():
            wall, processor = map(statistics.median, zip(*samples, strict=True))
            print(f"  {label:32}{wall:8.2f}{processor:8.2f}")
