"""Judges a turn: picks the checks, gathers the facts, and lets the rules say what they mean."""

from __future__ import annotations

import time

from nosayso.gate import check_claims, mentions, repo_claims
from nosayso.gate.blame import Blame, Failure, blame
from nosayso.gate.claims import Claim, Request, read_request
from nosayso.gate.evidence import Examiner
from nosayso.gate.report import Report, Screenshot, describe, failing, failure_key
from nosayso.gate.ticks import hand_ticks
from nosayso.kernel import rule
from nosayso.kernel.finding import one_line
from nosayso.kernel.rule import Fact
from nosayso.work.limits import POLICY, Limits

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
        facts, remarks, only_tests = [*_claim_facts(examiner, blames)], {}, False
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
        facts += [*_failure_facts(turn, found, only_tests), *_unchecked_facts(found)]
    if not turn.policy.checks and not all(map(turn.is_prose, paths)):
        facts.append(_no_checks(turn))
    facts += [*_change_facts(turn), *_breaches(turn), *hand_ticks(turn)]
    return Report(paths, evidence, rule.judge(turn.policy.rules, facts), time.monotonic() - began, shots)


def asks_for_repair(prompt: str) -> bool:
    return read_request(prompt).about_failure and not prompt.rstrip().endswith(("?", "？"))


def _real_changes(turn: Turn) -> list[str]:
    if not turn.changes:
        return []
    from nosayso.gate.formatting import is_formatting

    def is_real(change: Change) -> bool:
        before, after = turn.contents.get(change.before), turn.contents.get(change.after)
        return before is None or after is None or before == after or not is_formatting(change.path, before, after)

    return [change.path for change in turn.changes if is_real(change)]


def _called_for(turn: Turn, paths: Sequence[str]) -> list[Check]:
    """The checks whose files changed, and, for a claim that none of those can settle, all of its kind."""
    checks = turn.policy.checks
    if turn.policy.every_check and (paths or not turn.agent):
        return checks
    formatted = [change.path for change in turn.changes]  # A linter is the one check that formatting can upset.
    chosen = [c for c in checks if any(turn.concerns(c, path) for path in (formatted if c.kind == "lint" else paths))]
    claimed = {claim.kind for claim in turn.reading.claims}
    if turn.agent and claimed & {"fixed", "done"} and asks_for_repair(turn.agent.prompt):
        claimed.add("tests")
    unsettled = claimed - {check.kind for check in chosen}
    return [check for check in checks if check in chosen or check.kind in unsettled]


def _claim_facts(examiner: Examiner, blames: Sequence[Blame]) -> Iterator[Fact]:
    """One for each thing that is wrong, however many sentences say it."""
    turn, raised = examiner.turn, set()
    for claim in sorted(turn.reading.claims, key=lambda claim: claim.kind in ("fixed", "done")):
        objection = _objection(examiner, claim, blames)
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


def _failure_facts(turn: Turn, found: Blame, only_tests: bool) -> Iterator[Fact]:
    if not found.failures:
        return
    check = found.evidence.check
    owned = mentions.owned(turn.message, turn.reading, check.kind, [f for f in found.failures if not f.flaky])[1]
    request = read_request(turn.agent.prompt) if turn.agent and check.kind == "tests" else Request()
    wanted = request.wants_red and only_tests and not turn.claims("fixed")
    groups: dict[tuple[str, bool, bool, bool, bool], list[Failure]] = {}
    for failure in found.failures:
        asked = wanted and failure.base != "failed"
        allowed = wanted or request.accepts_breakage or (request.wants_red and not failure.broke)
        standing = (failure.base, allowed or failure.case.id in owned, asked, failure.shared, failure.flaky)
        groups.setdefault(standing, []).append(failure)
    for key, failures in groups.items():
        values = dict(zip(("base", "owned", "asked", "shared", "flaky"), key, strict=True))
        keys = tuple(failure_key(check, failure.case) for failure in failures)
        about = {"check": check.run, "what": failing(check, failures), "count": len(failures)}
        about |= {"path": failures[0].case.file, "line": failures[0].case.line}
        yield Fact("failure", values | about, describe(failures), keys)


def _unchecked_facts(found: Blame) -> Iterator[Fact]:
    evidence = found.evidence
    values = {"check": evidence.check.name, "ours": evidence.source != "refused", "partly": False}
    if evidence.result.outcome == "unchecked":
        yield Fact("unchecked", values | {"reason": evidence.result.reason}, keys=(f"unchecked {values['check']}",))
    elif evidence.left_out:
        yield Fact("unchecked", values | {"reason": evidence.left_out, "partly": True})


def _change_facts(turn: Turn) -> Iterator[Fact]:
    for change in turn.changes:
        path, agent = turn.local(change.path), None if change.path in turn.shared else turn.agent
        slipped = bool(agent and POLICY in path and POLICY not in agent.consented())
        if not (path.endswith(f"{POLICY}debt.toml") and _only_sheds_debt(turn, change)):
            yield Fact("change", {"path": path, "status": change.status, "slipped": slipped})


def _only_sheds_debt(turn: Turn, change: Change) -> bool:
    import tomllib

    kept, sides = dict(turn.workspace.read([change.before, change.after])), (change.before, change.after)
    try:
        before, after = (tomllib.loads(kept[side].decode("utf-8-sig")).get("debt", []) for side in sides)
        return all(after.count(entry) <= before.count(entry) for entry in after)
    except (KeyError, ValueError, TypeError, AttributeError):
        return False


def _breaches(turn: Turn) -> Iterator[Fact]:
    """What slipped by the guard. Without an agent nothing is known of consent, so only what is immutable counts."""
    agent = turn.agent
    limits = agent.limits if agent else Limits.of(turn.policy, None)
    for change in turn.changes:
        path = turn.local(change.path)
        if change.path in turn.shared or path.startswith("../") or not (breach := limits.breach(path)):
            continue
        if breach.kind == "immutable" or (agent and (breach.kind == "tier" or path not in agent.consented())):
            values = breach.fields() | {"what": f"{path} was {change.status}", "path": path, "done": True}
            yield Fact("breach", values, keys=(f"breach {path}",))


def _no_checks(turn: Turn) -> Fact:
    reason = "none is configured" if turn.workspace.project.configured else "`nosayso init` has not found them"
    return Fact("unchecked", {"check": "checks", "reason": reason, "ours": False, "partly": False})
