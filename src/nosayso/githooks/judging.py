"""What the hooks have in common: the gate's judge on a change that is not the working tree's, and refusing once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence

from nosayso import inbox
from nosayso.kernel import base, policy, state
from nosayso.kernel.base import Terms
from nosayso.kernel.finding import Finding, Verdict
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json
from nosayso.kernel.project import CONFIG, Project
from nosayso.kernel.tree import Change, Tree, Workspace

KEYS_KEPT = 1000
IDLE = ("left-to-agent", "policy-changed")
"""The gate's remarks on a policy without checks, and on an edit to it. They are about an agent's turn."""
UNCLEAR = "unattributed-failure"
"""It only warns an agent, whose fault it may not be. A push is of everybody's work."""


def by_project(git: Git, commit: str, changes: Sequence[Change]) -> Iterator[tuple[Terms, list[Change]]]:
    """Each project of the repository that changes, with the policy that `commit` has for it, and its changes."""
    configs = git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", f":(glob)**/{CONFIG}")
    folders = sorted({"", *(path.removesuffix(CONFIG) for path in configs)}, key=len, reverse=True)
    shares: dict[str, list[Change]] = {}
    for change in changes:
        shares.setdefault(next(folder for folder in folders if change.path.startswith(folder)), []).append(change)
    for folder, share in shares.items():
        yield base.terms(os.path.join(git.top, folder), commit or "HEAD"), share


def vices(git: Git, parent: str, changes: Sequence[Change]) -> Iterator[Finding]:
    """What can be read from one commit's changes, with nothing run. post-commit is spared these imports."""
    from nosayso.gate import claims
    from nosayso.gate.judge import judge
    from nosayso.gate.turn import Turn
    from nosayso.githooks import encoding

    for terms, share in by_project(git, parent, changes):
        rules = terms.policy.replace(check_tables=[], visual=False, deep=False)
        turn = Turn(Workspace(terms.project), rules, Tree(parent, {}), share, "", claims.read(""), lambda _: "")
        yield from (found for found in judge(turn).findings if found.rule not in IDLE and found.action != "note")
        if policy.load(terms.project).settings["git-hooks"]["refuse_encoding"]:
            yield from encoding.findings(share, turn.contents)


def memo_file(project: Project) -> str:
    """In git's folder, where whoever can commit can write, even from a sandbox."""
    return os.path.join(project.git_dir, "nosayso.json")


def memo(project: Project) -> Json:
    return state.load(memo_file(project))


def remember(project: Project, **fields: object) -> None:
    state.save(memo_file(project), memo(project) | fields)


def refuse_once(project: Project, deed: str, findings: Sequence[Finding]) -> Verdict:
    """What a prompt or a message could excuse may well be meant, and a hook hears neither. To try again says so.

    That puts it in the inbox, and it is not refused again, also at the push.
    """
    rules, known = policy.load(project), memo(project)
    if rules.profile == "observe":
        return Verdict(tuple(map(_let_through, findings)))
    excusable = {UNCLEAR, *(rule.id for rule in rules.vices.values() if rule.excused_by)}
    findings = [finding.replace(action="stop") if finding.rule == UNCLEAR else finding for finding in findings]
    stops = [finding for finding in findings if finding.action == "stop"]
    soft = [finding for finding in stops if finding.rule in excusable]
    heard = {*known.get(deed, ()), *known.get("meant", ())}
    if firm := [finding for finding in stops if finding.rule not in excusable or not heard.issuperset(finding.keys)]:
        remember(project, **{deed: _keys(soft)})
        hint = f" If it is meant, {deed} again."
        return Verdict(tuple(f.replace(message=f.message + hint) if f.rule in excusable else f for f in firm))
    for finding in soft:
        inbox.alert(project, "let-through", finding.keys[0], finding.message, finding.path, finding.line)
    remember(project, **{deed: []}, meant=[*dict.fromkeys([*known.get("meant", ()), *_keys(soft)])][-KEYS_KEPT:])
    return Verdict(tuple(map(_let_through, findings)))


def _let_through(finding: Finding) -> Finding:
    return finding.replace(action="warn") if finding.action == "stop" else finding


def _keys(findings: Iterable[Finding]) -> list[str]:
    return [key for finding in findings for key in finding.keys]
