"""What came of a review."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from nosayso.kernel.finding import MARKS, Finding, outcome_of, plural
from nosayso.kernel.lean import Json
from nosayso.review.hearing import COLLISION, DISTINCT, NO_NAME, NO_PRODUCER, Ballot

if TYPE_CHECKING:
    from nosayso.kernel.finding import Outcome

UNCHECKED, GATEWAY_DOWN, NO_JUDGE = 2, 3, 4
VERDICTS = {"passed": "PASS", "failed": "BLOCK", "unchecked": "UNCHECKED"}
REMARKS = {
    COLLISION: "the author's own model, in a fresh context",
    NO_PRODUCER: "the author's model is not known",
    NO_NAME: "the judge's model is not known",
    DISTINCT: "not the author's model",
}
"""From the weakest independence to the strongest."""


@dataclass
class Review:
    kind: str
    tree: str
    """The fingerprint of the working tree that was reviewed."""
    files: Sequence[str]
    producers: Sequence[str]
    parts: int = 0
    ballots: Sequence[Ballot] = ()
    findings: list[Finding] = field(default_factory=list)
    trouble: int = UNCHECKED
    """The exit status if it is unchecked."""

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.findings)

    @property
    def status(self) -> int:
        return {"passed": 0, "failed": 1}.get(self.outcome, self.trouble)

    @property
    def voters(self) -> list[Ballot]:
        return [ballot for ballot in self.ballots if ballot.counted and ballot.outcome != "unchecked"]

    @property
    def independence(self) -> str:
        return min((ballot.independence for ballot in self.voters), key=list(REMARKS).index, default="")

    @property
    def receipt(self) -> str:
        if not self.files:
            return "nosayso ✓ nothing to review"
        word = {"failed": "blocked"}.get(self.outcome, self.outcome)
        size = plural(len(self.files), "file") + (f" in {self.parts} parts" if self.parts > 1 else "")
        said = [f"{self.kind} review {word}", size]
        if (seats := sum(ballot.counted for ballot in self.ballots)) > 1:
            said.append(f"{sum(ballot.outcome == 'passed' for ballot in self.voters)} of {seats} judges pass it")
        if self.voters:
            models = ", ".join(ballot.model or ballot.judge.name for ballot in self.voters)
            said.append(f"by {models} ({REMARKS[self.independence]})")
        return f"nosayso {MARKS[self.outcome]} {' · '.join(said)}"

    def account(self) -> Json:
        """As plain data, for the ledger and for `--json`."""
        return {
            "mode": self.kind,
            "verdict": VERDICTS[self.outcome],
            "outcome": self.outcome,
            "status": self.status,
            "receipt": self.receipt,
            "tree": self.tree,
            "files": self.files,
            "parts": self.parts,
            "producer_models": self.producers,
            "cross_model_check": self.independence,
            "judges": [_vote(ballot) for ballot in self.ballots],
            "findings": self.findings,
        }


def _vote(ballot: Ballot) -> Json:
    return {
        "name": ballot.judge.name,
        "model": ballot.model,
        "isolation_mode": ballot.judge.isolation,
        "cross_model_check": ballot.independence,
        "counted": ballot.counted,
        "verdict": VERDICTS[ballot.outcome],
        "fault": ballot.fault if ballot.outcome == "unchecked" else "",
        "checked_classes": list(dict.fromkeys(kind for reading in ballot.readings for kind in reading.checked)),
        "tokens": ballot.tokens,
        "cost": ballot.cost,
    }
