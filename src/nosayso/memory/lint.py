"""What is wrong in a bundle. Errors break the format or leak a secret; warnings ask for a look."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from urllib.parse import unquote

from nosayso.kernel import fences, frontmatter, secrets
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding
from nosayso.kernel.project import Project
from nosayso.memory import files, merging, trust
from nosayso.memory.bundle import Bundle
from nosayso.memory.cited import changed_since
from nosayso.memory.entry import STATUSES, Entry, is_human, moment
from nosayso.memory.registry import Source

_CODE = re.compile(r"`[^`]*`")
_LINK = re.compile(r"\]\(([^)(\s#:]+)[)#\s]")
_Fault = tuple[str, int, str]
"""Its name, its line, and what to say."""
ERRORS = ("secret", "status", "runtime")


def lint(source: Source, project: Project) -> list[Finding]:
    bundle, problems = Bundle(source.folder), list[str]()
    entries = list(bundle.entries(problems))
    readme = os.path.join(bundle.folder, "readme.md,").lower()  # A repository that is a bundle has one.
    findings = [
        Finding("memory-broken", "warn" if problem.lower().startswith(readme) else "stop", problem)
        for problem in (*problems, *_reserved(bundle))
    ]
    in_force = (entry for entry in entries if entry.status != "deprecated")
    twins = {other.id: first.id for first, *others in merging.groups(in_force) for other in others}
    for entry, level in zip(entries, trust.of_all(source, entries), strict=True):
        faults = [*_of_format(entry)]
        if entry.status != "deprecated":
            faults += [*_of_links(entry, bundle, project), *_of_standing(entry, level, source, project)]
            if entry.id in twins:
                faults.append(("duplicate", 1, f"it says much the same as {twins[entry.id]}. Deprecate one."))
        for name, line, message in faults:
            file = entry.document.file
            text = f"{file}, line {line}: {message}"
            findings.append(Finding(f"memory-{name}", "stop" if name in ERRORS else "warn", text, path=file, line=line))
    return findings


def _reserved(bundle: Bundle) -> Iterator[str]:
    for name, item in files.walk(bundle.folder):
        try:
            if item.name.lower() == "index.md" and item.is_file():
                document = frontmatter.read(item.path)
                if extra := [key for key in document.spans if "/" in name or key != "okf_version"]:
                    cause = f"an index has no front matter but the root's `okf_version`. Remove `{extra[0]}`."
                    document.fail(extra[0], cause)
        except Problem as problem:
            yield str(problem)


def _of_format(entry: Entry) -> Iterator[_Fault]:
    line = entry.document.line
    for secret in secrets.find(entry.document.text):
        yield "secret", secret.line, f"this is a secret ({secret.kind}). Remove it, and revoke it if it was committed."
    if entry.status not in STATUSES:
        yield "status", line("status"), f"there is no status `{entry.status}`. Choose from {', '.join(STATUSES)}."
    if entry.text("type").lower() == "attested computation" and not entry.text("runtime"):
        yield "runtime", line("type"), "an attested computation needs a `runtime`."
    for key, stamps in (("generated", [entry.generated]), ("verified", entry.verified)):
        if any(stamp.get("at") and moment(stamp["at"]) is None for stamp in stamps):
            yield "time", line(key), f"`{key}` has a time that is not ISO 8601. Write it as 2027-03-31T00:00:00Z."


def _of_links(entry: Entry, bundle: Bundle, project: Project) -> Iterator[_Fault]:
    """What lies outside the bundle and the project is not looked at."""
    lines = entry.document.text.split("\n")
    for number, (line, block) in enumerate(zip(lines, fences.labels(lines), strict=True), 1):
        for link in _LINK.findall(_CODE.sub("", line)) if block is None else ():
            start = bundle.folder if link.startswith("/") else os.path.dirname(entry.document.file)
            path = unquote(link).replace("\0", "").lstrip("/\\")  # Windows would contact the host of `\\host\share`.
            target = os.path.realpath(os.path.join(start, path))
            if not target.startswith((os.path.join(bundle.folder, ""), os.path.join(project.root, ""))):
                yield "link", number, f"the link to {link} leads out of the bundle. Give a URL, or take it out."
            elif not os.path.exists(target):
                yield "link", number, f"the link to {link} leads nowhere. Mend it, or take it out."


def _of_standing(entry: Entry, level: str, source: Source, project: Project) -> Iterator[_Fault]:
    line, verify = entry.document.line, f"`nosayso memory verify {entry.id}`"
    if entry.is_expired(time.time()):
        yield "expired", line("stale_after"), "it has expired. Deprecate it, or give it a later `stale_after`."
    if level != entry.trust:
        yield "review", line("verified"), f"its review was not given here, nor merged. If it holds, run {verify}."
    elif level != "human-reviewed" and any(is_human(review["by"]) for review in entry.verified):
        yield "review", line("verified"), f"it was edited after its review. If it holds, run {verify}."
    for path in changed_since(project, source, entry.about, entry.confirmed):
        yield "stale", line("sources"), f"{path} has changed since. If the entry still holds, run {verify}."
