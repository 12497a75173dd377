"""`codex exec`, which names its model only in the rollout."""

from __future__ import annotations

from nosayso.harnesses.headless import Answer, Launch
from nosayso.kernel.lean import Json


def launch(read_only: bool, shell: bool) -> Launch:
    """Codex always has a shell, in its sandbox. An execpolicy rule or an approval would let a command out of that."""
    if read_only:
        powers = ["--sandbox=read-only", "--ignore-rules", "--config=approval_policy=never"]
    else:
        powers = ["--sandbox=workspace-write"]
    return Launch(["exec", "--json", "--skip-git-repo-check", *powers], effort="--config=model_reasoning_effort=")


def hear(row: Json, answer: Answer) -> None:
    if row["type"] == "thread.started":
        answer.session = row["thread_id"]
    elif row["type"] == "item.completed" and row["item"]["type"] == "agent_message":
        answer.text = row["item"]["text"]
    elif row["type"] == "turn.completed":
        answer.tokens = row["usage"]["input_tokens"] + row["usage"]["output_tokens"]
    elif row["type"] == "turn.failed":
        answer.error = row["error"]["message"]
