"""A small project with a flow, driven in this process."""

import contextlib
import json
import sys

import pytest
from click.testing import CliRunner

from nosayso import hook
from nosayso.cli import group
from nosayso.kernel.errors import Problem
from support.agent import Agent, Reply, configure

NOTES, TASKS, STATE = ".nosayso/flow/notes/cart", ".nosayso/flow/tasks/cart.md", ".nosayso/flow/state/cart.jsonl"
HAS = "import sys\nsys.exit(sys.argv[2] not in open(sys.argv[1]).read())\n"
ASSESSMENT = "## Current state\n`cart.txt:1` holds the total and no codes.\n"
ASSESSMENT += "## Gap\nNo discount exists, and rounding may break.\n"
REQUIREMENT = (
    "### Requirement: Discount\nThe cart SHALL take a tenth off.\n#### Scenario: A code\n- WHEN given\n- THEN 90\n"
)
REFLECTION = """## Delta
The first discount left the price as it was.
## Root cause
No test was run before the task was closed.
## Corrective action
Run the discount test before closing a cart task.
"""


def has(file, word):
    """A check that starts quickly on any system."""
    return f'"{sys.executable}" -S has.py {file} {word}'


def task(title, file, word, requirement=""):
    return (
        f"- [ ] {title}\n  - check: `{has(file, word)}`\n  - files: {file}\n"
        + f"  - requirements: {requirement}\n" * bool(requirement)
    )


PLAN = task("Add the discount", "cart.txt", "discount") + task("Add the tax", "tax.txt", "tax")


def shop(repo, config=""):
    configure(repo, f"{config}\n[checks.tests]\nrun = '{has('cart.txt', 'total')}'\n")
    return repo.commit({"has.py": HAS, "cart.txt": "total\n", "tax.txt": "none\n"})


def nosayso(repo, *arguments):
    with contextlib.chdir(repo.path):
        return CliRunner().invoke(group, arguments, catch_exceptions=False)


def flow(repo, *arguments, status=0):
    result = nosayso(repo, "flow", *arguments)
    assert result.exit_code == status, result.output
    return result.output


def refused(repo, *arguments):
    return flow(repo, "next", *arguments, status=1)


def problem(repo, *arguments):
    with pytest.raises(Problem) as caught:
        flow(repo, *arguments)
    return str(caught.value)


def start(repo, *arguments, intent="Add discounts"):
    return flow(repo, "start", intent, "--name", "cart", *arguments)


def planned(repo, plan=PLAN, *arguments):
    """At the first task of a small change."""
    start(repo, "--size", "small", *arguments)
    return flow(repo.write({TASKS: plan}), "next")


def records(repo, kind):
    file = next((repo / ".nosayso/flow/state").rglob("cart.jsonl"))
    return [record for record in map(json.loads, file.read_text("utf-8").splitlines()) if record["kind"] == kind]


class Hooked(Agent):
    """An agent whose hooks, and whose flow commands, run in this process."""

    def fire(self, event, **fields):
        with contextlib.chdir(self.folder):
            reply = hook.answer("claude", "local", json.dumps(self.payload(event, **fields)).encode())
        specific = reply.get("hookSpecificOutput", {})
        block = reply.get("reason") or specific.get("permissionDecisionReason", "")
        return Reply(block, reply.get("systemMessage", ""), specific.get("additionalContext", ""))

    def flow(self, *arguments, status=0):
        assert self.begin("Bash", command=f"nosayso flow {arguments[0]}") == Reply()
        output = flow(self.repo, *arguments, status=status)
        self.end(output, status)
        return output
