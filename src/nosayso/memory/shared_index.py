"""An index that a team shares, so that a search reaches the lessons of projects that are not on this machine.

A project's registry only names the server. Nothing is sent to it until somebody connects this repository to it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

from nosayso.kernel import project as projects
from nosayso.kernel import secrets, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json, Record, digest, to_json
from nosayso.kernel.phrases import is_portable
from nosayso.kernel.project import Project
from nosayso.kernel.removal import remove
from nosayso.memory import outbox, registry
from nosayso.memory.bundle import Bundle
from nosayso.memory.entry import Entry
from nosayso.memory.registry import Source
from nosayso.memory.team import is_for_others
from nosayso.memory.terms import related, terms

MOST_TERMS, CANDIDATES = 32, 60


class Delivery(Record):
    url: str
    delivered: int = 0
    waiting: int = 0
    skipped: tuple[str, ...] = ()
    cause: str = ""
    """Why some are waiting."""


class SharedIndex:
    def __init__(self, project: Project) -> None:
        self.project, self.table = project, registry.load(project)["index"]
        self.url: str = self.table.get("url", "")
        self.folder = state.data_folder("indexes", digest(to_json([project.repository, self.table]))[:16])
        self._login = os.path.join(self.folder, "login.json")
        self.last_answers = Source(registry.SHARED_INDEX, "team", os.path.join(self.folder, "answers"))

    @property
    def is_connected(self) -> bool:
        return os.path.exists(self._login)

    def connect(self, user: str, password: str) -> None:
        """A user is defined for the server, for a namespace or for a database, and must sign in at that level."""
        from nosayso.memory.surreal import Unreachable, connected

        refusals = []
        for scope in ((), ("namespace",), ("namespace", "database")):
            login = {"username": user, "password": password} | {key: self.table[key] for key in scope}
            try:
                with connected(self.table, login):
                    state.write(state.data_folder("indexes", ".gitignore"), b"*\n")
                    return state.save(self._login, login)
            except Unreachable as error:
                refusals.append(str(error).rstrip("."))
        raise Problem(f"could not sign in: {refusals[0]}. Check the server, the user and the password.")

    def disconnect(self) -> None:
        remove(self.folder)

    def push(self, dry_run: bool = False) -> Delivery:
        """Queues what has changed, and sends all that waits. A server that has lost its data is filled again."""
        from nosayso.memory.surreal import Unreachable, connected

        skipped, delivered, cause = list[str](), 0, ""
        with outbox.opened(os.path.join(self.folder, "outbox-1.sqlite")) as box:
            writes = [write for one in self._bundles().items() for write in _changes(*one, box, skipped)]
            if dry_run:
                return Delivery(self.url, 0, box.waiting() + len(writes), tuple(skipped))
            box.put(writes)
            try:
                with connected(self.table, state.load(self._login)) as server:
                    box.delivered_up_to(server.received(box.sender))
                    while batch := box.next_batch():
                        server.write(box.sender, batch)
                        box.delivered_up_to(batch[-1]["number"])
                        delivered += len(batch)
            except Unreachable as error:
                cause = str(error)
            return Delivery(self.url, delivered, box.waiting(), tuple(skipped), cause)

    @contextmanager
    def answers(self, question: str) -> Iterator[Source]:
        """The server's best answers as a bundle, to be ranked like any other. They stay until the next search."""
        with ExitStack() as held:
            source = self.last_answers
            try:
                held.enter_context(state.Lock(f"{source.folder}.lock"))
            except OSError:  # An agent's sandbox may forbid it.
                source = source.replace(folder=held.enter_context(TemporaryDirectory(prefix="nosayso-")))
            self._fetch(question, source.folder)
            yield source

    def _fetch(self, question: str, folder: str) -> None:
        from nosayso.memory.surreal import connected

        asked = terms(question)
        synonyms = [other for term in asked for other in related(term, "alike")]
        wanted = list(dict.fromkeys(asked + synonyms))[:MOST_TERMS]
        remove(folder)
        with connected(self.table, state.load(self._login)) as server:
            rows = server.search(wanted, CANDIDATES) if wanted else []
        own = {label: Bundle(source.folder) for label, source in self._bundles().items()}
        for row in rows:
            label, name = str(row["bundle"]), str(row["name"])
            if not is_portable(f"{label}/{name}.md"):  # Anybody who can write to the server may have put in any name.
                continue
            with suppress(Problem, OSError):
                if not (label in own and os.path.exists(own[label].file(name))):
                    state.write(Bundle(folder).file(f"{label}/{name}"), str(row["text"]).encode(errors="replace"))

    def _bundles(self) -> dict[str, Source]:
        """By a label that is the same on each member's machine. No personal bundle is among them."""
        origin = Git(self.project).text("config", "remote.origin.url") if self.project.top else ""
        home = "-".join(filter(None, [_label(origin or self.project.top or self.project.root), self.project.folder]))
        labels = {}
        for source in registry.checked(self.project):
            inner = os.path.relpath(source.folder, source.checkout or self.project.root).replace(os.sep, "/")
            place = "" if inner in (".", ".nosayso/memory") else inner
            if source.tier != "personal" and os.path.isdir(source.folder):
                label = " ".join([_label(source.url) if source.url else home, source.branch, place])
                labels["-".join(re.findall(r"\w+", label.lower()))] = source
        return labels


def _label(address: str) -> str:
    """Owner and name, however a repository is reached."""
    parts = re.split(r"[/\\:]+", address.rstrip("/").removesuffix(".git"))
    return parts[-1] if os.path.isabs(address) else " ".join(part.rpartition("@")[2] for part in parts[-2:])


def _changes(label: str, source: Source, box: outbox.Outbox, skipped: list[str]) -> Iterator[Json]:
    """An entry that is gone, or is no longer for others, is withdrawn by a write with no text."""
    queued, version, entries = box.texts(label), _version(source.folder), dict[str, Entry]()
    for entry in filter(is_for_others, Bundle(source.folder).entries(skipped)):
        if entry.document.text != queued.get(entry.id) and (found := secrets.find(entry.document.text)):
            skipped.append(f"{entry.document.file}, line {found[0].line}: this holds a secret ({found[0].kind}).")
        else:
            entries[entry.id] = entry
    for name in sorted(entries.keys() | queued.keys()):
        text = entries[name].document.text if name in entries else ""
        if text != queued.get(name):
            words = _terms(entries[name]) if text else ""
            yield {"bundle": label, "name": name, "text": text, "terms": words, "version": version}


def _terms(entry: Entry) -> str:
    said = " ".join([entry.title, entry.description, *entry.tags, entry.body[:50_000]])
    return "" if entry.status == "deprecated" else " ".join(terms(said))


def _version(folder: str) -> int:
    """The time of the bundle's last commit, so that a member whose checkout is old overwrites nothing newer."""
    home = projects.find(folder)
    return int(Git(home).text("-C", folder, "log", "-1", "--format=%ct", "--", ".") or 0) if home.top else 0
