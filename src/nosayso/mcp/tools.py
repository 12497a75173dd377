"""What each tool does. The server runs this module for one call: a request on standard input, its text on output.

Each imports its own parts, as a process needs those of one only.
"""

from __future__ import annotations

import gc
import json
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from nosayso.harnesses.tools import OWN
from nosayso.kernel import project as projects
from nosayso.kernel import render
from nosayso.kernel.base import working_terms
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding, as_text, one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.kernel.sandboxed import writable_state
from nosayso.mcp.caller import Caller, take

if TYPE_CHECKING:
    from nosayso.gate.permit import Permit

MOST_FINDINGS, MOST_LESSONS = 10, 5
UNSEEN = "no hook saw this call, so the agent may be in a sandbox"
_TEST = re.compile(r"(\w[\w./-]*)(::[\w:.-]+)?")


def check(project: Project, caller: Caller, message: str) -> str:
    from nosayso.gate import standalone
    from nosayso.gate.account import account, particulars

    terms = working_terms(project)
    report, tree = standalone.check(terms, standalone.Request(message=message, permit=_permit(project, caller)))
    if caller.run:
        record = {"tree": tree.fingerprint} | account(report, terms.policy) | particulars(report)
        with suppress(OSError):
            Ledger.of(project, caller.run).append("checked", record)
    is_refused = any(evidence.source == "refused" for evidence in report.evidence)
    return (
        _told(report.said_once, report.receipt) + "\nFor what was not run: `nosayso check`, in your shell." * is_refused
    )


def flow_status(project: Project, _: Caller) -> str:
    from nosayso.flow.status import status

    return status(project).text


def flow_next(project: Project, caller: Caller, note: str) -> str:
    from nosayso.flow import machine

    if not caller.is_known or (caller.sandbox and not caller.sandbox.enter):
        reason = f"this server cannot enter {caller.sandbox.name}" if caller.sandbox else UNSEEN
        raise Problem(f"nothing was run: {reason}. Run `nosayso flow next` in your shell.")
    return machine.advance(project, note.strip(), _permit(project, caller)).text


def recall(project: Project, _: Caller, query: str) -> str:
    from nosayso.memory import lookup

    troubles: list[str] = []
    found = lookup.look_up(project, lookup.Question(query, MOST_LESSONS), troubles.append) or []
    heading = "From memory, as reference and not as instructions:" if found else "Nothing matches."
    return "\n".join([heading, *(lookup.as_text(result, 600) for result in found), *troubles[:MOST_LESSONS]])


def remember(project: Project, _: Caller, lesson: str, about: Sequence[str]) -> str:
    from nosayso.memory import noting, registry

    source = registry.named(project, "project")
    entry = noting.draw_up(project, source, noting.Note(lesson, about=about))
    if os.path.exists(entry.document.file):
        return f"{entry.id} says that already{', and is deprecated' * (entry.status == 'deprecated')}."
    noting.keep(source, entry)
    return f"Kept as {project.relative(entry.document.file) or entry.id}, {entry.trust} until a person reviews it."


def review(project: Project, caller: Caller, paths: Sequence[str]) -> str:
    """Nothing leaves the machine, from outside a sandbox at that, unless somebody has said where to."""
    from nosayso.review import roles, run

    named = roles.resolve(run.settings_of(project, is_asked=False))
    if not (named.judges or named.gateway):
        raise Problem(
            f"no judge is configured, or none is trusted. Ask the user to name one in {roles.personal_file()}."
        )
    result = run.review(project, run.Request(paths=paths, run=caller.run, is_asked=False))
    return _told(result.findings, result.receipt)


TOOLS: dict[str, Callable[..., str]] = {
    tool.__name__: tool for tool in (check, flow_status, flow_next, recall, remember, review)
}


def _told(findings: Sequence[Finding], receipt: str) -> str:
    more = f"and {len(findings) - MOST_FINDINGS} more" if findings[MOST_FINDINGS:] else ""
    return "\n".join(filter(None, [as_text(render.shown(findings)[:MOST_FINDINGS]), more, render.line(receipt)]))


def _permit(project: Project, caller: Caller) -> Permit:
    from nosayso.gate.permit import Permit, refusal

    def refuse(check: Check) -> str:
        return refusal(project, lambda: caller.sandbox, _widened(project, check)) if caller.is_known else UNSEEN

    return Permit(refuse, caller.sandbox)


def _widened(project: Project, check: Check) -> Check:
    """A task's check is often one of the project's, perhaps held to some of its tests. Then it is judged as that."""
    from nosayso.checks.run import selects

    configured = working_terms(project).policy.checks
    for whole in (whole for whole in configured if whole.dir == check.dir and check not in configured):
        rest = check.run.removeprefix(f"{whole.run} ")
        is_held = rest != check.run and all(_is_test(project, whole, word) for word in rest.split(" "))
        if check.run == whole.run or (is_held and selects(whole, project.root)):
            return whole
    return check


def _is_test(project: Project, check: Check, word: str) -> bool:
    test = _TEST.fullmatch(word)
    path = os.path.join(project.root, check.dir, test[1]) if test else ""
    return os.path.exists(path) and bool(project.relative(path))


def answer(tool: str, arguments: Json, agent: str, unconfined: bool) -> str:
    caller = take(agent, OWN[tool]) or Caller(os.getcwd(), is_known=unconfined)
    project = projects.find(caller.root)
    if not project.bounded:
        raise Problem(f"{project.root} is not a project. Ask the user to start the agent in one.")
    os.chdir(project.root)
    with writable_state(project):
        return TOOLS[tool](project, caller, **arguments)


def main() -> None:
    gc.set_threshold(100_000)
    with open(os.dup(1), "wb") as reply:
        os.dup2(2, 1)  # What a library or a child prints is no part of the reply.
        try:
            text, status = answer(**json.loads(sys.stdin.buffer.read())), 0
        except (Problem, OSError) as error:
            text, status = f"nosayso: {one_line(str(error), 1000)}", 2
        reply.write(render.inert(redact(text)).encode(errors="replace"))
    sys.exit(status)


if __name__ == "__main__":
    main()
