"""One command line or script as it is being read: where its words point, and where its output goes."""

from __future__ import annotations

import os

from nosayso.guard.arguments import name_of
from nosayso.guard.effect import LARGEST_READ, fits, is_path, names_in, read_text, within
from nosayso.guard.tables import table
from nosayso.kernel.shell import Arg

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeVar

    from nosayso.guard.effect import Effect
    from nosayso.kernel.shell import Command

    Item = TypeVar("Item")

MOST_MATCHES = 20_000
MOST_ALIKE = 200


class Line:
    def __init__(self, commands: list[Command], folder: str | None, earlier: list[Effect], text: str = "") -> None:
        self.commands, self.start, self.text = commands, folder, text
        self.earlier = earlier
        """The effects of the whole call so far."""
        self.cut = ""
        """What the command in hand takes in that is past a limit. The reader decides whether that matters."""
        self._consumers: dict[int, list[Command]] | None = None
        self._running: dict[tuple[str, ...], list[Command]] = {}

    def first(self, items: list[Item], most: int, noun: str) -> list[Item]:
        if len(items) > most:
            self.cut = f"over {most:,} {noun}"
        return items[:most]

    def running(self, *programs: str) -> list[Command]:
        if programs not in self._running:
            self._running[programs] = [command for command in self.commands if command.program in programs]
        return self.first(self._running[programs], MOST_ALIKE, f"calls of {programs[0]}")

    def folder(self, command: Command) -> str | None:
        """Where it runs. After `cd gone; rm *`, that is where the line was before."""
        folders = [self._from(self.start, cwd) for cwd in (command.cwd, *command.fallbacks)]
        return next((folder for folder in folders if folder is None or self._will_exist(folder)), folders[0])

    def _will_exist(self, folder: str) -> bool:
        if os.path.isdir(folder):
            return True
        made = (
            path for effect in self.earlier[-200:] if effect.kind in ("write", "overwrite") for path in effect.paths
        )
        return any(within(path, folder) or within(folder, path) for path in made)

    def _from(self, folder: str | None, word: str | None) -> str | None:
        if word is None or not is_path(word) or (folder is None and not os.path.isabs(word)):
            return None
        if word.startswith("/dev/"):  # Git Bash has these too.
            return os.path.normpath(word).replace(os.sep, "/")
        return os.path.normpath(os.path.join(folder or "", native(word)))

    def path(self, command: Command, word: str) -> str | None:
        return self._from(self.folder(command), word) if word and not Arg(word).unknown else None

    def paths(self, command: Command, args: Iterable[Arg]) -> list[str]:
        """The files that some arguments name, as far as that can be told."""
        found, folder = [], self.folder(command)
        for arg in args:
            if arg.unknown:
                from nosayso.guard.listing import named_by

                found += named_by(self, command, arg)
            elif arg and (path := self._from(folder, arg)):
                # A slash at the end leads through a link.
                path = os.path.realpath(path) if arg[-1] == "/" else path
                found += expand(folder or "", arg.glob, self) if arg.glob else [path]
        return found

    def content(self, path: str) -> str:
        """What a file holds by the time that the next command runs."""
        for effect in reversed(self.earlier):
            if effect.kind == "overwrite" and path in effect.paths and effect.text is not None:
                return effect.text
        if (text := read_text(path)) and os.path.getsize(path) > LARGEST_READ:
            self.cut = f"a file of over {LARGEST_READ >> 20} MB"
        return text

    def input(self, command: Command) -> str | None:
        """The text that it reads, if the line or a file tells it."""
        if command.stdin is not None:
            return command.stdin
        if files := self.paths(command, [r.target for r in command.redirects if r.operator == "<"]):
            return self.content(files[-1])
        outputs = [self.output(source) for source in self.first([*command.piped_from], 20, "commands in one pipe")]
        return "\n".join(filter(None, outputs)) if any(outputs) else None

    def output(self, command: Command) -> str | None:
        name, args = command.program, command.argv[1:]
        if name == "echo":
            return " ".join(arg for arg in args if arg not in ("-n", "-e")).replace("\\n", "\n")
        if name == "printf":
            return "\n".join(args[1:] if args[:1] in (("%s",), ("%s\\n",)) else args).replace("\\n", "\n")
        if name == "cat" and (files := self.paths(command, args)):
            return "\n".join(map(self.content, self.first(files, 20, "files in one `cat`")))
        if name == "base64" and not {"-d", "-D", "--decode"}.isdisjoint(args):
            return _decoded(self.input(command) or "")
        return self.input(command) if name in ("cat", "tee") else None

    def consumers(self, command: Command) -> list[Command]:
        """The commands that get its output, by a pipe or in a word."""
        if self._consumers is None:
            self._consumers = {}
            for later in self.commands:
                words = (*later.argv, *(redirect.target for redirect in later.redirects))
                for source in {id(s) for s in (*later.piped_from, *(s for word in words for s in word.sources))}:
                    self._consumers.setdefault(source, []).append(later)
        return self._consumers.get(id(command), [])


def native(word: str) -> str:
    """A path as this system takes it. Git Bash spells C:\\ as /c/, and WSL as /mnt/c/."""
    if os.sep == "/":
        return f"/mnt/{word[0].lower()}/" + word[3:].replace("\\", "/") if word[1:3] in (":/", ":\\") else word
    is_drive = word[:1] == "/" and word[1:2].isalpha() and word[2:3] in ("/", "")
    return f"{word[1].upper()}:/{word[3:]}" if is_drive else word.replace("\\", "/")


def spec_of(command: Command) -> dict[str, str]:
    spec: dict[str, str] = table()["programs"].get(name_of(command.program), {})
    return spec


def is_unset(name: str, text: str) -> bool:
    """Whether a variable that the reader found no value for is empty: each call of an agent's gets a new shell."""
    signs = (f"{name}=", f"{name}:?", f"read {name}", f"-r {name}", "source ", " . ", "\n. ", "set -u", "set -eu")
    return name.isidentifier() and name not in os.environ and not any(sign in text for sign in signs)


def expand(folder: str, pattern: str, line: Line | None = None) -> list[str]:
    """The paths that a glob matches. As in a shell, `*` passes over hidden files."""
    drive, rest = os.path.splitdrive(native(pattern))
    found = [os.path.join(folder, drive + os.sep) if rest.startswith("/") else folder]
    for part in filter(None, rest.split("/")):
        if not any(sign in part for sign in "*?[("):
            found = [os.path.join(path, part) for path in found]
            continue
        folders = (line or Line([], None, [])).first([*filter(os.path.isdir, found)], MOST_MATCHES, "folders")
        pairs = ((path, name) for path in folders for name in names_in(path))
        found = [os.path.join(path, n) for path, n in pairs if fits(n, part) and (n[0] != "." or part[0] == ".")]
    exists = os.path.isdir if pattern.endswith("/") else os.path.lexists
    return [os.path.normpath(path) for path in found if exists(path)]


def _decoded(text: str) -> str | None:
    import binascii

    try:
        return binascii.a2b_base64(text).decode()
    except ValueError:
        return None
