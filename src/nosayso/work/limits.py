"""What the write policy lets one agent touch. The guard holds each call to it, and the gate each change."""

from __future__ import annotations

import sys

from nosayso.kernel import packs
from nosayso.kernel.globs import compile_globs, in_globs
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.policy import ROLE, SCOPE, listed
from nosayso.work import flows

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.globs import Globs
    from nosayso.kernel.ledger import Ledger
    from nosayso.kernel.policy import Policy
    from nosayso.kernel.tree import Tree

LIFTED = ("needs-consent", "out-of-scope", "out-of-task")
"""The rules that a person's yes lifts, for that file, until the session ends."""
POLICY = ".nosayso/"
"""Stands for all of nosayso's own files, among those consented to."""
NOTES = ".nosayso/flow/"
PAPERS = (".nosayso/memory/", ".nosayso/progress/", NOTES)
"""Lessons and a flow's notes may be written in any task."""
RECORDS = (".nosayso/flow/state/", ".nosayso/progress/")
"""nosayso writes these itself, so they are nobody's work."""


def is_among(path: str, folders: Sequence[str]) -> bool:
    """For a path from the top of a working tree, in which a project may lie at any depth."""
    return any(f"/{folder}" in f"/{path}" for folder in folders)


def work_mark(tree: Tree) -> str:
    """A fingerprint that a flow's papers do not move."""
    return tree.replace(files={p: file for p, file in tree.files.items() if not is_among(p, PAPERS)}).fingerprint[:16]


def work_first(paths: Iterable[str]) -> list[str]:
    """For showing: without the records, and with a flow's papers last."""
    return sorted((path for path in paths if not is_among(path, RECORDS)), key=lambda p: (is_among(p, PAPERS), p))


class Breach(Record):
    kind: str
    """immutable, consent, scope, task or tier."""
    reason: str


class Limits(Record):
    immutable: Globs
    consent: Globs
    roles: list[Json]
    """Each narrows the others."""
    task: Json | None = None
    """The `scope` and `globs` of a flow's present task. Only the guard sets it: a stop sees earlier tasks' work too."""

    @classmethod
    def of(cls, policy: Policy, event: Event | None, team: Sequence[Json] = ()) -> Limits:
        """With no event, those that hold for everybody. `team` is what `policy.team_roles` gives."""
        write = policy.write
        names = ["", *(name.lower() for name in (event.agent, event.role, *listed(ROLE)) if name)] if event else [""]
        roles = [write["roles"][name] for name in names if name in write.get("roles", ())]
        if event and (scope := listed(SCOPE)):
            compiled = packs.cached(
                "scope", [], lambda: {"globs": compile_globs(one for one in scope if one.strip("!\\"))}, also=scope
            )
            roles.append({"tier": "trusted", "scope": scope} | compiled)
        return cls(write.get("immutable", ()), write.get("consent", ()), [*roles, *team])

    def in_task(self, root: str) -> Limits:
        flow = flows.active(flows.sound(root))
        if not flow or not (scope := flow.scope):
            return self
        patterns = [*scope, f"/{flow.start['place']}"]
        compiled = packs.cached("task", [], lambda: {"globs": compile_globs(patterns)}, also=patterns)
        return self.replace(task={"scope": scope} | compiled)

    def has_tier(self, tier: str) -> bool:
        return any(role["tier"] == tier for role in self.roles)

    def breach(self, path: str) -> Breach | None:
        """For a path from the project's root."""
        if self.has_tier("audit"):
            return Breach("tier", "this agent may only read")
        if _is_in(path, self.immutable):
            return Breach("immutable", "it is immutable")
        for role in self.roles:
            if role["scope"] and not (_is_in(path, role["globs"]) or path.startswith(PAPERS)):
                whose = f"the paths of the role `{role['name']}`" if "name" in role else "this task's scope"
                return Breach("scope", f"it is outside {whose} ({', '.join(role['scope'])})")
        if self.task and not (_is_in(path, self.task["globs"]) or path.startswith(PAPERS)):
            return Breach("task", f"it is not among this task's files ({', '.join(self.task['scope'])})")
        return Breach("consent", "it needs the user's consent") if _is_in(path, self.consent) else None


def consented(ledger: Ledger) -> set[str]:
    """The paths of the calls that were stopped for consent and then ran: the person said yes."""
    pending: dict[str, set[str]] = {}
    paths: set[str] = set()
    for record in ledger.records():
        if record["kind"] == "verdict" and (record.get("asked") or not record.get("blocked")) and "call" in record:
            findings = record.get("findings", ())
            pending[record["call"]] = {path for one in findings if one["rule"] in LIFTED for path in one["keys"]}
            pending[record["call"]] |= {POLICY for one in findings if one["rule"] == "tamper"}
        elif record["kind"] == "result":
            paths |= pending.pop(record.get("call", ""), set())
    return paths


def _is_in(path: str, globs: Globs) -> bool:
    """Windows and macOS take any letter case for the same file."""
    return in_globs(path, globs if sys.platform == "linux" else [(f"(?i){regex}", kept) for regex, kept in globs])
