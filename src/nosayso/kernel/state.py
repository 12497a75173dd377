"""The user's folders, and the ways to write in them that survive a kill or a full disk."""

from __future__ import annotations

import os
import sys
import time
from stat import S_ISREG

from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, from_json, to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")

FORMAT = 1
DRAFT = ".nosayso-tmp"
"""Ends the name of a file that is being written."""
ABANDONED = 60
"""Seconds after which a draft's writer is taken to be dead."""
LARGEST, LARGEST_WRITTEN = 256 << 20, 8 << 20
"""Bytes of a file that is read whole, and of one that a person writes."""
LARGEST_EDITED = 64 << 20
"""Of an agent's file that we edit, which takes several times its size in memory."""
BINARY = getattr(os, "O_BINARY", 0)
PATIENCE = 1.0
"""Seconds to wait on Windows for a file that another process has open, such as a hook or a virus scanner."""
LOCKED_BYTE = 2**31 - 2
"""Windows lets nobody else read a locked byte, so it is one far past the end of the file."""

pinned = pinned_config = pinned_data = ""
"""Set by the launcher, so that a hook finds the folders that `init` used whatever environment the agent has."""


def folder(*parts: str) -> str:
    """A path in the state folder."""
    return os.path.join(pinned or os.path.abspath(os.environ.get("NOSAYSO_STATE") or _default_folder()), *parts)


def _default_folder() -> str:
    if sys.platform == "win32":
        return os.path.join(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local"), "nosayso")
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/state"
    return os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser(usual), "nosayso")


def config_folder(*parts: str) -> str:
    """A path among the settings that the person writes for all their projects."""
    return os.path.join(pinned_config or _own_folder("config", "~/.config"), *parts)


def data_folder(*parts: str) -> str:
    """A path among what is kept for the person, such as their own memory."""
    return os.path.join(pinned_data or _own_folder("data", "~/.local/share"), *parts)


def _own_folder(kind: str, usual: str) -> str:
    """The same on every system, as git's own is."""
    if moved := os.environ.get("NOSAYSO_STATE"):
        return os.path.abspath(os.path.join(moved, kind))
    parent = os.environ.get(f"XDG_{kind.upper()}_HOME") or os.path.expanduser(usual)
    return os.path.abspath(os.path.join(parent, "nosayso"))


def folders() -> tuple[str, str, str]:
    """What a process that we start needs in order to `pin` the same ones."""
    return folder(), config_folder(), data_folder()


def pin(state: str, config: str, data: str) -> None:
    global pinned, pinned_config, pinned_data
    pinned, pinned_config, pinned_data = state, config, data


def make_folder(path: str) -> None:
    """`os.makedirs`, except that the parents too are for their owner alone."""
    if not os.path.isdir(path):
        if (parent := os.path.dirname(path)) != path:  # A drive that is gone is its own parent.
            make_folder(parent)
        os.makedirs(path, 0o700, exist_ok=True)


def open_private(path: str, flags: int) -> int:
    """Opens a file that only its owner may read, making it and its folder as needed."""
    flags |= os.O_CREAT | BINARY
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        make_folder(os.path.dirname(path))
        return os.open(path, flags, 0o600)


def read(path: str, limit: int = LARGEST) -> bytes | None:
    """The file's bytes, or None if there is no such file. A repository's link may lead to a device with no end."""
    try:
        with _patiently(lambda: open(path, "rb", buffering=0)) as file:
            if (size := os.fstat(file.fileno()).st_size) > limit:
                raise Problem(f"{path} is over {limit >> 20} MB, which is more than nosayso reads. Make it smaller.")
            return file.read(size)
    except (FileNotFoundError, NotADirectoryError):
        return None


def peek(path: str, limit: int) -> bytes:
    """The start of anybody's file, or nothing. Reading a pipe, or a file of /proc with its size of 0, may never end."""
    try:
        info = os.stat(path)
        if S_ISREG(info.st_mode) and info.st_size:
            with open(path, "rb", buffering=0) as file:
                return file.read(min(info.st_size, limit))
    except (OSError, ValueError):  # A name with a null byte in it is a ValueError.
        pass
    return b""


def write(path: str, data: bytes) -> None:
    """Replaces a file whole, or not at all."""
    draft = f"{path}.{os.urandom(4).hex()}{DRAFT}"  # In sandboxes, processes that run together have the same id.
    descriptor = open_private(draft, os.O_WRONLY | os.O_TRUNC)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise


def replace(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """`os.replace`, which waits for the file's readers where it must."""
    _patiently(lambda: os.replace(source, target))


def _patiently(action: Callable[[], T]) -> T:
    """Windows replaces no file that is open, and opens none that is being replaced. Both pass in a moment."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return action()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
        time.sleep(0.01)


def sweep(folder: str) -> None:
    """Removes the drafts that kills have left in a folder."""
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        try:
            if name.endswith(DRAFT) and abs(time.time() - os.lstat(f"{folder}/{name}").st_mtime) > ABANDONED:
                os.unlink(f"{folder}/{name}")
        except OSError:  # It has taken its name meanwhile, or is another user's.
            pass


def load(path: str) -> Json:
    """A document that `save` wrote, or an empty one if there is none."""
    data = read(path)
    if data is None:
        return {}
    try:
        document: Json = from_json(data.decode())
        version = document.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise Problem(f"{path} is damaged ({error}). Delete it, then run `nosayso repair`.") from error
    if version != FORMAT:
        raise Problem(f"{path} has format {version}, and this nosayso reads format {FORMAT}. Upgrade nosayso.")
    return document


def save(path: str, document: Json) -> None:
    write(path, to_json({"format": FORMAT, **document}).encode())


class Lock:
    """Holds a file exclusively. The system frees it when its holder dies, so a kill leaves nothing stale."""

    def __init__(self, path: str, wait: float = 10, exists: bool = False) -> None:
        """A file that `exists` is only read, which a sandbox allows."""
        self.path, self.wait, self.exists = path, wait, exists

    def __enter__(self) -> int:
        self.descriptor = os.open(self.path, os.O_RDONLY) if self.exists else open_private(self.path, os.O_RDWR)
        deadline = time.monotonic() + self.wait
        while not _try_lock(self.descriptor):
            if time.monotonic() > deadline:
                os.close(self.descriptor)
                raise TimeoutError(f"another process has held {self.path} for over {self.wait:.0f} s")
            time.sleep(0.002)
        return self.descriptor

    def __exit__(self, *_: object) -> None:
        try:
            if sys.platform == "win32":  # It may take its time to free the lock of a file that is only closed.
                _lock_on_windows(self.descriptor, "LK_UNLCK")
        finally:
            os.close(self.descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            _lock_on_windows(descriptor, "LK_NBLCK")
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def _lock_on_windows(descriptor: int, mode: str) -> None:
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, LOCKED_BYTE, os.SEEK_SET)
        msvcrt.locking(descriptor, getattr(msvcrt, mode), 1)
        os.lseek(descriptor, 0, os.SEEK_SET)
