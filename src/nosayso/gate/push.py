"""A push or a new pull request meets the gate first, as a stop does."""

from __future__ import annotations

from nosayso.gate import claims, pause
from nosayso.kernel.finding import Finding, Verdict, as_text
from nosayso.kernel.git import is_merging
from nosayso.kernel.tree import Workspace
from nosayso.work import stock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session
    from nosayso.kernel.shell import Command

OF_THE_TREE = ("tests", "lint", "types", "proof")
"""A pull request's other claims may be about commits from before the session."""
TEXT_OPTIONS = ("-m", "-am", "--message", "-t", "--title", "-b", "--body", "-d", "--description")
ADVICE = "Fix these first. If the work is meant to go out as it is, tell the user what fails and try again."


def at_push(event: Event, session: Session, commands: Sequence[Command]) -> Verdict:
    workspace, message = Workspace(session.project), _message(event, commands)
    reading = claims.read(message)
    reading = reading.replace(claims=tuple(claim for claim in reading.claims if claim.kind in OF_THE_TREE))
    with stock.lock(session.ledger):
        work = stock.settle(event, session, workspace, read_calls=True)
        stock.save(session.ledger, work)
    if not (work.own or reading.claims) or work.policy.problem:
        return Verdict()
    if pause.reason(session.project) or is_merging(session.project):
        return Verdict()
    from nosayso.gate.session_turn import judge_session
    from nosayso.gate.stop import is_news, remember

    unpushed = workspace.git.text("log", "-50", "--format=%B", "HEAD", "--not", "--remotes")
    judged = work.replace(said=[*work.said, unpushed])
    report = judge_session(event.replace(text=message), session, workspace, judged, work.changes(), reading)
    with stock.lock(session.ledger):
        work = stock.load(session.ledger) or work
        blocks = is_news(work, "push", report)
        stock.save(session.ledger, remember(work, "push", report, blocks))
    if not blocks:
        return Verdict(receipt=report.receipt if report.outcome != "passed" else "")
    stops = as_text(finding for finding in report.said_once if finding.action == "stop")
    return Verdict((Finding("not-ready", "stop", f"not ready to push.\n{stops}\n{ADVICE}"),))


def _message(event: Event, commands: Sequence[Command]) -> str:
    """The words that go out with the work: of a commit made in the same call, and of the pull request."""
    texts = [str((event.given or {}).get(key, "")) for key in ("title", "body")]
    for command in commands:
        pairs = [*zip(command.argv, command.argv[1:], strict=False), *(w.partition("=")[::2] for w in command.argv)]
        texts += [value for option, value in pairs if option in TEXT_OPTIONS]
        texts.append(command.stdin or "")
    return "\n\n".join(filter(None, texts))
