"""The sending after each stop, in a process that no hook waits for."""

from __future__ import annotations

import os

from nosayso.export import SETTINGS, TROUBLE
from nosayso.export.runs import of_ledgers
from nosayso.export.transfer import transfer
from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.redact import redact
from nosayso.kernel.table import Table


def send(root: str) -> None:
    """The person hears of trouble at a session's start, until a later sending succeeds."""
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        del os.environ[name]  # They are the agent's own, and a repository's settings for the agent can set them.
    try:
        rejected = _send(root)
        trouble = f"the collector rejected {plural(rejected, 'span')}. Its log says why." if rejected else ""
    except (Problem, OSError) as error:
        trouble = redact(str(error))
    state.write(state.folder(TROUBLE), trouble.encode(errors="replace"))


def _send(root: str) -> int:
    from nosayso.export.otlp import Collector

    table = Table.of(state.config_folder(SETTINGS))
    settings = table.read_file({"otlp": "", "content": False, "headers": {}})
    if not (url := settings["otlp"].strip()):
        return 0
    collector = Collector(url, {name: str(value) for name, value in settings["headers"].items()})
    return transfer(of_ledgers(project.find(root)), collector, settings["content"], only_new=True).rejected
