"""The modules and harnesses that outside packages add. Reading entry points is slow, so `init` does it for hooks."""

from __future__ import annotations

import sys

from nosayso.kernel import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GROUPS = ("modules", "harnesses")


def resolve() -> None:
    """Records what is installed under the entry point groups `nosayso.modules` and `nosayso.harnesses`."""
    from importlib.metadata import entry_points

    found = {group: {point.name: point.module for point in entry_points(group=f"nosayso.{group}")} for group in GROUPS}
    state.save(_file(), found)


def registry(group: str, built_in: dict[str, str]) -> dict[str, str]:
    """Import paths by name. The built-in ones come first, and nothing takes their place."""
    added = state.load(_file()).get(group, {})
    return built_in | {name: module for name, module in added.items() if name not in built_in}


def imported(module: str) -> Any:
    __import__(module)
    return sys.modules[module]


def _file() -> str:
    return state.folder("plugins.json")
