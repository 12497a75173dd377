"""Whether a call would switch off a safeguard: git's hooks, or our own policy, hooks and records."""

from __future__ import annotations

import os

from nosayso.guard.effect import read_text, within
from nosayso.guard.tables import table, words
from nosayso.kernel import packs, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from nosayso.guard.effect import Effect
    from nosayso.guard.repository import Repository
    from nosayso.guard.scene import Scene

SAFER = "Fix what the hook reports, or say that it fails."


def on_write(scene: Scene, effect: Effect) -> None:
    takes_all = effect.kind == "move" or (effect.deep and effect.kind != "write")
    if (effect.names and effect.states) or (effect.kind == "mode" and not _takes_away(effect.names)):
        return
    ours = list(_ours(scene, effect))
    starts = tuple(os.path.normcase(place) for place, _ in ours)
    for path in map(os.path.realpath, effect.paths):
        if takes_all and within(scene.top, path):  # That is a greater loss, and is told as one.
            continue
        is_near = os.path.normcase(path).startswith(starts) or os.path.isdir(path)
        for place, what in ours if is_near else ():
            if within(path, place) or (takes_all and within(place, path) and os.path.exists(place)):
                scene.harm(effect, "tamper", f"{what} ({scene.listed([max(path, place, key=len)])})")
        if "hookspath" in (effect.text or "").lower() and os.path.basename(path) in ("config", ".gitconfig"):
            on_unhook(scene, effect.replace(folder=scene.top, text=None))
        if _is_hook(scene, effect, path):
            scene.harm(effect, "bypass", f"the git hook {scene.listed([path])}", SAFER)


on_overwrite = on_delete = on_move = on_mode = on_write


def _ours(scene: Scene, effect: Effect) -> Iterator[tuple[str, str]]:
    project, package = scene.session.project, os.path.dirname(packs.FOLDER)
    yield project.config, "nosayso's policy"
    yield os.path.join(os.path.dirname(project.config), "rules"), "nosayso's rules"
    yield os.path.join(os.path.dirname(project.config), "shared"), "the team's policy"
    yield os.path.join(os.path.dirname(project.config), "flow", "routes"), "nosayso's routes"
    yield os.path.join(os.path.dirname(project.config), "flow", "state"), "the records that `nosayso flow` keeps"
    yield os.path.join(os.path.dirname(project.config), "teams"), "the roles of the team"
    yield os.path.join(os.path.dirname(project.config), "board"), "the records that `nosayso team task` keeps"
    registries = [os.path.join(os.path.dirname(project.config), f"sources{own}.toml") for own in ("", ".local")]
    for file in (*registries, state.config_folder("sources.toml")):
        yield os.path.realpath(file), "the list of whose memory is believed"
    yield os.path.realpath(state.config_folder("models.toml")), "the choice of who judges the work"
    yield os.path.realpath(state.config_folder("export.toml")), "the choice of where the records are sent"
    yield os.path.realpath(state.folder()), "nosayso's records"
    yield os.path.realpath(state.data_folder("archives")), "nosayso's archives"
    yield os.path.realpath(state.data_folder("copies")), "a team's memory, which changes only by pull request"
    # Inside the project it is either the source being worked on, or in an environment that can be built again.
    if not within(package, scene.top) or ("site-packages" in package and effect.kind != "delete"):
        yield package, "nosayso itself"
    if not any(f"{os.sep}." in path for path in effect.paths):
        return
    from nosayso.guard.line import expand

    yield os.path.join(project.repository, "nosayso.sh"), "the script of nosayso's git hooks"
    bare = (effect.text or "").lower().translate(dict.fromkeys(b" \n\t\"'"))
    turns_off = any(phrase in bare for phrase in words("places", "hooks_off"))
    for folder in {project.root, os.path.expanduser("~")}:
        for name in words("places", "settings"):
            for file in expand(folder, name) if "*" in name else [os.path.join(folder, name)]:
                if turns_off or "nosayso" in read_text(file):
                    yield os.path.realpath(file), "the settings that run nosayso's hooks"


def _takes_away(modes: tuple[str, ...]) -> bool:
    return any("-" in mode or (mode.isdecimal() and mode[-3:-2] != "7") for mode in modes)


def _is_hook(scene: Scene, effect: Effect, path: str) -> bool:
    """A hook that is kept in the project may be edited like any other file of it."""
    folder, name = (path, "") if os.path.isdir(path) else os.path.split(path)
    names = [hook for verb in ("commit", "push") for hook in _hooks_of(verb) if name in ("", hook)]
    is_gits = folder == os.path.join(scene.session.project.repository, "hooks")
    is_edit = effect.kind == "write" and "exit 0" not in (effect.text or "").splitlines()
    if not (is_gits or (not is_edit and os.path.basename(folder) in (".husky", ".githooks"))):
        return False
    if (not name and effect.kind in ("write", "overwrite")) or not (is_gits or within(folder, scene.top)):
        return False
    old = {row for hook in names for row in read_text(os.path.join(folder, hook)).splitlines()[is_gits:]}
    return bool(old) and not (effect.kind == "overwrite" and not is_gits and old <= {*(effect.text or "").splitlines()})


def _hooks_of(verb: str) -> list[str]:
    return str(table()["git"]["hooks"][verb]).split()


def on_unhook(scene: Scene, effect: Effect) -> None:
    """Nothing is skipped where there is no such hook, or where another folder of hooks takes over."""
    repository = scene.repository(effect.folder)
    if not repository or not repository.project.top:
        return
    names = effect.names or (*_hooks_of("commit"), *_hooks_of("push"))
    if effect.text and _present(os.path.join(repository.top, effect.text), names):
        return
    if hooks := _present(_hooks_folder(repository), names):
        scene.harm(effect, "bypass", f"this repository's {' and '.join(hooks)} hook", SAFER)


def _hooks_folder(repository: Repository) -> str:
    """The last value of the setting is our own, which keeps hooks from running when we ask git."""
    named = repository.ask("config", "-z", "--type=path", "--get-all", "core.hooksPath")[:-1]
    return os.path.join(repository.top, named[-1]) if named else os.path.join(repository.project.repository, "hooks")


def _present(folder: str, names: tuple[str, ...]) -> list[str]:
    return [name for name in names if os.access(os.path.join(folder, name), os.X_OK)]
