"""What git's own hooks run, and what `nosayso check` needs when it is one of them."""

from __future__ import annotations

import os
import shutil
import sys
from itertools import dropwhile
from pathlib import PurePath

import click

from nosayso.cli.shared import here
from nosayso.gate import pause
from nosayso.githooks import HOOKS, Call
from nosayso.kernel import policy, render, rule, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Verdict, as_text
from nosayso.kernel.git import Git
from nosayso.kernel.project import find
from nosayso.kernel.sandboxed import writable_state


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("name", type=click.Choice(list(HOOKS)), metavar="HOOK")
@click.argument("arguments", nargs=-1)
def command(name: str, arguments: tuple[str, ...]) -> None:
    """Do the work of one of git's hooks, given its arguments and its input. `init --git-hooks` has git call this."""
    if not here().top:
        raise Problem(f"{os.getcwd()} is not in a git repository.")
    leave_pre_commit()
    _restore_path()
    project, index = find(here().top), os.environ.get("GIT_INDEX_FILE", "")
    call = Call(project, arguments, "", index and os.path.abspath(index))
    records, paused = state.folder(), pause.reason(project)
    with writable_state(project):
        call = call.replace(is_confined=state.folder() != records)
        verdict = _verdict(name, _with_input(call) if HOOKS[name].reads_stdin else call, paused)
    told = [f for f in verdict.findings if f.action != "note" and not (verdict.receipt and f.outcome == "unchecked")]
    title = f"nosayso: the {name} hook refuses this." if verdict.blocks else "nosayso:" if told else ""
    if text := "\n".join(filter(None, [title, as_text(render.shown(told)), verdict.receipt])):
        click.echo(render.inert(text), err=True)
    sys.exit(verdict.blocks)


def _verdict(name: str, call: Call, paused: str) -> Verdict:
    if paused:
        return Verdict(receipt="" if name.startswith("post") else f"nosayso ? unchecked: {paused}")
    try:
        return HOOKS[name].run(call)
    except (Problem, OSError) as error:
        values = {"check": name, "reason": str(error).rstrip("."), "ours": True, "partly": False}
        return Verdict(tuple(rule.judge(policy.load(call.project).rules, [rule.Fact("unchecked", values)])))


def _with_input(call: Call) -> Call:
    """pre-commit reads a push's lines itself, and hands the first one on in variables."""
    if not (ref := os.environ.get("PRE_COMMIT_REMOTE_BRANCH")):
        return call.replace(stdin=os.fsdecode(sys.stdin.buffer.read()))
    pushed = os.environ.get("PRE_COMMIT_TO_REF") or Git(call.project).commit(os.environ["PRE_COMMIT_LOCAL_BRANCH"])
    line = f"- {pushed} {ref} {os.environ.get('PRE_COMMIT_FROM_REF') or 0}"
    return call.replace(arguments=[os.environ["PRE_COMMIT_REMOTE_NAME"]], stdin=line)


def _restore_path() -> None:
    """Git and husky put folders of their own first. With those, no pass of the gate's would count here."""
    added = {PurePath(folder) for folder in (os.environ.get("GIT_EXEC_PATH"), "node_modules/.bin") if folder}
    # On Windows the same folder comes with either slash, and in either case.
    path = os.pathsep.join(dropwhile(lambda folder: PurePath(folder) in added, os.get_exec_path()))
    if shutil.which("git", path=path):  # A desktop client may bring the only one.
        os.environ["PATH"] = path


def leave_pre_commit() -> None:
    """pre-commit activates the environment that it made for us, whose `python` has none of the project's packages."""
    if not (os.environ.get("PRE_COMMIT") and os.path.basename(sys.prefix).startswith("py_env")):
        return
    own = os.path.realpath(sys.prefix)
    folders = [folder for folder in os.get_exec_path() if os.path.realpath(os.path.dirname(folder)) != own]
    os.environ["PATH"] = os.pathsep.join(folders)
    os.environ.pop("VIRTUAL_ENV", None)
    # It overwrote the person's own VIRTUAL_ENV, which PATH still shows.
    prefixes = (os.path.dirname(folder) for folder in folders if os.path.isabs(folder))
    if theirs := next((prefix for prefix in prefixes if os.path.isfile(os.path.join(prefix, "pyvenv.cfg"))), ""):
        os.environ["VIRTUAL_ENV"] = theirs
