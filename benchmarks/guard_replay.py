"""Judges the shell commands of real transcripts in a clone of their repository, and lists each stop.

python dev.py python benchmarks/guard_replay.py TRANSCRIPTS CLONE

No command is run. Each is judged alone, as in a new session, with the clone and this home folder in place of its own.
"""

import argparse
import re
import time
from pathlib import Path

from nosayso import guard
from nosayso.kernel import policy, project
from nosayso.kernel.event import Event
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.session import Session
from nosayso.learn import history


def commands(transcripts, clone):
    """Each command, with the folder that it runs in. A session's shortest folder is taken as its repository."""
    for past in history.sessions(paths=[str(transcripts)]):
        calls = [event for event in past.events() if event.kind == "call" and event.action == "shell"]
        top = min((call.cwd for call in calls), key=len, default="")
        for call in calls:
            folder = Path(call.cwd.replace(top, str(clone)))
            moved = re.sub(r"/(Users|home)/[\w.-]+", Path.home().as_posix(), call.text.replace(top, "\0"))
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
