"""Times every view of the Workbench in Chromium, with 10,000 runs and one run of 50,000 events.

    python benchmarks/workbench.py

A view has shown when the browser has loaded and painted it. "Whole" is when nothing on it is pending any more.
"""

import hashlib
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from playwright.sync_api import sync_playwright

from nosayso import demo
from nosayso.kernel import project
from nosayso.workbench import VIEWS

RUNS, EVENTS, TURN_CALLS, TARGET, AGAIN = 10_000, 50_000, 60, 0.5, 3
LONG = "long-run"
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"


def lengthened(real):
    """The demo's first run again and again, with its calls repeated until a turn has about as many as a real one."""
    calls = [record for record in real if record["kind"] in ("call", "result")]
    for lap in range(EVENTS):
        for at, record in enumerate(real):
            yield record
            for number in range(2 * TURN_CALLS if record["kind"] == "prompt" else 0):
                yield calls[number % len(calls)] | {"call": f"{lap}-{at}-{number // 2}"}


def write_ledger(folder, records, began):
    """As hooks write it, without a lock for each record."""
    seal, lines = "0" * 64, []
    for seq, record in enumerate(records, 1):
        fields = {name: value for name, value in record.items() if name != "hash"} | {"seq": seq, "time": began + seq}
        body = json.dumps(fields, separators=(",", ":"))[:-1]
        seal = hashlib.sha256((seal + body).encode()).hexdigest()
        lines.append(f'{body},"hash":"{seal}"}}\n')
    folder.mkdir()
    size = (folder / "ledger.jsonl").write_bytes("".join(lines).encode())
    (folder / "head").write_bytes(f"{len(lines):012} {size:015} {seal}\n".encode())
    for file in folder.iterdir():
        os.utime(file, (began + len(lines),) * 2)


def fill(stage):
    """Copies of the demo's runs, spread over 80 days. Gives the id of the real one that has diffs."""
    os.environ["NOSAYSO_STATE"] = stage.env["NOSAYSO_STATE"]
    runs, chance = Path(project.find(str(stage.root)).state("runs")), random.Random(1)
    real = {f.parent.name: list(map(json.loads, f.read_bytes().splitlines())) for f in runs.glob("*-*/ledger.jsonl")}
    kinds, richest = sorted(real.values(), key=len), max(real, key=lambda name: len(real[name]))
    for _ in range(RUNS - len(real)):
        name = str(uuid.UUID(int=chance.getrandbits(128)))
        write_ledger(runs / name, chance.choice(kinds), time.time() - chance.uniform(3600, 80 * 86_400))
    records = lengthened(real[richest])
    write_ledger(runs / LONG, [next(records) for _ in range(EVENTS)], time.time() - 2 * EVENTS)
    return richest


def shown(page, address):
    assert page.goto(address).status == 200, address
    return page.evaluate(PAINTED)


def measure(start_url, addresses, page):
    """The first visits follow each other with no rest, while all that is slow is still being worked out."""
    base = start_url.partition("/?")[0]
    first = {"/": shown(page, start_url)} | {address: shown(page, base + address) for address in addresses}
    began = time.perf_counter()
    for address in first:
        shown(page, base + address)
        page.wait_for_selector("main:not([data-pending])", timeout=300_000)
    whole = time.perf_counter() - began
    again = {address: statistics.median(shown(page, base + address) for _ in range(AGAIN)) for address in first}
    print(f"{'view':34}{'first':>7}{'again':>7}")
    for address in first:
        remark = "  over the target" * (max(first[address], again[address]) > TARGET)
        print(f"{address[:32]:34}{first[address]:7.2f}{again[address]:7.2f}{remark}")
    print(f"Every view was whole {whole:.1f} s after the first visits.")


def timed(stage, *arguments):
    began = time.perf_counter()
    command = [sys.executable, "-m", "nosayso", *arguments]
    subprocess.run(command, cwd=stage.root, env=stage.env, check=True, capture_output=True)
    print(f"nosayso {' '.join(arguments)}: {time.perf_counter() - began:.2f} s")


def main():
    with demo.staged() as stage, tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        stage.env |= {"HOME": home, "USERPROFILE": home}
        list(demo.play(stage, in_full=True))
        richest = fill(stage)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        addresses = [f"/{view.name}" for view in VIEWS[1:]]
        addresses += ["/runs?q=discount&page=9", f"/runs/{richest}", f"/runs/{LONG}", f"/runs/{LONG}?page=1"]
        began, command = time.perf_counter(), [sys.executable, "-m", "nosayso", "workbench", "--no-open"]
        with subprocess.Popen(command, cwd=stage.root, env=stage.env, stdout=subprocess.PIPE, text=True) as server:
            try:
                start_url = next(line.strip() for line in server.stdout if "token=" in line)
                print(
                    f"{RUNS:,} runs, and one of {EVENTS:,} events. It started in {time.perf_counter() - began:.1f} s."
                )
                measure(start_url, addresses, page)
            finally:
                server.terminate()
        timed(stage, "log")
        timed(stage, "log", LONG)


if __name__ == "__main__":
    main()
