"""Imports that nothing provides, dependencies that nothing pins, and releases that were withdrawn."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from nosayso.audit import tools
from nosayso.audit.fault import Fault, Gap
from nosayso.audit.pins import pins
from nosayso.audit.subject import Subject
from nosayso.diff import dependencies, settings
from nosayso.diff.configuration import Configuration
from nosayso.diff.records import Hit
from nosayso.graph import Import
from nosayso.kernel.finding import one_line

NAME = "dependencies"
PATIENCE = 20
"""Seconds for one answer of the index."""
_RELEASE = re.compile(r"-(\d[^-]*?)(?:-.*\.(?:whl|egg)|\.tar\.\w+|\.zip)$")


def faults(subject: Subject) -> Iterator[Fault | Gap]:
    yield from _undeclared(subject)
    names = settings.pack()["dependencies"]["locks"]
    manifests = [path for path in subject.files if path.rpartition("/")[2] in names and not subject.files[path].skipped]
    declared = Configuration({path: ("", subject.text(path)) for path in manifests})
    for hit in dependencies.unlocked(declared, subject.repository):
        package = hit.text.split()[0]
        line = subject.line_with(hit.path, package)
        yield Fault("dependency-unlocked", f"{hit.text}.", hit.path, line, package, action="warn")
    looked_up = [tool for tool in tools.table().values() if tool.get("online")]
    has_any = any(re.match(settings.pack()["dependencies"]["declared"], each) for each in declared.new)
    if has_any and not any(tools.markers(tool, subject) for tool in looked_up):
        yield Gap("vulnerabilities", "No lock file names the versions in use. Commit one.", (NAME,))
    for path in tools.markers(tools.table()["pip-audit"], subject):
        yield from _yanked(subject, path)


def _undeclared(subject: Subject) -> Iterator[Fault]:
    own = dependencies.own_names(subject.repository.paths())
    for language in settings.pack()["imports"] if "unknown-import" in subject.rules else ():
        usual = {"", *dependencies.usual(language), *own}
        imports = [
            Hit("unknown-import", path, one.line, package, file.role)
            for path, file in subject.files.items()
            for one in (file.imports if file.language == language and not file.skipped else ())
            if _is_needed(one) and (package := dependencies.package_of(language, one.module)) not in usual
        ]
        for hit in dependencies.undeclared(language, list(dict.fromkeys(imports)), subject.repository):
            message = f"`{hit.text}` is not in the standard library, in this project or among its dependencies."
            yield Fault(hit.vice, message, hit.path, hit.line, hit.text)


def _is_needed(wanted: Import) -> bool:
    """Python's private modules come and go with its versions."""
    return wanted.when == "load" and not (wanted.optional or wanted.module.startswith("_"))


def _yanked(subject: Subject, path: str) -> Iterator[Fault | Gap]:
    index = subject.settings["index"].rstrip("/")
    pinned = pins(path, subject.text(path), index)
    if pinned and not subject.online:
        yield Gap("yanked", tools.OFFLINE, (NAME,))
        return
    try:
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda pin: _withdrawn(index, pin[0]), pinned))
    except (OSError, ValueError, LookupError, TypeError) as error:
        yield Gap("yanked", f"{index} gave no list of files: {one_line(str(error))}.", (NAME,))
        return
    for (name, version), withdrawn in zip(pinned, answers, strict=True):
        if (reason := withdrawn.get(_short(version))) is not None:
            message = f"{name} {version} was yanked{reason and f': {one_line(reason)}'}".rstrip(".")
            yield Fault("yanked", f"{message}.", path, subject.line_with(path, name), f"{name} {version}")


@cache
def _withdrawn(index: str, name: str) -> dict[str, str]:
    """The releases of which every file is yanked, with the reason. An index that lacks the package has none."""
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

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
