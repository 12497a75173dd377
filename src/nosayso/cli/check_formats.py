"""The result of `nosayso check`, in each format."""

from __future__ import annotations

import os
from collections.abc import Callable

from nosayso.gate.report import Report, summary
from nosayso.kernel import render
from nosayso.kernel.base import Terms
from nosayso.kernel.finding import as_text
from nosayso.kernel.render.markdown import as_markdown
from nosayso.kernel.render.sarif import as_sarif
from nosayso.log import SOURCES


def _text(terms: Terms, report: Report) -> str:
    root = terms.project.root
    heading = render.line(f"In {root}:") if root != os.path.realpath(os.getcwd()) else ""
    parts = heading, as_text(render.shown(report.said_once)), render.line(report.receipt)
    return render.inert("\n".join(filter(None, parts)))


def _json(terms: Terms, report: Report) -> str:
    checks = [
        {"name": e.check.name, "kind": e.check.kind, "run": e.check.run, "source": e.source, "left_out": e.left_out}
        | e.result.fields()
        for e in report.evidence
    ]
    about = {"root": terms.project.root, "policy": terms.source, "outcome": report.outcome, "receipt": report.receipt}
    evidence = {"files": report.files, "checks": checks, "screenshots": report.screenshots}
    return render.as_json({**about, **evidence, "findings": report.findings})


def _sarif(terms: Terms, report: Report) -> str:
    return as_sarif(report.findings, terms.project, report.files)


def _markdown(terms: Terms, report: Report) -> str:
    rows = [
        (e.check.name, e.check.run, e.result.reason or summary(e.check.kind, e.result), SOURCES[e.source])
        for e in report.evidence
    ]
    return as_markdown(report.findings, report.receipt, [("Check", "Command", "Result", "Evidence"), *rows])


FORMATS: dict[str, Callable[[Terms, Report], str]] = {
    "text": _text,
    "json": _json,
    "sarif": _sarif,
    "markdown": _markdown,
}
