"""Rules that ask the judge. No hook waits for it: a yes is told at the person's next prompt.

This file runs at every prompt, so it imports the rest late.
"""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

FOLDER, ANSWERED = "questions", ".answered"
"""In a run's folder."""


def handle(event: Event, session: Session) -> Verdict | None:
    folder = os.path.join(session.ledger.folder, FOLDER)
    if event.actor or not os.path.isdir(folder):
        return None
    findings = []
    for file in (os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(ANSWERED)):
        told = state.load(file)["finding"]
        os.unlink(file)
        findings.append(Finding(told["rule"], "warn", told["message"], told["brief"], (), told["outcome"]))
    return Verdict(tuple(findings))


def submit(question: str, finding: Finding, event: Event, session: Session) -> None:
    """Does nothing unless the person lets rules ask, as it is their money and their words."""
    from nosayso.kernel.background import start
    from nosayso.review import roles
    from nosayso.review.masking import masked

    if not roles.personal()["rules"]:
        return
    shown = [event.text, *event.paths, *(edit.added for edit in event.edits), event.output]
    job = {"question": question, "text": masked("\n".join(filter(None, shown))), "finding": finding.fields()}
    file = os.path.join(session.ledger.folder, FOLDER, os.urandom(6).hex())
    state.save(file, job | {"agent": event.agent, "root": session.project.root})
    start(answer, file)


def answer(file: str) -> None:
    from nosayso.kernel import project
    from nosayso.review.questions import Asker

    job = state.load(file)
    try:
        asker = Asker.of(project.find(job["root"]), [job["agent"]], is_asked=False)
        if asker.ask(job["question"], [job["text"]]):
            state.save(file + ANSWERED, {"finding": job["finding"]})
    except Problem as problem:
        unchecked = {"outcome": "unchecked", "message": str(problem), "brief": str(problem)}
        state.save(file + ANSWERED, {"finding": job["finding"] | unchecked})
    finally:
        os.unlink(file)
