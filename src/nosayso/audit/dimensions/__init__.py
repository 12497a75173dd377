"""A dimension is a group of related faults. Each module here is one, and describes itself as `DIMENSION`."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from nosayso.audit import vices
from nosayso.audit.fault import Fault, Found, Gap
from nosayso.audit.subject import Subject
from nosayso.kernel import state
from nosayso.kernel.errors import Problem

ORDER = "integrity completeness dead-code structure errors typing security tests purity instructions dependencies"
"""As they are shown. The others follow by name."""
OF_OWN_RULES = "integrity"
"""Where the findings of a project's own rules go."""


class Dimension(NamedTuple):
    """A tool adds to one by naming it under `rules` in `packs/audit/tools.toml`."""

    stop: Sequence[str] = ()
    """The vices that fail the audit."""
    warn: Sequence[str] = ()
    spares: Sequence[str] = ()
    """The roles of the files in which a tool's findings do not count."""
    of_files: Callable[[Subject], Iterable[Fault | Gap]] | None = None
    """Finds faults in one version of the files. It is asked about the base too, and its answers are kept."""
    of_machine: Callable[[Subject, float], list[Fault] | None] | None = None
    """Finds faults that no commit holds, given the time of the base. None means that there is nothing to look at."""


@cache
def every() -> dict[str, Dimension]:
    present = [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]
    names = dict.fromkeys([*ORDER.split(), *present])
    return {name: importlib.import_module(f"{__name__}.{name.replace('-', '_')}").DIMENSION for name in names}


def chosen(only: Sequence[str], subject: Subject) -> dict[str, Dimension]:
    known = every()
    for name in (name for name in only if name not in known):
        from difflib import get_close_matches

        close = get_close_matches(name, known, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"Choose from {', '.join(known)}."
        raise Problem(f"there is no dimension `{name}`. {hint}")
    names = [name for name in known if name in only or not (only or name in subject.off)]
    return {name: known[name] for name in names if not (subject.is_commit and known[name].of_machine)}


def of_files(wanted: Mapping[str, Dimension], subject: Subject) -> Found:
    """All that nosayso finds by itself in one version of the files."""
    if subject.online:
        return _of_files(wanted, subject)
    return subject.found("faults", lambda: _of_files(wanted, subject), [list(wanted), subject.graph.gone])


def _of_files(wanted: Mapping[str, Dimension], subject: Subject) -> Found:
    found: list[Fault | Gap] = [*vices.faults(subject, _homes(subject))]
    for name, dimension in wanted.items():
        try:
            for one in dimension.of_files(subject) if dimension.of_files else ():
                found.append(one._replace(dimension=name) if isinstance(one, Fault) else one)
        except Problem as error:
            subject.survey.is_sure = False  # The cause may pass.
            found.append(Gap(name, str(error), (name,)))
    return Found.of(found, wanted)


def of_machine(
    wanted: Mapping[str, Dimension], now: Subject, base: Subject | None, records: str
) -> tuple[list[Fault], list[str]]:
    """The faults that no commit holds, and the dimensions that had nothing to look at."""
    since = int(now.workspace.git.text("log", "-1", "--format=%ct", base.tree.head)) if base else 0
    pinned, state.pinned = state.pinned, records or state.pinned
    try:
        found = {name: one.of_machine(now, since) for name, one in wanted.items() if one.of_machine}
    finally:
        state.pinned = pinned
    faults = [fault._replace(dimension=name) for name, ones in found.items() for fault in ones or ()]
    return faults, [name for name, ones in found.items() if ones is None]


def _homes(subject: Subject) -> vices.Homes:
    homes = {name: (OF_OWN_RULES, rule.action) for name, rule in subject.rules.items() if rule.syntax}
    for name, dimension in every().items():
        homes |= dict.fromkeys(dimension.stop, (name, "stop"))
        homes |= dict.fromkeys(dimension.warn, (name, "warn"))
    return homes
