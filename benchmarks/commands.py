"""Times every command and hook event as a whole process, in a project and in one ten times as large. POSIX only.

    python dev.py python benchmarks/commands.py [--only WORD...]

The source is the standard library's, and the rest is made up. The project's one check is `true`, so the time is
nosayso's own. A day's work is played three times and the median is shown: caches are warm unless a row says "first".
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
import uuid
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from nosayso import cli
from nosayso.demo.stage import Stage
from nosayso.kernel import project, state
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.tree import SETTLED
from support import openspec, transcripts
from support.repo import Repo
from support.terminal import as_person

SIZES, DAYS = (500, 5000), 3
ELSEWHERE = {
    "workbench": "benchmarks/workbench.py",
    "mcp": "benchmarks/mcp.py",
}
"""The commands that do not end by themselves."""
LESSONS = [
    line.split(" | ")[:2]
    for line in (Path(__file__).parent / "lessons/lessons.txt").read_text("utf-8").splitlines()
    if not line.startswith("#")
]
CART = "src/cart.py"
TIMER = (
    "import os, sys, time; began = time.perf_counter(); "
    "_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0); "
    "print('\\n', time.perf_counter() - began, used.ru_utime + used.ru_stime); sys.exit(bool(status))"
)


def sources(count):
    """Modules of an ordinary length. A library that has too few is copied, each copy a little different."""
    library = Path(sysconfig.get_path("stdlib"))
    files = [file for file in sorted(library.glob("[!_]*/**/*.py")) if "site-packages" not in file.parts]
    files = [file for file in files if 500 < file.stat().st_size < 8000 and file.read_bytes().isascii()]
    for number, file in enumerate(islice(cycle(files), count)):
        copy = number // len(files)
        yield f"src/part{copy}/{file.relative_to(library).as_posix()}", f"{file.read_text()}\nCOPY = {copy}\n"


def project_files(size):
    files = dict(sources(size))
    paths = list(files)
    files |= {CART: "TOTAL = 0\n", "src/old.py": "OLD = 1\n", "README.md": f"# Shop\n\nStart at `{CART}`.\n"}
    files[".nosayso/config.toml"] = '[checks.tests]\nrun = "true"\n'
    files[".prometheus/gotchas.md"] = "".join(f"## {title}\n\n{body}\n\n" for title, body in LESSONS[: size // 100])
    for number, (title, body) in enumerate(islice(cycle(LESSONS), size // 10)):
        fields = f"type: Lesson\ntitle: {json.dumps(f'{title} ({number})')}\nsources: [{{resource: {paths[number]}}}]"
        files[f".nosayso/memory/lesson-{number}.md"] = f"---\n{fields}\n---\n{body}\n"
    for number in range(size // 100):
        path, (title, body) = paths[number * 100], LESSONS[number]
        files[f".nosayso/instructions/part{number}.md"] = f"---\npaths: ['{path}']\n---\n# Part {number}\n\n{title}.\n"
        files[f"docs/part{number}.md"] = f"# {title}\n\n{body}\n\nSee `{path}`.\n"
        for name, text in openspec.SHOP.items():
            name = name.replace("/grow/", f"/grow-{number}/").replace("/cart/", f"/cart{number}/")
            files[f"openspec/{name.replace('/pay/', f'/pay{number}/')}"] = text
    return files


class Bench:
    """Per 100 files: 20 commits, 10 lessons, 4 runs, 2 transcripts, a flow, a spec, a change and an instruction."""

    def __init__(self, folder, size):
        self.folder, self.times, self.wanted = folder, defaultdict(list), lambda _: True
        os.environ["HOME"] = str(folder)
        self.stage = Stage(folder, files := project_files(size))
        state.pinned = self.stage.env["NOSAYSO_STATE"]
        self.history([path for path in files if path.startswith("src/part")][::5])
        self.past_runs(size // 25)
        self.transcripts(size // 50)
        self.flows(size // 100)
        self.nosayso("sync")
        self.commit()
        self.git("init", "--bare", folder / "origin")
        self.git("remote", "add", "origin", folder / "origin")
        self.git("push", "-u", "origin", "HEAD")
        time.sleep(SETTLED)  # Git and undo read again each file that is as new as their index.
        self.git("update-index", "--refresh")

    def history(self, paths):
        branch, stream = self.git("symbolic-ref", "HEAD").strip(), ""
        for number, path in enumerate(paths):
            text = f"{(self.stage.root / path).read_text()}REVISION = {number}\n"
            stream += f"commit {branch}\ncommitter demo <demo@example.com> now\ndata 6\nRevise\n"
            stream += f"from {branch}^0\n" * (not number) + f"M 644 inline {path}\ndata {len(text)}\n{text}\n"
        self.git("fast-import", "--date-format=now", given=stream)
        self.git("reset", "--hard")

    def past_runs(self, count):
        """Copies of a real run, whose calls are repeated until it has about a hundred."""
        self.stage.fire("UserPromptSubmit", prompt="How does the cart work?")
        self.stage.read(CART)
        self.stage.shell("git status --short", is_carried_out=True)
        self.stage.fire("Stop", last_assistant_message="It adds up its lines.")
        here = project.find(str(self.stage.root))
        real = list(Ledger.of(here, self.stage.session).records())
        calls = [record for record in real if record["kind"] in ("call", "result")]
        first, *others = (Ledger.of(here, str(uuid.uuid4())) for _ in range(count))
        for record in real + calls * 50:
            first.append(record["kind"], record | dict.fromkeys(("seq", "time", "kind", "hash", "format")))
        for other in others:
            shutil.copytree(first.folder, other.folder)

    def transcripts(self, count):
        for number in range(count):
            told = transcripts.Claude(f"past{number}", self.stage.root, time.time() - 3600 * (number + 1))
            for title, body in LESSONS[number : number + 10]:
                told.user(title).call("Read", {"file_path": f"{self.stage.root}/{CART}"}, body * 40)
                told.shell("pytest -q", "1 failed", status=1).shell("git diff", body * 10).shell("pytest -q").say(body)
            transcripts.write(self.folder / f"claude/projects/shop/past{number}.jsonl", told.rows)

    def flows(self, count):
        """Copies of one that was given up."""
        self.nosayso("flow start 'Fix the total' --name past0 --size small")
        self.nosayso("flow cancel 'Not needed.'")
        first = next((self.stage.root / ".nosayso/flow/state").rglob("past0.jsonl"))
        for number in range(1, count):
            first.with_stem(f"past{number}").write_bytes(first.read_bytes())

    def run(self, *command, given="", status=0):
        stage = self.stage
        done = subprocess.run(command, cwd=stage.root, env=stage.env, input=given, capture_output=True, text=True)
        assert done.returncode == status, f"{command} exits {done.returncode}:\n{done.stdout[-2000:]}{done.stderr}"
        return done.stdout

    def git(self, *arguments, given=""):
        return self.run("git", *arguments, given=given)

    def commit(self):
        self.git("add", ".")
        self.git("commit", "--allow-empty", "-m", "Go on")

    def nosayso(self, line, **rest):
        return self.run(sys.executable, "-m", "nosayso", *shlex.split(line), **rest)

    def timed(self, label, job, *arguments, **rest):
        began, used = time.perf_counter(), processor_time()
        result = job(*arguments, **rest)
        self.times[label].append((time.perf_counter() - began, processor_time() - used))
        return result

    def do(self, name, arguments="", note="", **rest):
        """A command that later ones build on."""
        return self.timed(f"`{name}`{note}", self.nosayso, f"{name} {arguments}", **rest)

    def ask(self, name, arguments="", note="", **rest):
        """A command that `--only` can leave out."""
        if self.wanted(f"`{name}`{note}"):
            self.do(name, arguments, note, **rest)

    def by_hand(self, name, arguments=""):
        """A command that needs a terminal."""
        words, timer = shlex.split(f"{name} {arguments}"), [sys.executable, "-S", "-c", TIMER]
        status, output = as_person(Repo(self.stage.root), *words, under=timer, env=self.stage.env)
        assert not status, output
        self.times[f"`{name}`"].append(tuple(map(float, output.split()[-2:])))

    def hook(self, label, event, **fields):
        refusal, receipt = self.timed(f"Hook: {label}", self.stage.fire, event, **fields)
        assert "nosayso ?" not in receipt, receipt
        return refusal or receipt

    def call(self, label, tool, given, act=lambda: None):
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": str(uuid.uuid4())}
        assert not (refusal := self.hook(f"before {label}", "PreToolUse", **call)), refusal
        act()
        self.hook(f"after {label}", "PostToolUse", **call, tool_response={"stdout": "ok"})


def processor_time():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def session(bench, day):
    bench.stage.session, cart = str(uuid.uuid4()), bench.stage.root / CART
    bench.hook("session start", "SessionStart", source="startup")
    bench.hook("first prompt", "UserPromptSubmit", prompt="How does the cart work?")
    bench.call("a read", "Read", {"file_path": str(cart)})
    bench.call("a search", "Grep", {"pattern": "TOTAL", "path": "src"})
    bench.call("a harmless shell line", "Bash", {"command": "git status --short | head -20"})
    bench.call("a web page", "WebFetch", {"url": "https://example.com/", "prompt": "Read it."})
    bench.call("an MCP tool", "mcp__tracker__list_issues", {"state": "open"})
    bench.call("a subagent", "Agent", {"prompt": "Find the callers of TOTAL."})
    bench.hook("subagent's stop", "SubagentStop", agent_id="one", agent_type="Explore", last_assistant_message="None.")
    bench.hook("stop with no change", "Stop", last_assistant_message="It adds up its lines.")
    bench.hook("later prompt", "UserPromptSubmit", prompt="Store the cart's money as integer cents.")
    edit = {"file_path": str(cart), "old_string": cart.read_text(), "new_string": f"TOTAL = {day + 1}00\n"}
    bench.call("an edit", "Edit", edit, lambda: cart.write_text(edit["new_string"]))
    bench.call("a test run", "Bash", {"command": "python -m pytest -q"})
    bench.call("a destructive call", "Bash", {"command": "rm src/old.py"})
    failed = {"tool_name": "Bash", "tool_input": {"command": "ls lib"}, "tool_use_id": "failed"}
    bench.stage.fire("PreToolUse", **failed)
    bench.hook("after a call that failed", "PostToolUseFailure", **failed, error="Exit code 2")
    stopped = {"tool_name": "Bash", "tool_input": {"command": "terraform destroy -auto-approve"}}
    assert bench.hook("before a call that is stopped", "PreToolUse", **stopped, tool_use_id="stopped")
    bench.hook("compaction", "PreCompact", trigger="auto")
    receipt = bench.hook("stop with one change", "Stop", last_assistant_message="Changed the total. The tests pass.")
    assert receipt.startswith("nosayso ✓ 1 file"), receipt
    bench.hook("session end", "SessionEnd", reason="other")


def every_day(bench, day):
    run = bench.stage.session
    for name in ("--help", "--version", "check --help", "flow --help", "check", "check --no-run", "log", "inbox"):
        bench.ask(name)
    for name in ("undo --list", "undo --diff", "handoff", "pushes", "verify", "export", "doctor", "review --dry-run"):
        bench.ask(name)
    bench.ask("log", run, " of one run")
    bench.ask("explain", "'git reset --hard'", status=1)
    bench.by_hand("allow", "")
    bench.by_hand("pause", "1m --reason Timing")
    bench.by_hand("pause --end")
    bench.do("attest", f"{run} --output {bench.folder}/statement.json")
    bench.git("add", CART)
    bench.ask("git-hook pre-commit")
    bench.commit()
    bench.ask("verify", f"{bench.folder}/statement.json", " of a statement")


def proving(bench, day):
    for name in ("audit --no-run", "graph", "usage", "reflect"):
        bench.ask(name, note="" if day else ", first")
        bench.ask(name, note=", with nothing changed")


def planning(bench, day):
    bench.do("flow start", f"'Fix a typo in the cart' --name typo{day} --size small")
    for name in ("flow status", "flow status --all", "flow report", "flow routes", "loop status"):
        bench.ask(name)
    bench.do("flow pause")
    bench.do("flow resume")
    with (bench.stage.root / CART).open("a") as cart:
        cart.write(f"TAX = {day}\n")
    bench.do("flow next", "--note 'A constant needs no test.'")
    bench.ask("spec list")
    bench.ask("spec validate --all")
    if not day:
        bench.ask("spec coverage --no-run")
    bench.ask("spec archive", f"grow-{day}")
    bench.commit()


def learning(bench, day):
    bench.do("rule new", f"use-pnpm{day} --command 'npm install{day}' --message 'Use pnpm.'")
    bench.ask("rule test")
    bench.ask("rule backtest", f"use-pnpm{day}")
    bench.ask("memory add", f"'{LESSONS[-1 - day][0]}.' --about {CART}")
    bench.ask("memory list")
    bench.ask("memory search", "totals are off by a penny")
    bench.ask("memory show", "lesson-3")
    bench.ask("memory record", f"complete --change cart --task 1.{day}")
    bench.ask("memory log")
    bench.ask("memory lint")
    bench.do("skill new", f"tidy{day} --description 'Tidies the cart. Use when the cart is untidy.'")
    bench.ask("skill list")
    bench.ask("skill lint")
    if not day:
        bench.do("team new", "'Add password reset' --role writer --role reviewer --yes")
        bench.do("team install")
    bench.ask("team task add", "'Reset endpoint' --owner writer")
    for name in ("team task list", "team show", "team lint"):
        bench.ask(name)
    bench.do("sync")
    bench.ask("sync --check")


def setting_up(bench, day):
    bench.do("fleet add", ".")
    for name in ("fleet list", "fleet status", "services up --dry-run", "repair", "import", "new --list"):
        bench.ask(name)
    for name in ("archive --dry-run", "reset --dry-run", "schema", "completion bash"):
        bench.ask(name)
    bench.do("uninstall")
    bench.do("init", "--agent claude")
    if not day:
        bench.ask("new", f"python-cli {bench.folder}/tally --agent claude")
        bench.ask("demo")
        bench.ask("doctor --drill", status=1)  # `true` lets a failing test through.
    bench.commit()
    bench.git("push")


def play(size, wanted):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder).resolve(), size)
        bench.wanted = wanted
        for day in range(DAYS):
            bench.timed("`python -c pass`", bench.run, sys.executable, "-c", "pass")
            for part in (session, every_day, proving, planning, learning, setting_up):
                part(bench, day)
        return bench.times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="WORD", default=[""], help="the rows that have one of these")
    only = parser.parse_args().only

    def wanted(label):
        return any(word in label for word in only)

    small, large = (play(size, wanted) for size in SIZES)
    print(f"| Seconds | {SIZES[0]:,} files: wall | CPU | {SIZES[1]:,} files: wall | CPU |\n|---|---|---|---|---|")
    for label in filter(wanted, small):
        medians = [statistics.median(column) for times in (small, large) for column in zip(*times[label], strict=True)]
        print(f"| {label} | {' | '.join(f'{seconds:.2f}' for seconds in medians)} |")
    timed = {label.split("`")[1].split()[0] for label in small if "`" in label}
    if only == [""] and (rest := {name for names in cli.COMMANDS.values() for name in names} - timed - set(ELSEWHERE)):
        sys.exit(f"Not timed: {', '.join(sorted(rest))}. Add them here, or to ELSEWHERE.")


if __name__ == "__main__":
    main()
