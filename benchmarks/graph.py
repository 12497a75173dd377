"""The survey and the graph, which are our own share of an audit: at 100,000 lines, at ten times that, and repeated.

    python benchmarks/graph.py [REPOSITORY...]

The code and documents of these repositories, or else of this one, are copied until there are enough lines of code.
Each figure is of a new process, with its start. Memory is the highest sum over that process and its workers.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from nosayso.diff import files, language
from nosayso.kernel.render.columns import columns

SIZES = (100_000, 1_000_000)
WORK = """
from nosayso import graph
from nosayso.kernel import policy, project
here = project.find(".")
survey = graph.survey(here, policy.load(here))
found = graph.build(survey)
assert survey.vices and found.imports
found.cycles, found.hubs, found.gone
"""


def git(folder, *args):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0"]
    return subprocess.run(["git", "-C", folder, *identity, *args], check=True, capture_output=True).stdout.decode()


def fill(folder, sources, size):
    """Gives a file of code, and the number of lines."""
    lines = copy = 0
    while True:
        copy += 1
        source = sources[copy % len(sources)]
        for name in git(source, "ls-files", "-z").split("\0")[:-1]:
            if (source / name).is_file() and (
                language.of(name) or name.endswith(".md") or files.is_a("manifests", name)
            ):
                target, data = folder / f"part{copy}" / name, (source / name).read_bytes()
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(data)
                lines += data.count(b"\n") if language.of(name) else 0
                if lines >= size:
                    return target, lines


def measure(folder, state):
    began, before, peak = time.perf_counter(), os.times(), 0
    child = psutil.Popen([sys.executable, "-c", WORK], cwd=folder, env=os.environ | {"NOSAYSO_STATE": str(state)})
    while child.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in (child, *child.children())))
        except psutil.NoSuchProcess:
            pass
        time.sleep(0.02)
    assert child.returncode == 0
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    return f"{time.perf_counter() - began:.2f} s", f"{cpu:.2f} s", f"{peak >> 20} MB"


def main():
    sources = [Path(name) for name in sys.argv[1:]] or [Path(__file__).parent.parent]
    rows = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            folder, state = Path(scratch, "project"), Path(scratch, "state")
            last, lines = fill(folder, sources, size)
            for args in (["init"], ["add", "."], ["commit", "-m", "All"]):
                git(folder, *args)
            rows.append((f"{lines:,}", "first", *measure(folder, state)))
            last.write_bytes(last.read_bytes() + b"\nchanged = 1\n")
            rows.append((f"{lines:,}", "one file changed", *measure(folder, state)))
    print(columns(rows, ("lines", "run", "time", "CPU", "memory")))


if __name__ == "__main__":
    main()
