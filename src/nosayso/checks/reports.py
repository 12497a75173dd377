"""Reads the files in which runners report their tests."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nosayso.checks import tidy
from nosayso.checks.console import case_id, headline, status_of, telling
from nosayso.checks.runners import entry
from nosayso.checks.site import Site
from nosayso.kernel.check import Case
from nosayso.kernel.lean import Json, from_json


def written(site: Site) -> dict[str, list[Case]]:
    """The cases of each runner that left a report in our folder. One that was cut short is left to the console."""
    found: dict[str, list[Case]] = {}
    for path in Path(site.reports).iterdir():
        runner, text = path.name.partition(".")[0], path.read_text("utf-8", "replace")
        with suppress(ValueError):
            rows = _probe_rows(text) if path.suffix == ".jsonl" else _jest_rows(from_json(text))
            cases = [_case(row, entry(runner), site) for row in rows]
            found.setdefault(runner, []).extend(cases)
    return {runner: sorted(found[runner], key=lambda case: case.file) for runner in sorted(found)}


def _probe_rows(text: str) -> Iterator[Json]:
    """Rows with one key are phases or subtests of one test, and its first failure stands for them."""
    rows: dict[object, Json] = {}
    for number, line in enumerate(text.split("\n")[:-1]):
        row = from_json(line)
        if rows.get(key := row.get("key", number), {}).get("status") != "failed":
            rows[key] = row
    unfinished = {"status": "failed", "detail": "the run ended in the middle of this test"}
    return (row | unfinished if row["status"] == "started" else row for row in rows.values())


def _jest_rows(report: Json) -> Iterator[Json]:
    for file in report["testResults"]:
        tests = file["assertionResults"]
        for test in tests:
            yield {
                "file": file["name"],
                "title": " > ".join(filter(None, [*test["ancestorTitles"], test["title"]])),
                "name": test["title"],
                "status": status_of(test["status"]) or "skipped",
                "line": (test.get("location") or {}).get("line", 0),
                "detail": _jest_detail("\n".join(test.get("failureMessages") or ())),
            }
        if file["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            lines = telling(file["message"])
            yield {"file": file["name"], "title": "", "status": "failed", "broken": True, "detail": "\n".join(lines)}


def _jest_detail(message: str) -> str:
    values = [line for line in message.splitlines() if line.startswith(("Expected", "Received"))]
    return ", ".join(values[:2]) or message


def _case(row: Json, runner: Json, site: Site) -> Case:
    file = site.relative(row["file"]) if row["file"] else ""
    return Case(
        id=case_id(runner, file, "", row["title"]),
        status=row["status"],
        name=row.get("name") or os.path.basename(file),
        file=file,
        line=row.get("line", 0),
        detail=headline(row.get("detail", "").replace(site.root + os.sep, "")),
        broken=row.get("broken", False),
    )


def junit(site: Site, places: list[str], since: float) -> Iterator[Case]:
    """The JUnit XML files that Maven and Gradle write into each module. Those of earlier runs linger there."""
    from xml.etree import ElementTree

    for module, files in tidy.walk(site.cwd):
        if {"pom.xml", "build.gradle", "build.gradle.kts"}.isdisjoint(files):
            continue
        for path in sorted(path for place in places for path in Path(module, place).glob("TEST-*.xml")):
            with suppress(ElementTree.ParseError):
                for test in ElementTree.parse(path).iter("testcase") if path.stat().st_mtime >= since else ():
                    fault = next((child for child in test if child.tag in ("failure", "error")), None)
                    skipped = test.find("skipped") is not None
                    yield Case(
                        id=f"{test.get('classname')}#{test.get('name')}",
                        status="failed" if fault is not None else "skipped" if skipped else "passed",
                        name=test.get("name", "").partition("(")[0],
                        file=site.relative(module),
                        detail="" if fault is None else headline(fault.get("message") or fault.text or ""),
                    )
