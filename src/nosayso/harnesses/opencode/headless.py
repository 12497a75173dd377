"""`opencode run`, which names its model only in its database."""

from __future__ import annotations

import json
import os

from nosayso.harnesses.headless import Answer, Launch
from nosayso.harnesses.transcript_rows import decoded
from nosayso.kernel.lean import Json

CONFIG, EFFORT = "OPENCODE_CONFIG_CONTENT", "--variant="
READER = {"mode": "primary", "permission": {"*": "deny", "read": "allow", "grep": "allow", "glob": "allow"}}
"""An agent's own rules outrank all others, OPENCODE_PERMISSION too. The last that matches wins."""


def launch(read_only: bool, shell: bool) -> Launch:
    """Left to its defaults, OpenCode edits and runs commands without asking."""
    if not read_only:
        return Launch(["run", "--format=json"], effort=EFFORT)
    config = decoded(os.environ.get(CONFIG, "").encode()) or {}
    config["agent"] = {"nosayso-reader": READER}
    return Launch(["run", "--format=json", "--pure", "--agent=nosayso-reader"], {CONFIG: json.dumps(config)}, EFFORT)


def hear(row: Json, answer: Answer) -> None:
    answer.session = row["sessionID"]
    if row["type"] == "text":
        answer.text = row["part"]["text"]
    elif row["type"] == "step_finish":
        answer.tokens = (answer.tokens or 0) + row["part"]["tokens"]["total"]
        answer.cost = (answer.cost or 0) + row["part"]["cost"] or None  # A model with no known price costs 0.
    elif row["type"] == "error":
        answer.error = row["error"].get("data", {}).get("message") or row["error"]["name"]
