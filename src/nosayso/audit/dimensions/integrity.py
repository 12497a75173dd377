"""Files that should not be there, and versions that should agree."""

from __future__ import annotations

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Sequence

from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.diff import contents
from nosayso.kernel.globs import compile_globs, in_globs

_PLAIN = ["VERSION", "VERSION.txt"]
_MODULES = ("__init__.py", "_version.py", "__about__.py", "version.py")
COPIES = {
    "pyproject.toml": [*_PLAIN, *(f"{top}{{name}}/{file}" for file in _MODULES for top in ("", "src/")), "{name}.py"],
    "package.json": [*_PLAIN, "package-lock.json", "jsr.json", "deno.json", "src/version.ts", "src/version.js"],
    "Cargo.toml": _PLAIN,
}
"""Beside each manifest, the files that repeat its version. `{name}` is the package's."""
_VERSION = re.compile(
    r"""^[ \t]*(?:export |const |let |var )*["']?_*version_*["']?(?: *: *\w+)? *[:=] *["']?v?(\d[\w.+-]*)"""
    r"|\A\s*v?(\d[\w.+-]*)\s*\Z",
    re.I | re.M,
)


def faults(subject: Subject) -> Iterator[Fault]:
    own = [path for path, file in subject.files.items() if file.role != "fixture" and "vendored" not in file.skipped]
    litter = contents.litter(subject.paths, subject.repository.replace(paths=lambda: subject.paths))
    strays = subject.survey.once("strays", lambda: {hit.path for hit in litter}, subject.survey.paths_key)
    for path in filter(strays.__contains__, own):
        yield Fault("stray-file", "this looks like a scratch file or a copy.", path)
    if allowed := compile_globs(subject.patterns("allowed")):
        for path in subject.files:
            if not (in_globs(path, allowed) or path.startswith(".nosayso/")):
                yield Fault("file-not-allowed", "this is not among the files that [audit] has as `allowed`.", path)
    yield from _versions(subject, own)


def _versions(subject: Subject, own: Sequence[str]) -> Iterator[Fault]:
    for path in own:
        folder, _, name = path.rpartition("/")
        if name in COPIES and (package := _package(name, subject.text(path))):
            copies = [posixpath.join(folder, copy.format(name=package[0])) for copy in COPIES[name]]
            yield from _differing(subject, path, package[1], copies)
    if listed := [str(path).replace("\\", "/").removeprefix("./") for path in subject.settings["versions"]]:
        for path in (path for path in listed if not _VERSION.search(subject.text(path))):
            yield Fault("version-missing", "[audit] has this among `versions`, but it states none.", path)
        yield from _differing(subject, listed[0], _stated(subject.text(listed[0]))[0], listed[1:])


def _package(name: str, text: str) -> tuple[str, str] | None:
    """Its name as a module, and its version."""
    try:
        manifest = json.loads(text) if name.endswith(".json") else tomllib.loads(text)
        table = manifest.get("project") or manifest.get("package") or manifest.get("tool", {}).get("poetry") or manifest
        version = table.get("version")
    except (ValueError, AttributeError):
        return None
    return (str(table.get("name")).lower().replace("-", "_"), version) if isinstance(version, str) else None


def _differing(subject: Subject, source: str, version: str, copies: Sequence[str]) -> Iterator[Fault]:
    """0.0.0 is what a release script fills in."""
    for path in copies:
        stated, line = _stated(subject.text(path))
        if stated != version and not any(re.fullmatch(r"|0\.0\.0.*", one) for one in (stated, version)):
            yield Fault("versions-differ", f"the version is {stated} here, but {version} in {source}.", path, line)


def _stated(text: str) -> tuple[str, int]:
    found = _VERSION.search(text)
    return (found[1] or found[2], text.count("\n", 0, found.start()) + 1) if found else ("", 0)


DIMENSION = Dimension(stop=("conflict-markers", "debugger-left", "code-elided"), of_files=faults)
