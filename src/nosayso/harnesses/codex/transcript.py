"""Codex's rollouts. Since they are "paginated", what ran is told by items; before, only by the model's own calls."""

from __future__ import annotations

import json
import os
import re
import shlex
from urllib.parse import unquote, urlsplit

from nosayso.harnesses.codex import call_of
from nosayso.harnesses.tools import object_in
from nosayso.harnesses.transcript import Reader, Refuser, inclusive, text_of
from nosayso.harnesses.transcript_rows import Place
from nosayso.kernel.lean import Json

BOOKKEEPING = ("world_state", "inter_agent_communication_metadata", "session_state")
SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
SCRIPTED = re.compile(r'tools\.(?:exec_command\(\s*\{.*?cmd"?\s*:|(apply_patch)\()\s*("(?:[^"\\]|\\.)*")', re.DOTALL)
"""A call inside the JavaScript of the `exec` tool."""
BLOCKED = "blocked by PreToolUse hook"
STATUS = re.compile(r"(?m)^(?:Exit code: |Process exited with code )(\d+)$")


class Transcript(Reader):
    agent, within = "codex", "*sessions"

    @staticmethod
    def homes() -> list[str]:
        return [os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")]

    @staticmethod
    def owns(head: bytes) -> bool:
        return bool(re.search(rb'"type"\s*:\s*"(session_meta|response_item|event_msg)"', head))

    def __init__(self, file: str, place: Place) -> None:
        super().__init__(file, place)
        self.scripts: dict[str, str] = {}
        self.ran: set[str] = set()
        """The commands of the latest script that have had an item."""

    def take(self, row: Json) -> None:
        kind, payload = row["type"], row.get("payload") or {}
        self.at(row.get("timestamp"))
        if self.is_repeat(f"row {row['ordinal']} {self.time}" if "ordinal" in row else None):
            return
        if kind == "session_meta":
            self._begin(payload)
        elif kind == "turn_context":
            self.at(None, payload.get("cwd"))
            self.place.model = payload.get("model") or self.place.model
        elif kind == "token_usage_record":
            self.place.notes["has_records"] = True
            self._bill(payload.get("response_id", ""), payload.get("model"), payload["usage"])
        elif kind == "event_msg":
            self._message(payload)
        elif kind == "response_item":
            self._response(payload)
        elif kind == "compacted":
            self.compact()
        elif kind not in BOOKKEEPING:
            self.place.unknown += 1

    def _begin(self, meta: Json) -> None:
        """A fork goes on with a copy of its origin's rows, this one included."""
        place = self.place
        place.notes["origin"] = meta["id"]
        if place.session:
            return
        source = object_in(object_in(object_in(meta.get("source")).get("subagent")).get("thread_spawn"))
        parent = meta.get("parent_thread_id") or source.get("parent_thread_id")
        place.session = meta.get("session_id") or parent or meta["id"]
        self.actor = place.actor = meta["id"] if parent else ""
        self.roles[self.actor] = place.role = source.get("agent_role") or ("default" if parent else "")
        place.notes["has_items"] = meta.get("history_mode") == "paginated"
        self.at(None, meta.get("cwd"))

    def _bill(self, name: str, model: str | None, usage: Json) -> None:
        cached = usage.get("cache_write_input_tokens") or 0, usage.get("cached_input_tokens") or 0
        self.spend(inclusive(name, model or self.place.model, usage["input_tokens"], usage["output_tokens"], *cached))

    def _message(self, told: Json) -> None:
        kind, notes = told["type"], self.place.notes
        if kind == "item_completed" and notes.get("has_items"):
            self._item(told["item"])
        elif kind == "user_message" and not notes.get("has_items"):
            self.prompt(told["message"], True, len(told.get("images") or ()) + len(told.get("local_images") or ()))
        elif kind == "agent_message":
            self.say(told["message"])
        elif kind == "task_complete":
            self.stop()
        elif kind == "turn_aborted":
            self.interrupt()
        elif kind == "token_count" and told.get("info") and not notes.get("has_records"):
            so_far = told["info"]["total_token_usage"]  # The row comes again with each new rate limit.
            name = f"{notes.get('origin', self.file)} {so_far['input_tokens']} {so_far['output_tokens']}"
            self._bill(name, None, told["info"]["last_token_usage"])

    def _item(self, item: Json) -> None:
        kind, name, failed = item["type"], item.get("id", ""), item.get("status") == "failed"
        refused: Refuser = "person" if item.get("status") == "declined" else ""
        if kind == "UserMessage":
            self.prompt(text_of(item["content"]), True, sum("image" in part["type"] for part in item["content"]))
        elif kind == "AgentMessage":
            self.say(text_of(item["content"]))
        elif kind == "HookPrompt":
            self.send_back(text_of(item["fragments"]))
        elif kind == "CommandExecution" and item.get("source") != "user_shell":
            self.ran.add(command := _command(item["command"]))
            self._shell(name, command, _folder(item.get("cwd")))
            output = item.get("aggregated_output") or ""
            self.result(self.answering(name).replace(status=item.get("exit_code")), output, refused=refused)
        elif kind == "FileChange":
            self.call(name, "apply_patch", {"command": _patch(item["changes"])}, call_of)
            output = (item.get("stdout") or "") + (item.get("stderr") or "")
            self.result(self.answering(name).replace(status=int(failed)), output, refused=refused)
        elif kind == "McpToolCall":
            self.call(name, f"mcp__{item['server']}__{item['tool']}", object_in(item.get("arguments")), call_of)
            content = (item.get("result") or {}).get("content")
            self.result(self.answering(name).replace(status=int(failed)), text_of(content), _images(content), refused)

    def _shell(self, name: str, command: str, folder: str | None) -> None:
        cwd = os.path.normpath(os.path.join(self.place.cwd, folder)) if folder else self.place.cwd
        self.call(name, "Bash", {"command": command}, lambda call, given: call_of(call.replace(cwd=cwd), given))

    def _response(self, item: Json) -> None:
        kind, name, tool = item["type"], item.get("call_id", ""), item.get("name", "")
        given = object_in(item.get("arguments"))
        if kind.endswith("_call_output"):
            self._output(name, item["output"])
        elif kind == "custom_tool_call" and tool == "exec":
            self.scripts[name], self.ran = item["input"], set()
            self.closing.pop(self.actor, None)
        elif kind == "function_call" and tool in SHELLS:
            self._shell(name, _command(given.get("cmd") or given.get("command") or ""), given.get("workdir"))
        elif kind in ("function_call", "custom_tool_call"):
            given = {"command": item.get("input") or given.get("input")} if tool == "apply_patch" else given
            space = item.get("namespace") or ""
            self.call(name, f"{space.rstrip('_')}__{tool}" if space.startswith("mcp") else space + tool, given, call_of)

    def _output(self, name: str, content: object) -> None:
        text = text_of(content)
        refused: Refuser = "hook" if BLOCKED in text[:200] else "person" if "rejected by user" in text[:60] else ""
        was_cut = text.startswith("aborted")
        script = self.scripts.pop(name, None)
        if script is not None and not ((refused or was_cut) and self._unfinished(name, script)):
            return
        wrapped, (head, mark, rest) = object_in(text), text.partition("Output:\n")
        told = STATUS.search(head) if mark else None
        status = int(told[1]) if told else object_in(wrapped.get("metadata")).get("exit_code")
        running = bool(mark) and "Process running with session ID" in head
        if running and self.place.notes.get("has_items"):
            return
        result = self.answering(name)
        if status is None and result.action != "shell" and not was_cut:
            status = int(text.startswith("apply_patch verification failed"))
        output = wrapped["output"] if isinstance(wrapped.get("output"), str) else rest if mark else text
        self.result(result.replace(status=status, background=running), output, _images(content), refused)

    def _unfinished(self, name: str, script: str) -> bool:
        """A call that a hook refuses, or that is interrupted, gets no item."""
        for is_patch, literal in SCRIPTED.findall(script):
            if (text := json.loads(literal, strict=False)) not in self.ran:
                self.call(name, "apply_patch" if is_patch else "Bash", {"command": text}, call_of)
                return True
        return False


def _command(words: str | list[str]) -> str:
    if isinstance(words, str):
        return words
    return words[-1] if len(words) > 2 and words[-2].lower() in ("-lc", "-c", "-command") else shlex.join(words)


def _folder(place: str | None) -> str | None:
    if not place or not place.startswith("file:"):
        return place
    return re.sub(r"^/(?=\w:)", "", unquote(urlsplit(place).path))


def _patch(changes: Json) -> str:
    """An item has each file's diff, where a hook is given the patch."""
    lines = []
    for path, change in changes.items():
        lines.append(f"*** {change['type'].title()} File: {path}")
        if change.get("move_path"):
            lines.append(f"*** Move to: {change['move_path']}")
        added = change.get("content", "").splitlines() if change["type"] == "add" else []
        lines += [change.get("unified_diff", ""), *(f"+{line}" for line in added)]
    return "\n".join(lines)


def _images(content: object) -> int:
    return sum("image" in part.get("type", "") for part in content) if isinstance(content, list) else 0


READER = Transcript
