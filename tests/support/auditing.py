"""Runs the audit in this process."""

import contextlib
import json

from click.testing import CliRunner

from nosayso.cli import group
from support.agent import share_cache


def nosayso(repo, *arguments, folder=""):
    share_cache()
    with contextlib.chdir(repo / folder):
        return CliRunner().invoke(group, arguments, catch_exceptions=False)


def audit(repo, *arguments, **options):
    result = nosayso(repo, "audit", "--json", *arguments, **options)
    return json.loads(result.stdout) | {"status": result.exit_code}


def found(repo, *arguments, **options):
    """Each finding as "path:line rule", without the reminder that nothing uses a sample's functions."""
    findings = audit(repo, *arguments, **options)["findings"]
    return [f"{one['path']}:{one['line']} {one['rule']}" for one in findings if one["rule"] != "unused-export"]
