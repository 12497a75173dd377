"""One list of a project's files and one reading of each, for the working tree or for a commit."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeVar

from nosayso.diff import whole
from nosayso.graph import listing
from nosayso.graph.cache import Readings
from nosayso.graph.reading import Reading
from nosayso.graph.store import Store, key_of
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.kernel.rule import Rule
from nosayso.kernel.tree import Workspace, read_blobs

Plain = TypeVar("Plain")
"""What `marshal` can write."""
LARGEST_LOCK = 50 << 20


class Survey:
    """Nothing is listed or read until it is needed, and what `once` and `each` work out is kept for later runs."""

    def __init__(self, workspace: Workspace, commit: str = "", rules: Sequence[Rule] = ()) -> None:
        self.workspace, self.commit, self._rules = workspace, commit, rules
        """`commit` is empty for the working tree."""
        self.history_from = commit
        """The commit from which the past is sampled. Empty for HEAD."""
        self._store = Store(workspace.project, "judged" if rules else "outlined", rules)
        self.is_sure = True
        """Nothing more is kept once this is false, as when a file turns out to be other than it was listed."""

    @cached_property
    def listed(self) -> dict[str, str]:
        """Every file that git does not ignore, by its path from the project's root, in order. See `listing`."""
        return listing.committed(self.workspace, self.commit) if self.commit else listing.present(self.workspace)

    @cached_property
    def key(self) -> str:
        """A name for the content of all the files."""
        return self.commit or key_of(self.listed)

    @cached_property
    def paths_key(self) -> str:
        return key_of(list(self.listed))

    @cached_property
    def files(self) -> dict[str, Reading]:
        return self.read()

    def read(self, deadline: float | None = None) -> dict[str, Reading]:
        readings = Readings(self.workspace, self._store, self._rules, in_git=bool(self.commit))
        self.files = readings.of(self.listed, deadline)
        self.is_sure &= not readings.unkept
        return self.files

    def once(self, name: str, work: Callable[[], Plain], given: object) -> Plain:
        """`given` is all that the work depends on. For the content of the files, that is `key`."""
        answer: Plain | None = self._store.recall(name, given)
        if answer is None:
            answer = work()
            if self.is_sure:
                self._store.keep(name, given, answer)
        return answer

    def each(self, name: str, work: Callable[[Reading], Plain], given: object = None) -> dict[str, Plain]:
        """By path, without what is empty. `given` is all that the work depends on, besides the one file."""
        kept, key = self._store.load(name), key_of(given)
        listed, values = (kept["listed"], kept["values"]) if kept.get("given") == key else ({}, {})
        changed = [path for path, content in self.listed.items() if listed.get(path) != content]
        values |= {path: work(self.files[path]) for path in changed}
        values = {path: value for path in self.listed if (value := values.get(path))}
        if changed and self.is_sure:
            self._store.save(name, {"given": key, "listed": self.listed, "values": values})
        return values

    def data(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Of those that are the project's own files. A lock file may be larger than any that is parsed."""
        names = {path: self.listed[path] for path in paths if not self.listed.get(path, " ").startswith(" ")}
        if self.commit:
            blobs = {path: name.partition(" ")[0] for path, name in names.items()}
            stored = dict(read_blobs(self.workspace.git, set(blobs.values()), LARGEST_LOCK))
            self.is_sure &= stored.keys() == set(blobs.values())
            return {path: stored.get(blob, b"") for path, blob in blobs.items()}
        found = {path: state.peek(os.path.join(self.workspace.project.root, path), LARGEST_LOCK) for path in names}
        self.is_sure &= all(" " in name or name == listing.content_id(found[path]) for path, name in names.items())
        return found

    @cached_property
    def skipped(self) -> dict[str, str]:
        """Each with the reason."""
        return self.each("skipped", lambda file: file.skipped)

    @cached_property
    def vices(self) -> list[Json]:
        """The values of facts on `code`, which are those of `diff.records.Hit`, in order of place."""
        defined = self.each("functions", lambda file: [s.name for s in file.contents.symbols if s.kind == "function"])
        faulty = self.each("faulty", lambda file: {hit.symbol for hit in file.contents.hits})
        functions = Counter(chain.from_iterable(defined.values()))

        def found(file: Reading) -> list[Json]:
            hits = file.contents.hits if file.path in faulty else ()
            return [dict(fact.values) for fact in whole.facts(hits, self._rules, functions)] if hits else []

        overridden = sorted(name for name in set[str]().union(*faulty.values()) if functions[name] > 1)
        return list(chain.from_iterable(self.each("vices", found, overridden).values()))


def survey(project: Project, revision: str = "", seconds: float | None = None) -> Survey:
    """No vices are looked for, which is quicker.

    With `seconds`, all is read at once. After that time it gives up with a `TimeoutError`, and the next goes on.
    """
    began, workspace = time.monotonic(), Workspace(project)
    commit = workspace.git.commit(revision) if revision else ""
    if revision and not commit:
        raise Problem(f"`{revision}` is not a commit of this repository. Fetch it, or name another.")
    found = Survey(workspace, commit)
    if seconds is not None:
        found.read(began + seconds)
    return found
