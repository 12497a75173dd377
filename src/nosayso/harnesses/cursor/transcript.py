"""Cursor's agent transcripts, from public samples. None of this has been run with Cursor.

They hold prompts, messages and calls, but no results and no tokens. Only a prompt may have a time.
"""

from __future__ import annotations

import os
import re
from datetime import datetime, timedelta, timezone

from nosayso.harnesses.cursor import call_of
from nosayso.harnesses.dialect import is_feedback
from nosayso.harnesses.transcript import Reader, text_of
from nosayso.harnesses.transcript_rows import Place
from nosayso.kernel.lean import Json

QUERY = re.compile(r"(?s)<user_query>(.*)</user_query>")
TIME = re.compile(r"<timestamp>\w+, (\w+ \d+, \d+, \d+:\d+ [AP]M) \(UTC(?:([-+])(\d+)(?::(\d+))?)?\)</timestamp>")
FOLDER = "agent-transcripts"


class Transcript(Reader):
    agent, within = "cursor", f"projects/*/{FOLDER}"

    @staticmethod
    def homes() -> list[str]:
        return [os.environ.get("CURSOR_DATA_DIR") or os.path.expanduser("~/.cursor")]

    @staticmethod
    def owns(head: bytes) -> bool:
        return bool(re.match(rb'\W*role"\s*:\s*"\w+"\s*,\s*"message"', head))

    def __init__(self, file: str, place: Place) -> None:
        folder, name = os.path.split(file.removesuffix(".jsonl"))
        if os.path.basename(folder) == "subagents":
            place.actor, name = name, os.path.basename(os.path.dirname(folder))
        place.session = name
        super().__init__(file, place)
        project, found, _ = file.rpartition(f"{os.sep}{FOLDER}{os.sep}")
        if found and not place.cwd:
            self.at(None, _unslugged(os.path.basename(project)))

    def take(self, row: Json) -> None:
        role, content = row.get("role"), (row.get("message") or {}).get("content")
        if role == "user" and (when := TIME.search(text_of(content))):
            self.at(_moment(*when.groups()).isoformat())
        elif not self.time:
            self.at(os.path.getmtime(self.file) * 1000)
        if role == "user":
            if query := QUERY.search(text_of(content)):
                self._prompt(query[1].strip())
        elif role == "assistant":
            self.say(text_of(content).replace("[REDACTED]", ""))  # It stands for the model's reasoning.
            for number, part in enumerate(content if isinstance(content, list) else ()):
                if part["type"] == "tool_use":
                    self.call(part.get("id") or f"{self.place.line}.{number}", part["name"], part["input"], call_of)
        elif row.get("type") != "turn_ended":
            self.place.unknown += 1
        elif row.get("status") == "aborted":
            self.interrupt()
        else:
            self.stop()

    def _prompt(self, text: str) -> None:
        if is_feedback(text):
            self.send_back(text)
        self.prompt(text, not is_feedback(text))


def _moment(text: str, sign: str | None, hours: str | None, minutes: str | None) -> datetime:
    ahead = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return datetime.strptime(text, "%b %d, %Y, %I:%M %p").replace(tzinfo=timezone(-ahead if sign == "-" else ahead))


def _unslugged(slug: str, folder: str = "") -> str:
    """The project's folder is named for its path, with a dash for all but letters and digits. The disk tells which."""
    if not folder:
        return _unslugged(slug[2:], f"{slug[0]}:\\") if os.name == "nt" else _unslugged(slug, "/")
    for name in os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else ():
        word, path = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-"), os.path.join(folder, name)
        if word == slug:
            return path
        if word and slug.startswith(f"{word}-") and (found := _unslugged(slug[len(word) + 1 :], path)):
            return found
    return ""


READER = Transcript
