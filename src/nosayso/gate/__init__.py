"""The gate: when an agent stops, its work and its words are held against the repository.

This file runs at every tool call, so it only decides whether the rest is needed.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.finding import Verdict
    from nosayso.kernel.session import Session

LOOKING = frozenset(("cat", "cd", "echo", "gh", "git", "grep", "head", "ls", "pwd", "rg", "sed", "sort", "tail", "wc"))
"""The programs with which agents most often only look around."""


def handle(event: Event, session: Session) -> Verdict | None:
    if not session.project.bounded:
        return None
    if event.kind == "stop":
        from nosayso.gate.stop import at_stop

        return at_stop(event, session)
    if event.kind == "call":
        return _before_push(event, session)
    if event.kind == "result" and event.action == "shell" and not event.background and _may_run_a_check(event, session):
        from nosayso.gate.runs import note_runs

        note_runs(event, session)
    return None


def _may_run_a_check(event: Event, session: Session) -> bool:
    """Spares the shell reader. A separator in quotes only makes this say yes."""
    pieces = event.text[:10_000].translate(dict.fromkeys(b"|&;(`", "\n")).splitlines()
    programs = {word for piece in pieces for word in piece.split()[:1]}
    configured = {table["run"].split()[0] for table in session.policy.check_tables if table["run"].strip()}
    return len(event.text) > 10_000 or not programs <= LOOKING - configured


def _before_push(event: Event, session: Session) -> Verdict | None:
    is_tool = event.action == "mcp" and event.tool.endswith(("create_pull_request", "create_merge_request"))
    if not is_tool and not (event.action == "shell" and any(word in event.text for word in ("push", " pr ", " mr "))):
        return None
    from nosayso.work.calls import shares_work, writing_commands

    commands = writing_commands(event.text, event.dialect) or []
    if not is_tool and not any(map(shares_work, commands)):
        return None
    from nosayso.gate.push import at_push

    return at_push(event, session, commands)
