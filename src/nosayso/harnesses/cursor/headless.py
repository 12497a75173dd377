"""`cursor-agent --print`, from public descriptions of it. It has not been run."""

from __future__ import annotations

from nosayso.harnesses.headless import Answer, Launch
from nosayso.kernel.lean import Json


def launch(read_only: bool, shell: bool) -> Launch:
    """`--force` is its only switch for commands, so with it they are kept in the sandbox."""
    powers = ["--mode=ask"] if read_only else ["--force", "--sandbox=enabled"] if shell else []
    return Launch(["--print", "--output-format=stream-json", "--trust", *powers])


def hear(row: Json, answer: Answer) -> None:
    answer.session = row.get("session_id") or answer.session
    if row["type"] == "system":
        answer.model = row["model"]
    elif row["type"] == "assistant":
        answer.text = "".join(part.get("text", "") for part in row["message"]["content"])
    elif row["type"] == "result" and row.get("is_error"):
        answer.error = row.get("result") or row["subtype"]
