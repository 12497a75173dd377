"""How long an audit and its graph take, and whether it finds what is planted in real projects.

    python benchmarks/audit.py              100,000 lines in small files and in large ones, and ten times the latter
    python benchmarks/audit.py CLONE...     each untouched, then with one fault of each dimension planted

The small files are this project's, and the large ones are those of Python's library. nosayso's own share is an audit
with ruff off. Memory is the peak of all its processes together, each with its share of the pages that they have in
common.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).parents[1] / "tests"))

LINES = 100_000
NOSAYSO = [sys.executable, "-m", "nosayso"]
LARGE = [Path(sysconfig.get_path("stdlib"))]
SMALL = [Path(__file__).parents[1] / "src", Path(__file__).parents[1] / "tests", *LARGE]


def git(root, *arguments):
    identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=root, text=True)


def sample(folders):
    lines = 0
    for top in folders:
        for name in sorted(file.relative_to(top) for file in top.rglob("*.py")):
            if lines < LINES and {"site-packages", "test", "encodings"}.isdisjoint(name.parts):
                lines += (data := (top / name).read_bytes()).count(b"\n")
                yield Path(top.name, name), data


def measure(root, label, command="audit"):
    began, spent, peak = time.monotonic(), sum(os.times()[2:4]), 0
    process = psutil.Popen([*NOSAYSO, command], cwd=root, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes = (one.memory_full_info() for one in (process, *process.children()))
            peak = max(peak, sum(getattr(size, "pss", size.uss) for size in sizes))
        time.sleep(0.05)
    assert process.returncode in (0, 1)
    seconds, spent = time.monotonic() - began, sum(os.times()[2:4]) - spent
    print(f"  {label:32} {seconds:6.2f} s {spent:6.2f} s of CPU {peak >> 20:5} MB", flush=True)


def timed(root, folders, copies):
    files = {Path(f"part{copy}", name): data for name, data in sample(folders) for copy in range(copies)}
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    print(f"{sum(len(data.splitlines()) for data in files.values()):,} lines in {len(files):,} files")
    (root / ".nosayso").mkdir()
    git(root, "init", "-q")
    for config, label in (('[audit]\noff = ["ruff"]\n', "own share"), ("", "with ruff")):
        (root / ".nosayso/config.toml").write_text(config)
        git(root, "add", "-A")
        git(root, "commit", "-qm", label)
        measure(root, f"{label}, first time" if config else f"{label}, files already read")
        with (root / max(files, key=lambda name: len(files[name]))).open("a") as file:
            file.write("import sys\n")
        measure(root, f"{label}, one file changed")
    measure(root, "graph, first time", "graph")


def planted(root, clone):
    from support.planting import missed, plant

    git(root, "clone", "-q", os.path.abspath(clone), ".")
    clean = subprocess.run([*NOSAYSO, "audit", "--json"], cwd=root, capture_output=True)
    print(f"{clone} at {git(root, 'rev-parse', '--short', 'HEAD').strip()}")
    print(f"  untouched: exit {clean.returncode}, {json.loads(clean.stdout)['receipt']}")
    code = sorted(git(root, "ls-files", "*.py", "*.ts").splitlines(), key=lambda path: -(root / path).stat().st_size)
    source = next(path for path in code if path.startswith("src/") and "test" not in path)
    # A test of types needs no assertion.
    test = next(path for path in code if ("test_" in path or ".test." in path) and "type" not in path)
    faults = plant(root, source, test)
    result = subprocess.run([*NOSAYSO, "audit", "--json"], cwd=root, capture_output=True)
    lost, failing = missed(faults, result.stdout), json.loads(result.stdout)["findings"]
    others = {(one["rule"], one["path"], one["line"]) for one in failing if one["action"] == "stop"} - {
        *faults.values()
    }
    print(f"  planted: exit {result.returncode}, {len(faults) - len(lost)} of {len(faults)} found at their line")
    print(f"  missed: {lost or 'none'}; other failures: {others or 'none'}")


if __name__ == "__main__":
    timings = [(timed, SMALL, 1), (timed, LARGE, 1), (timed, LARGE, 10)]
    for work, *subject in [(planted, clone) for clone in sys.argv[1:]] or timings:
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
            os.environ.pop("CI", None)
            os.environ.update(HOME=home, USERPROFILE=home, NOSAYSO_STATE=os.path.join(home, "state"))
            work(Path(folder).resolve(), *subject)
