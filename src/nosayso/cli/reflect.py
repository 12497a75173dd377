from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence

import click

from nosayso.cli.history_options import Chosen, history_options
from nosayso.cli.shared import dry_run_option, here, json_option, scheduler_option
from nosayso.cli.terminal import is_terminal
from nosayso.kernel import render
from nosayso.kernel.errors import Problem
from nosayso.kernel.sandboxed import writable_state
from nosayso.learn.reflect import apply, report, style
from nosayso.learn.reflect.lessons import lessons
from nosayso.learn.reflect.proposals import Proposal, proposals
from nosayso.learn.reflect.scan import scans


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--apply", "applying", is_flag=True, help="Commit these proposals, or `all`, on a new branch.")
@click.option("--publish", is_flag=True, help="With --apply: push it, and open a pull request with `gh`.")
@click.option("--me", is_flag=True, help="Print a skill on how you like to work, drafted from your requests.")
@click.option("--full", is_flag=True, help="Show every finding and proposal, and where each turn is.")
@history_options()
@scheduler_option
@dry_run_option
@json_option
def command(
    ids: tuple[str, ...],
    applying: bool,
    publish: bool,
    me: bool,
    full: bool,
    history: Chosen,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Find what went wrong in past sessions, and what would stop it. Nothing is merged, or pushed unasked."""
    if (ids or publish) and not applying:
        raise click.UsageError("An ID and --publish go with --apply.")
    if me and applying:
        raise click.UsageError("--me only prints its skill, which is yours and not the repository's. Drop --apply.")
    home, sessions = here(), history.sessions()
    scanned = scans(sessions)
    found = lessons(sessions, scanned, home, history.since)
    if me:
        skill = style.draft(scanned, found)
        text = render.as_json({"name": style.NAME, "text": skill}) if as_json else skill.rstrip()
        click.echo(text)
        click.echo("Read it, save it as SKILL.md, and run `nosayso skill add --user SKILL.md`.", err=True)
        return
    offered = proposals(found, sessions, scanned, home)
    if applying:
        _apply(apply.chosen(offered, ids) if ids else _ask(offered), publish, dry_run, as_json)
    elif as_json:
        click.echo(render.as_json(report.as_data(sessions, found, offered)))
    elif sessions or found:
        click.echo(render.inert(report.as_text(sessions, found, offered, full)))
    else:
        wider = "`--all` reads every repository's, and " if history.project else ""
        click.echo(f"No past sessions were found. {wider}`--from` names a folder of transcripts.")


def _ask(offered: Sequence[Proposal]) -> list[Proposal]:
    if offered and not is_terminal(sys.stdin):
        raise Problem(f"name the proposals to apply, or `all`: {', '.join(each.id for each in offered)}.")
    return [each for each in offered if click.confirm(f"\n{_shown(each)}\nAccept {each.id}?", err=True)]


def _apply(accepted: Sequence[Proposal], publish: bool, dry_run: bool, as_json: bool) -> None:
    done, lines = [], []
    for root, own in apply.by_owner(accepted).items():
        text, result = apply.evidence(own), {"root": root, "files": {each.path: each.text for each in own}}
        more = ", with what `nosayso sync` generates for each agent," * apply.feeds_sync(own)
        if dry_run:
            lines += [f"Would commit{more} on a new branch of {root}:", *map(_shown, own), f"With this text:\n\n{text}"]
        else:
            with writable_state(here()):
                made = apply.apply(root, own, publish or (not as_json and _wants_pull_request(root, text)))
            result |= made.fields()
            paths = ", ".join(each.path for each in own)
            lines.append(f"Committed {paths}{more} on the branch {made.branch} of {root}.")
            lines.append(made.url or f"Nothing was pushed. To put it in force: git merge {made.branch}")
            lines += ["Then run `nosayso init`, to trust the checks."] * any(each.form == "check" for each in own)
        done.append(result | {"text": text})
    gap = "\n\n" if dry_run else "\n"
    click.echo(render.as_json(done) if as_json else render.inert(gap.join(lines)) or "Nothing to apply.")


def _wants_pull_request(root: str, text: str) -> bool:
    """The text quotes the person's sessions, so they see it before anybody else does."""
    question = f"\n{render.inert(text)}\nPush the branch of {root}, and open a pull request with this text?"
    return bool(is_terminal(sys.stdin) and shutil.which("gh") and click.confirm(question, err=True))


def _shown(proposal: Proposal) -> str:
    return render.inert("\n    ".join([f"{proposal.path}", *proposal.text.splitlines()]))
