"""What `init`, `doctor`, `repair` and `uninstall` have in common."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from nosayso.checks.environment import missing_program
from nosayso.cli.shared import deed
from nosayso.harnesses import setup
from nosayso.harnesses.setup import Scope
from nosayso.install.changes import Change
from nosayso.install.health import GitHook, Hooks, Server, uncached
from nosayso.kernel.check import Check
from nosayso.kernel.phrases import tilde
from nosayso.kernel.project import CONFIG

agent_option = click.option("--agent", "agents", multiple=True, metavar="AGENT", help="Only this agent. Repeatable.")


def scope_of(user: bool, shared: bool) -> Scope:
    if user and shared:
        raise click.UsageError("Give --user or --shared, not both.")
    return "user" if user else "shared" if shared else "local"


def short(path: Path, root: str) -> str:
    if path.is_relative_to(root) and Path(root) != Path.home():
        return str(path.relative_to(root))
    return tilde(str(path))


def change_lines(changes: list[Change], root: str, dry_run: bool) -> list[str]:
    lines = [f"{deed(c.verb, not dry_run)} {short(c.path, root)}" for c in changes]
    return lines or ["No file to change."]


def hook_lines(hooks: Hooks, root: str, remark: str) -> Iterator[str]:
    site = hooks.site
    yield f"  {'x' if hooks.faults else '✓'} {site.setup.title:12} {short(site.path, root)} ({site.scope}): {remark}"
    yield from (f"      {fault}" for fault in hooks.faults)


def server_lines(servers: Sequence[Server], root: str) -> Iterator[str]:
    yield from ["MCP server"] * bool(servers)
    for server in servers:
        one, mark = server.registration, "x" if server.faults else "✓"
        yield f"  {mark} {setup.load(one.agent).title:12} {short(one.path, root)} ({one.scope})"
        yield from (f"      {fault}" for fault in server.faults)


def git_hook_lines(hooks: Sequence[GitHook], root: str) -> Iterator[str]:
    yield from ["Git hooks"] * bool(hooks)
    for one in hooks:
        beside = f" (beside {one.manager})" if one.manager else ""
        yield f"  {'x' if one.fault else '✓'} {one.hook:12} {short(Path(one.path), root)}{beside}"
        yield from [f"      {one.fault}"] * bool(one.fault)


def printable(line: str) -> str:
    """Text from a repository may not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def check_lines(checks: list[Check], root: str, is_built: bool = True) -> Iterator[str]:
    """A command is shown whole, since showing it is what makes it trusted. A new project has no programs yet."""
    width = max((len(check.name) for check in checks), default=0)
    for check in checks:
        remarks = [check.dir and f"in {check.dir}", check.affected and f"if slow: {check.affected}"]
        remark = "; ".join(filter(None, [*remarks, "the agent's to run" if check.by == "agent" else ""]))
        line = f"  {check.name:{width}}  {check.run}" + (f"  ({remark})" if remark else "")
        yield printable(line)
        with uncached():
            program = is_built and missing_program(check, root)
        if program:
            yield printable(f"  {'':{width}}  ! {program} is not installed, so this check will be unchecked.")
            yield f"  {'':{width}}    Install it, or change the check in {CONFIG} and run `nosayso init` again."
    if not checks:
        yield f"  None. Name yours in {CONFIG}, then run `nosayso init`."
