from __future__ import annotations

import time

import click

from nosayso.cli.memory.shared import find_entry, shown
from nosayso.cli.person import require_person
from nosayso.cli.shared import answer, dry_run_option, here, json_option
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import ACTIONS, one_line
from nosayso.kernel.phrases import slug
from nosayso.learn import rule_files
from nosayso.memory import trust


@click.command()
@click.argument("name", metavar="ID")
@click.option(
    "--command", "line", default="", metavar="WORDS", help="Match this program, with these among its arguments."
)
@click.option("--path", default="", metavar="PATTERN", help="Match writes to these files, as in .gitignore.")
@click.option("--action", type=click.Choice(ACTIONS), default="stop", show_default=True, help="What the rule does.")
@dry_run_option
@json_option
def command(name: str, line: str, path: str, action: str, dry_run: bool, as_json: bool) -> None:
    """Make a rule in .nosayso/rules of an entry that a person has reviewed. The lesson becomes its message."""
    if bool(line) == bool(path):
        raise click.UsageError("Say what the rule is to match, with one of --command and --path.")
    source, entry = find_entry(name)
    if (level := trust.of(source, entry)) != "human-reviewed":
        raise Problem(f"{entry.id} is {level}, and a rule needs a person's review. See `nosayso memory verify`.")
    if entry.status != "stable" or entry.is_expired(time.time()):
        raise Problem(f"{entry.id} is a draft, deprecated or expired. Only what holds now can become a rule.")
    rule = slug(entry.id.rpartition("/")[2], 64) or "lesson"
    lesson = " ".join(f"{entry.title.rstrip('.')}. {entry.description or entry.body}".split())
    file, text, _ = rule_files.draft(here(), rule, line, path, "", {"action": action, "message": one_line(lesson, 400)})
    text = f"# From the entry {entry.id}, as reviewed with the seal {entry.seal}.\n{text}"
    if not dry_run:
        require_person("making a rule")
        rule_files.save(here(), file, text)
    done = f"Wrote {shown(file)}. To try it on past sessions: nosayso rule backtest {rule}"
    told = f"Would write {shown(file)}:\n\n{text.rstrip()}" if dry_run else done
    answer(as_json, {"rule": rule, "file": file, "text": text}, told)
