"""Imports that nothing provides, dependencies that nothing pins, and releases that were withdrawn."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from nosayso.audit import tool_plan, tools
from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault, Gap
from nosayso.audit.pins import pins
from nosayso.audit.subject import Subject
from nosayso.diff import dependencies, settings
from nosayso.diff.configuration import Configuration
from nosayso.diff.records import Hit
from nosayso.graph import Import, Reading

NAME = "dependencies"
_usual = cache(dependencies.usual)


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
    if has_any and not any(tool_plan.markers(tool, subject) for tool in looked_up):
        yield Gap("vulnerabilities", "No lock file names the versions in use. Commit one.", (NAME,))
    for path in tool_plan.markers(tools.table()["pip-audit"], subject):
        yield from _yanked(subject, path)


def _undeclared(subject: Subject) -> Iterator[Fault]:
    survey = subject.survey
    own = survey.once("own-names", lambda: dependencies.own_names(subject.paths), survey.paths_key)
    needed = survey.each("packages", _packages) if "unknown-import" in subject.rules else {}
    for language in settings.pack()["imports"]:
        imports = [
            Hit("unknown-import", path, line, package, subject.files[path].role)
            for path, packages in needed.items()
            for package, line in (packages if subject.files[path].language == language else ())
            if package not in own
        ]
        for hit in dependencies.undeclared(language, imports, subject.repository):
            message = f"`{hit.text}` is not in the standard library, in this project or among its dependencies."
            yield Fault(hit.vice, message, hit.path, hit.line, hit.text)


def _packages(file: Reading) -> list[tuple[str, int]]:
    """Those that are not the language's own, each with its line."""
    if file.skipped or file.language not in settings.pack()["imports"]:
        return []
    usual, imports = _usual(file.language), filter(_is_needed, file.contents.imports)
    found = dict.fromkeys((dependencies.package_of(file.language, one.module), one.line) for one in imports)
    return [(package, line) for package, line in found if package and package not in usual]


def _is_needed(wanted: Import) -> bool:
    """Python's private modules come and go with its versions."""
    return wanted.when == "load" and not (wanted.optional or wanted.module.startswith("_"))


def _yanked(subject: Subject, path: str) -> Iterator[Fault | Gap]:
    index = subject.settings["index"].rstrip("/")
    pinned = pins(path, subject.text(path), index)
    if pinned and subject.online:
        from nosayso.audit import yanked

        yield from yanked.faults(subject, path, index, pinned)
    elif pinned:
        yield Gap("yanked", tool_plan.OFFLINE, (NAME,))


DIMENSION = Dimension(spares=("example",), of_files=faults)
