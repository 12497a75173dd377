"""Code that a sandboxed agent wrote runs only in that sandbox. So a step is judged in a process that can go there."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Sequence

from nosayso.flow import machine, store
from nosayso.gate import standalone
from nosayso.kernel import base, process, project
from nosayso.kernel.config import LONGEST_BUDGET
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.sandboxed import writable_state

ANSWER = "\nobjection: "
"""Marks the answer among whatever the sandbox prints."""


def objection(root: str, enter: Sequence[str], kind: str, given: str) -> str:
    """Why the step may not be kept; empty if it may. The kind `gate` is given a commit, and `flow` the agent's note.

    That goes on standard input: `enter` may be a .cmd shim, whose arguments cmd.exe reads outside the sandbox.
    """
    command = [*enter, sys.executable, "-E", "-P", "-m", __name__, kind]
    with tempfile.TemporaryFile() as stdin:
        stdin.write(json.dumps(given).encode())
        stdin.seek(0)
        status, output = process.call(command, root, os.environ, 4 * LONGEST_BUDGET, thorough=True, stdin=stdin)
    _, found, answer = output.rpartition(ANSWER)
    if status == 0 and found:
        return str(json.loads(answer.partition("\n")[0]))
    last = "it took too long" if status is None else one_line(output.strip().rpartition("\n")[2])
    return f"it could not be judged ({last or f'status {status}'})"


def _gate(commit: str) -> str:
    """No message is heard, so nothing is excused, and what could not be checked has not passed."""
    terms = base.terms(os.getcwd(), commit)
    terms = terms.replace(policy=terms.policy.replace(budget=LONGEST_BUDGET))
    with writable_state(terms.project):
        report, _ = standalone.check(terms, standalone.Request(commit, unattended=True))
    return _told([finding for finding in report.findings if finding.outcome != "passed" or finding.action == "stop"])


def _flow(note: str) -> str:
    here = project.find(os.getcwd())
    known = {record["seal"] for flow in store.load(here, ended=True) for record in flow.records}
    move = machine.advance(here, note)
    new = [record for flow in store.load(here, ended=True) for record in flow.records if record["seal"] not in known]
    checks = (check for record in new for check in record.get("checks", ()))
    if unrun := [check["run"] for check in checks if check["outcome"] == "unchecked"]:
        return f"`{unrun[0]}` could not be run"
    return "" if move.done else _told(move.faults) or "the step did not close"


def _told(findings: Sequence[Finding]) -> str:
    return one_line(" ".join(" ".join([finding.message, *finding.details[:2]]) for finding in findings[:3]), 600)


if __name__ == "__main__":
    try:
        print(ANSWER + json.dumps({"gate": _gate, "flow": _flow}[sys.argv[1]](json.load(sys.stdin))))
    except Problem as problem:
        sys.exit(one_line(str(problem)))
