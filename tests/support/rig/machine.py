"""What the rig needs of the machine. Read at import, before a test changes the environment."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

CLIS = os.environ.get("AGENT_CLIS") and Path(os.environ["AGENT_CLIS"]).resolve()
NODE = shutil.which("node")
REAL_HOME = Path(os.path.expanduser("~")).resolve()
# The user namespace lets anyone make the others. The process namespace ends whatever the agent leaves behind.
UNSHARE = (shutil.which("unshare"), "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc")


def cli(agent: str) -> Path:
    return CLIS / "node_modules" / ".bin" / agent


@cache
def obstacle(agent: str) -> str:
    """Why the rig cannot run this agent here, if it cannot."""
    if sys.platform != "linux":
        return "the agent CLIs are run on Linux only"
    if not CLIS:
        return "AGENT_CLIS does not name the npm prefix that holds the agent CLIs"
    if not cli(agent).exists():
        return f"{agent} is not installed under AGENT_CLIS"
    if not (NODE and _succeeds(NODE, "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)")):
        return "Node 22 or later is not installed"
    if not (UNSHARE[0] and _succeeds(*UNSHARE, "true")):
        return "this machine does not allow user namespaces"
    return ""


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0
