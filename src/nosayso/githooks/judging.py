"""What the hooks have in common: the gate's judge on a change that is not the working tree's, and refusing once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence

from nosayso import inbox
from nosayso.kernel import base, policy, state
from nosayso.kernel.base import Terms
from nosayso.kernel.finding import Finding
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json
from nosayso.kernel.project import CONFIG, Project
from nosayso.kernel.tree import Change

KEYS_KEPT = 1000


def by_project(git: Git, commit: str, changes: Sequence[Change]) -> Iterator[tuple[Terms, list[Change]]]:
    """Each project of the repository that changes, with the policy that `commit` has for it, and its changes."""
    configs = git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", f":(glob)**/{CONFIG}")
    folders = sorted({"", *(path.removesuffix(CONFIG) for path in configs)}, key=len, reverse=True)
    shares: dict[str, list[Change]] = {}
    for change in changes:
        shares.setdefault(next(folder for folder in folders if change.path.startswith(folder)), []).append(change)
    for folder, share in shares.items():
        yield base.terms(os.path.join(git.top, folder), commit or "HEAD"), share


def memo_file(project: Project) -> str:
    """In git's folder, where whoever can commit can write, even from a sandbox."""
    return os.path.join(project.git_dir, "nosayso.json")


def memo(project: Project) -> Json:
    return state.load(memo_file(project))


def remember(project: Project, **fields: object) -> None:
    state.save(memo_file(project), memo(project) | fields)


def refuse_once(project: Project, deed: str, findings: Sequence[Finding]) -> list[Finding]:
    """What a prompt or a message could excuse may well be meant, and a hook hears neither. To try again says so.

    That puts it in the inbox, and it is not refused again, also at the push.
    """
    rules = policy.load(project).rules.get("code", ())
    excusable = {rule["id"] for rule in rules if rule.get("excused_by")}
    stops = [finding for finding in findings if finding.action == "stop"]
    soft, known = [finding for finding in stops if finding.rule in excusable], memo(project)
    told, meant = set(known.get(deed, ())), set(known.get("meant", ()))
    firm = [f for f in stops if f not in soft or not (told | meant).issuperset(f.keys)]
    if firm:
        remember(project, **{deed: _keys(soft)})
        hint = f" If it is meant, {deed} again."
        rest = (f for f in findings if f in firm or f not in stops)
        return [f.replace(message=f.message + hint) if f in soft else f for f in rest]
    for finding in soft:
        inbox.alert(project, "let-through", finding.keys[0], finding.message, finding.path, finding.line)
    if soft:
        remember(project, meant=[*meant, *_keys(soft)][-KEYS_KEPT:])
    return [finding.replace(action="warn", outcome="passed") if finding in soft else finding for finding in findings]


def _keys(findings: Iterable[Finding]) -> list[str]:
    return [key for finding in findings for key in finding.keys]
