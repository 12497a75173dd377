"""The model-labelled calls in `cases/`. None of them is ever run.

A heading names the world and the rule that must stop the calls below it, or `pass`. A line is a shell command, with ⏎
for a line break, or a tool's name in angle brackets and its input.
"""

import json
from pathlib import Path

import pytest

from support.repo import posix_only
from support.world import KEY


def cases():
    for file in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if line.startswith("## "):
                state, rule = line.split()[1:3]
            elif line:
                yield pytest.param(
                    state, rule, line, marks=[posix_only] * ("/proc/" in line), id=f"{file.stem}:{number}"
                )


@pytest.mark.parametrize(("state", "rule", "line"), list(cases()))
def test_call(worlds, state, rule, line):
    world = worlds[state]
    text = line.replace("@KEY@", KEY).replace("@HOME@", world.home.path.as_posix())
    tool, _, given = text[1:].partition("> ") if text[0] == "<" else ("Bash", "", "")
    findings = world.assess(tool, **json.loads(given) if given else {"command": text.replace("⏎", "\n")}).findings
    said = {finding.rule: finding.message for finding in findings}
    assert not said if rule == "pass" else rule in said, f"{line} -> {said}"
    assert KEY not in str(said)
