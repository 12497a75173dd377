"""Answers in the shapes of OpenSpec's `--json`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.lean import Json, Record
from nosayso.spec import layout
from nosayso.spec.backend import unknown
from nosayso.spec.openspec import OpenSpec
from nosayso.spec.records import Archived, Issue, Refusal, is_valid

KINDS = ("change", "spec")


class Item(Record):
    """A change or a main spec, validated."""

    id: str
    kind: str
    valid: bool
    issues: list[Issue]
    seconds: float


def _order(name: str) -> tuple[str, str]:
    """Near enough to JavaScript's `localeCompare`."""
    return name.lower().replace("_", " "), name.swapcase()


def names(project: OpenSpec, kind: str) -> list[str]:
    return project.changes() if kind == "change" else project.specs()


def kind_of(project: OpenSpec, name: str) -> str:
    kinds = [kind for kind in KINDS if name in names(project, kind)]
    if not kinds:
        raise unknown("unknown_item", "change or spec", name, project.changes() + project.specs())
    if len(kinds) > 1:
        raise Refusal("ambiguous_item", f'"{name}" is both a change and a spec.', "Pass --type change or --type spec.")
    return kinds[0]


def validated(project: OpenSpec, wanted: Sequence[tuple[str, str]], strict: bool) -> list[Item]:
    verify = {"change": project.verify, "spec": project.verify_spec}
    return [_item(name, kind, verify[kind], strict) for kind, name in sorted(wanted, key=lambda pair: _order(pair[1]))]


def finished(archive: OpenSpec) -> list[Item]:
    """An archived change's deltas have been merged, so only its boxes are left to look at."""

    def verify(name: str) -> list[Issue]:
        left = archive.progress(name).remaining
        return [Issue("ERROR", "tasks.md", f"It was archived with {plural(left, 'open task')}.")] if left else []

    return [_item(name, "change", verify) for name in archive.changes()]


def _item(name: str, kind: str, verify: Callable[[str], list[Issue]], strict: bool = False) -> Item:
    started = time.monotonic()
    try:
        issues = verify(name)
    except (OSError, Problem) as error:
        issues = [Issue("ERROR", "file", str(error))]
    return Item(name, kind, is_valid(issues, strict), issues, time.monotonic() - started)


def validation(items: list[Item], kinds: Sequence[str]) -> Json:
    def tally(some: list[Item]) -> Json:
        passed = sum(item.valid for item in some)
        return {"items": len(some), "passed": passed, "failed": len(some) - passed}

    def row(item: Item) -> Json:
        issues = [
            {"level": one.level, "path": one.path, **({"line": one.line} if one.line else {}), "message": one.message}
            for one in item.issues
        ]
        duration = round(item.seconds * 1000)
        return {"id": item.id, "type": item.kind, "valid": item.valid, "issues": issues, "durationMs": duration}

    by_type = {kind: tally([item for item in items if item.kind == kind]) for kind in kinds}
    return {"items": list(map(row, items)), "summary": {"totals": tally(items), "byType": by_type}, "version": "1.0"}


def changes(project: OpenSpec, by_name: bool) -> list[Json]:
    """The newest first."""
    rows: list[Json] = []
    for name in sorted(project.changes(), key=_order):
        progress, folder = project.progress(name), project.place(name)
        files = [os.path.join(folder, file) for file in (*layout.files_under(folder), layout.METADATA)]
        latest = max(map(os.path.getmtime, list(filter(os.path.exists, files)) or [folder]))
        modified = datetime.fromtimestamp(latest, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        status = "in-progress" if progress.remaining else "complete" if progress.total else "no-tasks"
        counts = {"completedTasks": progress.complete, "totalTasks": progress.total}
        nested = [f"{name}/{inner}" for inner in layout.nested_changes(folder)]
        row = {"name": name, **counts, "lastModified": modified, "status": status}
        rows.append(row | {"nested": nested} if nested else row)
    return rows if by_name else sorted(rows, key=lambda row: row["lastModified"], reverse=True)


def specs(project: OpenSpec) -> list[Json]:
    def count(name: str) -> int:
        spec = project.spec(name)
        purpose, listing = (spec.find("purpose"), spec.find("requirements")) if spec else (None, None)
        return len(listing.children) if spec and listing and purpose and spec.body(purpose) else 0

    return [{"id": name, "requirementCount": count(name)} for name in sorted(project.specs(), key=_order)]


def archive(done: Archived) -> Json:
    optional = {key: value for key, value in (("totals", done.totals), ("warnings", done.warnings)) if value}
    where = {"archivedAs": os.path.basename(done.path), "path": done.path}
    return {"change": done.change, **where, "specsUpdated": bool(done.specs), **optional}
