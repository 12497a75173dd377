"""Findings as SARIF 2.1.0, in the part of it that GitHub's code scanning reads."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import quote

from nosayso import __version__
from nosayso.kernel.finding import DETAILS_SHOWN, Finding
from nosayso.kernel.lean import Json, digest, to_json
from nosayso.kernel.project import CONFIG, Project
from nosayso.kernel.render import as_json, shown

MOST_RESULTS = 5000
"""GitHub keeps no more."""
_LEVELS = {"stop": "error", "warn": "warning", "note": "note"}
_OF_A_RULE = f"`nosayso check` finds the same on your machine. [rules] in {CONFIG} sets the action."
_OF_A_JUDGE = "A model said this in `nosayso review`. It may be wrong, and may not say it again."


def as_sarif(findings: Iterable[Finding], project: Project, files: Iterable[str] = ()) -> str:
    """GitHub hides a result with no location, so one about no file is put on the first of `files`, from the top."""
    top = project.top or project.root
    present = (path for path in files if os.path.isfile(os.path.join(top, path)))
    anchor = next(present, "") or _from_top(project, CONFIG)
    ordered, seen, results = shown(findings)[:MOST_RESULTS], Counter[str](), []
    for finding in ordered:
        path, mark = _from_top(project, finding.path), _fingerprint(finding)
        seen[mark] += 1
        place = {
            "artifactLocation": {"uri": quote(os.fsencode(path or anchor))},
            "region": {"startLine": max(finding.line, 1) if path else 1},
        }
        results.append(
            {
                "ruleId": finding.rule,
                "level": _LEVELS[finding.action],
                "message": {"text": _message(finding)},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"primaryLocationLineHash": f"{mark}:{seen[mark]}"},
                "properties": {"outcome": finding.outcome},
            }
        )
    rules = [_rule(name) for name in sorted({finding.rule for finding in ordered})]
    run = {"tool": {"driver": {"name": "nosayso", "version": __version__, "rules": rules}}, "results": results}
    if project.root != top:  # Without a category, each project's upload would close the others' alerts.
        run["automationDetails"] = {"id": f"nosayso/{project.folder}/"}
    return as_json({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _from_top(project: Project, path: str) -> str:
    """Empty for a folder, and for what lies outside the repository."""
    full, top = os.path.normpath(os.path.join(project.root, path)), os.path.join(project.top or project.root, "")
    return full[len(top) :].replace(os.sep, "/") if full.startswith(top) and not os.path.isdir(full) else ""


def _fingerprint(finding: Finding) -> str:
    """The same after lines have moved. The keys of a finding with no place may hold the state of the whole tree."""
    about = finding.keys if finding.path else [finding.brief or finding.message]
    steady = sorted(key.replace(f"{finding.path}:{finding.line}", finding.path) for key in about)
    return digest(to_json([finding.rule, finding.path, steady]))[:16]


def _message(finding: Finding) -> str:
    text = "\n".join([finding.message or finding.rule, *finding.details[:DETAILS_SHOWN]])
    # Even in a plain message, `[text](target)` is a link.
    return re.sub(r"[][\\]", r"\\\g<0>", text) if "](" in text else text


def _rule(name: str) -> Json:
    title = name.replace("-", " ").capitalize()
    return {
        "id": name,
        "shortDescription": {"text": title},
        "fullDescription": {"text": f"{title}: a finding of nosayso's rule `{name}`."},
        "help": {"text": _OF_A_JUDGE if name.partition("-")[0] == "review" else _OF_A_RULE},
    }
