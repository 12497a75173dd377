"""Whether what a call shows, sends, writes or commits is really a secret."""

from __future__ import annotations

import os

from nosayso.guard.effect import fits_any, names_in, read_text, within
from nosayso.kernel import secrets, state
from nosayso.kernel.encodings import as_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nosayso.guard.effect import Effect
    from nosayso.guard.scene import Scene

MOST_SEARCHED = 32 << 20
"""Bytes of the new files of one call."""
ENV_FILES = (".env*", "*.env", ".dev.vars")
BLANKS = ("*change*", "*your*", "*xxx*", "*example*", "password", "secret", "postgres")


def on_show(scene: Scene, effect: Effect) -> None:
    if what := effect.what or _in_files(scene, effect, effect.paths) or _in_variables(effect):
        scene.harm(effect, "shown", what)


def on_send(scene: Scene, effect: Effect) -> None:
    what = effect.what or _in_files(scene, effect, effect.paths) or _in_variables(effect)
    if what := what or ("" if effect.paths or effect.names else _in_text(effect.text)):
        scene.harm(effect, "sent", what)


def on_configure(scene: Scene, effect: Effect) -> None:
    if what := _in_text(effect.text):
        scene.harm(effect, "written", f"{what} into git's config, where `git remote -v` shows it")


def on_write(scene: Scene, effect: Effect) -> None:
    """A secret may go where git will not pick it up. One that the file already holds is not being written."""
    in_text = _in_text(effect.text)
    what = effect.what or in_text or _in_variables(effect)
    what = what or _in_files(scene, effect.replace(text=None), effect.origins)
    for path in map(os.path.realpath, effect.paths) if what else ():
        old = set(read_text(path).splitlines())
        added = "\n".join(row for row in (effect.text or "").splitlines() if row not in old)
        if (not in_text or _in_text(added)) and _would_be_picked_up(scene, path):
            scene.harm(effect, "written", f"{what} into {scene.listed([path])}, which git does not ignore")
            return


def _would_be_picked_up(scene: Scene, path: str) -> bool:
    """An untracked `.env` file is where secrets belong, and staging it is stopped in its turn."""
    repository = scene.repository(os.path.dirname(path))
    if not repository or not repository.project.top or within(path, repository.project.git_dir):
        return False
    is_env = secrets.is_secret_path(path) and fits_any(os.path.basename(path), ENV_FILES)
    is_private = is_env and not repository.ask("ls-files", "-z", "--", f":(literal){path}")
    return not is_private and not repository.ignores(path)


on_overwrite = on_write


def on_stage(scene: Scene, effect: Effect) -> None:
    repository = scene.repository(effect.folder)
    if not repository or not repository.project.top:
        return
    from nosayso.guard.repository import batches

    found = repository.status(effect.folder, effect.names, effect.states)
    new = [path for path, held in found.items() if held in ("untracked", "ignored")]
    held = [*filter(_is_binary_key, new), *_holding_secrets(scene, effect, new)]
    folders = [
        scene.top if name == ":/" else os.path.normpath(os.path.join(effect.folder, name)) for name in effect.names
    ]
    for copy in (path for path in scene.origins if any(within(path, folder) for folder in folders)):
        if "untracked" in effect.states and _in_files(scene, effect, [copy]) and not repository.ignores(copy):
            held.append(copy)
    if held:
        scene.harm(effect, "committed", f"the secrets in {scene.listed(held)}")
    elif "unstaged" in found.values():
        for batch in batches(effect.names):
            _in_diff(scene, effect, repository.new_lines(effect.folder, "--", *batch))


def _holding_secrets(scene: Scene, effect: Effect, paths: Sequence[str]) -> Iterator[str]:
    """The smallest first, so that a few large files cannot keep the rest from being searched."""
    texts = (path for path in paths if (start := as_text(state.peek(path, 4096))) and "\0" not in start)
    room = MOST_SEARCHED
    for size, path in sorted((os.path.getsize(path), path) for path in texts):
        if (room := room - size) < 0:
            scene.leave_unread(effect, f"over {MOST_SEARCHED >> 20} MB of new text")
            return
        if secrets.find(as_text(state.peek(path, size))):
            yield path


def on_commit(scene: Scene, effect: Effect) -> None:
    repository = scene.repository(effect.folder)
    if what := _in_text(effect.text):
        scene.harm(effect.replace(command="git commit"), "committed", f"{what}, in the message,")
    elif repository and repository.project.top:
        _in_diff(scene, effect, repository.new_lines(effect.folder, "--cached", "--find-renames"))


def _in_diff(scene: Scene, effect: Effect, added: dict[str, list[str]]) -> None:
    for path, rows in added.items():
        if what := _in_text("\n".join(rows)):
            scene.harm(effect, "committed", f"{what} in {scene.listed([path])}")
            return


def _in_text(text: str | None) -> str:
    found = secrets.find(text) if text else []
    return f"a secret ({found[0].kind})" if found else ""


def _in_files(scene: Scene, effect: Effect, paths: Sequence[str]) -> str:
    """Only a file that is the kind to hold secrets is opened: keys in source and in tests are there to be worked on."""
    copied = [origin for path in paths for origin in scene.origins.get(path, ())]
    files = [*_candidates(paths, effect.deep), *_candidates(copied, deep=True)]
    kept = [path for path in files if not fits_any(os.path.basename(path), effect.spares)]
    held = [path for path in kept if _gives_away(scene, path, effect.text)]
    return f"the secrets in {scene.listed(held)}" if held else ""


def _candidates(paths: Sequence[str], deep: bool) -> Iterator[str]:
    home = os.path.expanduser("~")
    for path in paths:
        inside = names_in(path) if deep else []
        is_hidden = os.path.basename(path).startswith(".")
        for file in (path, *(os.path.join(path, name) for name in inside if is_hidden or name.startswith("."))):
            folder, name = os.path.split(os.path.realpath(file) if os.path.islink(file) else file)
            is_profile = name.startswith(".") and folder == home
            if is_profile or name == "environ" or secrets.is_secret_path(os.path.join(folder, name)):
                yield file


def _gives_away(scene: Scene, path: str, pattern: str | None) -> bool:
    """A key file outside the project that cannot be seen may be hidden from this user only."""
    if path.startswith("/proc/"):
        return bool(_secret_variables())
    if not os.path.exists(path):
        from nosayso.guard.places import is_scratch

        real = os.path.realpath(path)
        return secrets.is_secret_path(path) and not within(real, scene.top) and not is_scratch(real)
    text = read_text(path)
    rows = text.splitlines()
    numbers = {secret.line - 1 for secret in secrets.find(text)}
    if secrets.is_secret_path(path):
        numbers |= {number for number, row in enumerate(rows) if _sets_secret(row)}
    if not numbers or pattern is None:
        return bool(numbers) or _is_binary_key(path)
    from nosayso.guard.search import line_test

    test = line_test(pattern)
    return any(test(rows[number]) for number in numbers if number < len(rows))


def _sets_secret(row: str) -> bool:
    """In a file that is meant for secrets, a plain password is one too: assigned, in an address, or as in `.netrc`."""
    name, _, value = row.removeprefix("export ").partition("=")
    if "://" in value:
        login, _, host = value.partition("://")[2].rpartition("@")
        name, value = "password", login.partition(":")[2] if "." in host and host[:4] != "127." else ""
    elif not value:
        name, value = "password", f" {row}".partition(" password ")[2]
    value = value.strip().strip("\"'")
    is_blank = len(value) < 6 or value[0] in "$<{" or fits_any(value.lower(), BLANKS)
    return not is_blank and name.strip().isidentifier() and secrets.is_secret_name(name.strip())


def _is_binary_key(path: str) -> bool:
    return secrets.is_secret_path(path) and "\0" in read_text(path, 4096)


def _in_variables(effect: Effect) -> str:
    if effect.names != ("*",):
        return next((f"the value of {name}" for name in effect.names if _is_secret_variable(name)), "")
    names = _secret_variables(effect.origins)
    if effect.text is not None:
        from nosayso.guard.search import INVERTED, THEN, line_test

        sought = " ".join(pattern for pattern in effect.text.split(THEN) if not pattern.startswith(INVERTED))
        words = "".join(char if char.isalnum() or char == "_" else " " for char in sought).split()
        names = [*filter(line_test(effect.text), (f"{name}=" for name in names))]
        names += [word for word in words if secrets.is_secret_name(f"API_{word.strip('_').upper()}")]
    return f"the value of {names[0].rstrip('=')}" if names else ""


def _is_secret_variable(name: str) -> bool:
    """A variable in lower case is a script's own, such as the `token` of a loop."""
    return name.isupper() and name.isidentifier() and secrets.is_secret_name(name)


def _secret_variables(sourced: Sequence[str] = ()) -> list[str]:
    """Those in the agent's environment, and those that its shell's profile or the call's `source` adds."""
    from nosayso.guard.tables import words

    files = [*map(os.path.expanduser, words("places", "profiles")), *sourced]
    rows = [row.strip().removeprefix("export ") for file in files for row in read_text(file).splitlines()]
    exported = [name for name, _, value in (row.partition("=") for row in rows) if value]
    return [name for name in (*exported, *(n for n in os.environ if os.environ[n])) if _is_secret_variable(name)]
