"""Asks git whether what a document names was once in the repository."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from posixpath import dirname

from nosayso.diff import files, language
from nosayso.graph import mentions
from nosayso.graph.resolvers.layout import folders_above, join
from nosayso.graph.store import Store
from nosayso.graph.surveys import Survey
from nosayso.kernel import state
from nosayso.kernel.tree import read_blobs

Named = tuple[str, str, str]
"""A document, `file` or `symbol`, and the name."""

STEPS = (0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)
"""The commits that are looked at, counted back from the last."""
MOST_KEPT = 20_000


def once_there(survey: Survey, named: Collection[Named]) -> set[Named]:
    """Those that were there at some commit at which the document named them."""
    git, project = survey.workspace.git, survey.workspace.project
    if not named or not (head := survey.history_from or git.commit("HEAD")):
        return set()
    shallow = state.read(os.path.join(project.repository, "shallow")) if project.top else None
    store = Store(project, "history", os.fsdecode(shallow or b""))  # A fetch may deepen the history of a commit.
    kept: dict[str, bool] = store.load("named")
    keys = {each: "\n".join((head, *each)) for each in named}
    if fresh := {each for each, key in keys.items() if key not in kept}:
        commits = git.text("rev-list", "--first-parent", f"--max-count={STEPS[-1] + 1}", head).split()
        found: set[Named] = set()
        past = Past(survey, store.load("defined"))
        for commit in dict.fromkeys(commits[min(step, len(commits) - 1)] for step in STEPS):
            found |= set(past.at(commit, fresh - found))
        if past.used:
            store.save("defined", past.used)
        kept |= {keys[each]: each in found for each in fresh}
        store.save("named", dict(list(kept.items())[-MOST_KEPT:]))
    return {each for each, key in keys.items() if kept[key]}


class Past:
    """Reads each version of a file once, whichever commits have it."""

    def __init__(self, survey: Survey, defined: dict[str, str]) -> None:
        self.survey, self.git = survey, survey.workspace.git
        self._named: dict[str, set[str]] = {}
        self._defined = defined
        """By blob, the names that it defines, with spaces between."""
        self.used: dict[str, str] = {}
        """Those of them that were needed."""

    def at(self, commit: str, wanted: Collection[Named]) -> Iterator[Named]:
        listing = self.git.fields(
            "ls-tree", "-r", "-z", f"{commit}:{self.survey.workspace.project.folder}", check=False
        )
        blobs = {path: about.rpartition(" ")[2] for about, _, path in (row.partition("\t") for row in listing)}
        documents = {blobs[path]: path for path, _, _ in wanted if path in blobs}
        for blob, text in self._texts(documents.keys() - self._named.keys()):
            self._named[blob] = {mention.text for mention in mentions.of(documents[blob], text)}
        wanted = [each for each in wanted if each[2] in self._named.get(blobs.get(each[0], ""), ())]
        folders = {path.rpartition("/")[0] for path in blobs} if wanted else set()
        places = blobs.keys() | {above for folder in folders for above in folders_above(f"{folder}/")}
        ends = "\0".join([*places, ""])

        def is_ending(name: str) -> bool:
            return f"/{name}\0" in ends or name in places

        symbols = self._symbols(blobs) if any(kind == "symbol" for _, kind, _ in wanted) else set()
        for path, kind, name in wanted:
            if kind == "symbol":
                *owners, last = re.split(r"\.|::|#", name)
                was_there = last in symbols and (not owners or owners[-1] in symbols or is_ending(owners[-1]))
            else:
                is_telling = "/" in name.rstrip("/") or bool(language.of(name))
                was_there = is_telling and (is_ending(join(name)) or join(dirname(path), name) in places)
            if was_there:
                yield path, kind, name

    def _symbols(self, blobs: dict[str, str]) -> set[str]:
        """A regex, since parsing years of history would take longer than all the rest. It also gives modules' names."""
        sources = {path: blob for path, blob in blobs.items() if _is_own_source(path)}
        definition = re.compile(files.pack()["documents"]["definition"])
        for blob, text in self._texts(set(sources.values()) - self._defined.keys()):
            self._defined[blob] = " ".join({found[found.lastindex or 0] for found in definition.finditer(f"\n{text}")})
        used = {blob: self._defined[blob] for blob in sources.values() if blob in self._defined}
        self.used |= used
        return {*(path.rpartition("/")[2].partition(".")[0] for path in sources), *" ".join(used.values()).split()}

    def _texts(self, blobs: Collection[str]) -> Iterator[tuple[str, str]]:
        return ((blob, files.text_of(data) or "") for blob, data in read_blobs(self.git, blobs, files.LARGEST))


@lru_cache(1 << 16)
def _is_own_source(path: str) -> bool:
    return bool(language.of(path)) and files.role(path) == "source" and not files.is_a("foreign", path)


def ignored(survey: Survey, named: Collection[tuple[str, str]]) -> set[tuple[str, str]]:
    """The documents and paths where the file is one that git ignores, such as what a build makes."""
    folder = survey.workspace.project.folder
    places = [(join(folder, start, name), (path, name)) for path, name in named for start in ("", dirname(path))]
    places = [(place, each) for place, each in places if place and not place.startswith(("..", ":"))]
    request = os.fsencode("".join(f"./{place}\0" for place, _ in places))
    answer = survey.workspace.git.run("check-ignore", "-z", "--stdin", stdin=request, check=False) if places else b""
    found = set(os.fsdecode(answer).split("\0"))
    return {each for place, each in places if f"./{place}" in found}
