"""The command line. Each command is a thin file of its own, imported only when it is asked for."""

from __future__ import annotations

import gc
import importlib
import sys
from typing import TYPE_CHECKING, Any

import click

from nosayso import __version__
from nosayso.kernel.errors import Problem

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

COMMANDS = {
    "Set up": {
        "init": "Put the hooks in your agents, and find this project's checks.",
        "doctor": "Say whether the hooks are installed and really active.",
        "repair": "Mend what doctor finds.",
        "uninstall": "Take the hooks out, and give your files back as they were.",
        "demo": 'Watch a false "done" refused, in a scratch project.',
        "schema": "Have your editor complete and explain the config.",
        "completion": "Have your shell complete commands, options and ids.",
        "import": "Take over tasks, lessons and policy from KBD or KnowledgeOS.",
        "archive": "Put this project's nosayso files away, or bring them back.",
        "reset": "Start afresh: put the runs and flows away, and keep the config.",
    },
    "Every day": {
        "check": "Judge the working tree as the gate would.",
        "log": "List the runs, or tell one run's story.",
        "undo": "Take back an agent's turn, one call or one path.",
        "allow": "Let one stopped call through.",
        "explain": "Show what a command would do, and whether it would be stopped.",
        "pause": "Switch the gate off for a while, on the record.",
        "inbox": "List the agents' commits that await your review, and alerts.",
    },
    "Prove": {
        "audit": "Audit the whole project, and fail on what is new.",
        "review": "Have another model look for the faults of a change or a plan.",
        "graph": "Show import cycles, hubs, and what documents name that is gone.",
        "attest": "Export a receipt as an in-toto statement, signed if you like.",
        "verify": "Check a statement against a commit, or find damaged records.",
        "pushes": "List the pushes, each with its receipt and its way back.",
        "git-hook": "What git's own hooks run, after `init --git-hooks`.",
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


class WithExamples(click.Context):
    def get_help(self) -> str:
        from nosayso.kernel import packs

        name = self.command_path.partition(" ")[2]
        lines = (" ".join(filter(None, ("  nosayso", name, words))) for words in packs.load("examples")[name])
        return "\n".join([super().get_help(), "", "Examples:", *lines])


class InOrder(click.Group):
    """Lists its commands as they were added, which is the order of their use."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class Commands(click.Group):
    """Lists and completes its commands from a table, and so imports none of them for that."""

    context_class = WithExamples

    def __init__(self, sections: dict[str, dict[str, str]] = COMMANDS, package: str = __name__, **rest: Any) -> None:
        super().__init__(**rest)
        self.sections, self.package = sections, package

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for section in self.sections.values() for name in section]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            from difflib import get_close_matches

            if not ctx.resilient_parsing and (close := get_close_matches(cmd_name, self.list_commands(ctx), n=1)):
                raise click.UsageError(f"No such command {cmd_name!r}. Did you mean {close[0]!r}?", ctx)
            return None
        command: click.Command = importlib.import_module(f"{self.package}.{cmd_name.replace('-', '_')}").command
        _adopt(command, is_completing=ctx.resilient_parsing)
        return command

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        from click.shell_completion import CompletionItem

        listed = (pair for section in self.sections.values() for pair in section.items())
        names = [CompletionItem(name, help=summary) for name, summary in listed if name.startswith(incomplete)]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, section in self.sections.items():
            with formatter.section(title):
                formatter.write_dl(list(section.items()))


def _adopt(command: click.Command, is_completing: bool) -> None:
    command.context_class = WithExamples
    if is_completing:
        from nosayso.cli.completion import offer_values

        offer_values(command)
    for inner in command.commands.values() if isinstance(command, click.Group) else ():
        _adopt(inner, is_completing)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nosayso")
def group() -> None:
    """Checks a coding agent's "done" against the repository.

    `nosayso COMMAND --help` tells more. Exit status: 0 fine, 1 findings that block, 2 could not do the job.
    """


def main() -> None:
    from nosayso.cli.terminal import prepare_output

    gc.set_threshold(100_000)  # At the usual 700 objects, collecting takes a fifth of an audit's time.
    prepare_output()
    try:  # On Windows, click would expand `*`, `~` and `$NAME` in every argument, however it was quoted.
        sys.exit(group(prog_name="nosayso", standalone_mode=False, windows_expand_args=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except (Problem, OSError, click.ClickException, click.Abort) as error:
        from nosayso.kernel.redact import redact
        from nosayso.kernel.render import inert

        click.echo(inert(redact(f"nosayso: {_cause(error)}")), err=True)
        sys.exit(2)
    except Exception:
        sys.excepthook(*sys.exc_info())
        click.echo("nosayso: that is a bug. Please report it.", err=True)
        sys.exit(2)
    finally:
        gc.freeze()  # Python's last collections would take a tenth of a short command's time.


def _cause(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        context, told = getattr(error, "ctx", None), error.format_message()
        return f"{told[:1].lower()}{told[1:]}\nSee `{context.command_path if context else 'nosayso'} --help`."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path and its permissions, and try again."
    return "interrupted." if isinstance(error, click.Abort) else str(error)
