"""One process for one hook event: record it, ask each module, and give the agent the strictest answer.

Only a verdict may block. Whatever goes wrong here, the exit status is 0 and the turn counts as unchecked.
"""

from __future__ import annotations

import os
import sys
import time

from nosayso import harnesses
from nosayso.kernel import plugins, policy, project
from nosayso.kernel.errors import Problem, Terminated
from nosayso.kernel.finding import Finding, Verdict, is_final
from nosayso.kernel.lean import Json, digest, from_json, to_json
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

    from nosayso.kernel.event import Event

EVERY = ()
MODULES: dict[str, tuple[str, ...]] = {
    "work": ("start", "prompt", "call write", "call shell"),
    "guard": ("start", "prompt", "call"),
    "audit": ("call write", "result write"),
    "conduct": EVERY,
    "gate": EVERY,
    "guard.undo": EVERY,
    "inbox": ("start", "prompt", "stop"),
    "memory": ("start", "prompt", "call read", "call write", "result read", "result write", "result shell"),
    "memory.refresh": ("start",),
    "review.asking": ("prompt",),
    "flow": ("start",),
    "handoff": ("start", "prompt", "compact", "end"),
    "loop": ("stop",),
    "export": ("start", "stop", "end"),
    "mcp": ("call mcp",),
}
"""Who is asked, in order, and about which events: by kind, or by kind and action. An outside module hears of every one.

Each has `handle(event, session) -> Verdict | None`, and imports the rest of itself when an event calls for it.
"""
UNREAD = "unreadable"
"""The run that takes the events which name no session of their own."""


def main(arguments: Sequence[str]) -> NoReturn:
    """`arguments` are the agent's name and the hook's scope (local, user or shared). Any others are ignored."""
    agent, scope, *_ = *arguments, "", ""
    replies = os.dup(1)
    os.dup2(2, 1)  # One stray line from a module would void the reply.
    try:
        reply = answer(agent, scope, sys.stdin.buffer.read())
    except Exception as error:
        reply = harnesses.notice(agent, _give_up(error))
    if reply:
        with open(replies, "wb") as output:
            output.write(to_json(reply).encode())
    os._exit(0)  # Tearing the interpreter down would take a sixth of the hook's time.


def answer(agent: str, scope: str, data: bytes) -> Json:
    harness = harnesses.load(agent)
    event = harness.event(_payload(data), time.time())
    if event is None or _is_spared(event):
        return {}
    home = _home(harness.started_in(), event.cwd)
    session = Session(home, policy.load(home), Ledger.of(home, event.session), lambda: harness.sandbox(event))
    verdicts = []
    try:
        if not session.ledger.append(event.kind, _recorded(event), echo=(digest(data[:65536])[:12], scope or "-")):
            return {}
    except OSError as error:
        verdicts.append(_trouble(event, error))
    verdicts += _modules(event, session)
    if event.kind == "stop" and not event.actor:
        from nosayso.response import untold

        verdicts.append(untold(session.ledger, verdicts))
    findings = tuple(finding for verdict in verdicts for finding in verdict.findings)
    verdict = Verdict(findings, "\n".join(dict.fromkeys(verdict.receipt for verdict in verdicts if verdict.receipt)))
    if not (verdict.findings or verdict.receipt):
        return {}
    from nosayso.response import respond

    return respond(harness, event, session.ledger, verdict)


def _payload(data: bytes) -> Json:
    try:
        payload = from_json(data.decode("utf-8", "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise Problem(f"the hook's payload on standard input is not JSON: {error}.") from error
    if not isinstance(payload, dict):
        raise Problem("the hook's payload on standard input is not a JSON object.")
    return payload


def _is_spared(event: Event) -> bool:
    """An agent that we start only to read, such as a judge, is guarded. It has no work to judge or to remember."""
    return bool(os.environ.get(harnesses.READ_ONLY)) and event.action not in ("shell", "write", "mcp")


def _home(started_in: str, cwd: str) -> project.Project:
    """A `cd` does not take a session out of its project; a move to another worktree of the repository does."""
    started = project.find(started_in)
    now = started if cwd == started_in else project.find(cwd)
    if now.top != started.top and now.repository == started.repository:
        return now
    return now if now.configured and not started.configured else started


def _recorded(event: Event) -> Json:
    """Output is judged as it passes and never stored. A result does not repeat its call."""
    repeated = ("text", "paths", "cwd") if event.kind == "result" else ()
    return event.fields() | dict.fromkeys(("kind", "session", "output", "transcript", "edits", "given", *repeated))


def _modules(event: Event, session: Session) -> list[Verdict]:
    verdicts, modules = [], {name: f"nosayso.{name}" for name in MODULES}
    try:
        modules = plugins.registry("modules", modules)
    except (Problem, OSError) as error:
        verdicts.append(_trouble(event, error))
    for name, module in modules.items():
        if (heard := MODULES.get(name)) and {event.kind, f"{event.kind} {event.action}"}.isdisjoint(heard):
            continue
        try:
            verdicts.append(plugins.imported(module).handle(event, session) or Verdict())
        except Terminated:
            raise
        except (Exception, SystemExit) as error:
            verdicts.append(_trouble(event, error))
        if event.kind == "call" and is_final(verdicts[-1].findings):
            session = session.replace(refused=True)
    return verdicts


def _trouble(event: Event | None, error: BaseException) -> Verdict:
    """The person hears of it once a turn, at the stop, and not at every call."""
    cause = str(error) if isinstance(error, Problem | OSError) else _crash(error)
    receipt = f"nosayso ? unchecked: {cause}" if event is None or event.kind == "stop" else ""
    return Verdict((Finding("trouble", "warn", cause, cause, outcome="unchecked"),), receipt)


def _crash(error: BaseException) -> str:
    import traceback

    where = traceback.extract_tb(error.__traceback__)[-1]
    return f"a bug in {where.filename}, line {where.lineno}: {error!r}. Please report it."


def _give_up(error: Exception) -> str:
    from nosayso.response import record

    verdict = _trouble(None, error)
    try:
        record(Ledger.of(project.find(os.getcwd()), UNREAD), verdict)
    except Exception:  # The working folder itself may be gone.
        pass
    return verdict.receipt
