"""The finding for work that the gate could not judge, or has put off."""

from nosayso.kernel.finding import Finding

MERGING = "a merge or a rebase is under way"


def unjudged(reason: str) -> Finding:
    return Finding("unjudged", "warn", reason, reason, outcome="unchecked")
