"""`nosayso usage` beside ccusage: the totals, the time and the memory, on some transcripts and on ten times as much.

    npm install --prefix /tmp/ccusage ccusage@20.0.24
    python benchmarks/usage.py /tmp/ccusage FOLDER_OF_CLAUDE_CODE_TRANSCRIPTS

ccusage's own binary is timed, without the Node script that starts it. The larger set is ten copies, each with ids of
its own, in a temporary folder. Memory is the peak of a command and its workers together. Linux and macOS only.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

RUNS = 3
IDS = re.compile(rb'"(?:msg_|req_|toolu_|(?:sessionId|uuid)":")')
NAMES = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_write": "cacheCreationTokens",
    "cache_read": "cacheReadTokens",
}


def lay_out(source, home, copies):
    for copy in copies:
        for file in source.rglob("*.jsonl"):
            target = home / "claude" / "projects" / f"copy-{copy}" / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(IDS.sub(rb"\g<0>%d" % copy, file.read_bytes()) if copy else file.read_bytes())
    os.sync()


def timed(command, env, before=lambda: None):
    """The medians of the wall time and the CPU time, and the totals."""
    walls, cpus = [], []
    for _ in range(RUNS):
        before()
        began, spent = time.perf_counter(), sum(os.times()[2:4])
        output = subprocess.run(command, env=env, capture_output=True, check=True).stdout
        walls.append(time.perf_counter() - began)
        cpus.append(sum(os.times()[2:4]) - spent)
    return statistics.median(walls), statistics.median(cpus), json.loads(output)["totals"]


def megabytes(command, env, before):
    """In a run of its own, as watching takes time."""
    before()
    process, peak = psutil.Popen(command, env=env, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        time.sleep(0.01)
    return peak / 1e6


def compare(ccusage, home):
    env = {"HOME": str(home), "CLAUDE_CONFIG_DIR": str(home / "claude"), "NOSAYSO_STATE": str(home / "state")}
    ours = [sys.executable, "-m", "nosayso", "usage", "--json"]
    files = sorted((home / "claude").rglob("*.jsonl"))

    def add_a_row():
        with files[0].open("a") as file:
            file.write('{"type":"summary"}\n')

    cases = {
        "ccusage": ([ccusage, "claude", "daily", "--offline", "--json"], lambda: None),
        "first run": (ours, lambda: shutil.rmtree(home / "state", ignore_errors=True)),
        "repeat": (ours, lambda: None),
        "one file grown": (ours, add_a_row),
    }
    print(f"{len(files):,} files, {sum(file.stat().st_size for file in files) / 1e6:,.0f} MB")
    theirs = None
    for name, (command, before) in cases.items():
        wall, cpu, totals = timed(command, env, before)
        theirs = theirs or (wall, totals)
        counts = [totals.get(key, totals.get(their_key)) for key, their_key in NAMES.items()]
        verdict = "equal" if counts == [theirs[1][key] for key in NAMES.values()] else "DIFFERENT"
        figures = f"{wall:6.2f} s  {cpu:6.2f} s of CPU  {megabytes(command, env, before):5.0f} MB"
        print(f"  {name:15}{figures}  {wall / theirs[0]:5.2f} x ccusage  {sum(counts):,} tokens, {verdict}")


def main(prefix, source):
    (ccusage,) = Path(prefix).glob("node_modules/@ccusage/*/bin/ccusage")
    ccusage.chmod(0o755)
    with tempfile.TemporaryDirectory() as home:
        for copies in (range(1), range(1, 10)):
            lay_out(Path(source), Path(home), copies)
            compare(ccusage, Path(home))


if __name__ == "__main__":
    main(*sys.argv[1:])
