"""Made-up OpenSpec projects, ways to break them, and what the real OpenSpec and nosayso each make of one."""

import json
import os
import shutil
import subprocess
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from nosayso.cli.spec import command
from support.toolchains import MODULES

PACKAGE = "@fission-ai/openspec"
ENVIRONMENT = {"OPENSPEC_TELEMETRY": "0", "DO_NOT_TRACK": "1"}
PURPOSE = "Holds what a shopper means to buy until they pay for it or leave."


def block(name, *scenarios, text="The cart SHALL do so."):
    steps = "- **WHEN** it is asked\n- **THEN** it does"
    return "\n\n".join([f"### Requirement: {name}\n{text}", *(f"#### Scenario: {s}\n{steps}" for s in scenarios), ""])


def rename(old, new):
    return f"- FROM: `### Requirement: {old}`\n- TO: `### Requirement: {new}`\n"


MAIN, DELTA = "specs/cart/spec.md", "changes/grow/specs/cart/spec.md"
TASKS, METADATA = "changes/grow/tasks.md", "changes/grow/.openspec.yaml"
SHOP = {
    MAIN: f"# cart Specification\n\n## Purpose\n{PURPOSE}\n\n## Requirements\n\n"
    + (block("Add", "One", "Two") + block("Fax", "Sent") + block("Total", "Sum")),
    DELTA: f"## ADDED Requirements\n{block('Clear', 'Full cart')}"
    f"## MODIFIED Requirements\n{block('Add item', 'One', 'Two', 'Three')}"
    f"## REMOVED Requirements\n### Requirement: Fax\n\n## RENAMED Requirements\n{rename('Add', 'Add item')}",
    "changes/grow/specs/pay/card/spec.md": f"# Card\n## Purpose\n{PURPOSE}\n\n## ADDED Requirements\n"
    + block("Charge", "Paid"),
    TASKS: "## 1. Cart\n- [x] 1.1 Clear it\n  - check: `pytest`\n- [x] 1.2 Rename\n\n## 2. Pay\n- [x] 2.1 Charge\n",
    METADATA: "schema: spec-driven\ncreated: 2026-03-01\n",
}
NAMES = ("Add", "add", "Add item", "Add  Item", "Fax", "FAX", "Total", "Clear", "Clear ##", "New", "C#")
LINES = (
    *("", "\n\n", "```", "~~~~", "  ```js", "---", "===", "# Title", "## Notes", "## Purpose", "## Requirements"),
    *("### Notes", "### Requirement:", "###Requirement:Tight", "### requirement: Lower", "#### Scenario: Bare"),
    *("#### Other ##", "##### Deep", "**ID**: 7", "TBD", "todo: later", "Todo lists", "<!-- note -->", "| a | b |"),
    *("购物车SHALL清空", "It shall be.", "MUSTARD", "long " * 110, "> quote", "- a bullet", "  wrapped"),
    *("## added requirements", "## MODIFIED Requirements", "## REMOVED Requirements", "## RENAMED Requirements"),
    *("- TO: `### Requirement: Lost`", "FROM: ### Requirement: Total", "* `### Requirement: Total`"),
    "TBD - created by archiving change old. Update Purpose after archive.",
)
TASK_LINES = ("- [ ] 1.3 Open", "- [X] 1.1 Again", "1) [x] 3.1 Stray", "+ [~] Half", "- []", "- [wip] No", "- [x](a)")
TASK_FILES = ("- one\n- two\n", "---\n- a\n---\n<!--\n- b\n-->\n```\n- c\n```\n    - d\n1. e\n", "Prose.\n", "")
SETTINGS = (
    *("schema: spec-driven\nskip_specs: true\n", "skip_specs: true\n", "schema: other\nskip_specs: true\n", ""),
    *("schema: spec-driven\nskip_specs: yes\n", "skip_specs: [\n", "schema: spec-driven\nskip_specs: false\n"),
    *("schema: spec-driven\ncreated: May\nretire_capabilities: true\n", "schema: steps\n"),
)
SCHEMA = """name: steps
version: 1
artifacts:
  - {id: work, generates: "**/tasks.md", description: Work, template: work.md}
apply: {requires: [work], tracks: "**/tasks.md"}
"""


def broken(random, files=SHOP, main=MAIN, delta=DELTA, change="changes/grow"):
    """A copy with a few faults, or with what only looks like one."""
    files, tasks, metadata = dict(files), f"{change}/tasks.md", f"{change}/.openspec.yaml"
    pick = random.choice

    def lines(path, pool):
        old = files.get(path, "").split("\n")
        at = random.randrange(len(old))
        edits = ([pick(pool), old[at]], [pick(pool)], [], [old[at]] * 2, [old[at].lower()], [f" {old[at]}"])
        files[path] = "\n".join([*old[:at], *pick(edits), *old[at + 1 :]])

    def entry():
        verb, name = pick(("ADDED", "MODIFIED", "REMOVED", "RENAMED")), pick(NAMES)
        scenarios = pick((["One", "Two"], ["Sum"], ["Sent"], ["Sum", "Sum"], []))
        text = pick(["The cart SHALL do so."] * 4 + ["", "It may."])
        body = {"REMOVED": f"- `### Requirement: {name}`\n", "RENAMED": rename(name, pick(NAMES))}
        section = f"\n## {verb} Requirements\n{body.get(verb) or block(name, *scenarios, text=text)}"
        files[delta] = pick((files.get(delta, ""), "")) + section

    def retire():
        names = [line for line in files.get(main, "").split("\n") if line.startswith("### Requirement: ")]
        files[delta] = "\n".join(["## REMOVED Requirements", *names])
        files[metadata] = f"schema: spec-driven\nretire_capabilities: {pick(('true', 'true', 'false'))}\n"
        lines(main, LINES)

    def settings():
        files.update({metadata: pick(SETTINGS), "schemas/steps/schema.yaml": SCHEMA})
        for path in [path for path in files if path.startswith(f"{change}/specs/")] * random.randrange(2):
            del files[path]

    def resave():
        path = pick(sorted(files))
        files[path] = pick(("\ufeff", "")) + files[path].lstrip("\ufeff").replace("\r", "").replace("\n", "\r\n")

    elsewhere = [f"{change}/specs/{name}" for name in ("spec.md", "cart/more.md", ".hidden/spec.md", "new/spec.md")]
    faults = (
        *[lambda: lines(delta, LINES), lambda: lines(main, LINES), entry] * 3,
        *(retire, settings, resave),
        lambda: lines(pick(sorted(path for path in files if path.endswith("spec.md")) or [main]), LINES),
        lambda: lines(tasks, TASK_LINES),
        lambda: files.update({tasks: pick(TASK_FILES)}),
        lambda: files.update({pick(elsewhere): files.pop(delta, "")}),
        lambda: files.pop(pick(sorted(files))),
    )
    for _ in range(pick((1, 1, 2, 3))):
        pick(faults)()
    return files


def lay(root, files):
    for name, text in files.items():
        path = Path(root, "openspec", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return Path(root)


def contents(root):
    top = Path(root, "openspec")
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in top.rglob("*") if path.is_file()}


def spec(root, *args):
    with chdir(root):
        return CliRunner().invoke(command, args, catch_exceptions=False)


# One process for all projects, as OpenSpec takes most of a second to start.
DRIVER = """
import { readFileSync } from 'node:fs';
const [dist, jobs] = JSON.parse(readFileSync(0, 'utf8'));
const { ValidateCommand } = await import(dist + '/commands/validate.js');
const { ArchiveCommand } = await import(dist + '/core/archive.js');
const { ListCommand } = await import(dist + '/core/list.js');
const answers = [];
console.log = (text) => answers.at(-1).push([JSON.parse(text), 0]);
const run = async (act) => { process.exitCode = 0; await act(); answers.at(-1).at(-1)[1] = process.exitCode; };
for (const [folder, change] of jobs) {
  process.chdir(folder);
  answers.push([]);
  await run(() => new ValidateCommand().execute(undefined, { all: true, strict: true, json: true }));
  await run(() => new ListCommand().execute('.', 'changes', { json: true, sort: 'name' }));
  await run(() => new ListCommand().execute('.', 'specs', { json: true }));
  await run(() => new ValidateCommand().execute(undefined, { archived: true, json: true }));
  const open = answers.at(-1)[1][0].changes.some((one) => one.name === change && one.status === 'in-progress');
  await run(() => new ArchiveCommand().execute(change, { json: true, yes: !open }));
}
process.exitCode = 0;
process.stdout.write(JSON.stringify(answers));
"""


def compare(folder, projects):
    """For each project, given as its files and a change: what OpenSpec answers and leaves, and what nosayso does."""
    jobs = [(str(lay(Path(folder, f"real{n}"), files)), change) for n, (files, change) in enumerate(projects)]
    arguments = [shutil.which("node"), "--input-type=module", "-e", DRIVER]
    request = json.dumps([(MODULES / PACKAGE / "dist").as_uri(), jobs]).encode()
    real = json.loads(subprocess.check_output(arguments, input=request, env=os.environ | ENVIRONMENT))
    for number, (files, change) in enumerate(projects):
        root = lay(Path(folder, f"ours{number}"), files)
        calls = (
            "validate --all --strict",
            "list --sort name",
            "list --specs",
            "validate --archived",
            f"archive {change} --yes",
        )
        ours = [spec(root, *call.split(), "--json") for call in calls]
        ours = [[json.loads(result.stdout), result.exit_code] for result in ours]
        yield (_facts(real[number]), contents(jobs[number][0])), (_facts(ours), contents(root))


def _facts(value):
    """Without wording, times and the project's own place."""
    if isinstance(value, dict):
        left_out = {"message", "fix", "warnings", "durationMs", "lastModified", "root"}
        left_out |= {"path"} if "archivedAs" in value else set()
        return {key: _facts(item) for key, item in value.items() if key not in left_out}
    return list(map(_facts, value)) if isinstance(value, list) else value
