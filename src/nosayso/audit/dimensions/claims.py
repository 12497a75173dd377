"""What agents claimed here that was false, or that no run showed."""

from __future__ import annotations

from nosayso.audit import runs
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject


def faults(subject: Subject, since: float) -> list[Fault] | None:
    return runs.faults(subject.project, since, of_claims=True)
