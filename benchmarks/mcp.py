"""What `nosayso mcp` takes to start and to answer each tool, on a small project and one ten times as large.

python dev.py python benchmarks/mcp.py

The project's check does next to nothing and the judge answers at once, so all the time is nosayso's own.
The client is a few lines of JSON-RPC, since this file's name hides the SDK from it.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.gateway import Gateway, passing
from support.lessons import MEMORY, lesson
from support.repo import Repo

RUNS = 5
CHECK = "git rev-parse HEAD"
SIZES = {"500 files, 50 lessons": 500, "5,000 files, 500 lessons": 5000}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def project(folder, size):
    """In a flow, at the first of its tasks."""
    files = {f"src/{n // 100}/m{n}.py": f"def value():\n    return {n}\n" for n in range(size)}
    files |= {f"{MEMORY}/{n}.md": lesson(f"Retry job {n} twice", f"Queue {n % 7} drops it.") for n in range(size // 10)}
    repo = Repo.create(folder).commit(files | {".nosayso/config.toml": f'[checks.tests]\nrun = "{CHECK}"\n'})
    repo.nosayso("init", "--agent", "claude").check_returncode()
    repo.nosayso("flow", "start", "Change the values", "--name", "values", "--size", "small").check_returncode()
    tasks = (f"- [ ] Change value {n}\n  - check: `{CHECK}`\n  - files: src/0/m{n}.py\n" for n in range(RUNS + 1))
    repo.write({".nosayso/flow/tasks/values.md": "".join(tasks)}).nosayso("flow", "next").check_returncode()
    return repo


class Server:
    def __init__(self, repo):
        command = [sys.executable, "-m", "nosayso", "mcp", "--no-sandbox"]
        self.process = subprocess.Popen(command, cwd=repo.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.ask("initialize", HELLO)
        self.send(method="notifications/initialized")
        self.ask("tools/list", {})

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, params):
        self.send(id=time.time_ns(), method=method, params=params)
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, expected, **arguments):
        began = time.perf_counter()
        text = self.ask("tools/call", {"name": tool, "arguments": arguments})["content"][0]["text"]
        assert expected in text, text
        return time.perf_counter() - began


def one_round(repo, number):
    began = time.perf_counter()
    server = Server(repo)
    times = {"start-up": time.perf_counter() - began}
    times["flow_status"] = server.call("flow_status", f"task {number + 1} of")
    repo.write({f"src/0/m{number}.py": "def value():\n    return -1\n"})
    times["check"] = server.call("check", "nosayso ✓", message="All tests pass.")
    times["review"] = server.call("review", "nosayso")
    times["flow_next"] = server.call("flow_next", f"✓ task {number + 1}", note="The check is a stand-in.")
    times["recall"] = server.call("recall", "Retry job", query="why is job 12 dropped from the queue")
    times["remember"] = server.call("remember", "Kept as", lesson=f"Round price {number} last.", about=["src/0"])
    server.process.communicate()
    return times


def measure(folder, size):
    repo = project(folder, size)
    rounds = [one_round(repo, number) for number in range(RUNS)]
    return {name: statistics.median(times[name] for times in rounds) for name in rounds[0]}


def main():
    with tempfile.TemporaryDirectory() as folder, Gateway() as gateway:
        os.environ |= dict.fromkeys(("HOME", "USERPROFILE", "NOSAYSO_EMBEDDINGS"), folder)
        os.environ |= {"NOSAYSO_STATE": f"{folder}/state", "NOSAYSO_GATEWAY": gateway.offers("gpt-5", passing()).url}
        for role in ("AUTHOR", "COMMITTER"):
            os.environ |= {f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"}
        columns = [measure(Path(folder, str(size)), size) for size in SIZES.values()]
    print(f"{f'median of {RUNS}, seconds':24}", *(f"{name:>26}" for name in SIZES))
    for name in columns[0]:
        print(f"{name:24}", *(f"{column[name]:26.2f}" for column in columns))


if __name__ == "__main__":
    main()
