"""Runs a command as a person would: on a terminal, and under no agent, even when an agent runs these tests."""

import os
import subprocess
import sys

from nosayso.cli.person import MARKERS

# The first process leaves at once, so that the second has no parent that could be an agent.
ORPHAN = """
import os, subprocess, sys, time
parent = os.getpid()
if os.fork():
    os._exit(0)
while os.getppid() == parent:
    time.sleep(0.005)
print(subprocess.call(sys.argv[1:], stderr=1), end="")
"""


def as_person(repo, *args, under=(), env=None):
    """The exit status and the output. `under` is a command that starts it."""
    keyboard, terminal = os.openpty()
    plain = {name: value for name, value in os.environ.items() if name not in MARKERS} | (env or {})
    command = [sys.executable, "-c", ORPHAN, *under, sys.executable, "-m", "nosayso", *args]
    try:
        output = subprocess.check_output(command, cwd=repo.path, stdin=terminal, env=plain, encoding="utf-8")
    finally:
        os.close(keyboard)
        os.close(terminal)
    return int(output[-1]), output[:-1]
