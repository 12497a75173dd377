"""Installed or generated files that are no longer what `init` or `sync` would write."""

from __future__ import annotations

from itertools import zip_longest

from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.install import launcher, site
from nosayso.install.changes import read
from nosayso.kernel.errors import Problem
from nosayso.teach import owners
from nosayso.teach.generated import Plan
from nosayso.teach.place import Place

ADVICE = "Run `nosayso repair`."


def faults(subject: Subject, since: float) -> list[Fault] | None:
    hooks, generated = _hooks(subject), _generated(subject)
    return None if hooks is None and generated is None else [*(hooks or ()), *(generated or ())]


def _generated(subject: Subject) -> list[Fault] | None:
    plan = Plan(Place(subject.project))
    try:
        offers = owners.gather(plan)
    except Problem as error:
        return [Fault("sources-unreadable", str(error))]
    found = [Fault(one.rule, one.cause, one.entry.path, one.line) for one in plan.conflicts]
    for action, path in plan.changes:
        found.append(Fault("not-synced", f"`nosayso sync` would {action} this file. Run it.", path))
    return found if found or any(offer.summary for offer in offers.values()) else None


def _hooks(subject: Subject) -> list[Fault] | None:
    try:
        sites = site.installed(subject.project)
        found = [fault for one in sites if (fault := _drift(subject, one))]
    except Problem as error:
        return [Fault("hooks-unreadable", str(error))]
    if any(not one.command.portable for one in sites) and not launcher.is_current():
        found.append(Fault("launcher-drifted", f"the hooks' launcher is gone or out of date. {ADVICE}"))
    return found if sites else None


def _drift(subject: Subject, one: site.Site) -> Fault | None:
    text = read(one.path)
    wanted, _ = one.text_with_hooks(text)
    if wanted == text:
        return None
    pairs = enumerate(zip_longest((text or "").splitlines(), wanted.splitlines()), 1)
    line = next((number for number, (this, that) in pairs if this != that), 0) if text else 0
    message = f"{one.setup.title}'s hooks are not as `init` writes them. {ADVICE}"
    return Fault("hooks-drifted", message, subject.project.relative(str(one.path)) or str(one.path), line)


DIMENSION = Dimension(of_machine=faults)
