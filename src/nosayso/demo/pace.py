"""What one hook takes on this machine."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path
from statistics import median

from nosayso.demo.stage import Stage

TRIES = 7


def hook_seconds() -> float:
    with tempfile.TemporaryDirectory(prefix="nosayso-", ignore_cleanup_errors=True) as folder:
        stage, taken = Stage(Path(folder), {"README.md": ""}), []
        for number in range(TRIES):
            began = time.perf_counter()
            stage.fire("PreToolUse", tool_name="Bash", tool_input={"command": "git status"}, tool_use_id=str(number))
            taken.append(time.perf_counter() - began)
    return median(taken)
