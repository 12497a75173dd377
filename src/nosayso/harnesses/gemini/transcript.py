"""Gemini CLI's chats: JSON Lines in which a message is written again as it grows, or in older versions one object."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from nosayso.harnesses.dialect import is_feedback
from nosayso.harnesses.gemini import call_of, result_of, without_advice
from nosayso.harnesses.transcript import Reader, Recorded, Refuser, inclusive, text_of
from nosayso.harnesses.transcript_rows import document
from nosayso.kernel import state
from nosayso.kernel.lean import Json, digest, to_json

INJECTED = ("<session_context>", "I ran the following shell command:", "This is the Gemini CLI.", "System: ")
SUMMARISED = "Got it. Thanks for the additional context!"
OLD_FRAME = re.compile(r"(?s)\ACommand: .*?\nDirectory: [^\n]*\n(?=Output: )|\n[A-Z][\w ]+: \(none\)(?=\n|\Z)")
"""What older versions add to the result of a command."""
MCP_NAME = re.compile(r"(.+) \((.+) MCP Server\)")


class Transcript(Reader):
    agent, within = "gemini", ".gemini/tmp/*/chats"
    suffixes = (".jsonl", ".json")

    @staticmethod
    def homes() -> list[str]:
        return [os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")]

    @staticmethod
    def owns(head: bytes) -> bool:
        return b'"projectHash"' in head[:300]

    def rows(self) -> Iterator[Json]:
        is_document = state.peek(self.file, 16).strip().partition(b"\n")[0].strip() == b"{"
        if is_document or self.file.endswith(".json"):
            return document(self.file, self.place, "messages")
        return super().rows()

    def take(self, row: Json) -> None:
        self.at(row.get("timestamp") or row.get("startTime"))
        kind = row.get("type")
        if "projectHash" in row:
            self._begin(row)
        elif "$patch" in row or "$set" in row or "$rewindTo" in row:
            self.place.notes["copying"] = self.place.notes.get("copying") and "$patch" not in row
        elif self.place.notes.get("copying") and not row.get("tokens"):
            return  # The turns that a compaction keeps, under new ids.
        elif kind == "user":
            self._user(row)
        elif kind == "gemini":
            self._model(row)
        elif kind == "info" and row.get("content") == "Request cancelled.":
            self.interrupt()
        elif kind not in ("info", "warning", "error"):
            self.place.unknown += 1

    def _begin(self, head: Json) -> None:
        """A subagent's file is in a folder named for its session. Only the project's folder tells its root."""
        place, folder = self.place, os.path.dirname(self.file)
        place.session, place.notes["root"] = head["sessionId"], head["projectHash"]
        if head.get("kind") == "subagent":
            self.actor = place.actor = head["sessionId"]
            folder, parent = os.path.split(folder)
            place.session = parent if len(parent) == len(self.actor) else self.actor
        self.at(None, os.fsdecode(state.peek(os.path.join(os.path.dirname(folder), ".project_root"), 4096)).strip())

    def _user(self, row: Json) -> None:
        text, parts = (
            without_advice(text_of(row["content"])),
            row["content"] if isinstance(row["content"], list) else [],
        )
        if text and not text.startswith(INJECTED) and not self.is_repeat(row["id"]) and not self.actor:
            if is_feedback(text):
                self.send_back(text)
            self.prompt(text, not is_feedback(text), sum("inlineData" in part for part in parts))

    def _model(self, row: Json) -> None:
        text, calls = text_of(row.get("content")), row.get("toolCalls") or ()
        if tokens := row.get("tokens"):
            self.place.notes["copying"] = False
            given = tokens["input"] + (tokens.get("tool") or 0)
            made = tokens["output"] + (tokens.get("thoughts") or 0)
            self.spend(inclusive(row["id"], row.get("model", ""), given, made, 0, tokens.get("cached") or 0))
        if text == SUMMARISED and not tokens:
            self._compacted()
        elif not calls and not self.is_repeat(row["id"]) and not text.startswith("[The previous response was"):
            self.say(text)
        for call in calls:
            self._call(call)

    def _compacted(self) -> None:
        """What looked like a prompt just now was the summary."""
        if self.found and isinstance(last := self.found[-1], Recorded) and last.kind == "prompt":
            self.found.pop()
        self.place.notes["copying"] = True
        self.compact()

    def _call(self, call: Json) -> None:
        name, given, mcp = call["id"], call.get("args") or {}, MCP_NAME.fullmatch(call.get("displayName") or "")
        self._look_for_root(given.get("file_path") or given.get("absolute_path"))
        self.call(name, f"mcp__{mcp[2]}__{mcp[1]}" if mcp else call["name"], given, call_of)
        if call.get("status") not in ("success", "error", "cancelled"):
            return
        self.at(call.get("timestamp"))
        parts = [part for part in call.get("result") or () if isinstance(part, dict)]
        told: Json = next((part["functionResponse"]["response"] for part in parts if "functionResponse" in part), {})
        shown = without_advice(str(told.get("output") or told.get("error") or ""))
        result = result_of(self.answering(name), {"llmContent": OLD_FRAME.sub("", shown)})
        if call["status"] != "success":
            result = result.replace(status=1 if call["status"] == "error" else None)
        self.result(result, shown, to_json(parts).count('"inlineData":'), _refuser(str(told.get("error"))))
        if call["name"] == "complete_task":
            answer = given.get("result")
            self.say(" ".join(map(str, answer.values())) if isinstance(answer, dict) else str(answer or ""))

    def _look_for_root(self, path: object) -> None:
        """Older versions keep only a hash of it."""
        while not self.place.cwd and isinstance(path, str) and path != (path := os.path.dirname(path)):
            if digest(path) == self.place.notes.get("root"):
                self.at(None, path)


def _refuser(error: str) -> Refuser:
    if error.startswith("Tool execution blocked"):
        return "hook"
    return "person" if "User denied" in error or "User did not allow" in error else ""


READER = Transcript
