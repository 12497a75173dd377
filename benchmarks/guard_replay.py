"""Judges the shell commands of real Claude Code transcripts in a clone of their repository, and lists each stop.

python dev.py python benchmarks/guard_replay.py TRANSCRIPTS CLONE

No command is run. Each is judged alone, as in a new session, with the clone and this home folder in place of its own.
"""

import argparse
import json
import re
import time
from pathlib import Path

from nosayso import guard
from nosayso.kernel import policy, project
from nosayso.kernel.event import Event
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.session import Session


def commands(transcripts, clone):
    """Each command, with the folder that it runs in. A session's shortest folder is taken as its repository."""
    for file in sorted(transcripts.glob("*.jsonl")):
        calls = {}
        for line in file.read_text(encoding="utf-8", errors="replace").split("\n"):
            if '"name":"Bash"' in line and line.endswith("}"):
                row = json.loads(line)
                blocks = [block for block in row.get("message", {}).get("content", ()) if isinstance(block, dict)]
                calls |= {
                    b["id"]: (b["input"].get("command", ""), row["cwd"]) for b in blocks if b.get("name") == "Bash"
                }
        top = min((cwd for _, cwd in calls.values()), key=len, default="")
        for command, cwd in calls.values():
            folder = Path(cwd.replace(top, str(clone)))
            moved = re.sub(r"/(Users|home)/[\w.-]+", Path.home().as_posix(), command.replace(top, "\0"))
            yield moved.replace("\0", clone.as_posix()), str(folder if folder.is_dir() else clone)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("clone", type=Path)
    options = parser.parse_args()
    found = project.find(str(options.clone))
    session = Session(found, policy.load(found), Ledger.of(found, "replay"), lambda: None)
    total = stops = snapshots = 0
    for command, folder in commands(options.transcripts, options.clone.resolve()):
        judged = guard.assess(
            Event("call", "claude", "replay", time.time(), folder, text=command, action="shell"), session
        )
        total, stops = total + 1, stops + bool(judged.findings)
        snapshots += judged.threatened is not None
        for finding in judged.findings[:1]:
            print(f"{command[:200]!r}\n    {finding.rule}: {finding.message}")
    print(f"{total:,} commands, {stops} stopped, {snapshots} snapshotted")


if __name__ == "__main__":
    main()
