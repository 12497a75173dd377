"""Imports that nothing provides, dependencies that nothing pins, and releases that were withdrawn."""

from __future__ import annotations

import re
from collections.abc import Iterator

from nosayso.audit import tool_plan, tools
from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault, Gap
from nosayso.audit.pins import pins
from nosayso.audit.subject import Subject
from nosayso.diff import dependencies, settings
from nosayso.diff.configuration import Configuration
from nosayso.diff.records import Hit
from nosayso.graph import Import

NAME = "dependencies"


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
    if pinned and subject.online:
        from nosayso.audit import yanked

        yield from yanked.faults(subject, path, index, pinned)
    elif pinned:
        yield Gap("yanked", tool_plan.OFFLINE, (NAME,))


DIMENSION = Dimension(spares=("example",), of_files=faults)
