"""What the installed hooks cost, as ratios to `python -c pass` in the same run. POSIX only.

python dev.py python benchmarks/hooks.py
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections import defaultdict
from pathlib import Path

from nosayso.demo.stage import Stage
from nosayso.kernel import project, state
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.tree import SETTLED

CALLS = {
    "shell": ("Bash", {"command": "git status --short | head -20 && grep -rn total src/ --include='*.py'"}),
    "read": ("Read", {"file_path": "src/0/0.py"}),
    "edit": ("Edit", {"file_path": "src/0/0.py", "old_string": "VALUE = 0", "new_string": "VALUE = 0  # Unused."}),
}
ANSWER = "The cart adds up its lines in `total`, and the discount is applied afterwards, in `discounted`."
# A process inherits its parent's peak memory, so a small one has to start the hook.
PEAK = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2].ru_maxrss)"


class Bench:
    def __init__(self, folder, files, runs):
        sources = {f"src/{n // 100}/{n}.py": f"VALUE = {n}\n" for n in range(files)}
        self.stage = Stage(folder, sources | {".nosayso/config.toml": '[checks.tests]\nrun = "true"\n'})
        self.runs = runs
        time.sleep(SETTLED)  # Git and undo read again each file that is as new as their index.
        subprocess.run(["git", "update-index", "--refresh"], cwd=self.stage.root, check=True)
        self.stage.fire("UserPromptSubmit", prompt="How does the cart work?")
        venv.create(folder / "bare", symlinks=True)
        self.python = ([folder / "bare/bin/python", "-c", "pass"], b"")

    def hook(self, event, **fields):
        hook = self.stage.hooks[event][0]["hooks"][0]
        payload = {"hook_event_name": event, "session_id": self.stage.session, "cwd": str(self.stage.root), **fields}
        return [hook["command"], *hook["args"]], json.dumps(payload).encode()

    def call(self, name, event="PreToolUse", **fields):
        tool, given = CALLS[name]
        return self.hook(event, tool_name=tool, tool_input=given, tool_use_id="1", **fields)

    def run(self, argv, given):
        stage = self.stage
        return subprocess.run(argv, input=given, cwd=stage.root, env=stage.env, capture_output=True, check=True).stdout

    def medians(self, *jobs):
        """Seconds of wall time for each job, over that of the bare interpreter. The jobs take turns."""
        times = [[] for _ in range(len(jobs) + 1)]
        for _ in range(self.runs):
            for job, taken in zip((self.python, *jobs), times, strict=True):
                began = time.perf_counter()
                output = self.run(*job)
                taken.append(time.perf_counter() - began)
                assert not output, output
        bare, *others = map(statistics.median, times)
        return [seconds / bare for seconds in others]

    def megabytes(self, argv, given):
        peak = int(self.run([sys.executable, "-I", "-S", "-c", PEAK, *argv], given))
        return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def calls(bench):
    for name in CALLS:
        before, after = bench.medians(bench.call(name), bench.call(name, "PostToolUse", tool_response={"stdout": "x"}))
        memory = bench.megabytes(*bench.call(name))
        print(
            f"{name:6}call: {before:.2f}x before it, in {memory:.0f} MB; {before + after:.2f}x with the hook after it"
        )


def long_run(bench):
    first = bench.call("shell", session_id="short")
    state.pinned = bench.stage.env["NOSAYSO_STATE"]
    ledger = Ledger.of(project.find(os.fspath(bench.stage.root)), bench.stage.session)
    for number in range(10_000):
        ledger.append("call", {"call": str(number), "action": "shell", "text": CALLS["shell"][1]["command"]})
    early, late = bench.medians(first, bench.call("shell"))
    print(f"shell call: {early:.2f}x in a new run, {late:.2f}x after 10,000 events")


def idle_stop(bench, files):
    status, stop = bench.medians((["git", "status", "-s"], b""), bench.hook("Stop", last_assistant_message=ANSWER))
    print(f"stop with no change, {files:,} files: {stop:.1f}x; git status {status:.1f}x; bound {2 * status + 5:.1f}x")


def busy_turn(bench, files):
    """The check is `true`, so all of the time is nosayso's."""
    stage, taken = bench.stage, defaultdict(list)

    def timed(label, event, **fields):
        began, used = time.perf_counter(), sum(os.times()[2:4])
        answer = stage.fire(event, **fields)
        taken[label].append((time.perf_counter() - began, sum(os.times()[2:4]) - used))
        return answer

    for number in range(7):
        timed("prompt", "UserPromptSubmit", prompt="Change the value.")
        call = {"tool_name": "Bash", "tool_input": {"command": "rm src/0/2.py"}, "tool_use_id": f"rm{number}"}
        timed("before a destructive call", "PreToolUse", **call)
        timed("after it", "PostToolUse", **call, tool_response={"stdout": ""})
        stage.edit("src/0/1.py", "VALUE = ", f"VALUE = {number} + ")
        message = "Changed the value. The tests pass."
        refusal, receipt = timed("stop with one change", "Stop", last_assistant_message=message)
        assert receipt.startswith("nosayso ✓ 1 file"), refusal or receipt
    for label, samples in taken.items():
        wall, processor = map(statistics.median, zip(*samples, strict=True))
        print(f"{label}, {files:,} files: {wall:.2f} s, and {processor:.2f} s of processor time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--files", type=int, nargs="+", default=[1000, 50_000])
    options = parser.parse_args()
    for files in options.files:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(Path(folder), files, options.runs)
            idle_stop(bench, files)
            if files == options.files[0]:
                calls(bench)
                long_run(bench)
            bench.stage.session = "edits"
            busy_turn(bench, files)
