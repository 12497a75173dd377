"""Changes and their tasks, kept in OpenSpec's format or as plain task lists, behind six operations.

`detect` is the first. The other five are the methods of `Backend`.
"""

from __future__ import annotations

import os

from nosayso.kernel.errors import Problem
from nosayso.spec.backend import Backend, TaskList
from nosayso.spec.openspec import OpenSpec
from nosayso.spec.records import Archived, Issue, Progress, Refusal, Task, is_valid

__all__ = ["Archived", "Backend", "Issue", "OpenSpec", "Progress", "Refusal", "Task", "TaskList", "detect", "is_valid"]

TASK_LISTS = ".nosayso/flow/tasks"


def detect(root: str, pin: str = "") -> Backend:
    """The backend that `pin` names; else OpenSpec if the project has its folder; else task lists."""
    if pin not in ("", OpenSpec.name, TaskList.name):
        raise Problem(f'There is no spec backend "{pin}". Use "{OpenSpec.name}" or "{TaskList.name}".')
    if pin == OpenSpec.name or (not pin and OpenSpec.is_in(root)):
        return OpenSpec(root)
    return TaskList(os.path.join(root, TASK_LISTS))
