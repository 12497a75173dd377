"""One boundary in a piece of work: a task, a change or a phase that began, ended or got stuck."""

from __future__ import annotations

import json
import re
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, NoReturn

from nosayso.kernel import secrets
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, digest
from nosayso.memory.entry import moment, timestamp

MOST_BYTES, MOST_FILES = 256_000, 500
BOUNDARIES = ("task", "change", "phase")
STATUSES = ("in_progress", "complete", "blocked", "cancelled")
CLASSES = ("product", "research", "evidence", "integration", "release")
_KINDS = {"elapsed_hours": (int, float), "touched_files": (list, tuple), "verification": (list, tuple)}


@dataclass(frozen=True)
class Progress:
    boundary: str
    status: str
    phase_id: str = ""
    change_id: str = ""
    task_id: str = ""
    event_id: str = ""
    """Makes a repeat known. Unless given, it comes from all the rest but the times."""
    observed_at: str = ""
    run_id: str = ""
    task_class: str = "product"
    elapsed_hours: float = 0
    touched_files: Sequence[str] = ()
    verification: Sequence[Json] = ()
    """Each has `command`, `exitCode` and `summary`. They are the recorder's word, and no evidence."""
    commit_sha: str = ""
    blocker: str = ""
    exact_next_work: str = ""

    @classmethod
    def read(cls, document: Any) -> Progress:
        """From the event's JSON form, in which names are in camel case."""
        if not isinstance(document, dict):
            _refuse("it must be a JSON object")
        names = {_camel(one.name).lower(): one.name for one in fields(cls)}
        given = {key.lower(): value for key, value in document.items() if value is not None}
        if given.pop("schemaversion", 1) != 1:
            _refuse("this nosayso reads `schemaVersion` 1")
        if unknown := [key for key in document if key.lower() not in (*names, "schemaversion")]:
            _refuse(f"there is no field `{one_line(unknown[0], 60)}`")
        values: Json = {"boundary": "", "status": ""} | {names[key]: value for key, value in given.items()}
        return cls(**values).checked()

    def document(self) -> Json:
        values = {_camel(name): None if value == "" else value for name, value in asdict(self).items()}
        document: Json = json.loads(json.dumps({"schemaVersion": 1, **values}))
        return document

    @property
    def work(self) -> tuple[str, str, str]:
        return self.phase_id, self.change_id, self.task_id

    @property
    def subject(self) -> str:
        """Such as `task 1.2 of add-cart`."""
        own, *above = filter(None, reversed(self.work))
        return one_line(" of ".join([f"{self.boundary} {own}", *above[:1]]))

    @property
    def time(self) -> float:
        return moment(self.observed_at) or 0

    def checked(self) -> Progress:
        """With its id and its time, or refused."""
        for name, value in vars(self).items():
            if not isinstance(value, _KINDS.get(name, str)) or isinstance(value, bool):
                _refuse(f"`{_camel(name)}` must be {'text' if name not in _KINDS else _noun(name)}")
        _check_bounds(self)
        event = replace(
            self,
            boundary=_choice("boundary", self.boundary, BOUNDARIES),
            status=_choice("status", self.status, STATUSES),
            task_class=_choice("taskClass", self.task_class, CLASSES),
            touched_files=tuple(map(_relative, self.touched_files)),
            verification=tuple(map(_run, self.verification)),
        )
        _check_values(event)
        hours = round(event.elapsed_hours, 3)
        event = replace(event, elapsed_hours=hours if hours % 1 else int(hours))  # Front matter takes 2.0 for text.
        timeless = replace(event, observed_at="", elapsed_hours=0).document()
        event_id = event.event_id or f"{event.boundary}:{digest(json.dumps(timeless))[:16]}"
        return replace(event, event_id=event_id, observed_at=event.observed_at or timestamp(time.time()))


def _check_bounds(event: Progress) -> None:
    text = json.dumps(event.document(), ensure_ascii=False, separators=(",", ":"))
    if (size := len(text.encode(errors="replace"))) > MOST_BYTES:
        _refuse(f"it has {size:,} bytes, and the most is {MOST_BYTES:,}. Shorten its summaries")
    if len(event.touched_files) > MOST_FILES:
        _refuse(f"it names {len(event.touched_files):,} files, and the most is {MOST_FILES}")
    if re.search("[\ud800-\udfff]", text):
        _refuse("it holds text that is not Unicode")
    runs = (value for run in event.verification if isinstance(run, dict) for value in run.values())
    texts = (value for value in (*vars(event).values(), *event.touched_files, *runs) if isinstance(value, str))
    if found := secrets.find("\n".join(texts)):
        _refuse(f"it holds a secret ({found[0].kind}), and the log is committed. Say where it is kept instead")


def _check_values(event: Progress) -> None:
    level = BOUNDARIES.index(event.boundary)
    own, below = event.work[2 - level], event.work[3 - level :]
    if not own.strip():
        _refuse(f"a {event.boundary}'s boundary needs `{event.boundary}Id`")
    if any(below):
        _refuse(f"a {event.boundary}'s boundary takes no id of a {' or a '.join(BOUNDARIES[:level])}")
    if event.event_id and not re.fullmatch(r"[A-Za-z0-9._:-]{8,128}", event.event_id):
        _refuse("`eventId` must be 8 to 128 letters, digits or marks of ._:-")
    if event.observed_at and not 0 < event.time < 1e11:
        _refuse("`observedAt` must be an ISO 8601 time, such as 2027-03-31T09:00:00Z")
    if not 0 <= event.elapsed_hours < 1e9:
        _refuse("`elapsedHours` must be 0 or more")


def _relative(file: object) -> str:
    path = file.replace("\\", "/") if isinstance(file, str) else ""
    if not path or re.match(r"/|~|[A-Za-z]:", path) or ".." in path.split("/"):
        _refuse(f"`{one_line(str(file), 80)}` in `touchedFiles` must be a path in the project, from its root")
    return path.removeprefix("./")


def _run(given: Any) -> Json:
    run = {"summary": ""} | given if isinstance(given, dict) else {}
    if {key: type(value) for key, value in run.items()} != {"command": str, "exitCode": int, "summary": str}:
        _refuse("each `verification` must have a `command`, a whole `exitCode`, perhaps a `summary`, and no more")
    return {key: run[key] for key in ("command", "exitCode", "summary")}


def _choice(name: str, value: str, choices: Sequence[str]) -> str:
    if (word := value.strip().lower().replace("-", "_")) not in choices:
        _refuse(f"`{name}` must be one of {', '.join(choices)}")
    return word


def _noun(name: str) -> str:
    return "a list" if list in _KINDS[name] else "a number"


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), name)


def _refuse(cause: str) -> NoReturn:
    raise Problem(f"the event is refused: {cause}.")
