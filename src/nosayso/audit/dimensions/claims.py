"""What agents claimed here that was false, or that no run showed."""

from __future__ import annotations

from nosayso.audit import incidents
from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject


def faults(subject: Subject, since: float) -> list[Fault] | None:
    return incidents.faults(subject.project, since, of_claims=True)


DIMENSION = Dimension(of_machine=faults)
