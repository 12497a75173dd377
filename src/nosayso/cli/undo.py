from __future__ import annotations

import os
import time

import click

from nosayso.cli.shared import dry_run_option, here, json_option, print_json
from nosayso.guard import places
from nosayso.guard.undo import opening, refs, steps
from nosayso.guard.undo.closing import history
from nosayso.guard.undo.diff import diff
from nosayso.guard.undo.entries import is_folder
from nosayso.guard.undo.plan import MEANWHILE, SINCE, Plan, plan
from nosayso.guard.undo.restore import restore
from nosayso.guard.undo.steps import Step
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project, find
from nosayso.kernel.render.columns import columns

SHOWN = 20


@click.command()
@click.argument("names", nargs=-1, metavar="[ID] [PATH]...")
@click.option("--list", "listing", is_flag=True, help="List the turns, calls and undos that can be taken back.")
@click.option("--diff", "as_diff", is_flag=True, help="Show what was changed, and restore nothing.")
@click.option("--force", is_flag=True, help="Also restore the files that somebody else has changed.")
@dry_run_option
@json_option
def command(names: tuple[str, ...], listing: bool, as_diff: bool, force: bool, dry_run: bool, as_json: bool) -> None:
    """Take back the agent's last turn, or the turn, call or undo with this ID, or only these PATHs of it.

    Files that others have changed are left alone. The index, the stash and the branches are never touched: undo tells
    the git command for those. An undo can itself be undone.
    """
    project = here()
    with opening.lock(project):
        known = history(project, keep=not (listing or as_diff or dry_run))
        step = next((step for step in known if names and step.id == names[0]), None)
        paths = {_from_top(project, name) for name in names[bool(step) :]}
        if listing:
            _list([s for s in ([step] if step else known) if not paths or s.touches(paths)], known, as_json)
            return
        if step and paths and not step.touches(paths):
            raise Problem(f"{step.kind} {step.id} did not change {' or '.join(names[1:])}.")
        step = step or steps.last_turn(known, paths, force)
        if as_diff:
            _diff(step, diff(project, step, paths), as_json)
            return
        planned = plan(project, step, known, paths, force)
        undo = None if dry_run else restore(project, planned, whole=not paths)
    report = _report(project, planned, undo, with_refs=not paths)
    if as_json:
        print_json(report, exact=True)
    else:
        click.echo(_printable("\n".join(_told(report))))
    if planned.lost:
        raise Problem(f"{plural(len(planned.lost), 'path')} cannot be put back: {min(planned.lost.values())}.")


def _from_top(project: Project, name: str) -> str:
    """The last part of the name may be a link, which stands for itself."""
    top = project.top or project.root
    if (path := places.from_top(places.real(os.path.abspath(name)), top)) is None:
        raise Problem(f"{name} is outside {top}, and undo restores nothing there.")
    return path


def _summary(step: Step) -> Json:
    files = [path for path in step.own if not all(is_folder(entry) for entry in step.changes[path] if entry)]
    about = {"id": step.id, "kind": step.kind, "run": step.run, "time": step.began, "about": step.about}
    return about | {"files": files, "others": step.others}


def _list(shown: list[Step], known: list[Step], as_json: bool) -> None:
    undos = steps.undos(known)
    rows: list[Json] = [_summary(step) | {"undone": steps.is_undone(undos[step.id])} for step in shown]
    if as_json:
        print_json(rows, exact=True)
        return
    table = []
    for row in rows:
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(row["time"]))
        about = "(undone) " * row["undone"] + one_line(row["about"], 60)
        table.append((row["id"], when, row["kind"], len(row["files"]), about))
    header = ("id", "when", "kind", "files", "about")
    click.echo(_printable(columns(table, header)) if rows else "There is nothing to undo.")


def _diff(step: Step, patches: dict[str, str], as_json: bool) -> None:
    if as_json:
        print_json({"step": _summary(step), "diff": patches}, exact=True)
        return
    for path, patch in patches.items():
        click.echo(_printable(f"Not the agent's alone: {path}\n" * (path in step.others) + patch), nl=False)


def _report(project: Project, planned: Plan, undo: Step | None, with_refs: bool) -> Json:
    def named(paths: list[str]) -> list[str]:
        """A folder is named only if nothing in it is."""
        parents = {path.rpartition("/")[0] for path in paths}
        return [path for path in paths if path not in parents]

    moves = planned.step.refs if with_refs else {}
    advice = refs.advice(Git(find(project.root)), moves) if moves else []
    return {
        "step": _summary(planned.step),
        "dry_run": not undo,
        "restored": named([path for path, (_, wanted) in planned.changes.items() if wanted]),
        "removed": named([path for path, (_, wanted) in planned.changes.items() if not wanted]),
        "left": planned.left,
        "lost": planned.lost,
        "git": [{"what": what, "commands": commands} for what, commands in advice],
        "undo": undo.id if undo and undo.changes else "",
    }


def _told(report: Json) -> list[str]:
    step, dry_run = report["step"], report["dry_run"]
    verb = "No file to restore for" if not (report["restored"] or report["removed"]) else "Took back"
    verb = "Would take back" if dry_run and verb == "Took back" else verb
    lines = [f"{verb} {step['kind']} {step['id']}: {one_line(step['about'], 70)}"]
    for label, items in (
        ("restore" if dry_run else "restored", report["restored"]),
        ("remove" if dry_run else "removed", report["removed"]),
        ("left", [f"{path}: {why}" for path, why in sorted(report["left"].items())]),
        ("lost", [f"{path}: {why}" for path, why in sorted(report["lost"].items())]),
    ):
        lines += [f"  {label:10}" + item.replace("\n", "\\n") for item in items[:SHOWN]]
        lines += [f"  {label:10}and {len(items) - SHOWN} more (--json names them all)"] * (len(items) > SHOWN)
    for advice in report["git"]:
        lines += [f"{advice['what']}." + " To take that back:" * bool(advice["commands"])]
        lines += [f"  {command}" for command in advice["commands"]]
    if {MEANWHILE, SINCE} & set(report["left"].values()):
        lines.append(f"To restore what was left too: nosayso undo {step['id']} --force")
    return lines + [f"To take this undo back: nosayso undo {report['undo']}"] * bool(report["undo"])


def _printable(text: str) -> str:
    """Names and contents are the agent's, and must not drive the terminal."""
    return text.translate(
        {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\t\n"}
    )
