"""The config that `init` writes for a project that has none."""

from __future__ import annotations

import tomlkit

from nosayso.kernel import state
from nosayso.kernel.check import Check

_HEAD = f"""\
# Commit this file. After changing a command, run `nosayso init` again to trust it.
version = {state.FORMAT}
profile = "standard"  # or "observe", which never blocks, or "strict"
"""
_EXAMPLE = """
# No checks were found. Name yours like this:
# [checks.tests]
# run = "make test"
"""


def text(checks: list[Check]) -> str:
    return _HEAD + ("".join(f"\n{table(check)}" for check in checks) or _EXAMPLE)


def table(check: Check) -> str:
    """Leaves out what goes without saying."""
    usual = Check(check.name, "", check.kind if check.name.endswith(check.kind) else "tests").fields()
    fields = tomlkit.table()
    fields.update({key: value for key, value in check.fields().items() if value != usual[key]})
    if "by" in fields:
        fields["by"].comment("it seems to need a service, so nosayso does not run it")
    return tomlkit.dumps({"checks": {check.name: fields}})
