"""How long it takes to read a diff of 20 files, in a new process, imports included.

    python benchmarks/diff.py REPOSITORY...

One figure is for the repository's own commits of 18 to 22 files, the latest five before 2025. The other is for a hard
case: the latest changes to 20 different code files, which tend to be the largest ones, put together as one diff.
"""

import marshal
import statistics
import subprocess
import sys
from itertools import islice

from history import History, built_in_rules

from nosayso.diff import language

FILES, RUNS = 20, 5
READER = """
import marshal, sys, time
files, rules = marshal.loads(sys.stdin.buffer.read())
began = time.process_time()
from nosayso import diff
after = {path: data for path, _, data in files if data}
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


def commits_of_that_size(history):
    sized = (commit for commit in history.commits(3000, 0) if abs(len(history.paths(commit)) - FILES) <= 2)
    return [[tuple(change.fields().values()) for change in history.changes(commit)] for commit in islice(sized, 5)]


def seconds(files):
    given, command = marshal.dumps((files, built_in_rules())), [sys.executable, "-c", READER]
    runs = [subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True) for _ in range(RUNS)]
    return statistics.median(float(run.stdout) for run in runs)


def main():
    print(f"Seconds of processor time, each the median of {RUNS} runs.")
    for folder in sys.argv[1:]:
        history = History(folder)
        real, hard = sorted(map(seconds, commits_of_that_size(history))), latest_changes(history)
        size = sum(len(after) for _, _, after in hard) // 1000
        print(
            f"{folder}: commits {' '.join(f'{each:.2f}' for each in real)}; hard case, {size} kB, {seconds(hard):.2f}"
        )


if __name__ == "__main__":
    main()
