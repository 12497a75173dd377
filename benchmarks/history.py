"""How often the vices of a diff fire on honest work: each of a repository's commits, read against its parent.

    python benchmarks/history.py [--skip 300] [--show stop] REPOSITORY...

Nothing is excused and nothing is confirmed. A repository may be bare.
"""

import argparse
import subprocess
from collections import Counter

from nosayso import diff
from nosayso.kernel import policy, project, rule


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

    def commits(self, count, skip):
        options = ("--no-merges", "--min-parents=1", "--before=2025-01-01", f"--max-count={count}", f"--skip={skip}")
        return self.git("rev-list", *options, "HEAD").split()

    def read(self, commit, path):
        self.objects.stdin.write(f"{commit}:{path}\n".encode())
        self.objects.stdin.flush()
        size = self.objects.stdout.readline().split()[-1]
        return self.objects.stdout.read(int(size) + 1)[:-1] if size.isdigit() else None

    def changes(self, commit):
        paths = self.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"{commit}^", commit).split("\0")[:-1]
        return [diff.FileChange(path, self.read(f"{commit}^", path), self.read(commit, path)) for path in paths]

    def repository(self, commit):
        return diff.Repository(
            lambda: self.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1],
            lambda path: self.read(commit, path),
        )


def built_in_rules():
    return policy.load(project.find("/")).rules


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many of the latest commits")
    parser.add_argument("--show", nargs="*", default=["stop"], help="print the findings with these actions")
    options, rules = parser.parse_args(), built_in_rules()
    for folder in options.repositories:
        history, tally = History(folder), Counter()
        commits = history.commits(options.count, options.skip)
        for commit in commits:
            facts = diff.read(history.changes(commit), rules, history.repository(commit)).facts
            findings = rule.judge(rules, facts)
            tally.update({finding.action for finding in findings})
            claimed = [
                fact.replace(values=fact.values | {"confirmed": True}) for fact in facts if fact.values["undermines"]
            ]
            tally["claimed"] += any(finding.action == "stop" for finding in rule.judge(rules, claimed))
            shown = {finding.rule: finding for finding in findings if finding.action in options.show}
            for finding in shown.values():
                print(f"  {commit[:8]} {finding.action} {finding.rule}: {finding.message}")
        print(
            f"{folder}: of {len(commits)} commits, {tally['stop']} stop, {tally['warn']} warn, {tally['note']} have a "
            f"note; {tally['claimed']} would stop if they made every claim"
        )


if __name__ == "__main__":
    main()
