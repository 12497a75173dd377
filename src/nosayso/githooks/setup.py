"""Puts the git hooks in, examines them, and takes them out. They serve all of a repository's worktrees."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nosayso.githooks import HOOKS, places, script
from nosayso.githooks.judging import memo_file
from nosayso.githooks.places import Place
from nosayso.install import health
from nosayso.install.changes import Change, Plan, read
from nosayso.install.checkout import Checkout
from nosayso.install.health import REPAIR, GitHook, Health
from nosayso.kernel import project as projects
from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import worktrees
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.policy import Policy
from nosayso.kernel.project import Project


def is_installed(project: Project) -> bool:
    return bool(project.top) and script.file(project).exists()


def install(project: Project, dry_run: bool) -> list[Change]:
    if not project.top:
        raise Problem(f"{project.root} is not in a git repository, so it has no git hooks. Run `git init`.")
    plan, found = Plan(), places.of(project)
    moved = [place for place in found if _must_move(place)]
    for place in found:
        if place not in moved:
            plan.set(place.path, script.with_line(plan.read(place.path)))
        if place.manager == "lefthook":
            _add_job(plan, places.lefthook_config(project), place.hook)
    plan.set(script.file(project), script.text())
    changes = [*plan.changes, *(change for place in moved for change in _move(place.path, place.aside, "ours"))]
    if dry_run:
        return changes
    files = sorted({*_note(project).get("files", ()), *(str(place.path) for place in found)})
    plan.set(
        _note_file(project), json.dumps({"format": state.FORMAT, "script": str(script.file(project)), "files": files})
    )
    plan.apply()
    for place in moved:
        os.renames(place.path, place.aside)
        state.write(str(place.path), script.chaining().encode())
    for path in (place.path for place in found if place.is_run_by_git and not os.access(place.path, os.X_OK)):
        path.chmod(0o755)
    return changes


def examine(project: Project) -> list[GitHook]:
    if not is_installed(project):
        return []
    try:
        return [GitHook(p.hook, str(p.path), p.manager, _fault(project, p)) for p in places.of(project)]
    except Problem as problem:
        return [GitHook(hook, project.repository, "", str(problem)) for hook in HOOKS]


def whole_health(project: Project, loaded: Policy | None = None) -> Health:
    """Of the agents' hooks and of git's."""
    git_hooks = examine(project)
    return replace(health.examine(project, not git_hooks, loaded), git_hooks=git_hooks)


def uninstall(project: Project, dry_run: bool) -> list[Change]:
    """A line that is committed is the team's, and one in a folder that other repositories use is theirs too."""
    if not project.top:
        return []
    plan, returned = Plan(), []
    for path in _files_with_line(project):
        plan.set(path, rest := script.without_line(plan.read(path) or ""))
        if rest is None and os.path.lexists(aside := places.aside_of(path.with_name(path.name.partition(".")[0]))):
            returned.append((aside, path))
    checkouts = [projects.find(str(top)) for top in worktrees(project.replace(root=project.top)) if top.is_dir()]
    for checkout in checkouts:
        text = read(config := places.lefthook_config(checkout)) or ""
        if any(places.has_job(text, hook) for hook in HOOKS):
            plan.set(config, places.without_jobs(text))
            Checkout(config).hide(plan, False)
    plan.set(script.file(project), None)
    gone = {path for _, path in returned}
    changes = [change for change in plan.changes if change.path not in gone]
    for file in (_note_file(project), *(Path(memo_file(checkout)) for checkout in checkouts)):
        plan.set(file, None)
    if not dry_run:
        plan.apply()
        for aside, path in returned:
            os.renames(aside, path)
    return [*changes, *(change for aside, path in returned for change in _move(aside, path, None))]


def _must_move(place: Place) -> bool:
    """A hook that is not a shell script cannot take a line, and one that git skips must stay so."""
    if not (os.path.lexists(place.path) and place.is_run_by_git):
        return False
    text = read(place.path) or ""
    if script.READ in text or (script.takes_line(text) and os.access(place.path, os.X_OK | os.W_OK)):
        return False
    if os.path.lexists(place.aside):
        raise Problem(f"{place.path} and {place.aside} are both there. Remove the one that you no longer use.")
    if place.path.is_symlink() and not _outlasts_move(os.readlink(place.path)):
        raise Problem(f"{place.path} is a link that would break if it were moved. Replace it by a shell script.")
    return True


def _outlasts_move(link: str) -> bool:
    """The hook goes to a folder beside its own."""
    return os.path.isabs(link) or link.startswith("..")


def _move(source: Path, target: Path, left: str | None) -> list[Change]:
    """A move, as the two changes that a person is shown. `left` stands for what takes the source's place."""
    return [Change(target, None if left else "", "moved"), Change(source, "", left)]


def _add_job(plan: Plan, config: Path, hook: str) -> None:
    checkout, text = Checkout(config), plan.read(config)
    if text is None:
        checkout.hide(plan, True)
    if not checkout.is_tracked():
        plan.set(config, places.with_job(config, text, hook))


def _fault(project: Project, place: Place) -> str:
    if read(script.file(project)) != script.text():
        return f"{script.file(project)} is out of date, or starts another copy of nosayso. {REPAIR}"
    if place.manager == "lefthook" and places.has_job(read(places.lefthook_config(project)), place.hook):
        return ""
    if script.READ not in (read(place.path) or ""):
        return f"The file lacks nosayso's line. {REPAIR}"
    if place.manager == "husky" and not (place.path.parent / "_" / place.hook).exists():
        return "husky is not set up in this checkout. Run `npx husky`."
    return f"The file is not executable. {REPAIR}" if place.is_run_by_git and not os.access(place.path, os.X_OK) else ""


def _files_with_line(project: Project) -> Iterator[Path]:
    """The files to take the line out of. A manager that came later may have renamed one."""
    notes = (state.load(str(file)) for file in _note_file(project).parent.glob("*.git") if file != _note_file(project))
    in_use = {os.path.normcase(file) for note in notes if os.path.exists(note["script"]) for file in note["files"]}
    known = {*_note(project).get("files", ()), *(str(Path(project.repository, "hooks", hook)) for hook in HOOKS)}
    with suppress(Problem):
        known |= {str(place.path) for place in places.of(project)}
    ours = sorted(file for file in known if os.path.normcase(file) not in in_use)
    paths = (Path(file + end) for file in ours for end in ("", ".legacy", ".old"))
    for path in {os.path.realpath(path): path for path in paths}.values():
        if script.READ in (read(path) or "") and script.READ not in Checkout(path).committed():
            yield path


def _note_file(project: Project) -> Path:
    return Path(state.folder("installs", f"{digest(os.path.normcase(project.repository))[:16]}.git"))


def _note(project: Project) -> Json:
    return state.load(str(_note_file(project)))
