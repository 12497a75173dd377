"""OpenCode's sessions: in its SQLite database, each named `FILE#ID` here, or as `opencode export` prints one."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from urllib.parse import quote

from nosayso.harnesses.dialect import is_feedback
from nosayso.harnesses.opencode import call_of, result_of
from nosayso.harnesses.transcript import Reader, Refuser, Request, Stamp
from nosayso.harnesses.transcript_rows import decoded, document
from nosayso.kernel.lean import Json

STAMPS = "select session_id, count(*), max(time_updated) from message group by session_id"
ANCESTORS = """
with recursive line (id, parent) as (
    select id, parent_id from session where id = ? union select session.id, parent_id from session, line
    where session.id = line.parent
) select id from line where parent is null
"""
IN_DATABASE = re.compile(r"(?s)(.*)#(ses_\w+)")


class Transcript(Reader):
    agent, within = "opencode", "opencode*.db"
    suffixes = (".db", ".json")

    @staticmethod
    def homes() -> list[str]:
        folder = os.path.join(os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "opencode")
        return [os.path.join(folder, os.environ.get("OPENCODE_DB", ""))]

    @staticmethod
    def owns(head: bytes) -> bool:
        return head.startswith(b"SQLite format 3") or bool(re.match(rb'\W*"info"\W*"id"\W*ses_', head))

    @classmethod
    def transcripts(cls, file: str, stamp: Stamp) -> list[tuple[str, Stamp]]:
        if file.endswith(".json"):
            return [(file, stamp)]
        try:
            with closing(_connect(file)) as database:
                return [(f"{file}#{name}", (count, time, 0)) for name, count, time in database.execute(STAMPS)]
        except sqlite3.Error:  # It is some other program's.
            return []

    def rows(self) -> Iterator[Json]:
        if not (named := IN_DATABASE.fullmatch(self.file)):
            yield from document(self.file, self.place, "messages")
            return
        try:
            with closing(_connect(named[1])) as database:
                yield from self._messages(database, named[2])
        except sqlite3.Error:
            self.place.damaged += 1

    def _messages(self, database: sqlite3.Connection, session: str) -> Iterator[Json]:
        (root,) = database.execute(ANCESTORS, [session]).fetchone() or [session]
        for (folder,) in database.execute("select directory from session where id = ?", [session]):
            yield {"info": {"id": session, "parentID": root != session and root, "directory": folder}}
        messages = "select id, cast(data as blob) from message where session_id = ? order by time_created, id"
        for name, data in database.execute(messages, [session]):
            texts = database.execute("select cast(data as blob) from part where message_id = ? order by id", [name])
            info, *parts = [decoded(text) for (text,) in ((data,), *texts)]
            self.place.line += 1
            self.place.damaged += [info, *parts].count(None)
            if info:
                yield {"info": info | {"id": name}, "parts": list(filter(None, parts))}

    def take(self, row: Json) -> None:
        info, place = row["info"], self.place
        if "parts" not in row:
            place.session = info.get("parentID") or info["id"]
            self.actor = place.actor = info["id"] if info.get("parentID") else ""
            self.at(None, info.get("directory"))
            return
        self.at(info["time"]["created"], (info.get("path") or {}).get("cwd"))
        self.roles[self.actor] = info.get("agent", "") if self.actor else ""
        if info["role"] == "user":
            self._user(row["parts"])
        elif info["role"] == "assistant":
            self._assistant(info, row["parts"])
        else:
            place.unknown += 1

    def _user(self, parts: list[Json]) -> None:
        if any(part["type"] == "compaction" for part in parts):
            self.stop()
            self.compact()
            return
        texts = [part for part in parts if part["type"] == "text"]
        typed = "\n".join(part["text"] for part in texts if not part.get("synthetic"))
        text = typed or "\n".join(part["text"] for part in texts)
        if is_feedback(text):
            self.send_back(text)
        else:
            self.prompt(text, bool(typed), _images(parts))

    def _assistant(self, info: Json, parts: list[Json]) -> None:
        if tokens := info.get("tokens"):
            made, cache = tokens["output"] + tokens.get("reasoning", 0), tokens["cache"]
            # A fork copies messages under new ids, but with their times.
            name = f"{info['time']['created']} {info.get('modelID')} {tokens['input']} {made}"
            self.spend(Request(name, info.get("modelID", ""), tokens["input"], made, cache["write"], cache["read"]))
        calls = [part for part in parts if part["type"] == "tool"]
        for call in calls:
            self._call(call)
        self.at(info["time"].get("completed"))
        if (info.get("error") or {}).get("name") == "MessageAbortedError":
            self.interrupt()
        elif not (calls or info.get("summary") or info.get("error")) and info.get("finish"):
            self.say("\n".join(part["text"] for part in parts if part["type"] == "text"))

    def _call(self, part: Json) -> None:
        name, told = part["callID"], part["state"]
        times = told.get("time") or {}
        self.at(times.get("start"))
        self.call(name, part["tool"], told.get("input") or {}, call_of)
        self.at(times.get("end"))
        if told["status"] == "completed":
            response = {"output": told["output"], "exit": (told.get("metadata") or {}).get("exit")}
            self.result(result_of(self.answering(name), response), told["output"], _images(told.get("attachments")))
        elif told["status"] == "error":
            error = told["error"]  # A plugin's refusal looks like any error, so only our own can be told.
            refused: Refuser = "hook" if error.startswith("nosayso:") else ""
            refused = "person" if error.startswith("The user rejected permission") else refused
            status = None if error == "Tool execution aborted" else 1
            self.result(self.answering(name).replace(status=status), error, refused=refused)


def _connect(file: str) -> sqlite3.Connection:
    """Even a reader would make the files of a write-ahead log, if OpenCode has none open."""
    mode = "mode=ro" if os.path.exists(f"{file}-wal") else "immutable=1"
    path = os.path.abspath(file).replace(os.sep, "/").removeprefix("/")  # `as_uri` would make a host of a share.
    return sqlite3.connect(f"file:///{quote(os.fsencode(path), safe='/:')}?{mode}", uri=True)


def _images(parts: list[Json] | None) -> int:
    return sum(str(part.get("mime")).startswith("image/") for part in parts or ())


READER = Transcript
