"""Each reader that nosayso has of its own, as a function of one text, with valid texts. No command is ever run."""

import json
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from harnesses.test_transcripts import SAMPLES as TRANSCRIPTS
from importing.test_import import THEIRS

from nosayso import harnesses, hook
from nosayso.checks import console, runners
from nosayso.diff import reading
from nosayso.diff.records import FileChange
from nosayso.gate import claims
from nosayso.harnesses import patch, transcript
from nosayso.harnesses.transcript_rows import Place
from nosayso.importing import kbd, knowledgeos, prometheus
from nosayso.importing.found import Found
from nosayso.install.splice import Document
from nosayso.kernel import frontmatter, globs, policy, secrets, shell
from nosayso.kernel.errors import Problem
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.kernel.table import Table
from nosayso.spec import merge, tasks, validate
from nosayso.spec.requirements import Delta, Spec
from nosayso.teach.region import Region
from support import openspec, transcripts, world
from support.repo import Repo

CASES = sorted((Path(__file__).parents[2] / "guard/cases").glob("*.txt"))
POSIX = [line for file in CASES for line in file.read_text("utf-8").splitlines() if line and line[0] != "#"]
POSIX += ["cat <<EOF | sh\nls ${a:-$(pwd)} {1..3}\nEOF\n", "f() { case $1 in a|b) ls;; esac; }; f $((1 + 2)) $'\\x41'"]
POWERSHELL = [
    'Get-ChildItem -Path "$env:TEMP\\a b" -Recurse | Where-Object { $_.Length -gt 1 } | Remove-Item -Force',
    "$a = @('x', \"y$($b.c)\"); foreach ($f in $a) { if (Test-Path $f) { ri $f } else { & 'git' status } }",
    "try { iex @'\nls\n'@ } catch { [IO.File]::Delete('a') } <# no #> ; pwsh -EncodedCommand bABzAA== 2>&1 > $null",
    "function f($p) { Start-Process cmd -ArgumentList '/c', 'dir' }; $h = @{a = 1}; f @h `\n -x:${y}",
]
CMD = ['cd /d "C:\\a b" && del /s /q *.tmp || echo %A:~1,2% ^& 2>nul', "for /f %%i in ('dir') do (if exist %%i rd %%i)"]
FRONT = ["---\nname: a # b\np: [x/*, 'y']\nd: &d {k: 1.5}\ne: *d\n<<: *d\nf: |\n  g\nh:\n- 1\n---\nA\n"]
JSONC = ['{\n  // Mine\n  "hooks": {"Stop": [{"a": "b\\"//"}, 1]}, /* c */\n  "d": []\n}\n']
CLAIMS = [
    "Done. All 12 tests pass, but `test_a.py::b` still fails (1 of 1,200), so I didn't push to main.",
    "## Summary\n- **Fixed** the bug in [a](b.py)\n\n| tests | 3/4 ✅ |\n|---|---|\n```\n2 failed\n```\n> ok?\n",
    "Please skip the flaky test, and don't commit. 所有测试都通过了。",
]
OUTPUTS = [
    "____ test_a ____\nt.py:3: in a\nE   assert 1 == 2\nFAILED t.py::test_a[1] - no\n= 1 failed, 2 passed in 0.1s =\n",
    "FAIL: test_a (t.T.test_a)\nTraceback\nValueError: no\n\nRan 3 tests in 0.1s\n\nFAILED (failures=1)\n",
    "=== RUN   TestA\n    a_test.go:3: no\n--- FAIL: TestA (0.00s)\nFAIL\tshop/a\t0.1s\nok  \tshop/b\t0.1s\n",
    "test a::b ... FAILED\n---- a::b stdout ----\nthread 'a' panicked at a.rs:1:1:\nno\ntest result: FAILED. 1 passed;",
    "\x1b[31m FAIL \x1b[0m a.test.ts > b > c\n  ● b › c\nnot ok 1 - c\nTests:  1 failed, 2 passed, 3 total\n",
    "[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0\n  Failed Shop.T.A [3 ms]\n3 examples, 1 failure\n",
]
PATCHES = ["*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n@@ f\n-a\n+b\n*** End Patch\n"]
SECRETS = [
    world.PEM,
    world.IGNORED[".env"],
    *world.HOME.values(),
    'curl -H "Authorization: Bearer a1b2c3d4e5f6g7"',
]
MARKS = ["Mine\n<!-- nosayso:begin sync -->\n<!-- nosayso:from a.md -->\nText\n<!-- nosayso:end sync -->\n"]
CODE = {
    "tests/test_a.py": "import pytest\ndef test_a():\n    x = f(1)\n    assert x == [2]\n    if x:\n        return\n",
    "src/a.py": "def f(x):\n    try:\n        return g(x) + 1  # type: ignore\n    except Exception:\n        pass\n",
    "a.test.ts": "it('a', () => {\n  expect(f(1)).toBe(2);\n  if (x) return;\n});\n",
    "a_test.go": "package a\nfunc TestA(t *testing.T) {\n\tif f() != 1 { t.Fatal(1) }\n\treturn\n}\n",
    "tests/a.rs": "#[test]\nfn a() {\n    assert_eq!(f(), 1);\n    return;\n}\n",
    "pyproject.toml": '[project]\ndependencies = ["a>=1"]\n[tool.pytest.ini_options]\naddopts = "-k a --cov=a"\n',
    "package.json": '{"scripts": {"test": "jest a"}, "dependencies": {"a": "1"}, "jest": {"testMatch": ["a"]}}\n',
    ".github/workflows/ci.yml": "jobs:\n  a:\n    steps:\n      - run: pytest -k a\n        if: true\n",
}
CONFIGS = [
    'profile = "strict"\n[checks.tests]\nrun = "pytest"\npaths = ["src/**"]\n[write]\nimmutable = ["a/"]\n',
    '[rules.mine]\non = "command"\nwhen = { program = "make" }\naction = "stop"\nmessage = "No {program}."\n'
    'matches = ["make"]\npasses = ["ls"]\n',
]
CALL = {
    "session_id": "s",
    "cwd": "/a",
    "tool_input": {"command": "ls", "file_path": "a", "edits": [{"old_string": ""}]},
}
CALL |= {"conversation_id": "s", "sessionId": "s", "workspace_roots": ["/a"], "prompt": "Go."}
CALL |= {"tool_response": {"stdout": "a", "exit_code": 1}, "toolName": "bash", "toolArgs": '{"command": "ls"}'}
EVENTS = ("PreToolUse", "PostToolUse", "Stop", "BeforeTool", "AfterTool", "preToolUse", "postToolUse")
TOOLS = ("Bash", "MultiEdit", "apply_patch", "run_shell_command", "Shell")
PAYLOADS = [json.dumps(CALL | {"hook_event_name": event, "tool_name": tool}) for event in EVENTS for tool in TOOLS]


def _bytes(text):
    return text.encode(errors="replace")


def _named(files):
    """The first line says which file it is."""
    return [f"{name}\n{text}" for name, text in files.items()]


def command_line(dialect, text):
    with suppress(shell.Unreadable):
        for command in shell.commands(text, {"PWD": "/a"}, dialect):
            shell.reads_only(command)


def front_matter(text):
    assert frontmatter.parse(text, "a.md").changed({"name": "new"}).get("name") == "new"


def glob(text):
    compiled = globs.compile_globs(Table("a.toml", {}).patterns("paths", [text]))
    for path in ("src/a/b.py", "a/" * 40 + "a" * 200):
        globs.in_globs(path, compiled)


def spec(text):
    main, delta = Spec(openspec.SHOP[openspec.MAIN]), Delta(text)
    list(validate.of_spec(Spec(text)))
    if not list(validate.of_delta("a", delta, main)):
        merge.Merge("a", "cart", delta, main)
    list(tasks.boxes(text, "a")), list(tasks.misnumbered("a", text)), list(tasks.boxless({"a": text}))


def jsonc(text):
    try:
        document = Document(text, comments=True)
    except ValueError:
        return
    if isinstance(before := document.value, dict):
        document.add((), [1], "ours")
        document.remove(("ours",))
        assert json.dumps(document.value) == json.dumps(before)


def output(text):
    text = console.plain(text)
    console.missing(text, 1), console.telling(text)
    for runner in map(runners.entry, runners.table()["runner"]):
        console.tally(console.summaries(text, runner))
        list(console.cases(text, runner, lambda *_: ""))


def rows(text):
    Path("rows.jsonl").write_bytes(_bytes(text))
    for reader in transcript.readers().values():
        if reader.owns(_bytes(text)):
            list(reader("rows.jsonl", Place()).read())


def payload(text):
    for agent in harnesses.known():
        with suppress(Problem):
            harnesses.load(agent).event(hook._payload(_bytes(text)), 0)


def diff(text):
    path, _, code = text.partition("\n")
    if path in CODE:
        rules = policy.load(Project(os.path.abspath("bare"))).rules
        reading.read([FileChange(path, _bytes(CODE[path]), _bytes(code))], rules)


def imported(text):
    path, _, content = text.partition("\n")
    if path in THEIRS:
        repo = Repo(Path("theirs", str(list(THEIRS).index(path)))).write({path: _bytes(content)})
        for system in (kbd, knowledgeos, prometheus):
            system.read(Found(Project(repo.root)))


def config(text):
    file = ".nosayso/rules/a.toml" if "[rules" in text else ".nosayso/config.toml"
    repo = Repo(Path(Path(file).stem)).write({".nosayso/config.toml": "", file: _bytes(text)})
    policy.load(Project(repo.root, configured=True))


READERS = {
    "shell": (partial(command_line, "posix"), POSIX),
    "powershell": (partial(command_line, "powershell"), POWERSHELL),
    "cmd": (partial(command_line, "cmd"), CMD),
    "front-matter": (front_matter, FRONT),
    "globs": (glob, ["src/**/*.py", "*a*a*b", "!a/[b-d]?/", "./docs\\*a*", "**/a/**"]),
    "openspec": (spec, [*openspec.SHOP.values(), *openspec.TASK_FILES[:2]]),
    "jsonc": (jsonc, JSONC),
    "marks": (lambda text: Region(text, "sync", "a.md"), MARKS),
    "claims": (lambda text: (claims.read(text), claims.read_request(text)), CLAIMS),
    "runners": (output, OUTPUTS),
    "transcripts": (rows, [transcripts.lines(sample).decode() for sample in TRANSCRIPTS.values()]),
    "payloads": (payload, PAYLOADS),
    "patches": (lambda text: patch.edits(text, "/a"), PATCHES),
    "diffs": (diff, _named(CODE)),
    "secrets": (lambda text: (secrets.find(text), redact(text)), SECRETS),
    "importers": (imported, _named(THEIRS)),
    "config": (config, CONFIGS),
}
"""Those that need files write them in the working folder."""
