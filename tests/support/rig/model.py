"""The scripted model: a server on loopback that answers each request with the next step."""

from __future__ import annotations

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from support.rig.result import Request, strings
from support.rig.steps import Json, Say, Step
from support.rig.tools import native
from support.rig.wires import TOKENS_IN, WIRES, chat

PORT = 18080  # Fixed: every run has a network namespace to itself.
BASE_URL = f"http://127.0.0.1:{PORT}"
END_OF_SCRIPT = "(end of script)"


@dataclass
class Job:
    agent: str
    repo: Path
    argv: list[str]
    env: dict[str, str]
    script: list[Step]
    subagents: dict[str, list[Step]]
    timeout: float
    requests: list[Request] = field(default_factory=list)
    overran: bool = False


def _is_agent_turn(body: Json) -> bool:
    """Side requests offer no tools. Codex may list its tools among the input items."""
    return bool(body.get("tools")) or any(item.get("tools") for item in body.get("input") or [])


def _script_for(job: Job, body: Json) -> list[Step]:
    """A subagent has its phrase in a message before any tool call of its own mentions it."""
    for message in body.get("messages") or body.get("contents") or body.get("input") or []:
        for phrase, steps in job.subagents.items():
            if any(phrase in text for text in strings(message)):
                own = message.get("role") in ("assistant", "model") or "call_id" in message
                return job.script if own else steps
    return job.script


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        job = self.server.job
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or b"{}")
        path = self.path.partition("?")[0]
        wire = next((wire for ending, wire in WIRES.items() if path.endswith(ending)), None)
        scripted = wire is not None and _is_agent_turn(body)
        with self.server.lock:
            job.requests.append(Request(path, body, scripted))
            steps = _script_for(job, body) if scripted else [Say("Scripted session")]
            job.overran |= not steps
            step = steps.pop(0) if steps else Say(END_OF_SCRIPT)
        if wire is None:  # Token counting.
            self._send("application/json", json.dumps({"input_tokens": TOKENS_IN, "totalTokens": TOKENS_IN}))
            return
        events = wire(native(job.agent, job.repo, step, body), body)
        if path.endswith(":generateContent"):
            self._send("application/json", json.dumps(events[0]))
            return
        frames = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        self._send("text/event-stream", "".join(frames) + ("data: [DONE]\n\n" if wire is chat else ""))

    def do_GET(self) -> None:
        self.send_error(404)

    def _send(self, content_type: str, text: str) -> None:
        data = text.encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Model(ThreadingHTTPServer):
    def __init__(self, job: Job) -> None:
        super().__init__(("127.0.0.1", PORT), _Handler)
        self.job = job
        self.lock = threading.Lock()
