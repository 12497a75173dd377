"""What agents were seen to do here: calls that were stopped, turns that failed, records that were damaged."""

from __future__ import annotations

from nosayso.audit import incidents
from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject


def faults(subject: Subject, since: float) -> list[Fault] | None:
    return incidents.faults(subject.project, since, of_claims=False)


DIMENSION = Dimension(of_machine=faults)
