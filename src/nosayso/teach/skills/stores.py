"""Where skills come from: a folder, or a commit. Either is only listed and read, so nothing in it can run."""

from __future__ import annotations

import os
import re
import stat
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from io import BytesIO
from pathlib import Path
from posixpath import basename, dirname
from typing import NamedTuple

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import LITTER, Git
from nosayso.kernel.phrases import is_portable
from nosayso.teach.skills.skill import MAIN, File, Skill, main_of, plain_name

BUNDLE = os.path.join(packs.FOLDER, "skills")
MOST_FILES, MOST_BYTES = 1000, 20_000_000
CLONE_SECONDS = 300


class Item(NamedTuple):
    mode: int
    size: int
    key: str
    """What `read` finds it by."""


class Store:
    """A folder. `label` stands for it in messages."""

    commit = ""

    def __init__(self, top: str, label: str = "") -> None:
        self.top, self.label = top, label or top
        self.name = re.split(r"[/\\:]", top.rstrip("/\\").removesuffix(".git"))[-1]

    @cached_property
    def items(self) -> dict[str, Item]:
        found = {}
        for folder, folders, names in os.walk(self.top):
            folders[:] = [name for name in folders if name not in (".git", *LITTER)]
            for file in (os.path.join(folder, name) for name in (*names, *folders)):
                if not stat.S_ISDIR((info := os.lstat(file)).st_mode):
                    found[Path(file).relative_to(self.top).as_posix()] = Item(info.st_mode, info.st_size, file)
        return found

    def read(self, items: list[Item]) -> list[bytes]:
        return [Path(item.key).read_bytes() for item in items]

    def folders(self) -> dict[str, str]:
        """Each skill's folder, by the name that it gives itself. Of two with one name, an agent's copy gives way."""
        mains = {dirname(path): item for path, item in self.items.items() if main_of([basename(path)])}
        order = sorted(mains, key=lambda folder: ("/." in f"/{folder}", folder.count("/"), folder))
        sound = [folder for folder in order if stat.S_ISREG(mains[folder].mode) and mains[folder].size < MOST_BYTES]
        texts = dict(zip(sound, self.read([mains[folder] for folder in sound]), strict=True))
        found: dict[str, str] = {}
        for folder in order:
            name = basename(folder) or self.name
            with suppress(Problem):  # One broken skill must not keep the others from being installed.
                name = str(Skill(name, folder, {MAIN: File(texts.get(folder, b""))}).document.get("name") or name)
            found.setdefault(re.sub(r"[\W_]+", "-", plain_name(name)).strip("-"), folder)
        return found

    def skill(self, name: str, folder: str = "") -> Skill:
        """Without its hidden files, among which an agent would find hooks, servers and settings."""
        label, start = f"{self.label}/{folder}".rstrip("/"), f"{folder}/".lstrip("/")
        inside = {path[len(start) :]: item for path, item in self.items.items() if path.startswith(start)}
        items = {path: item for path, item in inside.items() if not re.search(r"(?:^|/)\.[^./]", path)}
        return Skill(name, label, self.files(items, label))

    def files(self, items: dict[str, Item], label: str, noun: str = "skill") -> dict[str, File]:
        """Refuses links, unsafe names and great size."""
        check(items, label, noun)
        files = zip(items.items(), self.read(list(items.values())), strict=True)
        return {path: File(data, bool(item.mode & stat.S_IXUSR)) for (path, item), data in files}


class Commit(Store):
    def __init__(self, url: str, git: Git, commit: str) -> None:
        super().__init__(url)
        self.git, self.commit = git, commit

    @cached_property
    def items(self) -> dict[str, Item]:
        found = {}
        for row in self.git.fields("ls-tree", "-r", "-l", "-z", self.commit):
            facts, _, path = row.partition("\t")
            mode, _, key, size = facts.split()
            found[path] = Item(int(mode, 8), int(size) if size.isdigit() else 0, key)
        return found

    def read(self, items: list[Item]) -> list[bytes]:
        keys = "".join(f"{item.key}\n" for item in items).encode()
        stream = BytesIO(self.git.run("cat-file", "--batch", stdin=keys))
        return [stream.readline() and stream.read(item.size + 1)[:-1] for item in items]


@contextmanager
def opened(source: str, ref: str = "") -> Iterator[Store]:
    """A folder or a file as it is, or a repository at `ref`."""
    if os.path.exists(source) and not ref:
        yield Store(os.path.realpath(source), Path(source).as_posix()) if os.path.isdir(source) else _file(source)
        return
    if not (os.path.isdir(source) or re.match(r"[^/\\]{2,}:", source)):
        raise Problem(f"there is no folder {source}. Give a folder, or the address of a git repository.")
    with tempfile.TemporaryDirectory(prefix="nosayso-") as scratch:
        yield _commit(os.path.abspath(source) if os.path.isdir(source) else source, ref, scratch)


def _file(file: str) -> Store:
    """It brings its folder along only if that is the skill's own, and not wherever it happens to be saved."""
    store, info = Store(os.path.dirname(os.path.realpath(file)), Path(file).as_posix()), os.stat(file)
    store.items = {MAIN: Item(info.st_mode, info.st_size, file)}
    is_whole = store.name in store.folders() and main_of([os.path.basename(file)])
    return Store(store.top, Path(file).parent.as_posix()) if is_whole else store


def _commit(url: str, ref: str, scratch: str) -> Commit:
    from nosayso.memory import copies, registry_files

    try:
        address = registry_files.address(url)
        git = copies.cloned(address, scratch, time.monotonic() + CLONE_SECONDS, *([] if ref else ["--depth=1"]))
    except ValueError as error:
        raise Problem(f"the source {error}.") from error
    except Problem as problem:
        raise Problem(
            f"{url} could not be cloned: {str(problem).rstrip('.')}. Give the address that `git clone` takes."
        ) from problem
    if not (commit := git.commit(ref or "HEAD") or git.commit(f"origin/{ref}")):
        raise Problem(f"{url} has no {f'commit, tag or branch `{ref}`' if ref else 'commit'}. Name one with --ref.")
    return Commit(url, git, commit)


def check(items: dict[str, Item], label: str, noun: str = "skill") -> None:
    if len(items) > MOST_FILES or sum(item.size for item in items.values()) > MOST_BYTES:
        raise Problem(
            f"{label} is too large for a {noun}. Keep it to {MOST_FILES:,} files and {MOST_BYTES // 10**6} MB."
        )
    folded = {path: unicodedata.normalize("NFC", path).casefold() for path in items}
    taken = {path[: slash.start()] for path in folded.values() for slash in re.finditer("/", path)}
    for path, item in items.items():
        if not stat.S_ISREG(item.mode):
            raise Problem(
                f"{label}/{path} is a link, a submodule or a device. A {noun} holds only plain files, so copy it in."
            )
        if not is_portable(path) or folded[path] in taken:
            raise Problem(f"{label} has {path!r}, which is not a safe name on every system. Rename it.")
        taken.add(folded[path])
