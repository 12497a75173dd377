"""Git runs hooks through `sh`, on Windows too. A hook's file gets one line, which is the same on every machine.

All else is in a script in git's own folder. So the line is fit to commit, or to stand in a folder of hooks that serves
many repositories: it does nothing in a clone that lacks the script.
"""

from __future__ import annotations

import re
import shlex
import sys
from pathlib import Path

from nosayso.githooks import HOOKS, Hook
from nosayso.kernel import state
from nosayso.kernel.project import Project

READ = 'nosayso="$(git rev-parse --git-common-dir)/nosayso.sh"; [ ! -f "$nosayso" ] || . "$nosayso"'
LINE = f"{READ} # nosayso: idle without `nosayso init --git-hooks`"
ASIDE = ".before-nosayso"
"""Added to the name of the hooks' folder for those that cannot take a line. Each keeps its own name and its depth."""

_MADE = "#!/bin/sh\n# nosayso made this file.\n"
_CHAIN = f'own="$(dirname "$0"){ASIDE}/$(basename "$0")"; [ ! -x "$own" ] || exec "$own" "$@"\n'
_SHELL = re.compile(r"#![^\n]*[/ ](?:ba|da|k|z|a)?sh\b[^\n]*\n")
_START = (
    "import os, sys; "
    'sys.excepthook = lambda *_: (os.write(2, b"nosayso ? unchecked: it cannot start.\\n"), os._exit(2)); '
    "from nosayso.cli import main; sys.excepthook = sys.__excepthook__; main()"
)
_SCRIPT = """\
# Written by `nosayso init --git-hooks`, and again by `nosayso repair`. Git's hooks read it.
nosayso_run() {{
  NOSAYSO_STATE={state} {python} -P -c {start} git-hook "$@" && return
  case $? in 2 | 126 | 127) ;; *) return 1 ;; esac # Trouble of nosayso's own stops nothing.
}}

case $0 in
{cases}esac
"""
# Some managers run a hook's file twice. pre-commit calls the hook that it found in its place NAME.legacy.
_CASE = """\
*{name} | *{name}.legacy)
  if [ "${{NOSAYSO_RAN-}}" != "$PWD {name}" ] && {only_if}; then
    export NOSAYSO_RAN="$PWD {name}"
{body}
  fi ;;
"""
_RUN = '    nosayso_run {name} "$@" </dev/null || exit 1'
_RUN_WITH_INPUT = """\
    nosayso_input=$(cat)
    printf '%s\\n' "$nosayso_input" | nosayso_run {name} "$@" || exit 1
    [ -z "$nosayso_input" ] || exec <<END # The rest of the hook gets the same input.
$nosayso_input
END"""


def file(project: Project) -> Path:
    return Path(project.repository, "nosayso.sh")


def text() -> str:
    return _SCRIPT.format(
        state=shlex.quote(Path(state.folder()).as_posix()),
        python=shlex.quote(Path(sys.executable).as_posix()),
        start=shlex.quote(_START),
        cases="".join(_case(name, hook) for name, hook in HOOKS.items()),
    )


def _case(name: str, hook: Hook) -> str:
    body = (_RUN_WITH_INPUT if hook.reads_stdin else _RUN).format(name=name)
    return _CASE.format(name=name, only_if=hook.only_if, body=body)


def takes_line(hook: str) -> bool:
    """Git gives a file of text with no `#!` to `sh`."""
    return bool(_SHELL.match(hook)) or not (hook.startswith("#!") or "\0" in hook)


def with_line(hook: str | None) -> str:
    """It goes first, since a hook may end in `exec` or `exit`. Even before a BOM, which `sh` reads as a word."""
    if hook is None:
        return f"{_MADE}{LINE}\n"
    at = found.end() if (found := _SHELL.match(hook)) else 0
    return hook if READ in hook else f"{hook[:at]}{LINE}\n{hook[at:]}"


def chaining() -> str:
    """A hook that goes on to the one that was set aside for it."""
    return with_line(None) + _CHAIN


def without_line(hook: str) -> str | None:
    """None if nothing of the person's is left."""
    rest = re.sub(rf"{re.escape(READ)}[^\n]*\n?", "", hook)
    return None if rest.replace("\r", "") in (_MADE, _MADE + _CHAIN) else rest
