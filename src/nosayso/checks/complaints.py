"""Failures that are not tests, each named so that it is known again in another tree."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from nosayso.checks.console import headline, telling
from nosayso.checks.runners import table
from nosayso.checks.site import Site
from nosayso.kernel.check import Case, Check
from nosayso.kernel.lean import digest

INCIDENTAL = re.compile(
    r"""(?<![\w.])(?:\w:)?(?:[/\\][^\s/\\:'"]+)+[/\\]  # the folders of an absolute path
    | \d{4}-\d\d-\d\d[T\d:_.Z-]* | \b\d\d?:\d\d:\d\d[.,\d]* | \b\d[\d.]*\ ?(?:[mµn]?s|secs?|seconds?|min)\b
    | (?<=\w):\d+\b | \(\d+,\d+\) | \b(?:lines?|pid|port|seed)[\ :=]+\d+ | \b0x[0-9a-f]+ | \b[0-9a-f]{12,}\b""",
    re.X | re.I,
)


def complaints(text: str, site: Site) -> list[Case]:
    """What a linter or a type checker objects to. Warnings count only where it failed with nothing worse."""
    forms = table()["complaints"]
    found = [case for case in _located(text, site) if not re.match(forms["remark"], case.detail)]
    return [case for case in found if not re.match(forms["warning"], case.detail)] or found


def _located(text: str, site: Site) -> Iterator[Case]:
    """Two tasks of a package, such as its build and its type check, may both make the same complaint."""
    forms, heading, folder, seen = table()["complaints"], "", "", set()
    every = (forms["folder"], forms["heading"], *forms["patterns"])
    for match in sorted((match for form in every for match in re.finditer(form, text, re.M)), key=re.Match.start):
        said = match.groupdict()
        folder = said.get("folder", folder)
        file = _existing(said["file"], folder, site) if "file" in said else heading
        if "detail" not in said:
            heading = file or heading
        elif file and (file, match[0]) not in seen:
            seen.add((file, match[0]))
            detail = headline(_unrooted(said["detail"], site).replace("[*] ", "").rstrip("━ "))
            yield Case(f"{file}: {_essence(detail)}", "failed", detail, file, int(said.get("line", 0)), detail)


def _existing(path: str, first: str, site: Site) -> str:
    """Cargo names files from the workspace's root, wherever it runs."""
    places = (os.path.join(folder, path) for folder in (first or site.cwd, *site.upward()))
    return next((site.relative(place) for place in places if os.path.isfile(place)), "")


def whole_command(check: Check, text: str, status: int, site: Site) -> Case:
    """The one case for a command that failed and named no test."""
    lines = telling(_unrooted(text, site)) or [f"exit status {status}"]
    gist = digest("\n".join(sorted({_essence(line) for line in lines})))[:8]
    case = Case(f"{check.name} ({gist})", "failed", check.name, detail=headline(lines[0]), broken=True)
    place = next((found for found in _located(text, site) if found.detail in case.detail), case)
    return case.replace(file=place.file, line=place.line)


def _unrooted(text: str, site: Site) -> str:
    for folder in filter(None, (site.scratch, site.root, site.origin)):
        text = text.replace(folder + os.sep, "").replace(folder, ".")
    return text


def _essence(line: str) -> str:
    return " ".join(INCIDENTAL.sub("", line).split())
