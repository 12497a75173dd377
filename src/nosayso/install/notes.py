"""What `init` remembers of a file: that it wrote there, and what the text cannot tell of how it was."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Literal

from nosayso.install.changes import Plan
from nosayso.kernel import state
from nosayso.kernel.lean import Json, digest

Kind = Literal["hooks", "server"]
"""One file may hold both."""


def load(path: Path, kind: Kind) -> Json:
    return state.load(_file(path, kind))


def keep(plan: Plan, path: Path, kind: Kind, note: Json | None) -> None:
    plan.set(Path(_file(path, kind)), json.dumps({"format": state.FORMAT, **note}) if note else None)


def paths(kind: Kind) -> list[Path]:
    """All on this machine."""
    return [Path(state.load(str(file))["path"]) for file in Path(state.folder("installs")).glob(f"*.{kind}")]


def _file(path: Path, kind: Kind) -> str:
    return state.folder("installs", f"{digest(os.path.normcase(os.path.realpath(path)))[:16]}.{kind}")
