"""Copilot CLI's events.jsonl, which also holds the session's subagents."""

from __future__ import annotations

import os
import re

from nosayso.harnesses.copilot import call_of, input_of, result_of
from nosayso.harnesses.dialect import is_feedback
from nosayso.harnesses.transcript import Reader, Refuser, Request, inclusive
from nosayso.harnesses.transcript_rows import Place
from nosayso.kernel.lean import Json

FAMILIES = ("session", "assistant", "user", "tool", "hook", "subagent", "permission", "model", "system", "skill")


class Transcript(Reader):
    agent, within = "copilot", "session-state/*/events.jsonl"

    @staticmethod
    def homes() -> list[str]:
        return [os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")]

    @staticmethod
    def owns(head: bytes) -> bool:
        return bool(re.search(rb'"type"\s*:\s*"(session\.start|user\.message)"', head))

    def __init__(self, file: str, place: Place) -> None:
        super().__init__(file, place)
        self.feedback: str | None = None

    def take(self, row: Json) -> None:
        kind, data = row["type"], row.get("data") or {}
        if self.is_repeat(row.get("id")):
            return
        self.actor = row.get("agentId") or ""
        self.at(row.get("timestamp"))
        if kind.startswith("session."):
            self._session(kind.removeprefix("session."), data)
        elif kind.startswith(("tool.", "permission.")):
            self._tool(kind, data)
        else:
            self._turn(kind, data)

    def _turn(self, kind: str, data: Json) -> None:
        if kind == "user.message":
            text = data["content"]
            is_own = data.get("source") not in (None, "user") or text.lstrip().startswith("<system_notification>")
            self.prompt(text, not (is_own or text == self.feedback or is_feedback(text)))
        elif kind == "assistant.message" and not data.get("toolRequests"):
            self.say(data.get("content") or "")
        elif kind == "subagent.started":
            self.roles[self.actor] = data.get("agentType") or data.get("agentName") or ""
        elif kind == "subagent.completed":
            self.stop()
        elif kind == "hook.end" and data.get("hookType") == "agentStop":
            if (answer := data.get("output") or {}).get("decision") == "block":
                self.feedback = answer.get("reason") or ""
                self.send_back(self.feedback or "")
        elif kind == "abort":
            self.interrupt()
        elif kind.partition(".")[0] not in FAMILIES:
            self.place.unknown += 1

    def _session(self, kind: str, data: Json) -> None:
        place = self.place
        if kind in ("start", "resume", "context_changed"):
            place.session = data.get("sessionId") or place.session
            self.at(None, (data.get("context") or data).get("cwd"))
        elif kind == "usage_record":
            usage = data["usage"]
            place.notes["has_records"] = True
            self.spend(_request(usage.get("apiCallId") or "", usage.get("model", ""), usage))
        elif kind == "compaction_complete" and data.get("success"):
            if place.notes.get("has_records") and (usage := data.get("compactionTokensUsed")):
                self.spend(_request(data.get("compactionAttemptId", ""), usage.get("model", ""), usage))
            self.compact()
        elif kind == "shutdown" and not place.notes.get("has_records"):  # Older versions keep only the sums.
            for model, metrics in (data.get("modelMetrics") or {}).items():
                request = _request(f"{place.session} {model}", model, metrics["usage"])
                request.summed = True
                self.spend(request)

    def _tool(self, kind: str, data: Json) -> None:
        name = data.get("toolCallId", "")
        if kind == "tool.execution_start":
            given = input_of(data.get("arguments"))
            self.call(name, data["toolName"], given, call_of)
            if data["toolName"] == "task_complete":  # In autopilot, this is the closing message.
                self.say(str(given.get("summary", "")))
        elif kind == "permission.completed" and re.match("cancelled|denied-interactively", data["result"]["kind"]):
            self.result(self.answering(name), data["result"].get("feedback") or "", refused="person")
        elif kind == "tool.execution_complete" and not data.get("isUserRequested"):
            error, told = data.get("error") or {}, data.get("result") or {}
            shown = told.get("content") or error.get("message") or ""
            outcome = {"resultType": "success" if data.get("success") else "failure", "textResultForLlm": shown}
            refused: Refuser = "hook" if shown.startswith("Denied by preToolUse hook") else ""
            images = len(told.get("binaryResultsForLlm") or ())
            self.result(result_of(self.answering(name), outcome), shown, images, refused)


def _request(name: str, model: str, usage: Json) -> Request:
    counts = (usage.get(f"{key}Tokens") or 0 for key in ("input", "output", "cacheWrite", "cacheRead"))
    return inclusive(name, model, *counts)


READER = Transcript
