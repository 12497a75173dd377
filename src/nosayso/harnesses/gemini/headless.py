"""`gemini`, which is headless when its input is not a terminal."""

from __future__ import annotations

from pathlib import Path

from nosayso.harnesses.headless import Answer, Launch
from nosayso.kernel.lean import Json

POLICIES = Path(__file__).with_name("policies")


def launch(read_only: bool, shell: bool) -> Launch:
    """Its own read-only mode, `plan`, will not do: with nobody to ask, the model may leave it."""
    if read_only:
        powers = ["--approval-mode=default", f"--policy={POLICIES / 'read-only.toml'}", "--extensions=none"]
    else:
        powers = ["--approval-mode=auto_edit", *(["--allowed-tools=run_shell_command"] if shell else [])]
    return Launch(["--output-format=stream-json", "--skip-trust", *powers])


def hear(row: Json, answer: Answer) -> None:
    if row["type"] == "init":
        answer.session = row["session_id"]
    elif row["type"] == "message" and row["role"] == "assistant":
        answer.text += row["content"]
    elif row["type"] == "tool_use":
        answer.text = ""
    elif row["type"] == "result":
        answer.error = "" if row["status"] == "success" else row["error"]["message"]
        answer.tokens, models = row["stats"]["total_tokens"], row["stats"]["models"]
        answer.model = max(models, key=lambda name: models[name]["total_tokens"])  # A small one may do the routing.
