"""`python -I -S enter.py WAY COMMAND...` becomes `codex sandbox`, which must be told the folder of each run.

It starts outside the sandbox with a check's environment, so it imports only the standard library.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

EXTENDED = ("PATH", "PYTHONPATH", "NODE_OPTIONS", "VIRTUAL_ENV", "PWD")
"""Variables that a check gets its own value of, even if the hook has one."""


def with_copy(profile: dict[str, Any], origin: str, copy: str) -> dict[str, Any]:
    """Gives a scratch copy the rights that the project has, folder by folder."""
    entries = profile["file_system"].get("entries")
    if entries is None:
        return profile
    twins = [{"path": {"type": "path", "path": copy}, "access": "write"}]
    for entry in entries:
        if entry["path"]["type"] == "path" and Path(origin) in (path := Path(entry["path"]["path"]).resolve()).parents:
            twins.append(entry | {"path": {"type": "path", "path": str(copy / path.relative_to(origin))}})
    return profile | {"file_system": profile["file_system"] | {"entries": [*entries, *twins]}}


def main() -> None:
    way, command, env = json.loads(sys.argv[1]), sys.argv[2:], dict(os.environ)
    profile = way["profile"]
    if "NOSAYSO_ORIGIN" in env:
        profile = with_copy(profile, env["NOSAYSO_ORIGIN"], env["NOSAYSO_COPY"])
    state = json.dumps({"permissionProfile": profile, "sandboxCwd": Path.cwd().as_uri()})
    # Codex filters inherited variables as the person has configured it. The check's own are set after that.
    own = [f"{name}={value}" for name, value in env.items() if name in EXTENDED or name not in way["inherited"]]
    arguments = [way["codex"], "sandbox", "--sandbox-state-json", state, "--", "/usr/bin/env", *own, *command]
    # Codex looks for bubblewrap on the PATH, and a check's PATH starts with folders that the agent can write.
    os.execve(way["codex"], arguments, env | {"PATH": way["path"]})


if __name__ == "__main__":
    main()
