"""What the resolvers share while they go through the effects of one call."""

from __future__ import annotations

import os

from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.redact import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.guard.effect import Effect
    from nosayso.guard.owners import Owners
    from nosayso.guard.repository import Repository
    from nosayso.kernel.event import Event
    from nosayso.kernel.rule import Fact
    from nosayso.kernel.session import Session

LOSSES = ("uncommitted", "untracked", "ignored", "stash", "commits")
"""The kinds of harm that a snapshot or the reflog can take back."""


def call_named(event: Event, command: str, via: str = "") -> str:
    """The subject of a stop. A command that was translated, or has an unknown part, is given as it was typed."""
    if event.action != "shell" and command in ("", event.tool):
        return f"This `{event.tool}` call"
    if event.action == "shell" and (event.dialect not in ("", "posix") or "⟦" in command + via):
        command, via = event.text, ""
    call = f"`{one_line(redact(command[:5000]), 100)}`"
    return f"{call}, in `{one_line(redact(via), 50)}`," if via else call


class Scene:
    def __init__(self, event: Event, session: Session) -> None:
        self.event, self.session = event, session
        self.top = session.project.top or session.project.root
        self.facts: list[Fact] = []
        self.threatened: list[str] | None = None
        self.copied: set[str] = set()
        """The paths that the call has saved a copy of so far."""
        self.moved: set[str] = set()
        self.origins: dict[str, tuple[str, ...]] = {}
        """Where the files that it has copied or moved came from."""
        self.unread: list[Effect] = []
        self._repositories: dict[str, Repository] = {}
        self._owners: Owners | None = None

    @property
    def owners(self) -> Owners:
        from nosayso.guard.owners import Owners

        self._owners = self._owners or Owners(self.event, self.session)
        return self._owners

    @property
    def questions(self) -> int:
        """How many have been put to git."""
        return sum(len(repository.answers) for repository in self._repositories.values())

    def repository(self, folder: str) -> Repository | None:
        """The one that a folder is in. None where there is none, or it is a throwaway in the temp folder."""
        from nosayso.guard.effect import within
        from nosayso.guard.places import is_scratch
        from nosayso.guard.repository import Repository
        from nosayso.kernel.project import find

        project, ours = find(folder), self.session.project
        if within(os.path.realpath(folder), self.top) and project.top == ours.top:
            project = ours
        elif not project.top or not (
            within(project.top, self.top) or project.repository == ours.repository or not is_scratch(project.top)
        ):
            return None
        if project.top not in self._repositories:
            self._repositories[project.top] = Repository(project)
        return self._repositories[project.top]

    def before_moves(self, paths: Iterable[str]) -> list[str]:
        """Where the files are now that the call will have moved to these paths. One that it has moved away is safe."""
        origins = [(path, self.origins.get(path, ("",))[0]) for path in paths if path not in self.moved]
        return [origin if origin in self.moved else path for path, origin in origins]

    def threaten(self, paths: Iterable[str] = ()) -> None:
        """Asks for a snapshot of the tree, and of these paths too."""
        self.threatened = [*(self.threatened or ()), *paths]

    def leave_unread(self, effect: Effect, what: str) -> None:
        """What is past a limit gets a snapshot, and the person is told."""
        self.unread.append(effect.replace(what=what))
        self.threaten()

    def harm(
        self,
        effect: Effect,
        kind: str,
        what: str,
        safer: str = "",
        paths: Sequence[str] = (),
        names: Sequence[str] = (),
    ) -> None:
        """States a fact. A person who asks for the loss would call it by the `names`, or by those of the paths."""
        from nosayso.guard.asking import is_asked
        from nosayso.kernel.rule import Fact

        values = {
            "kind": kind,
            "call": call_named(self.event, effect.command, effect.via),
            "what": one_line(redact(what), 300),
            "safer": safer or "That is for a person to decide.",
            "paths": list(paths[:100]),
            "asked": kind in LOSSES and is_asked(self.owners.prompt, effect, kind, paths, names),
            "recoverable": kind in LOSSES,
            "subagent": bool(self.event.actor),
        }
        if not any(fact.values["what"] == values["what"] for fact in self.facts):
            self.facts.append(Fact("harm", values))

    def listed(self, paths: Sequence[str]) -> str:
        """`src/cart.py and 2 more files`"""
        from nosayso.guard.places import shown

        first = [shown(path, self.session.project.root) for path in paths[:2]]
        return f"{first[0]} and {plural(len(paths) - 1, 'more file')}" if len(paths) > 2 else " and ".join(first)
