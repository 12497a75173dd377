"""Makes a result of what a finished command reported, printed and returned."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, partial

from nosayso.checks import console, lacks, reports
from nosayso.checks.complaints import complaints, whole_command
from nosayso.checks.plan import Plan
from nosayso.checks.runners import table
from nosayso.checks.site import Site
from nosayso.kernel import state
from nosayso.kernel.check import Case, Check, Result, Tally

PRINTED = 2000
"""Characters that are kept of a failed command's output."""


def result_of(check: Check, planned: Plan, site: Site, status: int, text: str, started: float) -> Result:
    if check.kind == "tests":
        cases, tally = _tests(planned, site, text, started)
    else:
        cases, tally = complaints(text, site) if status else [], None
    if status and lacks.node_modules(site, text):
        return Result("unchecked", reason="node_modules is not installed")
    unbuilt = lacks.unbuilt(cases, site)
    result = Result("failed", tuple(_numbered(case for case in cases if case not in unbuilt)), tally)
    if result.failures:
        return _masked(result, text, site)
    if unbuilt:
        return Result("unchecked", result.cases, reason=next(iter(unbuilt.values())))
    if status and (reason := lacks.of_command(check, site, text, status)):
        return result.replace(outcome="unchecked", reason=reason)
    ran = tally and tally.passed + tally.failed
    found_none = check.kind == "tests" and re.search(table()["output"]["empty"], text)
    if not ran and (found_none if status else found_none or tally):
        reason = "every test was skipped" if tally and tally.skipped else "no tests ran"
        return result.replace(outcome="unchecked", tally=tally or Tally(), reason=reason)
    if status or (tally and tally.failed):
        return _masked(result.replace(cases=(*result.cases, whole_command(check, text, status, site))), text, site)
    if not ran and re.search(table()["output"]["no_task"], text, re.M):
        return result.replace(outcome="unchecked", reason="no task ran")
    return result.replace(outcome="passed")


def _masked(result: Result, text: str, site: Site) -> Result:
    """The output is cut short only once it is masked, as a secret may lie across the cut."""
    from nosayso.checks.masking import masked

    details = iter(masked([*(case.detail for case in result.failures), text[-8 * PRINTED :]], site))
    cases = (case.replace(detail=next(details)) if case.status == "failed" else case for case in result.cases)
    return result.replace(cases=tuple(cases), printed=_end(next(details).strip("\n")))


def _end(text: str) -> str:
    return f"…{text[-PRINTED:]}" if text[PRINTED:] else text


def _tests(planned: Plan, site: Site, text: str, started: float) -> tuple[list[Case], Tally | None]:
    """A runner's report where it left one, and otherwise what it printed."""
    reported = reports.written(site)
    heard = {name for name, runner in planned.runners.items() if console.summaries(text, runner)}
    for name in heard.union(call.runner for call in planned.calls):
        places = planned.runners.get(name, {}).get("junit")
        if places and (found := list(reports.junit(site, places, started))):
            reported[name] = found
    cases = [case for found in reported.values() for case in found]
    tallies = [console.count(found) for found in reported.values()]
    for name, runner in planned.runners.items():
        if name not in reported and (summaries := console.summaries(text, runner)):
            printed = list(console.cases(text, runner, cache(partial(_locate, site))))
            cases += printed
            if tally := console.tally(summaries) or (console.count(printed) if printed else None):
                tallies.append(tally)
    return cases, console.total(tallies) if tallies else None


def _locate(site: Site, file: str, package: str) -> str:
    """Go names a package by its module's path and its own folder."""
    if file:
        return site.relative(file)
    for folder in site.upward():
        module = re.search(rb"^module\s+\"?([^\s\"]+)", state.read(os.path.join(folder, "go.mod")) or b"", re.M)
        if module and f"{package}/".startswith(prefix := module[1].decode(errors="replace") + "/"):
            return site.relative(os.path.join(folder, package[len(prefix) :]))
    return ""


def _numbered(cases: Iterable[Case]) -> Iterator[Case]:
    seen: Counter[str] = Counter()
    for case in cases:
        seen[case.id] += 1
        yield case if seen[case.id] == 1 else case.replace(id=f"{case.id} #{seen[case.id]}")
