"""The small module through which an agent starts a hook, and the command that imports it.

The command names only an interpreter and a folder, so an upgrade leaves it, and Codex's trust in it, as they are.
"""

from __future__ import annotations

import compileall
import os
import py_compile
import re
import sys
from functools import cache
from importlib import util
from pathlib import Path

import nosayso
from nosayso.harnesses import notice, setup
from nosayso.harnesses.setup import Command, Scope
from nosayso.kernel import plugins, state
from nosayso.kernel.lean import digest

PYTHON: str = getattr(sys, "_base_executable", sys.executable)
"""Not a virtual environment's, which goes when nosayso is removed and on Windows starts a second process."""

# Python exits 2 for a missing script, which denies the call. For a missing module it exits 1, which does not.
_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "sys.excepthook = lambda *_: sys.exit('nosayso cannot start. Run: nosayso repair'); import nosayso_launcher"
)
_SOURCE = """\
# Written by `nosayso init`, and again by `nosayso repair`.
import gc

gc.set_threshold(100_000)  # At the usual 700 objects, collecting takes a tenth of a short hook's time.
import os
import sys

sys.path[-1:] = map(os.fsdecode, {path!a})
sys.executable = os.fsdecode({executable!a})
try:
    from nosayso.bundle import Bundle

    Bundle(os.path.dirname(__file__)).serve_imports()
    from nosayso.kernel import state

    state.pinned, state.pinned_config, state.pinned_data = map(os.fsdecode, {folders!a})
    from nosayso import hook
except Exception as error:
    import json

    payload = json.loads(sys.stdin.buffer.read())
    milestones, notice = {notices!a}.get(sys.argv[2], ((), None))
    if any(name in milestones for name in (payload.get("hook_event_name"), *payload)):
        advice = "Install it again and run `nosayso repair`, or take its hooks out of this agent's settings."
        text = f"nosayso ? unchecked: it cannot start ({{error}}). {{advice}}"
        print(json.dumps({{key: value or text for key, value in notice.items()}}))
else:
    hook.main(sys.argv[2:])
"""


def file() -> Path:
    """There is one for each installed copy of nosayso."""
    return Path(os.path.abspath(state.folder("launchers", digest(sys.prefix)[:8], "nosayso_launcher.py")))


def command(agent: str, scope: Scope) -> Command:
    if scope == "shared":
        return Command(("nosayso", "hook", agent, scope), portable=True)
    # -I keeps the project's files and PYTHONPATH out of the hook; -S spares it the cost of `site`.
    argv = (PYTHON, "-I", "-S", "-c", _START, str(file().parent), agent, scope)
    return Command(tuple(os.fsencode(word).decode(errors="surrogateescape") for word in argv))  # Settings are UTF-8.


def is_current() -> bool:
    return state.read(str(file())) == _source()


def write() -> None:
    """With bytecode for it and for the package, which uv does not compile when it installs."""
    if not is_current():
        state.write(str(file()), _source())
        py_compile.compile(str(file()))
    compileall.compile_dir(Path(nosayso.__file__).parent, quiet=2)


def _source() -> bytes:
    return _SOURCE.format(
        path=list(map(os.fsencode, _import_path())),
        executable=os.fsencode(sys.executable),
        folders=list(map(os.fsencode, (os.path.abspath(state.folder()), state.config_folder(), state.data_folder()))),
        notices={name: (agent.milestones, notice(name, "")) for name, agent in setup.agents().items()},
    ).encode()


def _import_path() -> list[str]:
    """Where nosayso, its dependencies and its plugins are. The rest of `sys.path` may be the agent's to write in."""
    return _places(*(module for group in plugins.GROUPS for module in plugins.registry(group, {}).values()))


@cache
def _places(*added: str) -> list[str]:
    from importlib import metadata

    needed = [re.split(r"[^\w.-]", line)[0].replace("-", "_") for line in metadata.requires("nosayso") or ()]
    specs = (util.find_spec(name.partition(".")[0]) for name in ("nosayso", *needed, *added))
    places = (next(iter(spec.submodule_search_locations or ()), spec.origin) for spec in specs if spec)
    return list(dict.fromkeys(os.path.dirname(os.path.abspath(place)) for place in places if place))
