"""Which entry of `packs/runners/` a command calls, seen through launchers and package scripts. Hot path."""

from __future__ import annotations

import os

from nosayso.kernel import packs, state
from nosayso.kernel.lean import Json, Record, from_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_loaded: Json = {}


class Call(Record):
    """A program with its launchers removed."""

    runner: str
    """Its entry in the table, or "script" for a package manager, or "" if it has none."""
    program: str
    args: tuple[str, ...]
    """Without the words that name the runner: the `test` of `go test`."""


def table() -> Json:
    if not _loaded:
        files = [packs.path("runners"), *packs.files_in(os.path.join(packs.FOLDER, "runners"))]
        _loaded.update(packs.cached("runners", files, lambda: _merged(files)))
    return _loaded


def _merged(files: Sequence[str]) -> Json:
    merged, *toolchains = map(packs.parse, files)
    for toolchain in toolchains:
        for section, entries in toolchain.items():
            merged[section] = merged.get(section, {}) | entries
    return merged


def entry(runner: str) -> Json:
    found: Json = table()["runner"].get(runner, {})
    return found


def identify(argv: Sequence[str]) -> Call:
    program, args = _program(argv[0]), list(argv[1:])
    for name, runner in table()["runner"].items():
        for start in runner["starts"]:
            if (rest := _after(start, program, args, anywhere=runner.get("goals", False))) is not None:
                return Call(name, program, tuple(rest))
    for launcher in table()["launchers"]:
        if rest := _launched(_after(launcher, program, args) or []):
            return identify(rest)
    if program == "node" and "node_modules" in (script := _launched(args) or [""])[0]:
        return identify(script)
    return Call("script" if program in table()["managers"] else "", program, tuple(args))


def _program(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2]
    stem, _, suffix = name.rpartition(".")
    name = stem if suffix.lower() in ("exe", "cmd", "bat", "ps1", "js", "mjs") else name
    return "python" if name.rstrip("0123456789.") in ("python", "pypy") else name


def _after(start: str, program: str, args: list[str], anywhere: bool = False) -> list[str] | None:
    """The other arguments, if the command has the words of `start`."""
    if not start.startswith(program):
        return None
    first, *words = start.split()
    rest = list(args)
    for word in words:
        leading = next((arg for arg in rest if not arg.startswith(("-", "+"))), None)
        if word not in rest or not (anywhere or word.startswith("-") or word == leading):
            return None
        rest.remove(word)
    return rest if first == program else None


def _launched(args: list[str]) -> list[str]:
    """The command among a launcher's arguments."""
    index = 0
    while index < len(args) and (args[index].startswith("-") or "=" in args[index]):
        index += 2 if args[index] in table()["launcher_options"] else 1
    return args[index:]


def manifest(folder: str) -> Json:
    """A folder's package.json. One that is broken is the package manager's to complain about."""
    try:
        content = from_json((state.read(os.path.join(folder, "package.json")) or b"{}").decode("utf-8-sig"))
    except (ValueError, OSError):
        return {}
    return content if isinstance(content, dict) else {}


def scripts(folder: str) -> dict[str, str]:
    found = manifest(folder).get("scripts")
    return {name: text for name, text in found.items() if isinstance(text, str)} if isinstance(found, dict) else {}


def script_words(call: Call) -> list[str]:
    """The script that a package manager is asked for, and the arguments after it."""
    words = [arg for arg in call.args if arg not in ("--", "--silent", "-s", "--if-present")]
    if words[:1] in (["run"], ["run-script"]):
        return words[1:]
    return ["test", *words[1:]] if words[:1] == ["t"] else words
