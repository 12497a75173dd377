"""All that the gate is asked to judge at once, at a stop or by `nosayso check`."""

from __future__ import annotations

import posixpath
from functools import cached_property
from itertools import product

from nosayso.kernel.errors import Problem
from nosayso.kernel.globs import in_globs
from nosayso.kernel.lean import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from nosayso.gate.claims import Claim, Reading
    from nosayso.gate.runs import AgentRun
    from nosayso.graph import Graph
    from nosayso.kernel.check import Check, Sandbox
    from nosayso.kernel.policy import Policy
    from nosayso.kernel.tree import Change, Tree, Workspace
    from nosayso.work.calls import History
    from nosayso.work.limits import Limits

MOST_READ, LARGEST_READ = 2000, 1 << 20
"""Changed files, and bytes of one."""
MOST_BYTES, BATCH = 32 << 20, 50
"""No more files are read once this much has been, which is looked at after each batch of them."""
SMALL = 64 << 10
"""Files up to this size go first, so that a heap of data cannot keep settings and code from being read."""
FOR_THE_GRAPH = 0.1
"""The share of the budget that reading the project may take."""


def is_full(contents: dict[str, bytes]) -> bool:
    return sum(map(len, contents.values())) > MOST_BYTES


class Agent(Record):
    """What is known of the agent whose turn it is."""

    prompt: str
    asked: Sequence[str]
    said: Sequence[str]
    """The prompts and the closing messages since the work began."""
    history: History
    runs: Sequence[AgentRun]
    changed_since: Callable[[AgentRun], Sequence[str] | None]
    """The paths that have changed since a run, if that can still be told."""
    touched: Sequence[str]
    accepted: Sequence[str]
    told: Sequence[str]
    unmended: Collection[str]
    """The keys of the failures that sessions have caused and left."""
    first_head: str
    turn_head: str
    sandbox: Callable[[], Sandbox | None]
    limits: Limits
    consented: Callable[[], set[str]]


class Turn(Record):
    workspace: Workspace
    policy: Policy
    tree: Tree
    changes: Sequence[Change]
    """What is being judged. The base is the tree without these."""
    message: str
    reading: Reading
    refusal: Callable[[Check], str]
    """Why we may not run a check; empty if we may."""
    shared: Sequence[str] = ()
    """The changed paths that somebody else may have had a hand in."""
    agent: Agent | None = None
    aside: Sequence[Change] = ()
    """What the working tree has beyond `tree`. The checks then run in a copy without it."""
    sandbox: Sandbox | None = None
    """Where the checks run, if there is no agent to ask."""

    @cached_property
    def contents(self) -> dict[str, bytes]:
        """By entry, both sides of each change that is small enough to read."""
        contents: dict[str, bytes] = {}
        batches = [self.changes[at : at + BATCH] for at in range(0, min(len(self.changes), MOST_READ), BATCH)]
        for largest, batch in product((SMALL, LARGEST_READ) if batches[1:] else (LARGEST_READ,), batches):
            if is_full(contents):
                break
            entries = {entry for change in batch for entry in (change.before, change.after)}
            contents.update(self.workspace.read(entries - contents.keys(), largest))
        return contents

    @cached_property
    def paths(self) -> list[str]:
        """Every file of the project, from its root."""
        return [local for local in map(self.local, self.workspace.paths()) if not local.startswith("../")]

    @cached_property
    def graph(self) -> Graph | None:
        """None until the project has been read within a stop's time. Each try goes on from the one before."""
        from nosayso.graph import Graph, survey

        try:
            return Graph(survey(self.workspace.project, seconds=self.policy.budget * FOR_THE_GRAPH))
        except (TimeoutError, Problem):
            return None

    def nearest_tests(self, changed: Sequence[str], folder: str = "", most: int | None = None) -> list[str]:
        from nosayso.graph import nearest_tests

        files = [file for file in self.paths if not folder or file.startswith(f"{folder}/")]
        return nearest_tests(self.graph, changed, files, most)

    def claims(self, *kinds: str) -> list[Claim]:
        return [claim for claim in self.reading.claims if claim.kind in kinds]

    def local(self, path: str) -> str:
        """A path of the tree, from the project's root, which in a monorepo may lie below the top."""
        prefix = self.workspace.project.root[len(self.workspace.top) :].replace("\\", "/").strip("/")
        return posixpath.relpath(f"/{path}", f"/{prefix}") if prefix else path

    def is_prose(self, path: str) -> bool:
        return in_globs(path, self.policy.prose)

    def concerns(self, check: Check, path: str) -> bool:
        """Whether a change to this path calls for the check."""
        local = self.local(path)
        if check.paths:
            return in_globs(local, self.policy.check_globs[check.name])
        inside = local.startswith(f"{check.dir}/") if check.dir else not local.startswith("../")
        return inside and not self.is_prose(path)
