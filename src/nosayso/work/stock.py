"""The work that a session has not yet had accepted, and all else that the gate carries from one event to the next.

There is no stored base tree. The base is always the present tree without the agent's own changes, so whatever other
people do flows into it.
"""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.git import is_merging
from nosayso.kernel.lean import Json, Record, digest, to_json
from nosayso.kernel.policy import Policy
from nosayso.kernel.redact import redact
from nosayso.kernel.tree import Change, Tree, Workspace
from nosayso.work import WORK_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.ledger import Ledger
    from nosayso.kernel.session import Session

PROMPT_KEPT = 8000
WORDS_KEPT = 8
FOLLOW_UP = 25
"""A prompt shorter than this ("go on") adds to the last one."""


class Owned(Record):
    """The agent's change to one file."""

    before: str
    after: str
    actor: str = ""
    shared: bool = False


class Work(Record):
    seen: Tree
    own: dict[str, Owned]
    policy: Policy
    """The one that the work began under."""
    history: Json
    """The fields of a `History`."""
    blocks: dict[str, int]
    """How often each actor has been sent back since the last prompt."""
    first_head: str
    turn_head: str
    began: float
    theirs: dict[str, Sequence[str]]
    """Uncommitted changes that others made, before the session or during it: by path, the entry and that in HEAD.

    One that is stashed or moved away stays here, so that it is known again when it comes back.
    """
    prompt: str = ""
    asked: Sequence[str] = ()
    """The prompts since this work began, the latest last."""
    said: Sequence[str] = ()
    """The agent's closing messages since then. What it has owned up to once, it need not repeat."""
    touched: Sequence[str] = ()
    """Every path that changed during a turn of this session, whoever changed it."""
    accepted: Sequence[str] = ()
    """The paths of the agent's earlier work, which has passed."""
    judged: str = ""
    """The `signature` at the last stop that was judged."""
    told: Sequence[str] = ()
    """The keys of findings that have blocked or been reported. None blocks again."""
    open: str = ""
    """The last receipt, while it tells of a failure."""

    @property
    def signature(self) -> str:
        return digest(to_json(sorted((path, owned.after) for path, owned in self.own.items())))[:16]

    def changes(self, actor: str = "") -> list[Change]:
        """All of them, or one subagent's."""
        return [Change(path, own.before, own.after) for path, own in self.own.items() if actor in ("", own.actor)]

    @property
    def others_files(self) -> set[str]:
        """The paths whose uncommitted content is not the agent's alone."""
        entries = {entry for entry, _ in self.theirs.values() if entry}
        files = self.seen.files.items()
        return {p for p, file in files if file[0] in entries or (p in self.theirs and self.theirs[p][1] == file[1])}


def lock(ledger: Ledger) -> state.Lock:
    return state.Lock(os.path.join(ledger.folder, "work.lock"), wait=25)


def load(ledger: Ledger) -> Work | None:
    fields = state.load(os.path.join(ledger.folder, WORK_FILE))
    if not fields:
        return None
    own = {path: Owned(**owned) for path, owned in fields.pop("own").items()}
    return Work(Tree(**fields.pop("seen")), own, Policy(**fields.pop("policy")), **fields)


def save(ledger: Ledger, work: Work) -> None:
    state.save(os.path.join(ledger.folder, WORK_FILE), work.fields())


def take_stock(event: Event, session: Session) -> None:
    """Looks at the tree before the agent goes to work on it."""
    with lock(session.ledger):
        work = settle(event, session, Workspace(session.project))
        if event.human:
            prompt = _kept(f"{work.prompt}\n{event.text}" if len(event.text) < FOLLOW_UP else event.text)
            asked, said = ([*work.asked[-WORDS_KEPT:], prompt], work.said) if work.own else ([prompt], ())
            work = work.replace(prompt=prompt, asked=asked, said=said, turn_head=work.seen.head, blocks={})
        if not work.own or work.policy.problem or _person_ran_init(session, work):
            work = work.replace(policy=session.policy)
        save(session.ledger, work)
    if event.kind == "start":
        from nosayso.kernel.prune import prune_if_due

        prune_if_due(session.project)
    if os.path.exists(session.project.shared_state("scratch")):
        from nosayso.checks.scratch import sweep

        sweep(session.project.root)


def settle(event: Event, session: Session, workspace: Workspace, read_calls: bool = False) -> Work:
    """The work, brought up to the present tree. Hold the lock."""
    work = load(session.ledger)
    if work and is_merging(session.project):
        return work  # Whose these files are shows only once HEAD has moved.
    now = workspace.capture(work.seen if work else None)
    if work and work.seen.head not in ("", now.head) and not workspace.git.commit(work.seen.head):
        work = _begin(event, work.policy, workspace, now).replace(prompt=work.prompt)  # Git has pruned that commit.
    work = work or _begin(event, session.policy, workspace, now)
    changes = workspace.changes(work.seen, now)
    if changes or read_calls or now.head != work.seen.head:
        work = _take_in(session, workspace, work, now, changes)
    if event.kind == "stop":
        work = work.replace(touched=sorted({*work.touched, *(change.path for change in changes)}))
        if work.own and not event.actor:
            work = work.replace(said=[*work.said[-WORDS_KEPT:], _kept(event.text)])
    return work.replace(seen=now)


def _begin(event: Event, policy: Policy, workspace: Workspace, now: Tree) -> Work:
    theirs = {path: file[:2] for path, file in now.files.items()}
    work = Work(now, {}, policy, {}, {}, now.head, now.head, now.time, theirs)
    if event.kind != "stop":
        return work
    # Nobody saw what the session began with, so any uncommitted change may be its own.
    changes = workspace.changes(Tree(now.head, {}), now)
    own = {change.path: Owned(change.before, change.after, event.actor, shared=True) for change in changes}
    return work.replace(own=own, touched=sorted(own))


def _kept(text: str) -> str:
    return redact(text[: 2 * PROMPT_KEPT])[:PROMPT_KEPT]


def _take_in(session: Session, workspace: Workspace, work: Work, now: Tree, changes: list[Change]) -> Work:
    from nosayso.work.authorship import attribute
    from nosayso.work.calls import History, gather

    history = History(**work.history)
    records, offset = session.ledger.since(history.offset)
    history, calls = gather(session.project, history, records)
    own, touched = dict(work.own), set(work.touched)
    # A commit of part of somebody's edits leaves the rest theirs.
    theirs = {
        path for path in work.others_files if path in now.files and now.files[path][0] == work.seen.files[path][0]
    }
    for change, author in attribute(workspace, session.ledger, work.seen, now, changes, calls) if changes else ():
        earlier = own.pop(change.path, None)
        if not earlier and change.after == work.theirs.get(change.path, [None])[0]:
            author = None  # Their edits are back from a stash.
        if change.path in now.files and (not author or author.shared):
            theirs.add(change.path)
        if earlier and earlier.before != change.after:
            shared = earlier.shared or not author or author.shared
            own[change.path] = Owned(earlier.before, change.after, (author or earlier).actor, shared)
        elif author and not earlier:
            own[change.path] = Owned(change.before, change.after, author.actor, author.shared)
            touched.add(change.path)
    work = work.replace(theirs=work.theirs | {path: now.files[path][:2] for path in theirs})
    return work.replace(own=own, touched=sorted(touched), history=history.replace(offset=offset).fields())


def _person_ran_init(session: Session, work: Work) -> bool:
    """That is how a person changes the policy under work that is carried forward: between turns, and by hand."""
    config, trust = os.path.relpath(session.project.config, session.project.top or session.project.root), 0.0
    if os.path.exists(session.project.trust_file):
        trust = os.path.getmtime(session.project.trust_file)
    last_stop = os.path.getmtime(os.path.join(session.ledger.folder, WORK_FILE))
    return trust > last_stop and config.replace(os.sep, "/") not in work.own
