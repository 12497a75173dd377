"""Tells a run that lacked a tool or a package, and so shows nothing, from one that failed."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from nosayso.checks import console
from nosayso.checks.environment import missing_program
from nosayso.checks.runners import manifest, table
from nosayso.checks.site import Site
from nosayso.kernel.check import Case, Check


def unbuilt(cases: Sequence[Case], site: Site) -> dict[Case, str]:
    """The files and packages that lacked something. Go gives no reason for one that only imports such a package."""
    broken = [case for case in cases if case.broken]
    found = {case: lack for case in broken if (lack := console.missing(case.detail, 0) or _cgo(case, site))}
    return found | {case: lack for lack in found.values() for case in broken if not case.detail}


def of_command(check: Check, site: Site, text: str, status: int) -> str:
    """cmd.exe says in the person's language that it found no such program, and exits 1. It always quotes the name."""
    program = missing_program(check, site.root)
    is_named = program and re.search(rf"""["'“]{program}["'”]""", text)
    return console.missing(text, status) or (f"{program} is not installed" if is_named else "")


def node_modules(site: Site, text: str) -> bool:
    wanted = re.findall(r"""Cannot find (?:module|package) ['"](?:\S*node_modules.)?((?:@[\w.-]+/)?[\w.-]+)""", text)
    return not _uninstalled(site).isdisjoint(wanted)


def packages(check: Check, root: str) -> bool:
    """Whether a check starts a JavaScript tool, where the project's packages have not been installed."""
    declared = _uninstalled(Site(root, check.dir))
    starts = {"node", "npx", "bunx", *table()["ecosystem"]["js"]["exec"], *declared}
    return bool(declared) and check.run.partition(" ")[0] in starts


def _uninstalled(site: Site) -> set[str]:
    if any(os.path.exists(os.path.join(up, name)) for up in site.upward() for name in ("node_modules", ".pnp.cjs")):
        return set()
    groups = map(manifest(site.cwd).get, ("dependencies", "devDependencies"))
    return {name for group in groups if isinstance(group, dict) for name in group}


def _cgo(case: Case, site: Site) -> str:
    """Where Go finds no C compiler, it silently leaves out the files that need one."""
    has_compiler = any(map(shutil.which, ("gcc", "clang", *os.environ.get("CC", "").split()[:1])))
    files = Path(site.root, case.file).glob("*.go")
    lacks = not has_compiler and any(re.search(rb'(?m)^import "C"', file.read_bytes()) for file in files)
    return "it needs cgo and a C compiler" if lacks else ""
