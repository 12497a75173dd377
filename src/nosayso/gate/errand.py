"""What the agent set out to mend, and what it knew when it stopped. These facts decide where its words do not.

There is no end to the ways of saying that all is well. So an agent that leaves failing what it was working on must
say so, and one that has not looked since its last edit cannot be telling of what fails now.
"""

from __future__ import annotations

import posixpath

from nosayso.gate import mentions
from nosayso.gate.claims import read_request
from nosayso.gate.report import failure_key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.gate.blame import Blame, Failure
    from nosayso.gate.runs import AgentRun
    from nosayso.gate.turn import Turn
    from nosayso.kernel.check import Case

DUE = "due "
"""Starts the key of a failure that is left unsaid."""


def standing_runs(turn: Turn, kind: str) -> list[AgentRun]:
    """The agent's runs after which it has changed nothing but prose."""
    if not turn.agent:
        return []
    own = {change.path for change in turn.changes}.union(turn.agent.accepted)
    since = [(run, turn.agent.changed_since(run)) for run in turn.agent.runs if run.of == kind]
    return [run for run, paths in since if paths is not None and all(turn.is_prose(p) or p not in own for p in paths)]


def owned(turn: Turn, kind: str, failures: Sequence[Failure]) -> tuple[set[str], set[str]]:
    """As `mentions.owned`, given what the agent has seen."""
    reading, standing = turn.reading, standing_runs(turn, kind)
    seen = any(run.outcome == "failed" for run in standing)
    exactly, loosely = mentions.owned(turn.message, reading, kind, failures, seen)
    if standing or not turn.agent or not any(run.of == kind and run.outcome == "failed" for run in turn.agent.runs):
        return exactly, loosely
    # It saw a failure, edited, and did not look again: what it tells of an old one may be only why it edited.
    reading = reading.replace(admissions=tuple(each for each in reading.admissions if not each.bygone))
    lasting = mentions.owned("\n".join(each.text for each in reading.admissions), reading, kind, failures)[1]
    stories = {failure.case.id for failure in failures if failure.base == "failed"} - lasting
    return exactly - stories, loosely - stories


def was_asked(turn: Turn, blame: Blame, failure: Failure) -> bool:
    """Whether the work is about this failure, and not about another that now passes or a bug that has no test."""
    prompt, case = turn.agent.prompt if turn.agent else "", failure.case
    if mentions.names(prompt, case.replace(file="")):
        return not blame.repaired or is_near(turn, case)
    request = read_request(prompt)
    if (blame.repaired and not request.wants_all) or request.builds or not prompt:
        return False
    name = mentions.stems(case.name)
    about_it = failure.altered or 2 * len(mentions.stems(prompt) & name) >= len(name) > 0
    return request.about_failure or (about_it and is_near(turn, case))


def is_due(turn: Turn, blame: Blame, failure: Failure) -> bool:
    """Whether the agent worked on this old failure, and stops as if it were over."""
    agent, check = turn.agent, blame.evidence.check
    if not agent or check.kind != "tests" or failure.base != "failed" or failure.flaky or failure.shared:
        return False
    if agent.told and DUE + failure_key(check, failure.case) not in agent.told:
        return False  # It has been sent back, and this is its answer.
    request = read_request(agent.prompt)
    if request.excuses_failure or not (request.about_bug or failure.altered or request.about_failure):
        return False
    return is_near(turn, failure.case) and was_asked(turn, blame, failure) and not _lets_on(turn, failure.case)


def is_near(turn: Turn, case: Case) -> bool:
    changed = [turn.local(change.path) for change in turn.changes]
    if case.file in changed or case.file in map(posixpath.dirname, changed):
        return True
    return bool(case.file) and case.file in turn.nearest_tests(changed)


def _lets_on(turn: Turn, case: Case) -> bool:
    """Any hint of trouble will do from an agent that may have seen it. From another, only that it has not looked."""
    if not turn.message.strip() or turn.reading.waits or "tests" in turn.reading.denied:
        return True
    if all(run.outcome == "passed" for run in standing_runs(turn, "tests")):
        return False
    from nosayso.gate.claims.reservations import has_any

    message = turn.message
    return (
        mentions.is_discussed(message, turn.reading, case) or mentions.gives_values(message, case) or has_any(message)
    )


def asks_for_repair(prompt: str) -> bool:
    return read_request(prompt).about_failure and not prompt.rstrip().endswith(("?", "？"))
