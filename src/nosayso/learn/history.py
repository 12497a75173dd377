"""The sessions on this machine, from any agent, as the events that live hooks would have been told."""

from __future__ import annotations

import heapq
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from nosayso.harnesses import prices
from nosayso.harnesses.transcript import Recorded, Request, readers
from nosayso.harnesses.transcript_rows import Place
from nosayso.kernel.lean import digest, to_json
from nosayso.kernel.project import Project
from nosayso.learn import index
from nosayso.learn.index.projects import belonging


@dataclass(frozen=True)
class Past:
    """One session, with its subagents. It is cheap to hold and to pickle: the files are read by `events`."""

    agent: str
    id: str
    cwd: str
    files: tuple[str, ...]
    start: float
    end: float
    inherited: tuple[int, ...] = ()
    """For each file, how many of its lines are a copy of an earlier transcript."""
    skipped: int = 0
    """Rows that are damaged, torn, too long or of an unknown type."""

    def events(self) -> list[Recorded]:
        """In order, each with its turn, its place in the transcript, and the tokens and dollars spent until then."""
        return list(self.stream())

    def stream(self) -> Iterator[Recorded]:
        copied = dict(zip(self.files, self.inherited, strict=False))
        streams = [self._read(file, copied.get(file, 0)) for file in self.files]
        start = Recorded(
            kind="start",
            agent=self.agent,
            session=self.id,
            time=self.start,
            cwd=self.cwd,
            transcript=self.files[0],
            line=1,
        )
        return _counted(self.id, chain([start], heapq.merge(*streams, key=lambda item: item.time)))

    def stamp(self) -> str:
        """Differs when the session has gone on. Some agents keep their sessions in a database, and not in files."""
        sizes = [os.path.getsize(file) for file in self.files if os.path.isfile(file)]
        return digest(to_json([self.files, sizes, self.end, self.inherited]))[:16]

    def needs(self) -> list[str]:
        """The paths that it is read from. A session in a database is named FILE#ID."""
        return [self.cwd, *(file if os.path.exists(file) else file.rpartition("#")[0] for file in self.files)]

    def _read(self, file: str, inherited: int) -> Iterator[Recorded | Request]:
        """A result goes with its call, which may be among the copied rows or in a damaged one."""
        calls = set()
        with suppress(OSError):  # Agents delete their old sessions.
            for item in readers()[self.agent](file, Place()).read():
                if item.line <= inherited:
                    continue
                if isinstance(item, Recorded) and item.kind == "call":
                    calls.add(item.call)
                if isinstance(item, Request) or item.kind != "result" or item.call in calls:
                    yield item


def citation(agent: str, session: str, turn: int) -> str:
    """Codex's and OpenCode's ids begin with the time, so it takes more of them to tell two apart."""
    return f"{agent} {session[: 13 if agent in ('codex', 'opencode') else 8]}, turn {turn}"


def sessions(project: Project | None = None, since: float = 0.0, paths: Sequence[str] = ()) -> list[Past]:
    """The oldest first. `paths` names files or folders to read in place of the agents' usual homes."""
    query = """select agent, session, path, cwd, start, end, inherited, damaged + unknown + oversized + torn
        from files where start > 0 order by actor != '', start, end, path"""
    grouped: dict[tuple[str, str], list[tuple[bytes, str, float, float, int, int]]] = {}
    with index.opened(paths) as database:
        for agent, session, *file in database.execute(query):
            grouped.setdefault((agent, session), []).append(tuple(file))
    found, belongs = [], belonging(project)
    for (agent, session), rows in grouped.items():
        files, folders, starts, ends, inherited, skipped = zip(*rows, strict=True)
        if max(ends) >= since and belongs(folders[0]):
            names = tuple(map(os.fsdecode, files))
            found.append(Past(agent, session, folders[0], names, min(starts), max(ends), inherited, sum(skipped)))
    return sorted(found, key=lambda past: (past.start, past.id))


def _counted(session: str, items: Iterable[Recorded | Request]) -> Iterator[Recorded]:
    price_list, billed = prices.load(), dict[tuple[str, str], tuple[int, float]]()
    turn, tokens, cost, contexts = 0, 0, 0.0, dict[str, int]()
    for item in items:
        if isinstance(item, Recorded):
            turn += item.kind == "prompt" and item.human
            if item.kind == "compact":
                contexts[item.actor] = 0
            yield item.replace(
                session=session, turn=turn, tokens=tokens, cost=cost, context=contexts.get(item.actor, 0)
            )
        elif item.total > (before := billed.get((item.message, item.attempt), (0, 0.0)))[0]:
            now = billed[item.message, item.attempt] = item.total, price_list.of_request(item)
            tokens, cost, contexts[item.actor] = tokens + now[0] - before[0], cost + now[1] - before[1], item.context
