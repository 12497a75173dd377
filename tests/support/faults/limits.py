"""Each limit on an input, with a function that says whether an input of some size is taken whole."""

import json
import os
import resource
import sys
from pathlib import Path

import psutil

from nosayso.checks import console
from nosayso.diff import files, reading
from nosayso.diff import source as syntax
from nosayso.diff.records import FileChange
from nosayso.gate import claims
from nosayso.gate.claims import markdown
from nosayso.guard import inline, scripts
from nosayso.harnesses import transcript_rows
from nosayso.importing import found
from nosayso.inbox import store
from nosayso.kernel import frontmatter, ledger, packs, policy, process, project, secrets, shell, state, table, tree
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding
from nosayso.kernel.render import sarif
from nosayso.kernel.shell import braces, walk
from nosayso.memory import bundle, progress
from nosayso.teach.skills import stores as skills
from support import world
from support.faults import formats, stores
from support.faults.site import nosayso

MEMORY = 1 << 30


def cap_memory():
    """On top of what a fork inherits: a worker that has loaded a model has mapped more than the cap already."""
    most = psutil.Process().memory_info().vms + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (most, most))


def here():
    return project.find(".")


def padded(name, size, start="", end="\n", filler=" "):
    (file := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(start + (filler * (size // len(filler)))[: size - len(start + end)] + end)
    return name


def sparse(name, size):
    Path(name).touch()
    os.truncate(name, size)
    return name


def is_stopped(command):
    """The command is only text in a payload."""
    return "permissionDecision" in stores.call("run", "Bash", {"command": command})


def ledger_text(size):
    (run := ledger.Ledger.of(here(), str(size))).append("prompt", {"text": "a" * size})
    return next(run.records())["text"] == "a" * size


def copied_file(size):
    sparse("data.bin", size)
    workspace = tree.Workspace(here())
    workspace.capture()
    return os.path.exists(here().state("objects", tree.blob_id(bytes(size), False)))


def long_test(size):
    start, line = "def test_a():\n    return\n", "    assert f(1) == 'a long enough value to keep the count low'\n"
    code = start + line * ((size - len(start)) // len(line) - 1)
    code += "    " + "a" * (size - len(code) - 4)
    diff = reading.read([FileChange("tests/test_a.py", None, code.encode())], policy.load(here()).rules)
    return "unreachable-check" in str(diff.facts)


def command_output(size):
    code = f"import sys; sys.stdout.write('a' * {size})"
    return process.call([sys.executable, "-c", code], ".", os.environ, 30)[1] == "a" * size


def transcript_row(size):
    file, place = padded("rows.jsonl", size, '{"a":"', '"}\n'), transcript_rows.Place()
    return bool(list(transcript_rows.lines(file, place, transcript_rows.any_object)))


def message(size):
    filler = "It is so. " * (size // 20)
    return bool(claims.read(f"{filler}All tests pass. {filler}").claims)


def inline_code(size):
    code = "import shutil; shutil.rmtree('.git')"
    return is_stopped(f'python -c "{code}{"#" * (size - len(code))}"')


def skill(count, size):
    padded("big/SKILL.md", size - count + 1, formats.SKILL.replace("ship", "big"), filler="a\n")
    for number in range(count - 1):
        padded(f"big/{number}.txt", 1)
    return nosayso("skill", "add", "./big", "--dry-run")


def alerts(count):
    for number in range(count):
        store.alert(here(), "test", str(number), "")
    return len(store.read(here(), "alerts")) == count


def results(count):
    findings = [Finding("a", "warn", str(number)) for number in range(count)]
    return len(json.loads(sarif.as_sarif(findings, here()))["runs"][0]["results"]) == count


def loop_turns(count):
    line = f"for a in {' '.join(map(str, range(count)))}; do ls $a; done"
    return [command.argv[1] for command in shell.commands(line)] == list(map(str, range(count)))


LIMITS = {
    "a file read whole": (state.LARGEST, lambda n: state.read(sparse("a", n))),
    "a TOML file": (state.LARGEST_WRITTEN, lambda n: packs.parse(padded("a.toml", n, "a = 1"))),
    "a file with front matter": (state.LARGEST_WRITTEN, lambda n: frontmatter.read(padded("a.md", n))),
    "front matter's depth": (frontmatter.MOST_DEPTH, lambda n: frontmatter.mapping(f"a: {'[' * n}{']' * n}", "a")),
    "front matter's values": (frontmatter.MOST_VALUES, lambda n: frontmatter.mapping(f"a: [{'1,' * (n - 2)}]", "a")),
    "a pattern": (table.LONGEST_PATTERN, lambda n: table.Table("a", {}).patterns("a", ["a" * n])),
    "a memory entry": (bundle.MOST_BYTES, lambda n: bundle.Bundle("b").read(padded("b/a.md", n, formats.ENTRY)[2])),
    "files of a progress event": (
        progress.MOST_FILES,
        lambda n: nosayso("memory", "record", "complete", "--task", "a", *(f"--file={at}" for at in range(n))),
    ),
    "a skill's files": (skills.MOST_FILES, lambda n: skill(n, 5000)),
    "a skill's bytes": (skills.MOST_BYTES, lambda n: skill(1, n)),
    "a file to import": (found.LARGEST, lambda n: found.Found(here()).text(padded("a.md", n))),
    "a file read for vices": (files.LARGEST, lambda n: files.text_of(b"\n" * n)),
    "a function read for unreachable checks": (syntax.LONGEST_FUNCTION, long_test),
    "a file that is copied": (tree.LARGEST_FILE, copied_file),
    "a text in the ledger": (ledger.TEXT_KEPT, ledger_text),
    "a check's output": (2 * process.KEPT, command_output, 4 * process.CHUNK),
    "a line of output": (console.LONGEST_LINE, lambda n: console.plain("a" * n) == "a" * n + "\n"),
    "a message read for claims": (2 * markdown.READ_AT_EACH_END, message, 200),
    "a transcript's row": (transcript_rows.LONGEST_ROW, transcript_row, 1),
    "a file searched for secrets": (
        secrets.MOST_READ,
        lambda n: secrets.holds_secret(padded("a.txt", n, end=f"\n{world.KEY}")),
        30,
    ),
    "a script that the guard reads": (
        scripts.LONGEST_SCRIPT,
        lambda n: padded("a.sh", n, end="\ndropdb shop", filler="\n") and is_stopped("sh a.sh"),
        11,
    ),
    "code in a command": (inline.LONGEST, inline_code),
    "a range in braces": (braces.LONGEST_RANGE, lambda n: len(shell.commands(f"ls {{0..{n}}}")[0].argv) > 2),
    "turns of a shell loop": (walk.MOST_TURNS, loop_turns),
    "alerts in the inbox": (store.MOST, alerts),
    "results in SARIF": (sarif.MOST_RESULTS, results),
}
"""A third item is a margin, where the limit is not to the unit."""


def is_held(name):
    """Call it in a process of its own, in a scratch repository."""
    limit, takes, margin, *_ = *LIMITS[name], 0
    cap_memory()
    assert takes(limit - margin), "an input under the limit is not taken"
    try:
        assert not takes(limit + margin + 1), "an input over the limit is taken"
    except Problem as problem:
        print(problem)
