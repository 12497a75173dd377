"""One run as a single file for other people: no script, nothing to fetch, no secret and no path of this machine."""

from __future__ import annotations

import base64
import hashlib
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from nosayso.kernel import state
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.phrases import for_others
from nosayso.kernel.project import Project
from nosayso.log.index import faults_of
from nosayso.workbench import pages
from nosayso.workbench.run import Run, Telling, changes
from nosayso.workbench.run.evidence import picture
from nosayso.workbench.run.turns import Turn

STYLES = ("base.css", "parts.css", "run.css")


def single_page(project: Project, ledger: Ledger) -> str:
    telling, kept, faults = Telling(project, ledger), changes.latest_first(project), faults_of(ledger)
    turns = [turn for page in range(len(telling.pages)) for turn in telling.turns(page + 1)]
    for turn in turns:
        if turn.is_end and (step := changes.step_of(kept, ledger.name, turn.began, turn.next_began)):
            turn.changes = changes.of(project, step, kept)
    name = Path(project.root).name

    @cache
    def mask(text: str) -> str:
        return for_others(text.replace(state.folder(), "STATE").replace(project.root, name))

    run, turns = msgspec.convert(_each_text(mask, (telling.run, turns)), tuple[Run, list[Turn]])
    styles = "".join((pages.FOLDER / "static" / file).read_text("utf-8") for file in STYLES)
    values = {
        "run": run,
        "turns": turns,
        "faults": faults,
        "standing": "damaged" if faults else run.summary.standing,
        "picture": lambda sha256: (data := picture(project, sha256)) and f"data:image/png;base64,{_base64(data)}",
        "project_name": name,
        "styles": styles,
        "styles_hash": _base64(hashlib.sha256(styles.encode()).digest()),
        "now": time.time(),
    }
    return pages.render("shared", values).decode()


def _each_text(change: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, dict):
        return {key: _each_text(change, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each_text(change, item) for item in value]
    return change(value) if isinstance(value, str) else value


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
