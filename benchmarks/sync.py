"""`sync` beside rulesync, on the same instructions, as whole processes.

    npm install --prefix FOLDER rulesync@17.0.0
    python benchmarks/sync.py FOLDER

Each time is the best of three. One file in twenty is always loaded, up to three, and each other is for one folder.
Every file names a real one, so nosayso also checks references. Its state folder is new for each first run. Both write
for the same agents, except that rulesync 17 has no rules for Gemini CLI.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nosayso
from nosayso.kernel.render.columns import columns

TARGETS = "claudecode,opencode,codexcli,copilot,cursor"


def lay(root, count):
    subprocess.run(["git", "init", "-q", root], check=True)
    for number in range(count):
        folder = f"src/part{number}"
        body = f"# Part {number}\n\nStart reading at `{folder}/main.py`.\n\n"
        body += "".join(
            f"- Keep the handler number {rule} of part {number} free of global state.\n" for rule in range(8)
        )
        ours, theirs = "", f"---\nroot: {str(not number).lower()}\ntargets: ['*']\n---\n"
        if number >= min(count // 20, 3):
            ours = f"---\npaths: ['{folder}/**']\n---\n"
            theirs = f"---\ntargets: ['*']\nglobs: ['{folder}/**']\nagentsmd:\n  subprojectPath: {folder}\n---\n"
        for path, text in (
            (f"{folder}/main.py", "print()\n"),
            (f".nosayso/instructions/part{number}.md", ours + body),
            (f".rulesync/rules/part{number}.md", theirs + body),
        ):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)


def timed(command, count):
    """Seconds on the clock and of CPU, for a first run and for a repeat."""
    with tempfile.TemporaryDirectory() as folder:
        lay(root := Path(folder, "project"), count)
        for _ in range(2):
            started, before = time.perf_counter(), sum(os.times()[2:4])
            environment = {"HOME": folder, "PATH": os.environ["PATH"]}
            subprocess.run(command, cwd=root, env=environment, capture_output=True, check=True)
            yield from (time.perf_counter() - started, sum(os.times()[2:4]) - before)
        assert f"part {count - 1} " in (root / f".claude/rules/part{count - 1}.md").read_text()


def rows(folder):
    rulesync = [shutil.which("node"), Path(folder, "node_modules/rulesync/dist/cli/index.js").resolve(), "generate"]
    commands = [*rulesync, "--targets", TARGETS, "--features", "rules"], [sys.executable, "-m", "nosayso", "sync"]
    for count in (20, 500):
        runs = [[list(timed(command, count)) for command in commands] for _ in range(3)]
        theirs, ours = (list(map(min, zip(*side, strict=True))) for side in zip(*runs, strict=True))
        for name, at in (("first run", 0), ("repeat", 2)):
            ratios = (f"{theirs[one] / ours[one]:.1f}" for one in (at, at + 1))
            yield f"{count} files, {name}", f"{theirs[at]:.3f} s", f"{ours[at]:.3f} s", *ratios


if __name__ == "__main__":
    compileall.compile_dir(Path(nosayso.__file__).parent, quiet=2)
    print(columns(rows(sys.argv[1]), ("", "rulesync", "nosayso", "times faster", "by CPU")))
