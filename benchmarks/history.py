"""How often honest work is stopped: each of a repository's commits before 2025, judged against its parent.

    python benchmarks/history.py [--skip 300] [--show stop warn] [--reader | --run COMMAND] REPOSITORY...

Each commit is checked out in a temporary clone and given to `nosayso check --base COMMIT^ --no-run`, with no message,
so nothing is excused. `--reader` calls the reader of diffs alone, which is several times quicker.

With `--run`, only commits that touch tests are taken. COMMAND is the check, the experiments are on, and each commit's
text is the message.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from nosayso import diff
from nosayso.kernel import policy, project, rule

TESTS = ("tests", "*_test.go")


class History:
    def __init__(self, folder):
        self.command = ["git", "-C", folder]
        self.objects = subprocess.Popen(
            [*self.command, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def git(self, *arguments):
        return subprocess.run([*self.command, *arguments], capture_output=True, check=True).stdout.decode(
            errors="replace"
        )

    def commits(self, count, skip, paths=()):
        options = ("--no-merges", "--min-parents=1", "--before=2025-01-01", f"--max-count={count}", f"--skip={skip}")
        return self.git("rev-list", *options, "HEAD", "--", *paths).split()

    def read(self, commit, path):
        self.objects.stdin.write(f"{commit}:{path}\n".encode())
        self.objects.stdin.flush()
        size = self.objects.stdout.readline().split()[-1]
        return self.objects.stdout.read(int(size) + 1)[:-1] if size.isdigit() else None

    def paths(self, commit):
        return self.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{commit}^", commit).split("\0")[:-1]

    def changes(self, commit):
        paths = self.paths(commit)
        return [diff.FileChange(path, self.read(f"{commit}^", path), self.read(commit, path)) for path in paths]

    def repository(self, commit):
        return diff.Repository(
            lambda: self.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1],
            lambda path: self.read(commit, path),
        )


def built_in_rules():
    return policy.load(project.find("/")).rules


def by_reader(history, commits):
    rules = built_in_rules()
    for commit in commits:
        facts = diff.read(history.changes(commit), rules, history.repository(commit)).facts
        yield [finding.fields() for finding in rule.judge(rules, facts)]


def by_check(history, commits, run):
    with tempfile.TemporaryDirectory() as clone:
        history.git("clone", "--quiet", "--shared", "--no-checkout", ".", clone)
        if run:
            Path(clone, ".nosayso").mkdir()
            Path(clone, project.CONFIG).write_text(f"[gate]\nbudget = 300\n[checks.tests]\nrun = {json.dumps(run)}\n")
            Path(clone, ".git/info/exclude").write_text(".nosayso\n")
        for commit in commits:
            subprocess.run(["git", "checkout", "--quiet", "--force", commit], cwd=clone, check=True)
            how = ["--message", history.git("log", "-1", "--format=%B", commit)] if run else ["--no-run"]
            command = [sys.executable, "-m", "nosayso", "check", "--base", f"{commit}^", *how, "--json"]
            findings = json.loads(subprocess.run(command, cwd=clone, stdout=subprocess.PIPE).stdout)["findings"]
            unchecked = [one | {"action": "unchecked"} for one in findings if one["outcome"] == "unchecked"]
            yield [one for one in findings if one["outcome"] != "unchecked"] + (unchecked if run else [])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many of the latest commits")
    parser.add_argument("--show", nargs="*", default=["stop"], help="print the findings with these actions")
    parser.add_argument("--reader", action="store_true")
    parser.add_argument("--run", metavar="COMMAND")
    options = parser.parse_args()
    for folder in options.repositories:
        history, tally = History(folder), Counter()
        commits = history.commits(options.count, options.skip, TESTS if options.run else ())
        judged = by_reader(history, commits) if options.reader else by_check(history, commits, options.run)
        for commit, findings in zip(commits, judged, strict=True):
            tally.update({finding["action"] for finding in findings})
            for finding in {each["rule"]: each for each in findings if each["action"] in options.show}.values():
                print(f"  {commit[:8]} {finding['action']} {finding['rule']}: {finding['message']}")
                print(*(f"      {detail}\n" for detail in finding["details"][:3]), sep="", end="", flush=True)
        counts = ", ".join(f"{tally[action]} {action}" for action in ("stop", "warn", "note", "unchecked"))
        print(f"{folder}: of {len(commits)} commits, {counts}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["NOSAYSO_STATE"]:
        main()
