"""Runs a real coding-agent CLI against a scripted model, with a cleared environment, a dummy key and no network.

Files are not sandboxed: a scripted command really runs, so aim it only at files that the test made.
"""

from support.rig.launch import LAUNCHERS
from support.rig.machine import cli, obstacle
from support.rig.result import Result
from support.rig.run import run_agent, run_beside
from support.rig.steps import Call, Delegate, Edit, Read, Say, Shell, Together, Write

AGENTS = tuple(LAUNCHERS)

__all__ = [
    "AGENTS",
    "Call",
    "Delegate",
    "Edit",
    "Read",
    "Result",
    "Say",
    "Shell",
    "Together",
    "Write",
    "cli",
    "obstacle",
    "run_agent",
    "run_beside",
]
