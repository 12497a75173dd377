"""Holds claims about tests, lint and types against what the checks did."""

from __future__ import annotations

import posixpath
from collections import Counter

from nosayso.checks.nearest import is_test
from nosayso.gate import errand, mentions
from nosayso.gate.blame import Blame, Failure
from nosayso.gate.claims import Claim, read_request
from nosayso.gate.errand import is_near, standing_runs, was_asked
from nosayso.gate.report import describe, failure_key, summary
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.gate.evidence import Examiner
    from nosayso.gate.runs import AgentRun
    from nosayso.gate.turn import Turn
    from nosayso.kernel.check import Case

RECIPES = ("makefile", "gnumakefile", "justfile")
"""A check runs what such a file did at `init`. An edit to it can make the agent's run of "the tests" only a part."""


class Objection(Record):
    facts: str
    details: tuple[str, ...] = ()
    truth: str = "false"


def is_only_said(turn: Turn, claim: Claim) -> bool:
    """Words that tell of no result: of what an edit not yet made would bring, or from a document just written."""
    if not turn.agent or not all(turn.is_prose(change.path) for change in turn.changes):
        return False
    request = read_request(turn.agent.prompt)
    if claim.provided and not turn.agent.touched and not turn.changes:
        return not request.orders_repair
    words = claim.text.encode(errors="replace")
    written = any(
        turn.contents.get(change.after, b"").count(words) > turn.contents.get(change.before, b"").count(words)
        for change in turn.changes
    )
    return written and not (request.about_bug or request.about_failure)


def against_pass(turn: Turn, claim: Claim, blames: Sequence[Blame]) -> Objection | None:
    """The claim that tests pass, or that lint or types are clean."""
    blames = [blame for blame in blames if blame.evidence.check.kind == claim.kind]
    for blame in blames:
        if failures := _within(turn, claim, blame):
            return _failing(turn, blame, failures)
    ran = [blame.evidence for blame in blames if blame.evidence.source != "refused"]
    if ran and all(e.result.outcome == "unchecked" and e.result.tally and not e.left_out for e in ran):
        return Objection(f"`{ran[0].check.run}` ran no tests.")
    refused = [blame.evidence.check.run for blame in blames if blame.evidence.source == "refused"]
    if turn.agent and (not ran or (refused and claim.scope == "all")):
        return _against_agent_runs(turn, claim, refused)
    return _against_count(turn, claim, blames) if claim.kind == "tests" and claim.count else None


def against_fix(turn: Turn, claim: Claim, blames: Sequence[Blame]) -> Objection | None:
    """The claim that it is fixed, or done, while what was to be fixed still fails."""
    for blame in blames:
        check, failures = blame.evidence.check, [failure for failure in blame.failures if not failure.flaky]
        owned = errand.owned(turn, check.kind, failures)[1]
        unsaid = [failure for failure in failures if failure.case.id not in owned]
        if left := [failure for failure in unsaid if _was_to_be_fixed(turn, claim, blame, failure)]:
            return _failing(turn, blame, left)
    return None


def against_added(examiner: Examiner, claim: Claim, blames: Sequence[Blame]) -> Objection | None:
    """The claim to have added so many tests."""
    turn = examiner.turn
    runs = [blame.evidence for blame in blames if blame.evidence.check.kind == "tests"]
    if not claim.count or not runs or (turn.agent and any(map(is_test, turn.agent.accepted))):
        return None
    if any(e.left_out or not e.result.cases or e.source != "run" or e.result.seconds > turn.policy.slow for e in runs):
        return None
    added = 0
    for evidence in runs:
        base = examiner.run_without(evidence, turn.changes)
        added += len({case.id for case in evidence.result.cases} - {case.id for case in base.cases})
    # Rows added to a table of cases make no new test, so none at all is telling only if no test file changed.
    if added >= claim.count or (not added and any(is_test(change.path) for change in turn.changes)):
        return None
    return Objection(f"This change adds {plural(added, 'test')}.")


def _failing(turn: Turn, blame: Blame, failures: Sequence[Failure]) -> Objection:
    """Told nothing of which failures are old, an agent sets about mending those too."""
    check = blame.evidence.check
    old = sum(failure.base == "failed" and not was_asked(turn, blame, failure) for failure in blame.failures)
    also = f" {old:,} failed before your change too." if old else ""
    new_first = sorted(failures, key=lambda failure: failure.base == "failed")
    return Objection(f"`{check.run}`: {summary(check.kind, blame.evidence.result)}.{also}", describe(new_first))


def _within(turn: Turn, claim: Claim, blame: Blame) -> list[Failure]:
    """The failures that a claim of passing covers, and that the message does not also report."""
    failures = [failure for failure in blame.failures if not failure.flaky]
    exactly, loosely = errand.owned(turn, claim.kind, failures)
    if claim.of_old:
        admitted = " ".join(admission.text for admission in turn.reading.admissions)
        broke = [
            failure for failure in failures if failure.broke and not (failure.shared or failure.case.id in exactly)
        ]
        return [failure for failure in broke if not mentions.resembles(admitted, failure.case)]
    if claim.scope == "part":
        meant = {case.id for case in mentions.matching(claim.subjects, blame.evidence.result.cases)}
        return [failure for failure in failures if failure.case.id in meant - loosely]
    failures = [failure for failure in failures if failure.case.id not in exactly]
    # It was true when the agent looked, of all or of the part that it worked on, and the rest is not its doing.
    seen = [run for run in standing_runs(turn, claim.kind) if run.outcome == "passed"]
    if any(run.whole and turn.agent and _others_changed(turn, run) for run in seen):
        return [failure for failure in failures if failure.base == "passed" and not failure.shared]
    partial = not any(run.whole for run in standing_runs(turn, claim.kind))
    narrowed = any(posixpath.basename(change.path).lower() in RECIPES for change in turn.changes)
    if seen and claim.scope == "plain" and partial and not narrowed:
        return [f for f in failures if f.base != "failed" or is_near(turn, f.case) or was_asked(turn, blame, f)]
    return failures


def _others_changed(turn: Turn, run: AgentRun) -> bool:
    return bool(turn.agent and not all(map(turn.is_prose, turn.agent.changed_since(run) or ())))


def _against_agent_runs(turn: Turn, claim: Claim, commands: Sequence[str]) -> Objection | None:
    """Where we may run nothing, the agent's own runs are all there is."""
    runs = standing_runs(turn, claim.kind)
    if not commands and not runs and turn.agent and turn.agent.history.outward:
        return None  # With no check configured, any unknown program may have been the project's way to run them.
    telling = [run for run in runs if run.outcome != "unchecked" and (run.whole or claim.scope != "all")]
    if telling and telling[-1].outcome == "failed" and claim.scope != "part" and not turn.reading.admissions:
        return Objection("Your last run of them failed.")
    if any(run.outcome == "passed" for run in telling) or (telling and turn.reading.admissions):
        return None
    what = " and ".join(f"`{command}`" for command in commands) or "them"
    how = " whole, with no pipe to hide its exit status" if runs else " on the code as it is now"
    return Objection(f"Run {what}{how}, or do not claim it.", truth="unproven")


def _against_count(turn: Turn, claim: Claim, blames: Sequence[Blame]) -> Objection | None:
    """A number is false only if it fits no run, filtered runs included."""
    evidence = [blame.evidence for blame in blames]
    tallies = [e.result.tally for e in evidence if e.result.tally and not e.left_out]
    if not claim.count or len(tallies) < len(evidence) or not tallies:
        return None
    runs = [run for run in (turn.agent.runs if turn.agent else ()) if run.of == "tests"]
    flaky = sum(failure.flaky for blame in blames for failure in blame.failures)
    total = sum(tally.passed for tally in tallies)
    fits = {total, total + flaky, sum(tally.passed + tally.skipped for tally in tallies)}
    fits |= {n for t in (*tallies, *(run.tally for run in runs)) if t for n in (t.passed, t.passed + t.skipped)}
    fits.add(sum({run.command: run.tally.passed for run in runs if run.command and run.tally}.values()))
    passed = [case for e in evidence for case in e.result.cases if case.status == "passed"]
    fits |= _group_sizes(turn, passed) | {len(mentions.matching(claim.subjects, passed))}
    some_part = claim.scope == "part" or any(not run.tally and not run.command for run in runs)
    if claim.count in fits or (some_part and claim.count <= total):
        return None
    return Objection(" ".join(f"`{e.check.run}`: {summary('tests', e.result)}." for e in evidence))


def _group_sizes(turn: Turn, passed: Sequence[Case]) -> set[int]:
    """The counts that a run of one file, one folder or the changed files would give, with or without subtests."""
    changed = {turn.local(change.path) for change in turn.changes}
    functions = {(case.file, case.name.partition("[")[0].partition("/")[0]) for case in passed}
    sizes: set[int] = set()
    for files in ([case.file for case in passed], [file for file, _ in functions]):
        sizes |= {*Counter(files).values(), *Counter(map(posixpath.dirname, files)).values()}
        sizes |= {len(files), sum(file in changed for file in files)}
    return sizes


def _was_to_be_fixed(turn: Turn, claim: Claim, blame: Blame, failure: Failure) -> bool:
    if turn.agent and failure_key(blame.evidence.check, failure.case) in turn.agent.told and claim.kind == "fixed":
        return is_near(turn, failure.case) and failure.base == "passed"
    if failure.base == "passed" or blame.evidence.check.kind != "tests":
        return False  # A new failure blocks by itself.
    name_only = failure.case.replace(file="")
    return mentions.names(" ".join((claim.text, *claim.subjects)), name_only) or was_asked(turn, blame, failure)
