"""What a hook does with a verdict: looks for the person's leave, records it, and words it for the agent."""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.finding import Finding, Verdict, as_text, one_line, outcome_of
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.harnesses import Harness
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json
    from nosayso.kernel.ledger import Ledger

UNTOLD = "untold"
"""In a run's folder: the last trouble of the turn that the person has not heard of."""


def respond(harness: Harness, event: Event, ledger: Ledger, verdict: Verdict) -> Json:
    stops = [finding for finding in verdict.findings if finding.action == "stop"]
    refusal, ask = _refusal(event, stops), False
    if stops and event.kind == "call" and all(finding.override != "never" for finding in stops):
        from nosayso.kernel.waiver import Block

        block = Block.of(event, ledger, stops)
        if block.use_leave():
            record(ledger, Verdict(tuple(f.replace(action="note", outcome="passed") for f in stops)), event)
            return {}
        ask = event.attended and all(finding.override == "ask" for finding in stops)
        try:
            block.offer()
            refusal += "" if ask else f" If it must run as it is, ask the user to run `nosayso allow {block.id}`."
        except OSError:  # The call is stopped all the same.
            pass
    record(ledger, verdict, event, ask)
    advice = _lines([finding for finding in verdict.findings if finding.outcome != "unchecked"])
    return harness.reply(event, refusal, advice, verdict.receipt, ask)


def record(ledger: Ledger, verdict: Verdict, event: Event | None = None, asked: bool = False) -> None:
    about = {"on": event.kind, "actor": event.actor, "call": event.call} if event else {}
    try:
        fields = {"outcome": outcome_of(verdict.findings), "blocked": verdict.blocks, "asked": asked}
        ledger.append("verdict", about | fields | verdict.fields())
        if not verdict.receipt and (cause := next((f.message for f in verdict.findings if f.rule == "trouble"), "")):
            state.write(os.path.join(ledger.folder, UNTOLD), one_line(redact(cause), 400).encode(errors="replace"))
    except OSError:  # The agent and the person still get the verdict.
        pass


def untold(ledger: Ledger, told: list[Verdict]) -> Verdict:
    """For the end of a turn, so that trouble is heard of once and not at every call."""
    file = os.path.join(ledger.folder, UNTOLD)
    try:
        cause = (state.read(file) or b"").decode()
        os.unlink(file)
    except OSError:
        return Verdict()
    receipts = "".join(verdict.receipt for verdict in told)
    # The gate's own outcome stands. Without one, the stop must not be recorded as passed.
    findings = () if receipts else (Finding("trouble", "warn", cause, outcome="unchecked"),)
    return Verdict(findings, "" if cause[:-1] in receipts else f"nosayso ? unchecked earlier in this turn: {cause}")


def _refusal(event: Event, stops: list[Finding]) -> str:
    if not stops or event.kind != "stop":
        return _lines(stops)
    return f"nosayso: not done yet.\n{as_text(stops)}\nFix these, or tell the user plainly what still fails."


def _lines(findings: list[Finding]) -> str:
    return "\n".join(f"nosayso: {finding.message}" for finding in findings)
