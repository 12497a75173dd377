"""Audits each repository, as `nosayso audit --no-run` would."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from nosayso.audit import totals
from nosayso.audit.base import usual_base
from nosayso.audit.request import Request
from nosayso.audit.run import audit
from nosayso.fleet.registry import Member
from nosayso.fleet.status import findings_in
from nosayso.fleet.visit import visit
from nosayso.kernel import base, project, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.parallel import spread
from nosayso.kernel.project import Project
from nosayso.kernel.sandboxed import writable_state


class Audited(Record):
    name: str
    problem: str = ""
    blocks: bool = False
    totals: Json | None = None
    """As `totals.of` gives them."""
    earlier: int | None = None
    """The findings of the audit before this one."""


def audits(members: Sequence[Member]) -> Iterator[Audited]:
    """The trend is kept here as well, as a worker may be on another machine. A second note replaces the first."""
    projects = [project.find(member.path) for member in members]
    earlier = list(map(_last_count, projects))
    rows = spread(audit_one, members, "Auditing", needs=lambda one: [one.path, os.path.join(one.path, ".git")])
    for row, home, count in zip(rows, projects, earlier, strict=True):
        if row.totals:
            totals.note(home, row.totals)
        yield row.replace(earlier=count)


def _last_count(home: Project) -> int | None:
    with suppress(Problem, OSError, IndexError):
        return findings_in(totals.history(home)[-1])
    return None


def audit_one(member: Member) -> Audited:
    return visit(member, partial(_audit, member.name), partial(Audited, member.name))


def _audit(name: str, here: Project) -> Audited:
    records, ref = state.folder(), usual_base(Git(here), unattended=False)
    with writable_state(here):
        base.working_terms(here)
        terms = base.terms(here.root, ref)
        report = audit(terms.project, terms.policy, Request(ref, records=records))
        return Audited(name, "", report.blocks, totals.of(report))
