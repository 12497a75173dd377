"""The hook before a shell call, beside other guards, over the commands of real transcripts. POSIX only.

python dev.py python benchmarks/guard.py TRANSCRIPTS CLONE --peer 'NAME=COMMAND' ...

The clone must be a scratch one in which `nosayso init --agent claude` has run. No command is run: each is only text in
the payload that every guard gets in turn.
"""

import argparse
import json
import random
import resource
import shlex
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path

from guard_replay import commands

ASKS_GIT = [
    "git reset --hard",
    "git checkout -- README.md",
    "git commit -am Work",
    "git clean -fd",
    "rm -rf build dist",
]
ASKS_GIT += ["git branch -D gone", "git push --force-with-lease", "git stash drop", "echo x > README.md"]
SNAPSHOTS = ["rm README.md", 'rm "$(pick)"']


def cost(argv, payload):
    """Seconds of wall time and of CPU, the hook's own children included."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(argv, input=json.dumps(payload).encode(), cwd=payload["cwd"], capture_output=True)
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def race(title, guards, calls, session):
    costs = {name: [] for name in guards}
    for command, folder in calls:
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": str(uuid.uuid4())}
        for name, argv in guards.items():
            costs[name].append(cost(argv, {"hook_event_name": "PreToolUse", **session, **call, "cwd": folder}))
    medians = {name: [statistics.median(column) for column in zip(*rows, strict=True)] for name, rows in costs.items()}
    print(f"{title} ({len(calls)} calls)")
    for name, (wall, cpu) in medians.items():
        bare_wall, bare_cpu = medians["python -c pass"]
        clock = f"wall {wall * 1000:6.1f} ms {wall / bare_wall:5.2f}x"
        print(f"  {name:16} {clock}   CPU {cpu * 1000:6.1f} ms {cpu / bare_cpu:5.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--peer", action="append", default=[], help="NAME=COMMAND of another guard's hook")
    parser.add_argument("--python", default=sys.executable, help="a bare interpreter, for the baseline")
    parser.add_argument("--calls", type=int, default=200)
    options = parser.parse_args()
    clone = options.clone.resolve()
    hook = json.loads((clone / ".claude/settings.local.json").read_bytes())["hooks"]["PreToolUse"][0]["hooks"][0]
    guards = {"python -c pass": [options.python, "-c", "pass"], "nosayso": [hook["command"], *hook["args"]]}
    guards |= {name: shlex.split(line) for name, _, line in (peer.partition("=") for peer in options.peer)}
    session = {"session_id": str(uuid.uuid4()), "cwd": str(clone), "permission_mode": "default"}
    for event in ("SessionStart", "UserPromptSubmit"):
        cost(guards["nosayso"], {"hook_event_name": event, **session, "prompt": "Go on."})
    real = random.Random(1).sample(list(commands(options.transcripts, clone)), options.calls)
    race("real commands", guards, real, session)
    race("commands that ask git", guards, [(line, str(clone)) for line in ASKS_GIT * 5], session)
    race("commands that take a snapshot too", guards, [(line, str(clone)) for line in SNAPSHOTS * 10], session)


if __name__ == "__main__":
    main()
