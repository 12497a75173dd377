"""`copilot`, which is headless when its input is not a terminal, and then denies what it would have asked about."""

from __future__ import annotations

from nosayso.harnesses.headless import Answer, Launch
from nosayso.kernel.lean import Json


def launch(read_only: bool, shell: bool) -> Launch:
    if read_only:
        powers = ["--available-tools=view,grep,glob", "--deny-tool=write,shell", "--disable-builtin-mcps"]
    else:
        powers = ["--trust-folder", "--allow-tool=write,shell" if shell else "--allow-tool=write"]
    return Launch(["--output-format=json", "--no-ask-user", *powers], effort="--reasoning-effort=")


def hear(row: Json, answer: Answer) -> None:
    if row["type"] == "assistant.message" and not row["data"].get("parentToolCallId"):
        answer.text, answer.model, answer.error = row["data"]["content"], row["data"].get("model", ""), ""
    elif row["type"] == "session.error":
        answer.error = row["data"]["message"]
    elif row["type"] == "result":
        answer.session = row["sessionId"]
