"""Made-up sessions, written where Claude Code keeps its transcripts."""

import itertools
import json
import uuid
from datetime import UTC, datetime
from pathlib import Path

CLOCK = itertools.count(1_780_000_000, 5)


class Session:
    def __init__(self, repo, prompt="Mend the cart."):
        self.cwd, self.id = repo.root, str(uuid.uuid4())
        self.file = Path.home() / ".claude" / "projects" / "shop" / f"{self.id}.jsonl"
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.user(prompt)

    def user(self, content):
        return self._row("user", {"content": content})

    def say(self, text):
        return self._answer({"type": "text", "text": text})

    def call(self, tool, given, output="", failed=False):
        name = f"toolu_{next(CLOCK)}"
        self._answer({"type": "tool_use", "id": name, "name": tool, "input": given})
        return self.user([{"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}])

    def run(self, command, output="ok", status=0):
        return self.call(
            "Bash", {"command": command}, f"Exit code {status}\n{output}" if status else output, status > 0
        )

    def edit(self, path="cart.py", old="a", new="b"):
        return self.call("Edit", {"file_path": f"{self.cwd}/{path}", "old_string": old, "new_string": new})

    def _answer(self, block):
        usage = {"input_tokens": 900, "output_tokens": 100}
        return self._row(
            "assistant", {"id": f"msg_{next(CLOCK)}", "model": "made-up", "usage": usage, "content": [block]}
        )

    def _row(self, kind, message):
        row = {"type": kind, "parentUuid": None, "uuid": str(uuid.uuid4()), "sessionId": self.id, "cwd": self.cwd}
        row |= {"timestamp": datetime.fromtimestamp(next(CLOCK), UTC).isoformat(), "message": {"role": kind} | message}
        with self.file.open("a") as file:
            file.write(json.dumps(row) + "\n")
        return self
