"""Times snapshots and restores: python benchmarks/undo.py [FILES]...

Each figure is undo's own share of a hook, in milliseconds of wall time, inside one process.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from nosayso import work
from nosayso.guard import undo
from nosayso.guard.undo import closing, plan, restore, steps
from nosayso.kernel import policy, project
from nosayso.kernel.event import Event
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.session import Session
from nosayso.kernel.tree import SETTLED

ROUNDS = 7


def make(top: Path, count: int) -> None:
    for number in range(count):
        file = top / "src" / str(number // 50) / f"{number}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"line of file {number}\n" * 100)
    settings = ("-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
    time.sleep(SETTLED)
    for command in ("init -q", "add -A", "commit -qm First", "repack -adq"):
        subprocess.run(["git", *settings, *command.split()], cwd=top, check=True)


def measure(top: Path) -> dict[str, list[float]]:
    found, times = project.find(str(top)), defaultdict(list)
    session = Session(found, policy.load(found), Ledger.of(found, "run"), lambda: None)

    def timed(label, action, *arguments):
        began = time.perf_counter()
        action(*arguments)
        times[label].append(1000 * (time.perf_counter() - began))

    def fire(kind, label="", **fields):
        event = Event(kind, "claude", "run", time.time(), found.root, **fields)
        session.ledger.append(kind, event.fields())
        work.handle(event.replace(kind="start") if kind == "stop" else event, session)
        timed(label, undo.handle, event, session)
        return event

    def take_back():
        known = closing.history(found, keep=True)
        restore.restore(found, plan.plan(found, steps.last_turn(known), known), whole=True)

    for number in range(ROUNDS):
        fire("prompt", "turn's start" if number else "first snapshot", human=True)
        fire("stop", "stop, nothing changed")
        call = fire("call", "harmless call", action="shell", text="./work", call=str(number))
        timed("before a risky call", undo.before_call, call, session, [str(top / "src" / "0")])
        for file in range(10):
            (top / "src" / "0" / f"{file}.txt").write_text(f"round {number}")
            (top / f"new{file}").write_text(f"new in {number}")
        fire("result", "after a risky call", call=str(number))
        fire("stop", "stop, 20 files changed")
        timed("restore 20 files", take_back)
    fire("prompt", human=True)
    fire("call", action="shell", text="./work", call="last")
    shutil.rmtree(top / "src")
    fire("result", call="last")
    fire("stop", "stop, every file deleted")
    timed("restore every file", take_back)
    subprocess.run(["git", "diff", "--quiet"], cwd=top, check=True)
    return times


for count in map(int, sys.argv[1:] or (1000, 50_000)):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NOSAYSO_STATE"] = os.path.join(folder, "state")
        make(top := Path(folder).resolve() / "project", count)
        print(f"{count:,} files")
        for label, samples in measure(top).items():
            if label:
                print(f"  {label:26}{statistics.median(samples):10.2f}")
