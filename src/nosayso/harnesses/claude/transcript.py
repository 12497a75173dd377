"""Claude Code's transcripts, from version 2.0 to 2.1.358."""

from __future__ import annotations

import os
import re
from typing import Any, TypedDict

import msgspec

from nosayso.harnesses.claude import call_of, result_of
from nosayso.harnesses.transcript import Reader, Refuser, Request, text_of
from nosayso.harnesses.transcript_rows import Place, decoded
from nosayso.kernel import state
from nosayso.kernel.lean import Json

BOOKKEEPING = re.compile(
    r"(api-request|file-history|agent-|worktree-|marble-).*|summary|last-prompt|(permission-)?mode|(custom|ai)-title"
    r"|tag|pr-link|call-started|declined-call|tools-used|cost-state|atis-latch|content-replacement|attribution-snapshot"
)
OWN_COMMANDS = re.compile(r"<(command-name|local-command-\w+|bash-(input|stdout|stderr))>")
"""The person's `!` commands and those of Claude Code itself. A skill's begins with `<command-message>`."""
SKILL = re.compile(
    r"(?s)<command-message>.*?<command-name>(.*?)</command-name>\s*(?:<command-args>(.*)</command-args>)?"
)
INJECTED = re.compile(r"(?s)\A(?:\s*<(system-reminder|ide_\w+)>.*?</\1>)+\s*")
NOTICES = ("<task-notification>", "<teammate-message", "<agent-message")
INTERRUPTED = "[Request interrupted by user"
CALLED_OFF = "<tool_use_error>Sibling tool call errored"
DECLINED = ("The user doesn't want to", "Permission for this tool use was denied", INTERRUPTED)
HOOKED = re.compile(r"PreToolUse:\S+ hook |Hook PreToolUse:\S+ denied")


class Row(TypedDict, total=False):
    """The keys that matter. Most of a transcript's bytes are under others, which are then never decoded."""

    type: str
    subtype: str
    uuid: str | None
    timestamp: str | None
    sessionId: str | None
    agentId: str | None
    requestId: str | None
    cwd: str | None
    isSidechain: bool | None
    isMeta: bool | None
    isCompactSummary: bool | None
    rowSource: Any
    origin: Any
    message: Any
    toolUseResult: msgspec.Raw
    permissionDecision: Any
    toolDenialKind: Any
    toolCallEnded: Any
    attachment: msgspec.Raw
    operation: Any
    content: Any
    parentToolUseID: Any
    data: Progress | str | None


class Progress(TypedDict, total=False):
    type: Any
    agentId: Any
    message: Row | str | None


class Transcript(Reader):
    agent, within = "claude", "projects"
    decode = msgspec.json.Decoder(Row).decode  # type: ignore[assignment]

    @staticmethod
    def homes() -> list[str]:
        usual = [os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "claude"), "~/.claude"]
        named = [folder.strip() for folder in os.environ.get("CLAUDE_CONFIG_DIR", "").split(",") if folder.strip()]
        return [os.path.expanduser(folder) for folder in named or usual]

    @staticmethod
    def owns(head: bytes) -> bool:
        return bool(re.search(rb'"(parentUuid|isSidechain|leafUuid|snapshot|requestId|usage|operation)"\s*:', head))

    def __init__(self, file: str, place: Place) -> None:
        name = os.path.basename(file).removesuffix(".jsonl")
        if name.startswith("agent-") and not place.offset:
            meta = decoded(state.peek(f"{file.removesuffix('.jsonl')}.meta.json", 1 << 16)) or {}
            place.actor, place.role = name.removeprefix("agent-"), str(meta.get("agentType", ""))
        super().__init__(file, place)
        self.queue: list[str] = []
        self.unqueued = ""
        self.kinds: dict[str, str] = {}
        self.delegated: dict[str, str] = {}
        self.last_message = ""
        self.billed: tuple[Request, Json] | None = None

    def take(self, row: Json) -> None:
        kind = row.get("type") or ("assistant" if "message" in row else "")
        if (kind == "progress" and row["data"].get("type") != "agent_progress") or self.is_repeat(row.get("uuid")):
            return
        self.place.session = row.get("sessionId") or self.place.session
        self.actor = self.place.actor or (row.get("isSidechain") and (row.get("agentId") or "sidechain")) or ""
        self.at(row.get("timestamp"), row.get("cwd"))
        if kind == "assistant":
            self._bill(row)
            self._assistant(row)
        elif kind == "user":
            self._user(row)
        elif kind == "progress":
            self._progress(row)
        elif kind == "system":
            if row.get("subtype") == "compact_boundary":
                self.compact()
            elif row.get("subtype") in ("stop_hook_summary", "turn_duration"):
                self.stop()
        elif kind in ("queue-operation", "attachment"):
            self._queued(row)
        elif not BOOKKEEPING.fullmatch(kind):
            self.place.unknown += 1

    def _bill(self, row: Json) -> None:
        """Each block of a message has a row, with the message's usage so far."""
        message = row["message"]
        if not (usage := message.get("usage")):
            return
        name, attempt = message.get("id") or "", str(row.get("requestId") or "")
        if self.billed and (name, attempt, usage) == (self.billed[0].message, self.billed[0].attempt, self.billed[1]):
            self.billed[0].line = self.place.line
            return
        if name and not name.startswith("msg_"):  # A gateway may give all its answers one id.
            name = f"{name} {attempt or (self.place.session, self.time)}"
        model = f"{message.get('model')}-fast" if usage.get("speed") == "fast" else message.get("model", "")
        aside = bool(row.get("isSidechain"))
        self.spend(request := _request(name, model, usage, attempt, aside))
        self.billed = request, usage
        advice = [step for step in usage.get("iterations") or () if step.get("type") == "advisor_message"]
        for number, step in enumerate(advice):
            self.spend(_request(name and f"{name} advisor {number}", step["model"], step, attempt, aside))

    def _assistant(self, row: Json) -> None:
        message = row["message"]
        if message.get("model") == "<synthetic>":  # An error of the API, or a filler.
            return
        content = message.get("content") or []
        blocks: list[Json] = [{"type": "text", "text": content}] if isinstance(content, str) else content
        for block in blocks:
            if block["type"] == "tool_use":
                self.call(block["id"], block["name"], block["input"], call_of)
                if block["name"] in ("Agent", "Task"):
                    self.kinds[block["id"]] = str(block["input"].get("subagent_type", ""))
            elif block["type"] == "text" and message.get("stop_reason") == "tool_use":
                self.remarks[self.actor] = block["text"].strip()
            elif block["type"] == "text":
                before = self.closing.get(self.actor) if message.get("id") == self.last_message else None
                self.say(f"{before.text}\n{block['text']}" if before else block["text"])
        self.last_message = message.get("id")

    def _user(self, row: Json) -> None:
        content = row["message"]["content"]
        results = [block for block in content if block["type"] == "tool_result"] if isinstance(content, list) else []
        for block in results:
            self._result(block, row)
        text = INJECTED.sub("", text_of(content))
        if text.startswith(INTERRUPTED):
            self.interrupt()
        elif row.get("isMeta") and text.startswith("Stop hook feedback:"):
            self.send_back(text.removeprefix("Stop hook feedback:").strip())
        elif not (results or self.actor or row.get("isMeta") or row.get("isCompactSummary")):
            self._prompt(text, row, _images(content))

    def _prompt(self, text: str, row: Json, images: int = 0) -> None:
        if OWN_COMMANDS.match(text) or text.startswith("Operation stopped by hook") or not (text or images):
            return
        if skill := SKILL.match(text):
            text = f"{skill[1]} {skill[2] or ''}".strip()
        by_person = (row.get("origin") or {}).get("kind", "human") == "human" and row.get("rowSource") != "harness"
        self.prompt(text, by_person and not text.startswith(NOTICES), images)

    def _queued(self, row: Json) -> None:
        """What is typed while the agent works. Older versions note only that it left the queue."""
        operation, text, source = row.get("operation"), "", row
        if operation == "enqueue":
            self.queue.append(text_of(row.get("content")))
        elif operation == "popAll":
            self.queue.clear()
        elif operation and self.queue:
            first = self.queue.pop(0)
            text = self.unqueued = first if operation == "remove" else ""
        elif b'"queued_command"' in bytes(row.get("attachment", b"")):
            source = decoded(bytes(row["attachment"])) or {}
            text = "" if text_of(source.get("prompt")) == self.unqueued else text_of(source.get("prompt"))
        if text and not self.actor:
            self.closing.pop("", None)
            self._prompt(text, source)

    def _result(self, block: Json, row: Json) -> None:
        name, shown = block["tool_use_id"], text_of(block.get("content"))
        if subagent := self.delegated.pop(name, None):
            self._subagent_ends(subagent, row)
        bare, refused = self.answering(name), _refuser(row, shown) if block.get("is_error") else ""
        if block.get("is_error"):
            cut_short = bool(row.get("toolCallEnded")) or shown.startswith((INTERRUPTED, CALLED_OFF))
            result = result_of(bare, {"error": shown, "is_interrupt": cut_short})
            result = result if shown.startswith("Exit code ") else result.replace(output=shown)
            refused = "" if cut_short else refused
        else:
            response = decoded(bytes(row.get("toolUseResult", b"{}"))) if bare.action == "shell" else None
            result = result_of(bare, {"tool_response": response or {"stdout": shown}})
        words = shown.partition("the user said:\n")[2] if refused == "person" else shown
        self.result(result, words, _images(block.get("content")), refused)

    def _progress(self, row: Json) -> None:
        """Older versions repeat a subagent's rows in its parent's file, all but its closing message."""
        inner, call = row["data"]["message"], row.get("parentToolUseID", "")
        self.actor = row["data"].get("agentId") or call
        self.at(inner.get("timestamp"))
        if inner.get("type") == "assistant":
            self._bill(inner)
        if call not in self.delegated:
            own = os.path.join(self.file.removesuffix(".jsonl"), "subagents", f"agent-{self.actor}.jsonl")
            self.delegated[call] = "" if os.path.exists(own) else self.actor
            self.roles[self.actor] = self.kinds.get(call, "")
        if self.delegated[call]:
            (self._assistant if inner.get("type") == "assistant" else self._user)(inner)

    def _subagent_ends(self, subagent: str, row: Json) -> None:
        parent, self.actor = self.actor, subagent
        self.closing.pop(subagent, None)
        self.say(text_of((decoded(bytes(row.get("toolUseResult", b"{}"))) or {}).get("content")))
        self.stop()
        self.actor = parent


def _request(name: str, model: str, usage: Json, attempt: str, aside: bool) -> Request:
    parts = usage.get("cache_creation") or {}
    hour = parts.get("ephemeral_1h_input_tokens") or 0
    written = hour + (parts.get("ephemeral_5m_input_tokens") or 0) or usage.get("cache_creation_input_tokens") or 0
    read = usage.get("cache_read_input_tokens") or 0
    return Request(name, model, usage["input_tokens"], usage["output_tokens"], written, read, hour, attempt, aside)


def _refuser(row: Json, shown: str) -> Refuser:
    if row.get("toolDenialKind") == "user-rejected" or shown.startswith(DECLINED):
        return "person"
    decision = row.get("permissionDecision") or {}
    is_rejected = (decision.get("source"), decision.get("decision")) == ("hook", "reject")
    return "hook" if is_rejected or HOOKED.match(shown) else ""


def _images(content: object) -> int:
    return sum(part.get("type") == "image" for part in content) if isinstance(content, list) else 0


READER = Transcript
