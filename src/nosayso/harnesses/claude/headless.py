"""`claude --print`."""

from __future__ import annotations

from nosayso.harnesses.headless import Answer, Launch
from nosayso.kernel.lean import Json

COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
ENVIRONMENT = {"CLAUDECODE": "", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}
"""Some versions will not start inside another. An `@path` in the prompt would attach that file, wherever it is."""
READING = ("--tools=Read,Grep,Glob", "--permission-mode=dontAsk", "--strict-mcp-config", "--setting-sources=user")
"""`--tools` says nothing of MCP servers, and a project's settings can run commands."""


def launch(read_only: bool, shell: bool) -> Launch:
    editing = ("--permission-mode=acceptEdits", *(["--allowedTools=Bash,PowerShell"] if shell else []))
    powers = READING if read_only else editing
    return Launch(["--print", "--output-format=stream-json", "--verbose", *powers], ENVIRONMENT, "--effort=")


def hear(row: Json, answer: Answer) -> None:
    answer.session = row.get("session_id") or answer.session
    if row["type"] == "assistant" and not row.get("parent_tool_use_id") and row["message"]["model"] != "<synthetic>":
        answer.model = row["message"]["model"]
    elif row["type"] == "result":
        said = str(row.get("result") or "")
        answer.text, answer.error = ("", said or row["subtype"]) if row.get("is_error") else (said, "")
        answer.cost = row.get("total_cost_usd")
        answer.tokens = sum(row["usage"].get(name, 0) for name in COUNTS)
