"""The result of `nosayso audit`, in each format."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from nosayso.audit.report import Report, finding_of
from nosayso.kernel import render
from nosayso.kernel.base import WORKING, Terms
from nosayso.kernel.finding import MARKS, Finding, as_text, plural
from nosayso.kernel.render.columns import columns
from nosayso.kernel.render.markdown import as_markdown
from nosayso.kernel.render.sarif import as_sarif

SHOWN = 30
"""Findings of one dimension, without --all."""
NAMED = 3
"""Files that were skipped for one reason, without --all."""
COUNTS = ("new", "old", "accepted")


def _text(terms: Terms, report: Report, everything: bool) -> str:
    remarks = [*_skipped(report, everything), *_unchecked(report), *_hints(terms, report, everything)]
    parts = [*_sections(report, everything), _table(report), "\n".join(map(render.line, remarks)), report.receipt]
    return render.inert("\n\n".join(filter(None, parts)))


def _sections(report: Report, everything: bool) -> Iterator[str]:
    groups = sorted(report.shown(everything), key=lambda group: not group[0].blocks)
    for name in report.dimensions:
        own = [finding_of(group) for group in groups if group[0].dimension == name]
        lines = [_line(finding) for finding in render.shown(own if everything else own[:SHOWN])]
        if more := len(own) - len(lines):
            lines.append(f"  and {more:,} more, which `--all --only {name}` shows")
        yield "\n".join([name, *lines]) if own else ""


def _line(finding: Finding) -> str:
    text = as_text([finding.replace(message=f"{finding.message}  [{finding.rule}]")])
    return f"·{text[1:]}" if finding.action == "note" else text


def _table(report: Report) -> str:
    """Only the columns that have a number."""
    tallies = report.tallies
    keys = [key for key in COUNTS if any(tally[key] for tally in tallies.values())]
    rows = [
        [f"{MARKS.get(tally['outcome'], '-')} {name}", *(f"{tally[key]:,}" if tally[key] else "" for key in keys)]
        for name, tally in tallies.items()
    ]
    return columns(rows, ["", *keys] if keys else ())


def _skipped(report: Report, everything: bool) -> Iterator[str]:
    by_reason = defaultdict(list)
    for path, reason in report.subject.survey.skipped.items():
        by_reason[reason.partition(" (")[0]].append(path)
    for reason, paths in sorted(by_reason.items()):
        more = f" and {len(paths) - NAMED:,} more" if len(paths) > NAMED else ""
        for names in paths if everything else [", ".join(paths[:NAMED]) + more]:
            yield f"- Skipped ({reason}): {names}"


def _unchecked(report: Report) -> Iterator[str]:
    by_reason = defaultdict(list)
    for gap in report.gaps:
        by_reason[gap.reason].append(gap.name)
    return (f"? Unchecked ({', '.join(dict.fromkeys(names))}): {reason}" for reason, names in by_reason.items())


def _hints(terms: Terms, report: Report, everything: bool) -> Iterator[str]:
    if terms.remark and terms.source != WORKING:
        yield f"- {terms.remark} `--policy working` tries that one."
    if fixable := sum(any(fault.fixable for fault in group) for group in report.shown(everything)):
        yield f"- `nosayso repair --audit{' --all' * everything}` may mend {plural(fixable, 'finding')}."


def _json(terms: Terms, report: Report, everything: bool) -> str:
    findings = [
        finding_of(group).fields()
        | {key: getattr(group[0], key) for key in ("dimension", "standing", "tool", "fixable")}
        for group in report.shown(everything)
    ]
    about = {"root": terms.project.root, "policy": terms.source, "base": report.base, "outcome": report.outcome}
    return render.as_json(
        about
        | {"receipt": report.receipt, "dimensions": report.tallies, "findings": findings}
        | {"unchecked": [gap._asdict() for gap in report.gaps], "skipped": report.subject.survey.skipped}
        | {"tools": sorted({job.name for job in report.jobs})}
    )


def _sarif(terms: Terms, report: Report, everything: bool) -> str:
    anchors = (f"{terms.project.folder}/{path}".lstrip("/") for path in report.subject.paths)
    return as_sarif(report.findings(everything), terms.project, anchors)


def _markdown(terms: Terms, report: Report, everything: bool) -> str:
    rows = [(name, tally["outcome"], *(f"{tally[key]:,}" for key in COUNTS)) for name, tally in report.tallies.items()]
    heading = ("Dimension", "Result", *map(str.capitalize, COUNTS))
    return as_markdown(report.findings(everything), report.receipt, [heading, *rows])


FORMATS: dict[str, Callable[[Terms, Report, bool], str]] = {
    "text": _text,
    "json": _json,
    "sarif": _sarif,
    "markdown": _markdown,
}
