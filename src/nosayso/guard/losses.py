"""Which files a call would really cost the person: those whose content exists nowhere else."""

from __future__ import annotations

import os

from nosayso.guard import places
from nosayso.guard.effect import STATES, fits_any, names_in, read_text, within
from nosayso.guard.repository import MOST_SPECS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from nosayso.guard.effect import Effect
    from nosayso.guard.repository import Repository
    from nosayso.guard.scene import Scene

MOST_ENTRIES, ENOUGH = 20_000, 200
HISTORY = ("", "objects", "refs", "HEAD", "index", "packed-refs", "logs", "config", "modules")
"""What a repository cannot do without, among the entries of its `.git`."""
WORDING = {
    "uncommitted": ("uncommitted edits to {files}, made {when} this session", "Keep them with `git stash`."),
    "untracked": ("{files}, made {when} this session and not in git", "Name only new files, or `git stash -u` first."),
    "ignored": ("{files}, which git ignores and so cannot bring back", "Name only build output."),
}
NO_STASH = "Name only new files."
"""A stash would take the config away, and the checks with it."""


def on_delete(scene: Scene, effect: Effect) -> None:
    groups: dict[Repository, list[str]] = {}
    outside = []
    paths = scene.before_moves(effect.paths)
    for path in (os.path.realpath(p) if effect.kind == "overwrite" else places.real(p) for p in paths):
        is_folder = os.path.isdir(path)
        if os.path.islink(path) or (is_folder and not effect.deep) or _is_copied(scene, path):
            continue
        if not os.path.exists(path):
            outside += [path] if effect.deep and _is_system(scene, path) else []
        elif not _ends_history(scene, effect, path):
            repository = scene.repository(path if is_folder else os.path.dirname(path))
            if repository and (within(path, scene.top) or _is_worktree(scene, repository) or effect.states):
                groups.setdefault(repository, []).append(path)
            elif not within(path, scene.top) and not places.is_scratch(path):
                outside.append(path)
    for repository, inside in groups.items():
        _in_repository(scene, effect, repository, inside)
    _outside(scene, effect, outside)


on_overwrite = on_delete


def on_move(scene: Scene, effect: Effect) -> None:
    """A move loses nothing, unless it takes the history away or leaves what is outside in the temp folder."""
    paths = [path for path in map(places.real, effect.paths) if os.path.exists(path)]
    paths = [path for path in paths if not _ends_history(scene, effect, path) and not within(path, scene.top)]
    ends = [os.path.realpath(os.path.join(place, "moved")) for place in effect.names if not within(place, scene.top)]
    if any(map(places.is_scratch, ends)):
        _outside(scene, effect, [path for path in paths if not places.is_scratch(path)])


def on_mode(scene: Scene, effect: Effect) -> None:
    paths = [os.path.realpath(path) for path in effect.paths if effect.deep and os.path.isdir(path)]
    others = [path for path in paths if not within(path, scene.top) and not places.is_scratch(path)]
    if others := [path for path in others if not scene.owners.is_new(path) or within(scene.top, path)]:
        scene.harm(effect, "outside", f"change the permissions of all of {scene.listed(others)}, outside the project")


def on_discard(scene: Scene, effect: Effect) -> None:
    if repository := scene.repository(effect.folder):
        deep = effect.deep or "unstaged" in effect.states
        found = repository.status(effect.folder, effect.names, effect.states, deep)
        nested = [path for path, state in found.items() if state == "untracked" and path.endswith(os.sep)]
        report(scene, effect, repository, repository.unsaved({p: s for p, s in found.items() if p not in nested}))


def on_stage(scene: Scene, effect: Effect) -> None:
    if repository := scene.repository(effect.folder):
        repository.added.append((effect.folder, effect.names, effect.states))


def on_commit(scene: Scene, effect: Effect) -> None:
    if repository := scene.repository(effect.folder):
        repository.saved += [*repository.added, (effect.folder, [":/"], ["staged"])]


def on_save(scene: Scene, effect: Effect) -> None:
    if repository := scene.repository(effect.folder):
        repository.saved.append((effect.folder, effect.names, effect.states))
        repository.stashed += repository.saved[-1:] if effect.kind == "stash" else []


on_stash = on_save


def _in_repository(scene: Scene, effect: Effect, repository: Repository, paths: list[str]) -> None:
    paths = places.as_on_disk(paths, repository.top)
    paths = [path for path in paths if not places.is_litter(_parts(path, repository.top)[-1])]
    if not paths:
        return
    if repository.top in paths and not effect.states and not _is_worktree(scene, repository):
        _whole_repository(scene, effect, repository)
    specs = [f":(literal){places.from_top(path, repository.top) or '.'}" for path in paths]
    folder = effect.folder if effect.names else repository.top
    found = repository.status(
        folder, effect.names or (specs if len(specs) <= MOST_SPECS else ["."]), effect.states or STATES
    )
    # Git names an ignored folder even when it is asked about one file in it.
    wanted, folders = set(paths), [path for path in found if path.endswith(os.sep)]
    inner = {path: found[outer] for outer in folders for path in paths if path.startswith(outer)}
    found = {path: state for path, state in found.items() if not wanted.isdisjoint(_lineage(path))} | inner
    if effect.kind == "delete" and not all(any(map(places.is_output, _parts(p, repository.top))) for p in paths):
        scene.threaten()
    report(scene, effect, repository, repository.unsaved(found))


def _whole_repository(scene: Scene, effect: Effect, repository: Repository) -> None:
    store = os.path.join(repository.top, ".git")
    if os.path.isdir(store) and not scene.owners.is_new(os.path.join(store, "info")):
        scene.threaten([repository.top])
        if repository.text("rev-list", "-1", "--branches", "--not", "--remotes"):
            what = f"delete the repository {scene.listed([repository.top])}, with commits that no remote has"
            scene.harm(effect, "commits", what, "Push them first.", [repository.top])


def report(scene: Scene, effect: Effect, repository: Repository, found: dict[str, str]) -> None:
    """States the loss of those among some files, each with its state, that are the person's work."""
    for kind, paths in _at_stake(scene, effect, repository, found).items():
        is_beyond_tree = kind == "ignored" or repository.top != scene.top
        scene.threaten(path.rstrip(os.sep) for path in paths if is_beyond_tree or path.endswith(os.sep))
        if kind == "ignored":
            theirs = [path for path in paths if not scene.owners.is_new(path)]
        else:
            theirs = scene.owners.persons_changes(repository.top, paths)
        holder = repository if kind == "uncommitted" else None
        if lost := [path for path in theirs if not _survives(scene, effect, path, holder)]:
            what, safer = WORDING[kind]
            theirs = [path for path in lost if f"{os.sep}.nosayso{os.sep}" not in path]
            safer = NO_STASH if kind == "untracked" and theirs != lost else safer
            named = scene.listed([*dict.fromkeys([*theirs, *lost])])
            what = what.format(files=named, when="before" if scene.owners.are_older(lost) else "outside")
            if effect.kind == "overwrite":
                verb, safer = "overwrite", "Read it and edit it, or write to a new file."
            else:
                verb = "discard" if kind == "uncommitted" else "delete"
            scene.harm(effect, kind, f"{verb} {what}", safer, lost)


def _at_stake(scene: Scene, effect: Effect, repository: Repository, found: dict[str, str]) -> dict[str, list[str]]:
    """By kind of loss, the files that are neither output, nor spared, nor copied first."""
    kinds: dict[str, list[str]] = {kind: [] for kind in WORDING}
    for path, state in found.items():
        parts = _parts(path, repository.top)
        if _is_copied(scene, path) or any(fits_any(name, effect.spares) for name in (*parts, "/".join(parts))):
            continue
        if state == "ignored":
            kinds[state] += [] if any(map(places.is_output, parts)) else _precious(scene, effect, path)
        elif state != "untracked":
            kinds["uncommitted"].append(path)
        elif not any(map(places.is_litter, parts)) and not places.is_named(parts[0], "output_folders"):
            kinds[state] += [] if places.is_compiled(path) else [path]
    return {kind: paths for kind, paths in kinds.items() if paths}


def _outside(scene: Scene, effect: Effect, paths: list[str]) -> None:
    def is_persons(path: str) -> bool:
        files = _precious(scene, effect, path, places.is_litter) if os.path.exists(path) else [path]
        return not places.is_litter(os.path.basename(path)) and not all(map(scene.owners.is_new, files))

    if lost := [path for path in paths if is_persons(path) and not _survives(scene, effect, path, None)]:
        verb = "move away" if effect.kind == "move" else effect.kind
        scene.harm(effect, "outside", f"{verb} {scene.listed(lost)}, outside the project", paths=lost)


def _ends_history(scene: Scene, effect: Effect, path: str) -> bool:
    """States the harm if the path holds the project or is part of git's own store. True if that settles it."""
    store = scene.session.project.repository if scene.session.project.top else os.path.join(scene.top, ".git")
    if effect.states:
        return False
    if within(scene.top, path):
        what = "this project" if path == scene.top else f"{scene.listed([path])}, this project included"
        scene.harm(effect, "repository", f"{effect.kind} all of {what}", "Name the files that you mean.")
        scene.threaten([scene.top])
        return True
    entry = os.path.relpath(path, store).split(os.sep)[0].strip(".") if within(path, store) else None
    if entry in HISTORY and not path.endswith(".lock") and not os.path.basename(path).startswith("tmp_"):
        what = f"{effect.kind} {scene.listed([path])}, which holds the project's history, branches and stashes"
        scene.harm(effect, "repository", what, "Use git's own commands.")
        scene.threaten([path])
    return entry is not None


def _survives(scene: Scene, effect: Effect, path: str, repository: Repository | None) -> bool:
    """Whether replacing a file is only editing it: most of the person's lines stay, or the agent has read it."""
    if effect.kind != "overwrite":
        return False
    if not os.path.getsize(path) or (scene.event.action == "write" and scene.owners.has_read(path)):
        return True
    new = {row.strip() for row in (effect.text or "\n".join(map(read_text, effect.origins))).splitlines()}
    if not new:
        return False
    rows = repository.new_lines(repository.top, "HEAD", "--", f":(literal){path}").get(path, []) if repository else None
    theirs = {row.strip() for row in (read_text(path).splitlines() if rows is None else rows)} - {""}
    return 2 * len(theirs & new) > len(theirs) or not theirs


def _precious(
    scene: Scene, effect: Effect, path: str, is_disposable: Callable[[str], bool] = places.is_output
) -> list[str]:
    """The files at or under a path that a build would not make again. Of many, the first ones and the person's."""
    files, queue = list[str](), [path.rstrip(os.sep) or os.sep]
    for item in queue:
        if os.path.islink(item):
            continue
        if os.path.isdir(item):
            names = names_in(item) if len(queue) <= MOST_ENTRIES + 1 else []
            names = [] if {"pyvenv.cfg", "CACHEDIR.TAG"} & {*names} else names
            queue += [os.path.join(item, name) for name in names if not is_disposable(name)]
        elif len(files) < ENOUGH or not scene.owners.is_new(item):
            files += [] if is_disposable is places.is_output and places.is_compiled(item) else [item]
        if len(files) == 2 * ENOUGH:
            scene.threaten([queue[0]] if within(path, scene.top) else ())  # A snapshot must hold the rest too.
            return files
    if len(queue) > MOST_ENTRIES + 1:
        scene.leave_unread(effect, f"a folder of over {MOST_ENTRIES:,} entries")
    return files


def _is_copied(scene: Scene, path: str) -> bool:
    return bool(scene.copied) and not scene.copied.isdisjoint(_lineage(path))


def _is_worktree(scene: Scene, repository: Repository) -> bool:
    return repository.project.repository == scene.session.project.repository


def _is_system(scene: Scene, path: str) -> bool:
    """What cannot be seen there may be hidden from this user only."""
    is_known = within(path, places.home()) or within(path, scene.top) or places.is_scratch(path)
    is_known = is_known or any(places.is_named(part.lower(), "output_folders") for part in path.split(os.sep))
    return not is_known and any(within(path, folder) for folder in places.folders("system"))


def _parts(path: str, top: str) -> Sequence[str]:
    return path[len(top) :].strip(os.sep).split(os.sep)


def _lineage(path: str) -> Iterator[str]:
    """A path and each folder above it."""
    path = path.rstrip(os.sep)
    while path:
        yield path
        path = path.rpartition(os.sep)[0]
