"""How long it takes to read a diff of 20 files, in a new process, imports included.

    python benchmarks/diff.py REPOSITORY...

The diff is made of the latest changes before 2025 to 20 of the repository's code files, each against its parent.
"""

import marshal
import statistics
import subprocess
import sys

from history import History, built_in_rules

from nosayso.diff import language

FILES, RUNS = 20, 9
READER = """
import marshal, sys, time
files, rules = marshal.loads(sys.stdin.buffer.read())
began = time.process_time()
from nosayso import diff
after = {path: data for path, _, data in files}
diff.read([diff.FileChange(*file) for file in files], rules, diff.Repository(lambda: list(after), after.get))
print(time.process_time() - began)
"""


def latest_changes(history):
    found = {}
    for commit in history.commits(1000, 0):
        for change in history.changes(commit):
            if language.of(change.path) and change.before and change.after:
                found.setdefault(change.path, (change.path, change.before, change.after))
            if len(found) == FILES:
                return list(found.values())
    return list(found.values())


def main():
    for folder in sys.argv[1:]:
        files = latest_changes(History(folder))
        given = marshal.dumps((files, built_in_rules()))
        runs = [
            subprocess.run([sys.executable, "-c", READER], input=given, stdout=subprocess.PIPE, check=True)
            for _ in range(RUNS)
        ]
        seconds, size = statistics.median(float(run.stdout) for run in runs), sum(len(file[2]) for file in files)
        print(f"{folder}: {len(files)} files, {size // 1000} kB, {seconds:.2f} s of processor time (median of {RUNS})")


if __name__ == "__main__":
    main()
