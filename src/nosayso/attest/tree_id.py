"""The id that a snapshot would have as a commit's tree.

Git works out each blob and mode, in an index and a folder of our own and without storing anything. The folders are
hashed here, because `git write-tree` would write objects, or touch those that exist.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import tempfile
from collections.abc import Collection, Mapping

from nosayso.kernel import state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import Project
from nosayso.kernel.tree import LINK, REPOSITORY, Tree, Workspace

_LFS = "version https://git-lfs.github.com/spec/v1\n"


def tree_id(workspace: Workspace, tree: Tree) -> str:
    return _hash(entries_of(workspace, tree), workspace.git.text("rev-parse", "--show-object-format"))


def entries_of(workspace: Workspace, tree: Tree) -> dict[str, str]:
    """By path, the mode and the id of each file as `git add` would stage it."""
    git = workspace.git
    entries, staged = committed(git, tree.head) if tree.head else {}, _index(git)
    if ".gitmodules" in tree.files:  # A snapshot does not see a submodule go, or come without its files.
        entries = {path: entry for path, entry in entries.items() if not entry.startswith(REPOSITORY)}
        entries |= {path: entry for path, entry in staged.items() if entry.startswith(REPOSITORY)}
    plain = {}
    for path, (entry, *_) in tree.files.items():
        entries.pop(path, None)
        if entry.startswith(REPOSITORY):
            entries[path] = _nested(workspace, path, entry)
        elif entry.startswith(LINK):
            entries[path] = entry
        elif entry:
            plain[path] = entry
    # What is staged decides whether CRLF is kept, and the mode where the file system has none.
    entries |= {path: staged[path] for path in plain if path in staged}
    with tempfile.TemporaryDirectory(prefix="nosayso-") as folder:
        os.mkdir(top := os.path.join(folder, "tree"))
        aside = git.aside(top, os.path.join(folder, "index"))
        aside.run("update-index", "-z", "--index-info", stdin=_joined([f"{e}\t{p}" for p, e in entries.items()]))
        _lay(workspace, plain, top)
        _stand_in_for_filters(aside, plain)
        aside.run("update-index", "--add", "--replace", "--info-only", "-z", "--stdin", stdin=_joined(plain))
        return _index(aside)


def committed(git: Git, commit: str) -> dict[str, str]:
    rows = (line.split("\t", 1) for line in git.fields("ls-tree", "-r", "-z", commit))
    return {path: " ".join(about.split()[::2]) for about, path in rows}


def _index(git: Git) -> dict[str, str]:
    rows = (line.split("\t", 1) for line in git.fields("ls-files", "-z", "--stage"))
    return {path: about.rpartition(" ")[0] for about, path in rows}


def _joined(items: Collection[str]) -> bytes:
    return os.fsencode("".join(f"{item}\0" for item in items))


def _nested(workspace: Workspace, path: str, entry: str) -> str:
    folder = os.path.join(workspace.top, path)
    now = Workspace(Project(folder, folder)).capture(keep=False) if os.path.isdir(folder) else None
    if not now or entry != f"{REPOSITORY} {now.fingerprint}":
        raise Problem(f"the repository in {folder} has changed since it was judged. Run `nosayso check --attest`.")
    if not now.head or any(not file[0].startswith(REPOSITORY) for file in now.files.values()):
        raise Problem(f"the repository in {folder} has changes that no commit of this one can hold. Commit them there.")
    return f"{REPOSITORY} {now.head}"


def _lay(workspace: Workspace, plain: Mapping[str, str], top: str) -> None:
    missing: dict[str, list[str]] = {}
    for path, entry in plain.items():
        missing.setdefault(entry, []).append(path)
    for entry, data in workspace.read(plain.values()):
        for path in missing.pop(entry):
            state.write(os.path.join(top, path), data)
    now = workspace.capture(keep=False).files if missing else {}
    for path in (path for paths in missing.values() for path in paths):  # Too large to have been kept, or pruned.
        if now.get(path, [""])[0] != plain[path]:
            raise Problem(f"no copy was kept of {path} as it was judged. Run `nosayso check --attest`.")
        state.make_folder(os.path.dirname(os.path.join(top, path)))
        shutil.copyfile(os.path.join(workspace.top, path), os.path.join(top, path))
    for path, entry in plain.items():
        os.chmod(os.path.join(top, path), int(entry[3:6], 8))


def _stand_in_for_filters(git: Git, paths: Collection[str]) -> None:
    """What Git LFS makes of a file is known. What any other filter makes of it is not."""
    settings = git.fields("config", "-z", "--get-regexp", r"^filter\..*\.(clean|process)$", check=False)
    active = {key[len("filter.") :].rpartition(".")[0] for key, _, run in (s.partition("\n") for s in settings) if run}
    answer = os.fsdecode(git.run("check-attr", "-z", "--stdin", "filter", stdin=_joined(paths))).split("\0")
    for path, name in zip(answer[::3], answer[2::3], strict=False):
        if name == "lfs" and name in active:
            _to_pointer(os.path.join(git.top, path))
        elif name in active:
            raise Problem(f"{path} passes through git's filter `{name}`, which nosayso does not run. Commit it first.")


def _to_pointer(path: str) -> None:
    with open(path, "r+b") as file:
        if file.read(len(_LFS)) not in (b"", _LFS.encode()):
            file.seek(0)
            pointer = f"{_LFS}oid sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}\nsize {file.tell()}\n"
            file.seek(0)
            file.truncate(file.write(pointer.encode()))


def _hash(entries: Mapping[str, str], algorithm: str) -> str:
    """The order of whole paths is git's order within each folder, and brings a folder's files together."""
    names: list[bytes] = []
    bodies = [bytearray()]

    def close() -> bytes:
        body = bodies.pop()
        return hashlib.new(algorithm, b"tree %d\0" % len(body) + body).digest()

    def leave_for(folders: list[bytes]) -> None:
        while names != folders[: len(names)]:
            row = b"40000 %s\0%s" % (names.pop(), close())
            bodies[-1] += row

    for path, entry in sorted((os.fsencode(path), entry) for path, entry in entries.items()):
        *folders, name = path.split(b"/")
        leave_for(folders)
        bodies += [bytearray() for _ in folders[len(names) :]]
        names[:] = folders
        mode, blob = entry.split()
        bodies[-1] += b"%s %s\0%s" % (mode.encode(), name, bytes.fromhex(blob))
    leave_for([])
    return close().hex()
