"""Writes the records of flows. The lock lies in the project, the one place that every sandbox lets an agent write."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import inside, write_whole
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.project import Project
from nosayso.kernel.redact import redact
from nosayso.kernel.removal import remove
from nosayso.work import flows
from nosayso.work.flows import ENDED, OPEN, SUFFIX, Flow

COPIES = f"{OPEN}/.before"
"""What was uncommitted when a step began. Git may never get these versions."""
FOR_GIT = {".gitignore": b".lock\n.before/\n*.nosayso-tmp\n*.damaged\n", ".gitattributes": b"*.jsonl merge=union\n"}
FREE_TEXT = ("intent", "note", "text")


def load(project: Project, ended: bool = False) -> list[Flow]:
    """The oldest first."""
    found = flows.files(project.root) + (flows.files(project.root, ENDED) if ended else [])
    return sorted(map(flows.read, found), key=lambda flow: flow.start["order"])


def files(project: Project) -> dict[str, str]:
    """The file of every flow, by its name."""
    return {Path(file).stem: file for folder in (ENDED, OPEN) for file in flows.files(project.root, folder)}


def named(project: Project, name: str) -> Flow:
    if not (file := files(project).get(name)):
        raise Problem(f"there is no flow `{name}`. `nosayso flow status --all` lists them.")
    return flows.read(file)


@contextmanager
def alone(project: Project) -> Iterator[None]:
    """Whoever comes second is refused and not queued: the step that it meant to close may be gone by then."""
    folder = inside(project, OPEN)
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(state.Lock(str(folder / ".lock"), wait=0))
        except TimeoutError:
            raise Problem(
                "another command is moving this project's flow, so this one changed nothing. "
                "When it has ended, `nosayso flow status` shows the next step."
            ) from None
        for name in (name for name in FOR_GIT if not (folder / name).exists()):
            write_whole(folder / name, FOR_GIT[name])
        yield


def blank(project: Project, name: str) -> Flow:
    return Flow(str(inside(project, OPEN) / f"{name}{SUFFIX}"), [])


def extended(project: Project, flow: Flow, kind: str, **fields: object) -> Flow:
    """With one more record, not yet saved."""
    record: Json = {"kind": kind, "at": datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="milliseconds")}
    record["order"] = _next_order(project, flow)
    record |= {key: redact(str(value)) if key in FREE_TEXT else value for key, value in fields.items() if value}
    record |= {"follows": flow.records[-1]["seal"]} if flow.records else {"format": state.FORMAT}
    return flow.replace(records=[*flow.records, record | {"seal": flows.seal(record)}])


def _next_order(project: Project, flow: Flow) -> int:
    """The time in milliseconds, unless some record has a later one. Flows that have ended are read only at a start."""
    folders = [OPEN] if flow.records else [OPEN, ENDED]
    others = (other for folder in folders for other in flows.sound(project.root, folder))
    taken = (one.last_order for one in (flow, *others) if one.records)
    return max(int(time.time() * 1000), max(taken, default=0) + 1)


def save(flow: Flow) -> Flow:
    """Whole or not at all. Hold the lock."""
    text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in flow.records)
    write_whole(flow.file, text.encode(errors="backslashreplace"))
    return flow


def put_away(project: Project) -> None:
    """Moves the flows that have ended to a folder that hooks do not read."""
    for flow in (flow for flow in load(project) if flow.has_ended):
        inside(project, ENDED).mkdir(exist_ok=True)
        state.replace(flow.file, inside(project, ENDED) / os.path.basename(flow.file))
    if not flows.files(project.root):
        remove(str(inside(project, COPIES)))


def copy_of(project: Project, entry: str) -> Path:
    return inside(project, f"{COPIES}/{digest(entry)}")


def mend(project: Project) -> Iterator[str]:
    """Keeps a copy of each damaged file, and cuts it back to its sound records. Later steps are proved again."""
    with alone(project):
        for file in flows.files(project.root) + flows.files(project.root, ENDED):
            flow, fault = flows.salvage(file)
            if not fault:
                continue
            copy = f"{file}.{time.time_ns()}.damaged"
            write_whole(copy, state.read(file) or b"")
            if flow.records:
                save(flow := flow.replace(file=blank(project, flow.name).file))
            if not flow.records or flow.file != file:
                os.unlink(file)
            result = "It goes on from the line before" if flow.records else "Nothing was sound, so start it again"
            yield f"{Path(file).stem}: {fault}. {result}. The damaged file is {project.relative(copy)}."
