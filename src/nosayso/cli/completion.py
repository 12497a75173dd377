"""`nosayso completion`, and the values that a shell is offered."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from nosayso.cli.shared import here
from nosayso.kernel import policy
from nosayso.kernel.errors import Problem
from nosayso.kernel.plugins import imported

SHELLS = {name: shell for name in ("bash", "zsh", "fish", "powershell") if (shell := get_completion_class(name))}
PATHS = {"FILE": "file", "PATH": "file", "PATHS": "file", "FOLDER": "dir"}
VALUES: dict[str, Callable[[], Iterable[str]]] = {
    "RUN": lambda: ["last", *(run.name[:8] for run in imported("nosayso.log").every_run(here())[:20])],
    "RULE": lambda: imported("nosayso.kernel.rulebook").read_rules(policy.rule_files(here().config)),
    "AGENT": lambda: imported("nosayso.harnesses").known(),
    "REF": lambda: imported("nosayso.kernel.git").Git(here()).text("for-each-ref", "--format=%(refname:short)").split(),
    "FLOW": lambda: imported("nosayso.flow.store").files(here()),
    "ROUTE": lambda: imported("nosayso.flow.routes").files(here()),
    "LOOP": lambda: [loop.name for loop in imported("nosayso.loop.journal").every(here())],
    "REPOSITORY": lambda: [member.name for member in imported("nosayso.fleet.registry").members()],
}
"""By the word that stands for the value in `--help`."""


@click.command()
@click.argument("shell", type=click.Choice(list(SHELLS), case_sensitive=False))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that has a shell complete commands, options, runs and rules.

    Save it, and have the shell read that file when it starts.
    """
    click.echo(SHELLS[shell](context.find_root().command, {}, "nosayso", "_NOSAYSO_COMPLETE").source().encode())


class Offered(click.types.StringParamType):
    def __init__(self, words: list[str]) -> None:
        self.words = words

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        """Files only where nothing else fits, as bash shows one kind or the other."""
        values: list[str] = []
        with suppress(Problem, OSError):  # An error would be printed into the line being typed.
            values = [value for word in self.words if word in VALUES for value in VALUES[word]()]
        fitting = [CompletionItem(value) for value in values if value.startswith(incomplete) and _is_word(value)]
        return fitting or [CompletionItem(incomplete, PATHS[word]) for word in self.words if word in PATHS][:1]


def offer_values(command: click.Command) -> None:
    for param in command.params:
        if param.type is click.STRING:
            param.type = Offered(re.findall("[A-Z]+", param.metavar or str(param.name).upper()))


def _is_word(value: str) -> bool:
    """Bash puts what it is offered on the command line unquoted, and a clone chooses the names of its branches."""
    return bool(re.fullmatch(r"[\w./@+-]+", value))
