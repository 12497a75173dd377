"""Asks a Python index which of the pinned releases have been withdrawn."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from nosayso.audit.fault import Fault, Gap
from nosayso.audit.subject import Subject
from nosayso.kernel.finding import one_line

PATIENCE = 20
"""Seconds for one answer of the index."""
_RELEASE = re.compile(r"-(\d[^-]*?)(?:-.*\.(?:whl|egg)|\.tar\.\w+|\.zip)$")


def faults(subject: Subject, path: str, index: str, pinned: Sequence[tuple[str, str]]) -> Iterator[Fault | Gap]:
    try:
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda pin: _withdrawn(index, pin[0]), pinned))
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        cause = f"{index} gave no list of files: {one_line(str(error))}."
        yield Gap("yanked", f"{cause} Try again, or check `index` under [audit].", ("dependencies",))
        return
    for (name, version), withdrawn in zip(pinned, answers, strict=True):
        if (reason := withdrawn.get(_short(version))) is not None:
            message = f"{name} {version} was yanked{reason and f': {one_line(reason)}'}".rstrip(".")
            yield Fault("yanked", f"{message}.", path, subject.line_with(path, name), f"{name} {version}")


@cache
def _withdrawn(index: str, name: str) -> dict[str, str]:
    """The releases of which every file is yanked, with the reason. An index that lacks the package has none."""
    request = Request(f"{index}/{name}/", headers={"Accept": "application/vnd.pypi.simple.v1+json"})
    try:
        with urlopen(request, timeout=PATIENCE) as answer:
            listed = json.load(answer)["files"]
    except HTTPError as error:
        if error.code == 404:
            return {}
        raise
    marks = [(_short(found[1]), file.get("yanked")) for file in listed if (found := _RELEASE.search(file["filename"]))]
    standing = {version for version, mark in marks if not mark}
    return {version: "" if mark is True else str(mark) for version, mark in marks if version not in standing}


def _short(version: str) -> str:
    """1.2.0 and 1.2 are one release."""
    return re.sub(r"(?:\.0+)+$", "", version.lower())
