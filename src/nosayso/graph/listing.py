"""A project's files, each with a name for its content.

That is its blob id. For a file that need not be opened, it is a mark of its version, a space, and why it is skipped.
"""

from __future__ import annotations

import os
import stat
import time

from nosayso.diff import files
from nosayso.graph.store import Store
from nosayso.kernel import state
from nosayso.kernel.tree import LINK, REPOSITORY, SETTLED, Workspace, blob_id, changed_at, stamp_of

NESTED = "another repository"


def present(workspace: Workspace) -> dict[str, str]:
    """Git's own ids would not do: a file that it takes for unchanged may have come through a filter."""
    project, store, settled = workspace.project, Store(workspace.project, "files"), time.time() - SETTLED
    known, root, prefix = store.load("present"), os.path.join(project.root, ""), project.prefix
    listed, stamped = {}, {}
    for path in sorted(path.removeprefix(prefix) for path in workspace.paths() if path.startswith(prefix)):
        try:
            info = os.lstat(root + path)
        except OSError:  # Git still lists a file that has been deleted.
            continue
        stamp = info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns, info.st_ino
        if (kept := known.get(path)) and kept[0] == stamp:
            listed[path], stamped[path] = kept[1], kept
        elif reason := _why_closed(root + path, info.st_mode):
            listed[path] = f" {reason}"
        elif stat.S_ISREG(info.st_mode):
            is_settled = changed_at(info) < settled
            version = stamp_of(info).replace(" ", "-") if is_settled else os.urandom(8).hex()
            name = _by_name(path, info.st_size, version) or content_id(state.peek(root + path, files.LARGEST + 1))
            listed[path] = name
            stamped |= {path: (stamp, name)} if is_settled else {}
    if stamped != known:
        store.save("present", stamped)
    return listed


def committed(workspace: Workspace, commit: str) -> dict[str, str]:
    store, prefix = Store(workspace.project, "files"), workspace.project.prefix
    listed: dict[str, str] | None = store.recall("committed", commit)
    if listed is None:
        rows = (row.partition("\t") for row in workspace.git.fields("ls-tree", "-r", "-l", "-z", commit))
        own = sorted((path.removeprefix(prefix), *about.split()) for about, _, path in rows if path.startswith(prefix))
        listed = {path: _in_commit(path, mode, blob, size) for path, mode, _, blob, size in own}
        if all(size != "BAD" for *_, size in own):  # Git says so of a blob that has not been fetched.
            store.keep("committed", commit, listed)
    return listed


def content_id(data: bytes) -> str:
    """As git would store it with line ends normalised, so that a commit shares the readings of the working tree."""
    return blob_id(data.replace(b"\r\n", b"\n"), False)


def _why_closed(file: str, mode: int) -> str:
    if stat.S_ISLNK(mode):
        return "link" if os.path.exists(file) else "broken link"
    return NESTED if stat.S_ISDIR(mode) else "" if os.access(file, os.R_OK) else "not readable"


def _in_commit(path: str, mode: str, blob: str, size: str) -> str:
    if mode in (REPOSITORY, LINK):
        return " link" if mode == LINK else f" {NESTED}"
    return _by_name(path, int(size) if size.isdigit() else 0, blob) or blob


def _by_name(path: str, size: int, version: str) -> str:
    """Empty for a file that must be opened."""
    if files.is_a("foreign", path):
        return f"{version} {'minified' if '.min.' in path else 'generated or vendored'}"
    if files.is_a("fixtures", path):
        return f"{version} "
    return f"{version} too large" if size > files.LARGEST else ""
