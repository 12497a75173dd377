"""The command line. Each command is a thin file of its own, imported only when it is asked for."""

from __future__ import annotations

import gc
import importlib
import io
import sys
from typing import Any

import click

from nosayso import __version__
from nosayso.kernel.errors import Problem

COMMANDS = {
    "Set up": {
        "init": "Put the hooks in your agents, and find this project's checks.",
        "doctor": "Say whether the hooks are installed and really active.",
        "repair": "Mend what doctor finds.",
        "uninstall": "Take the hooks out, and give your files back as they were.",
        "demo": 'Watch a false "done" refused, in a scratch project.',
        "import": "Take over tasks, lessons and policy from KBD or KnowledgeOS.",
        "archive": "Put all of this project's nosayso files away, or bring them back.",
        "reset": "Start afresh: put the runs and flows away, and keep the config.",
    },
    "Every day": {
        "check": "Judge the working tree as the gate would.",
        "log": "List the runs, or tell one run's story.",
        "inbox": "List the agents' commits that await your review, and alerts.",
        "undo": "Take back an agent's turn, one call or one path.",
        "allow": "Let one stopped call through.",
        "explain": "Show what a command would do, and whether it would be stopped.",
        "pause": "Switch the gate off for a while, on the record.",
    },
    "Prove": {
        "audit": "Audit the whole project, and fail on what is new.",
        "review": "Have another model look for the faults of a change or a plan.",
        "graph": "Show import cycles, hubs, and what documents name that is gone.",
        "attest": "Export a receipt as an in-toto statement, signed if you like.",
        "pushes": "List the pushes, each with its receipt and its way back.",
        "git-hook": "What git's own hooks run, after `init --git-hooks`.",
        "verify": "Check a statement against a commit, or find damaged records.",
    },
    "Plan": {
        "flow": "Carry large work from an intent to evidence, step by step.",
        "spec": "List, validate and archive OpenSpec changes; show what is tested.",
        "loop": "Drive a headless agent through a flow, or toward a measured goal.",
        "handoff": "Show what the last session left: state, next step, how to verify.",
    },
    "Learn": {
        "usage": "Show where the tokens and the money went.",
        "reflect": "Find what went wrong in past sessions, and propose rules.",
        "rule": "Write a rule, try it, and replay it on past sessions.",
        "memory": "Keep and find lessons for later sessions, yourself and your team.",
    },
    "Teach": {
        "sync": "Generate every agent's instruction files from one source.",
        "skill": "Write, check and install Agent Skills, for every agent.",
        "team": "Give agents roles with paths of their own, and a board of tasks.",
        "new": "Start a project from a template, with tests and nosayso set up.",
    },
    "Oversee": {
        "workbench": "See in your browser what the agents did, and what needs you.",
        "mcp": "Serve check, flow, memory and review to an agent, over MCP.",
        "fleet": "Oversee many repositories, and give them one team policy.",
        "export": "Print runs as JSON Lines, or send them as OpenTelemetry spans.",
        "services": "Run SurrealDB and a model gateway in Docker, if you want them.",
    },
}
"""Each name is a module here with a `command`."""


class Commands(click.Group):
    def __init__(self, sections: dict[str, dict[str, str]] = COMMANDS, package: str = __name__, **rest: Any) -> None:
        super().__init__(**rest)
        self.sections, self.package = sections, package

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in self.sections.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            from difflib import get_close_matches

            if close := get_close_matches(cmd_name, self.list_commands(ctx), n=1):
                raise click.UsageError(f"No such command {cmd_name!r}. Did you mean {close[0]!r}?", ctx)
            return None
        command: click.Command = importlib.import_module(f"{self.package}.{cmd_name.replace('-', '_')}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in self.sections.items():
            with formatter.section(title):
                formatter.write_dl(list(section.items()))


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nosayso")
def group() -> None:
    """Checks a coding agent's "done" against the repository.

    Exit status: 0 fine, 1 findings that block, 2 could not do the job.
    """


def main() -> None:
    gc.set_threshold(100_000)  # At the usual 700 objects, collecting takes a fifth of an audit's time.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        group(prog_name="nosayso")
    except (Problem, OSError) as error:
        from nosayso.kernel.redact import redact
        from nosayso.kernel.render import inert

        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error
        click.echo(inert(redact(f"nosayso: {cause}")), err=True)
        sys.exit(2)
    except Exception:
        sys.excepthook(*sys.exc_info())
        click.echo("nosayso: that is a bug. Please report it.", err=True)
        sys.exit(2)
