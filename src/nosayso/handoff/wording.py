"""How a hand-off reads. What anybody said is quoted on one line, so that it cannot pass for a fact."""

from __future__ import annotations

import time
from collections.abc import Sequence

from nosayso.handoff.record import Drift, Handoff, Note, listed
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Record
from nosayso.kernel.phrases import span
from nosayso.kernel.policy import Policy
from nosayso.kernel.tokens import weight

ENDINGS = {
    "cut": "was cut off in the middle of a turn",
    "failing": "ended with work that fails the gate",
    "admitted": "said that its work is unfinished",
    "": "left nothing unfinished",
}


class Page(Record):
    title: str
    state: Sequence[str]
    next: Sequence[str]
    verify: Sequence[str]

    def _parts(self) -> list[tuple[str, Sequence[str]]]:
        return [("State", self.state), ("Next", self.next), ("Verify", self.verify)]

    def text(self) -> str:
        rows = [f"{'' if at else name:<8}{line}" for name, lines in self._parts() for at, line in enumerate(lines)]
        return "\n".join([self.title, "", *rows])

    def markdown(self) -> str:
        sections = [f"## {name}\n\n" + "\n".join(f"- {line}" for line in lines) for name, lines in self._parts()]
        return "\n\n".join([f"# Hand-off\n\n{self.title}", *sections]).replace("<", "&lt;")


def page(handoff: Handoff | None, drift: Drift, note: Note | None, policy: Policy, ending: str, flow: str) -> Page:
    """`ending` stands in for how the session ended, if it has not. `flow` is the next step of a flow."""
    verify = ["`nosayso check`", *(f"`{check.run}` ({check.name})" for check in policy.checks)]
    noted = list(filter(None, (_noted(note, 1000) if note else "", flow)))
    if not handoff:
        return Page("No session on record has changed anything here.", [], noted, verify)
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(handoff.time))
    title = f"Session {handoff.run[:8]} of {handoff.agent}, last heard {when}, {ending or ENDINGS[handoff.why]}."
    facts = [
        *_facts(handoff, drift, 1000, 20),
        *([f"Passed the gate: {listed(handoff.passed, 20)}."] if handoff.passed else []),
        *([f'Its plan: "{handoff.plan}"'] if handoff.plan else []),
        *([f'Its last words, unchecked: "{handoff.said}"'] if handoff.said else []),
    ]
    return Page(title, facts, [*noted, *_next(handoff, 1000, 20)], verify)


def short(heading: str, handoff: Handoff | None, drift: Drift, note: Note | None, tokens: int) -> str:
    """Each part is cut back until the whole fits."""
    for width, most in ((240, 6), (160, 4), (100, 3), (60, 2), (30, 1), (15, 0)):
        lines = [heading, *(_facts(handoff, drift, width, most) if handoff else ())]
        steps = [_noted(note, width)] if note else _next(handoff, width, most) if handoff else []
        text = "\n".join([*lines, f"Next: {' '.join(steps)}", "Verify: `nosayso check`. More: `nosayso handoff`."])
        if weight(text) <= tokens:
            return text
    return f"{heading} See `nosayso handoff`."


def heading(handoff: Handoff | None) -> str:
    """The person may have come for something else."""
    told = f"A session of {handoff.agent} {ENDINGS[handoff.why]}, {_ago(handoff.time)}. " if handoff else ""
    return f"hand-off. {told}Take it up only if that is what the user wants."


def _facts(handoff: Handoff, drift: Drift, width: int, most: int) -> list[str]:
    files = listed(handoff.files, most) if most else plural(len(handoff.files), "file")
    rows = (
        (drift.remark, f"Stale: since then {drift.remark}."),
        (handoff.asked, f'Asked: "{one_line(handoff.asked, width)}"'),
        (handoff.files, f"Changed, and not passed: {files}."),
        (handoff.receipt, f"Last judged: {one_line(handoff.receipt, width)}"),
    )
    return [line for given, line in rows if given]


def _next(handoff: Handoff, width: int, most: int) -> list[str]:
    steps = [f"See what came of `{one_line(handoff.running, width)}`, which gave no result."] if handoff.running else []
    if handoff.failing and handoff.why:
        return [*steps, f"Mend {listed(handoff.failing, max(most // 2, 1))}."]
    ways = {
        "cut": "Read those changes, and finish what was asked.",
        "failing": "Mend what the gate found.",
        "admitted": f'Finish what it left: "{one_line(handoff.said, width)}"',
    }
    return [*steps, ways[handoff.why]] if handoff.why else []


def _noted(note: Note, width: int) -> str:
    return f'A note, unchecked: "{one_line(note.text, width)}"'


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    return f"{span(seconds)} ago" if seconds >= 60 else "just now"
