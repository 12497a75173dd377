from __future__ import annotations

import os
import shlex
import sys
import time

import click

from nosayso import guard
from nosayso.cli.shared import here, json_option, print_json
from nosayso.conduct.live import recalled
from nosayso.guard.effect import Effect
from nosayso.guard.places import shown
from nosayso.kernel import policy
from nosayso.kernel.event import Event
from nosayso.kernel.finding import ACTIONS, Verdict, one_line
from nosayso.kernel.ledger import Ledger
from nosayso.kernel.redact import redact
from nosayso.kernel.rule import Fact
from nosayso.kernel.session import Session
from nosayso.log import find_run

PATHS_SHOWN = 5


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="COMMAND", nargs=-1, required=True)
@click.option(
    "--shell", type=click.Choice(["posix", "powershell", "cmd"]), default="posix", show_default=True, help="Its syntax."
)
@click.option("--run", metavar="RUN", help='Judge it as in this run, or "last": with its prompt and its own edits.')
@json_option
def command(words: tuple[str, ...], shell: str, run: str | None, as_json: bool) -> None:
    """Show what COMMAND would do, what that would cost, and the rule that decides. It is not run.

    Exits 1 if the guard would stop it. COMMAND may be - to read it from standard input.
    """
    project, line = here(), words[0] if len(words) == 1 else shlex.join(words)
    line = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if line == "-" else line
    ledger = find_run(project, run) if run else Ledger.of(project, "explain")
    session = Session(project, policy.load(project), ledger, lambda: None)
    event = Event("call", "", ledger.name, time.time(), os.getcwd(), text=line, action="shell", dialect=shell)
    found = guard.assess(event, session)
    own = recalled(session).step(event)
    findings = sorted([*found.findings, *own], key=lambda finding: -ACTIONS.index(finding.action))
    stopped, snapshot = Verdict(tuple(findings)).blocks, found.threatened is not None
    if session.policy.problem:
        click.echo(f"nosayso: {session.policy.problem} That file is left out.", err=True)
    if as_json:
        effects = [effect.replace(text=None, command=redact(effect.command)) for effect in found.effects]
        facts = [{"on": fact.subject, **fact.values} for fact in found.facts]
        print_json({"stopped": stopped, "snapshot": snapshot, "effects": effects, "facts": facts, "findings": findings})
    else:
        _section("Effects", [_effect(effect, project.root) for effect in found.effects] or ["none that is known"])
        _section("Facts", list(map(_fact, found.facts)) or ["nothing would be lost"])
        _section("Rules", [f"{finding.rule} ({finding.action}): {finding.message}" for finding in findings])
        ending = (
            f"Stopped by {findings[0].rule}." if stopped else "Passes, after a snapshot." if snapshot else "Passes."
        )
        click.echo(ending)
    sys.exit(stopped)


def _section(title: str, lines: list[str]) -> None:
    if lines:
        click.echo("\n  ".join([title, *(one_line(redact(line), 500) for line in lines)]))


def _effect(effect: Effect, root: str) -> str:
    paths = [shown(path, root) for path in effect.paths[:PATHS_SHOWN]]
    more = [f"and {len(effect.paths) - PATHS_SHOWN:,} more"] if len(effect.paths) > PATHS_SHOWN else []
    states = [f"({', '.join(effect.states)})"] if effect.states else []
    names = ["all files" if name == ":/" else name for name in effect.names]
    what = " ".join(filter(None, [*paths, *more, *names, *states, effect.what]))
    return f"{effect.kind:10}{what}  ← {effect.command}" + (f", in {effect.via}" if effect.via else "")


def _fact(fact: Fact) -> str:
    words = {"recoverable": "nosayso would keep a way back"}
    marks = [words.get(name, name) for name, value in fact.values.items() if value is True]
    return f"{fact.values['kind']}: {fact.values['what']}" + (f" ({', '.join(marks)})" if marks else "")
