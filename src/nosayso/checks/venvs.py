"""Finds a project's Python environment, and gives a scratch copy a stand-in for it."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
from pathlib import Path

from nosayso.checks.plan import Plan
from nosayso.checks.runners import table
from nosayso.checks.site import Site
from nosayso.kernel import process
from nosayso.kernel.removal import remove

BIN = "Scripts" if sys.platform == "win32" else "bin"
PACKAGES = "Lib/site-packages" if sys.platform == "win32" else "lib/*/site-packages"
LONGEST_SCRIPT = 1 << 16


def own(site: Site) -> str:
    names = [os.environ.get("UV_PROJECT_ENVIRONMENT", ".venv"), *table()["environment"]["venvs"]]
    folders = (os.path.join(up, name) for up in site.upward(site.origin) for name in names)
    return next((folder for folder in folders if os.path.isfile(os.path.join(folder, "pyvenv.cfg"))), "")


def managed(site: Site, planned: Plan, seconds: float) -> str:
    """Poetry and Pipenv name an environment after the project's path, so a copy would get a new and empty one."""
    for tool, question in table()["environment"]["venv_finders"].items():
        if site.origin and tool in planned.line.split():
            _, answer = process.run(question, site.upward(site.origin)[0], os.environ, seconds, site.enter)
            return next(filter(os.path.isdir, answer.splitlines()), "")
    return ""


def stand_in(venv: str, site: Site) -> str:
    """The environment for a run to use. In a copy, one with the real one's programs and a path to its packages.

    It is there for commands that say `.venv/bin/pytest`, and it loads the probes for those that set PYTHONPATH.
    """
    if not (site.origin and venv.startswith(site.origin + os.sep)):
        return venv
    real, twin = Path(venv), Path(site.root, os.path.relpath(venv, site.origin))
    if not twin.resolve().is_relative_to(site.root):  # The project's own link, which leads out of the copy.
        return venv
    if not (twin / "pyvenv.cfg").exists():
        remove(str(twin / BIN))
        (twin / BIN).mkdir(parents=True, exist_ok=True)
        for program in (real / BIN).iterdir():
            _lend_program(program, twin / BIN / program.name)
        for packages in real.glob(PACKAGES):
            (folder := twin / packages.relative_to(real)).mkdir(parents=True, exist_ok=True)
            start = f"site.addsitedir({str(packages)!a}); sys.path.insert(0, os.environ.get('NOSAYSO_PROBES', ''))"
            (folder / "nosayso.pth").write_text(f"import os, site, sys; {start}\n")
        shutil.copyfile(real / "pyvenv.cfg", twin / "pyvenv.cfg")
    return str(twin)


def _lend_program(program: Path, twin: Path) -> None:
    if program.is_symlink():
        twin.symlink_to(program.resolve())
    elif program.is_file() and (program.stat().st_size > LONGEST_SCRIPT or sys.platform == "win32"):
        if sys.platform == "win32" or program.name.startswith(("python", "pypy")):
            shutil.copy(program, twin)
        else:  # A compiled tool is slow to copy, and a hard link would let a test write to the real one.
            twin.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@"\n'))
            shutil.copymode(program, twin)
    elif program.is_file():
        text = program.read_bytes()
        first, _, rest = text.partition(b"\n")
        if first.startswith(b"#!") and b"/bin/python" in first:
            # A `#!` line cannot hold a long path or a space. This start is valid as both sh and Python.
            text = os.fsencode(f"#!/bin/sh\n'''exec' {shlex.quote(f'{twin.parent}/python')} \"$0\" \"$@\"\n' '''\n")
            text += rest
        elif b"\0" not in text:
            text = text.replace(os.fsencode(program.parents[1]), os.fsencode(twin.parents[1]))
        twin.write_bytes(text)
        shutil.copymode(program, twin)
