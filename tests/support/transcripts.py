"""Writes small transcripts in the shapes that the agents use."""

import json
from datetime import UTC, datetime

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC).timestamp()


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def lines(rows):
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows).encode()


def write(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(rows if isinstance(rows, bytes) else lines(rows))
    return file


class Claude:
    """A session of Claude Code. Each request is of 10 tokens in, 5 out, 100 written to the cache and 20,000 read."""

    TOKENS = 20_115

    def __init__(self, session="s1", cwd="/project", time=NOON, model="claude-opus-4-6", **common):
        self.session, self.cwd, self.time, self.model, self.common = session, str(cwd), time, model, common
        self.rows = []

    def row(self, kind, **fields):
        self.time += 1
        names = {"uuid": self.name("row"), "sessionId": self.session, "isSidechain": False}
        self.rows.append({"type": kind, "cwd": self.cwd, "timestamp": iso(self.time), **names, **self.common, **fields})
        return self

    def name(self, kind):
        return f"{kind}_{self.session}{self.common.get('agentId', '')}_{len(self.rows)}"

    def user(self, content, **fields):
        return self.row("user", message={"role": "user", "content": content}, **fields)

    def answer(self, *blocks, **usage):
        counts = {"input_tokens": 10, "output_tokens": 5}
        counts |= {"cache_creation_input_tokens": 100, "cache_read_input_tokens": 20_000} | usage
        name, request = self.name("msg"), self.name("req")
        for block in blocks:
            message = {"id": name, "model": self.model, "content": [block], "usage": dict(counts)}
            self.row("assistant", requestId=request, message=message)
        return self

    def say(self, text, **usage):
        return self.answer({"type": "text", "text": text}, **usage)

    def call(self, tool, given, output="ok", error=False, **fields):
        name = self.name("toolu")
        self.answer({"type": "text", "text": "Next."}, {"type": "tool_use", "id": name, "name": tool, "input": given})
        return self.user([{"type": "tool_result", "tool_use_id": name, "content": output, "is_error": error}], **fields)

    def shell(self, command, output="ok", status=0):
        if status:
            return self.call("Bash", {"command": command}, f"Exit code {status}\n{output}", error=True)
        return self.call("Bash", {"command": command}, output, toolUseResult={"stdout": output, "stderr": ""})

    def save(self, home):
        return write(home / ".claude" / "projects" / "p" / f"{self.session}.jsonl", self.rows)


def codex(*rows, **meta):
    rows = [("session_meta", {"id": "c1", "cwd": "/project", **meta}), ("turn_context", {"model": "gpt-5.1"}), *rows]
    return [{"timestamp": iso(NOON + at), "type": kind, "payload": told} for at, (kind, told) in enumerate(rows)]


def codex_item(kind, **fields):
    return "event_msg", {"type": "item_completed", "item": {"type": kind, **fields}}


def gemini(*rows):
    head = {"sessionId": "g1", "projectHash": "0", "startTime": iso(NOON)}
    return [head, *({"id": f"m{at}", "timestamp": iso(NOON + at)} | row for at, row in enumerate(rows))]


def copilot(*rows):
    rows = [("session.start", {"sessionId": "p1", "context": {"cwd": "/project"}}), *rows]
    return [
        {"type": kind, "data": data, "id": f"e{at}", "timestamp": iso(NOON + at)}
        for at, (kind, data) in enumerate(rows)
    ]


def cursor(role, *parts):
    content = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"role": role, "message": {"content": content}}
