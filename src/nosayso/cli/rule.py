from __future__ import annotations

import os
import sys

import click

from nosayso.cli import InOrder
from nosayso.cli.history_options import Chosen, history_options
from nosayso.cli.shared import answer, dry_run_option, here, json_option, limit_option, print_json, scheduler_option
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import ACTIONS, plural
from nosayso.kernel.render import inert
from nosayso.learn import rule_files


@click.group(cls=InOrder)
def command() -> None:
    """Write a rule, try it on its examples, and replay it on past sessions."""


@command.command()
@click.argument("name")
@click.option("--command", "line", metavar="WORDS", help="Match this program, with these among its arguments.")
@click.option("--path", metavar="PATTERN", help="Match writes to these files, as in .gitignore.")
@click.option("--like", metavar="RULE", help="Start from a copy of this rule.")
@click.option("--message", metavar="TEXT", help="What the agent is told: why, and what to do instead.")
@click.option("--action", type=click.Choice(ACTIONS), help="What the rule does.  [default: stop]")
@dry_run_option
@json_option
def new(name: str, line: str, path: str, like: str, message: str, action: str, dry_run: bool, as_json: bool) -> None:
    """Write the rule NAME in .nosayso/rules. With no option, it is a sample to edit."""
    if sum(map(bool, (line, path, like))) > 1:
        raise click.UsageError("Give one of --command, --path and --like.")
    project = here()
    file, text, is_off = rule_files.draft(project, name, line, path, like, {"action": action, "message": message})
    shown = os.path.relpath(file, os.path.realpath(os.curdir))  # On Windows a mapped drive resolves to another.
    if not dry_run:
        rule_files.save(project, file, text)
    state = "Edit it, and take out `off = true` to switch it on" if is_off else "It is on"
    done = f"Wrote {shown}. {state}.\n  nosayso rule test {name}\n  nosayso rule backtest {name}"
    told = f"Would write {shown}:\n\n{text.rstrip()}" if dry_run else done
    answer(as_json, {"rule": name, "file": file, "text": text}, told)


@command.command()
@click.argument("names", metavar="[RULE|FILE]...", nargs=-1)
@click.option("--built-in", is_flag=True, help="Try the built-in rules too.")
@json_option
def test(names: tuple[str, ...], built_in: bool, as_json: bool) -> None:
    """Try rules on their own examples.

    By default, all of this project's. Exits 1 if one is refused.
    """
    tried = rule_files.try_examples(here(), names, built_in)
    faults = [fault for fault in tried.values() if fault]
    if as_json:
        print_json([{"rule": name, "passed": not fault, "fault": fault} for name, fault in tried.items()])
    elif not tried:
        click.echo("There is no rule to try. Write one with `nosayso rule new NAME`.")
    else:
        lines = [f"✗ {fault}" for fault in faults]
        click.echo(inert("\n".join([*lines, f"{plural(len(tried), 'rule')} tried, {len(faults) or 'none'} refused."])))
    sys.exit(bool(faults))


@command.command()
@click.argument("names", metavar="[RULE|FILE]...", nargs=-1)
@click.option("--off", "off_too", is_flag=True, help="Replay the rules that are off as well.")
@limit_option("Turns to cite for each rule.  [default: 10, or 3 if no rule is named]", least=0)
@history_options()
@scheduler_option
@json_option
def backtest(names: tuple[str, ...], off_too: bool, limit: int | None, history: Chosen, as_json: bool) -> None:
    """Replay rules on past sessions.

    It shows where each would have fired, and the ordinary work that it would have stopped.

    A rule may be built in, the project's or in a file, and on or off. With none named, all that are on are replayed,
    and the time that nosayso would have added is estimated. No command of a transcript is run.
    """
    replay(history, names, off_too, (10 if names else 3) if limit is None else limit, as_json)


def replay(
    history: Chosen, names: tuple[str, ...] = (), off_too: bool = False, show: int = 3, as_json: bool = False
) -> None:
    from nosayso.demo.pace import hook_seconds
    from nosayso.kernel import policy
    from nosayso.learn import backtest_text
    from nosayso.learn.backtest import backtest

    project = here()
    rules, sessions = rule_files.chosen(project, names, off_too), history.sessions()
    if not sessions:
        raise Problem("no past session was found. Try --all, or name the transcripts with --from.")
    result = backtest(rules, sessions)
    added = None if names else result.seconds_added(hook_seconds(), policy.load(project))
    if as_json:
        print_json(result.fields() | {"seconds_added": added})
    else:
        click.echo(backtest_text.report(result, show, bool(names), added))
