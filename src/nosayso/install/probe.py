"""Proves that a hook fires: runs its command as the agent would, and looks for the record."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import uuid

from nosayso.install.site import Site
from nosayso.kernel.finding import one_line
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.project import Project

SECONDS = 30
NOT_ON_PATH = "`nosayso` is not on PATH, where the portable hooks look for it. Put it there."


def failure(project: Project, site: Site) -> str:
    """Why the hook did not fire; empty if it did."""
    if site.command.portable and not shutil.which(site.command.argv[0]):
        return NOT_ON_PATH
    session = f"probe-{uuid.uuid4().hex}"
    ledger = Ledger.of(project, session)
    try:
        done = subprocess.run(
            _argv(site),
            input=json.dumps(site.setup.probe(session, project.root)).encode(),
            cwd=project.root,
            env={name: value for name, value in os.environ.items() if not name.endswith("_PROJECT_DIR")},
            capture_output=True,
            timeout=SECONDS,
        )
        if done.returncode == 0 and any(ledger.records()):
            return ""
        said = one_line((done.stdout + done.stderr).decode(errors="replace"))
        return said or f"it exited with status {done.returncode} and recorded nothing"
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    finally:
        shutil.rmtree(ledger.folder, ignore_errors=True)


def _argv(site: Site) -> list[str]:
    command, shell = site.command, site.setup.shell or site.command.portable
    if sys.platform == "win32":
        # Given a bare name, Windows looks in the working folder first, which a repository fills.
        program = os.path.join(os.environ["SYSTEMROOT"], "System32", "WindowsPowerShell", "v1.0", "powershell.exe")
        return [program, "-NoProfile", "-Command", command.powershell] if shell else list(command.argv)
    words = ("/bin/sh", "-c", command.posix) if shell else command.argv
    return [os.fsdecode(word.encode(errors="surrogateescape")) for word in words]
