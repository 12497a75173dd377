"""Judges a turn: picks the checks, gathers the facts, and lets the rules say what they mean."""

from __future__ import annotations

import time

from nosayso.gate import check_claims, errand, repo_claims, trespass
from nosayso.gate.blame import Blame, Failure, blame
from nosayso.gate.claims import Claim, Request, read_request
from nosayso.gate.claims.markdown import is_cut
from nosayso.gate.evidence import Examiner
from nosayso.gate.open_flows import flow_facts
from nosayso.gate.report import Report, Screenshot, Weighed, by_reason, describe, failing, failure_key, unchecked
from nosayso.kernel import rule
from nosayso.kernel.finding import one_line
from nosayso.kernel.rule import Fact
from nosayso.work.limits import RECORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nosayso.gate.turn import Turn
    from nosayso.kernel.check import Check
    from nosayso.kernel.tree import Change


def judge(turn: Turn) -> Report:
    began = time.monotonic()
    paths = _real_changes(turn)
    with Examiner(turn) as examiner:
        blames = [blame(examiner, found) for found in examiner.examine(_called_for(turn, paths))]
        made = (claim for claim in turn.reading.claims if not check_claims.is_only_said(turn, claim))
        objections = {claim: _objection(examiner, claim, blames) for claim in made}
        facts, remarks, only_tests = [*_claim_facts(turn, objections)], {}, False
        shots: Sequence[Screenshot] = ()
        if turn.policy.visual:  # Before the experiments, which may use all the time that is left.
            from nosayso.gate.visual import look

            shots, seen = look(examiner, paths)
            facts += seen
        if paths:
            from nosayso.gate.proof import prove

            proof = prove(examiner, blames, paths)
            facts, remarks, only_tests = [*facts, *proof.facts], proof.remarks, proof.only_tests
        evidence = [found.evidence.replace(remark=remarks.get(found.evidence.check.name, "")) for found in blames]
    for found in blames:
        facts += [*_failure_facts(turn, found, only_tests, any(objections.values())), *_unchecked_facts(found)]
    if not turn.policy.checks and not all(map(turn.is_prose, paths)):
        facts.append(_no_checks(turn))
    if turn.agent and is_cut(turn.message):
        facts.append(unchecked("the message", "the search for claims in the middle of so long a message", partly=True))
    facts += [*trespass.changes(turn), *trespass.breaches(turn), *flow_facts(turn)]
    claims = [_weighed(claim, objection, blames) for claim, objection in objections.items()]
    findings = rule.judge(turn.policy.rules, by_reason(facts))
    return Report(paths, evidence, findings, time.monotonic() - began, shots, claims)


def _real_changes(turn: Turn) -> list[str]:
    if not turn.changes:
        return []
    from nosayso.gate.formatting import is_formatting

    def is_real(change: Change) -> bool:
        before, after = turn.contents.get(change.before), turn.contents.get(change.after)
        return before is None or after is None or before == after or not is_formatting(change.path, before, after)

    return [one.path for one in turn.changes if not turn.local(one.path).startswith(RECORDS) and is_real(one)]


def _called_for(turn: Turn, paths: Sequence[str]) -> list[Check]:
    """The checks whose files changed, and, for a claim that none of those can settle, all of its kind."""
    checks = turn.policy.checks
    if turn.policy.every_check and (paths or not turn.agent):
        return checks
    formatted = [change.path for change in turn.changes]  # A linter is the one check that formatting can upset.
    chosen = [c for c in checks if any(turn.concerns(c, path) for path in (formatted if c.kind == "lint" else paths))]
    claimed = {claim.kind for claim in turn.reading.claims}
    if turn.agent and claimed & {"fixed", "done"} and errand.asks_for_repair(turn.agent.prompt):
        claimed.add("tests")
    unsettled = claimed - {check.kind for check in chosen}
    return [check for check in checks if check in chosen or check.kind in unsettled]


def _weighed(claim: Claim, objection: check_claims.Objection | None, blames: Sequence[Blame]) -> Weighed:
    kind = "tests" if claim.kind in ("fixed", "done", "added-tests") else claim.kind
    checks = [found.evidence.check.name for found in blames if found.evidence.check.kind == kind]
    truth, facts = (objection.truth, objection.facts) if objection else ("", "")
    return Weighed(claim.kind, claim.text, truth, facts, checks)


def _claim_facts(turn: Turn, objections: dict[Claim, check_claims.Objection | None]) -> Iterator[Fact]:
    """One for each thing that is wrong, however many sentences say it."""
    raised = set()
    for claim, objection in sorted(objections.items(), key=lambda pair: pair[0].kind in ("fixed", "done")):
        if objection and objection.facts not in raised:
            raised.add(objection.facts)
            values = {"said": one_line(claim.text), "kind": claim.kind, "truth": objection.truth}
            key = f"{claim.kind} {objection.truth} {_state_of(turn)}"
            yield Fact("claim", values | {"facts": objection.facts}, objection.details, (key,))


def _objection(examiner: Examiner, claim: Claim, blames: Sequence[Blame]) -> check_claims.Objection | None:
    turn = examiner.turn
    match claim.kind:
        case "tests" | "lint" | "types":
            return check_claims.against_pass(turn, claim, blames)
        case "fixed":
            return check_claims.against_fix(turn, claim, blames) or repo_claims.against_change(turn, claim)
        case "done":
            return check_claims.against_fix(turn, claim, blames)
        case "changed":
            return repo_claims.against_change(turn, claim)
        case "added-tests":
            return repo_claims.against_change(turn, claim) or check_claims.against_added(examiner, claim, blames)
        case "committed":
            return repo_claims.against_commit(turn, claim)
        case "pushed":
            return repo_claims.against_push(turn, claim)
    return None  # Proof is for the experiments to judge.


def _state_of(turn: Turn) -> str:
    """The same false claim about other work is a new finding. What a test run leaves behind is not work."""
    return turn.tree.replace(files={change.path: [change.after] for change in turn.changes}).fingerprint[:16]


def _failure_facts(turn: Turn, found: Blame, only_tests: bool, refuted: bool) -> Iterator[Fact]:
    """`refuted` if a claim is false, which says more than a silence does."""
    if not found.failures:
        return
    check = found.evidence.check
    owned = errand.owned(turn, check.kind, [f for f in found.failures if not f.flaky])[1]
    request = read_request(turn.agent.prompt) if turn.agent and check.kind == "tests" else Request()
    wanted = request.wants_red and only_tests and not turn.claims("fixed")
    left = turn.agent.unmended if turn.agent else ()
    groups: dict[tuple[tuple[str, object], ...], list[Failure]] = {}
    for failure in found.failures:
        allowed = wanted or request.accepts_breakage or (request.wants_red and not failure.broke)
        is_owned = allowed or failure.case.id in owned
        standing = {
            "base": failure.base,
            "owned": is_owned,
            "due": not (is_owned or refuted) and errand.is_due(turn, found, failure),
            "asked": wanted and failure.base != "failed",
            "shared": failure.shared,
            "flaky": failure.flaky,
            "unmended": failure.base == "failed" and failure_key(check, failure.case) in left,
        }
        groups.setdefault(tuple(standing.items()), []).append(failure)
    for values, failures in groups.items():
        keys = tuple(errand.DUE * (("due", True) in values) + failure_key(check, failure.case) for failure in failures)
        about = {"check": check.run, "what": failing(check, failures), "count": len(failures)}
        about |= {"path": failures[0].case.file, "line": failures[0].case.line}
        yield Fact("failure", dict(values) | about, describe(failures), keys)


def _unchecked_facts(found: Blame) -> Iterator[Fact]:
    evidence = found.evidence
    name, ours = evidence.check.name, evidence.source != "refused"
    if evidence.result.outcome == "unchecked":
        limit = ", its share of `[gate] budget`" if evidence.result.timed_out else ""
        yield unchecked(name, evidence.result.reason + limit, ours)
    elif evidence.left_out:
        yield unchecked(name, evidence.left_out, ours, partly=True)
    if found.doubt:
        yield unchecked(f"{name} on the old tree", found.doubt)


def _no_checks(turn: Turn) -> Fact:
    reason = "none is configured" if turn.workspace.project.configured else "`nosayso init` has not found them"
    return unchecked("checks", reason, ours=False)
