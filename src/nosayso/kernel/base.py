"""What a change is judged against: the commit that it left, and the policy that it cannot edit."""

from __future__ import annotations

import os
import posixpath
import tempfile
from pathlib import PurePosixPath

from nosayso.kernel import packs, policy, project, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record
from nosayso.kernel.policy import SHARED, Policy
from nosayso.kernel.project import CONFIG, Project

WORKING, BUILT_IN = "working tree", "built-in"


class Terms(Record):
    project: Project
    """Its root is where the config that judges says it is."""
    policy: Policy
    source: str
    """`REF:path` of that config, `WORKING` or `BUILT_IN`."""
    remark: str = ""
    """Why that one, where the working tree's differs from the base's."""


def commit_of(git: Git, ref: str, option: str = "--base") -> str:
    """Empty for HEAD before the first commit."""
    commit = git.commit(ref)
    if not commit and ref != "HEAD":
        raise Problem(f"{option} {ref} is not a commit in {git.top}. In a shallow clone, fetch it first.")
    return commit


def fork_point(git: Git, ref: str, head: str) -> str:
    """What a branch has gained since this one left it is not a change of this one's."""
    if ref == "HEAD" or (head and ref == head):
        return head
    commit = commit_of(git, ref)
    if common := git.text("merge-base", commit, head):
        return common
    # A shallow clone hides a commit's parents from every command but this one.
    is_parent = f"\nparent {commit}" in git.text("cat-file", "commit", head).partition("\n\n")[0]
    if not is_parent and git.text("rev-parse", "--is-shallow-repository") == "true":
        raise Problem(f"{git.top} is too shallow a clone to show where HEAD left {ref}. Run `git fetch --unshallow`.")
    return commit


def working_terms(here: Project, remark: str = "") -> Terms:
    found = policy.load(here)
    if found.problem:
        raise Problem(found.problem)
    return Terms(here, found, WORKING, remark) if here.configured else Terms(here, found, BUILT_IN)


def terms(start: str, ref: str) -> Terms:
    """The policy of a commit, for work in the folder `start`. The working tree's stands in where that has none."""
    here = project.find(start)
    git = Git(here)
    commit = commit_of(git, ref)
    folder = _configured_folder(git, commit, here, start) if commit else None
    if folder is None:
        return working_terms(here, f"Judged by the working tree's config, as {ref} has none.")
    root = os.path.normpath(os.path.join(git.top, folder))
    home = Project(root if os.path.isdir(root) else here.root, here.top, configured=True)
    source, files = f"{ref}:{posixpath.join(folder, CONFIG)}", policy_files(git, commit, folder)
    if home == here and files == _working_files(here):
        found = policy.load(here)
        if not found.problem:
            return Terms(home, found, source)
    try:
        found = policy_in(files, posixpath.dirname(source))
    except Problem as error:
        if not here.configured or policy.load(here).problem:
            raise
        return working_terms(here, f"Judged by the working tree's config, as the base's is broken: {error}")
    if home == here and policy.load(here) == found:
        return Terms(home, found, source)
    return Terms(home, found, source, f"Judged by {source}. The working tree's policy differs.")


def configs(git: Git, commit: str) -> list[str]:
    """The folders that have a config in a commit, from the top."""
    paths = git.fields("ls-tree", "-r", "-z", "--name-only", commit)
    return [path.removesuffix(CONFIG).rstrip("/") for path in paths if f"/{path}".endswith(f"/{CONFIG}")]


def _configured_folder(git: Git, commit: str, here: Project, start: str) -> str | None:
    """The nearest at or above `start`; failing that, the one that the working tree's config was moved from."""
    inner = PurePosixPath(Project(os.path.realpath(start), here.top).folder)
    for folder in ("/".join(path.parts) for path in (inner, *inner.parents)):
        if _object(git, commit, posixpath.join(folder, CONFIG)):
            return folder
    if not here.configured:
        return None
    skipped = {line[2:] for line in git.fields("ls-files", "-z", "-t", "--", f"*{CONFIG}") if line[0] == "S"}
    paths = {folder: posixpath.join(folder, CONFIG) for folder in configs(git, commit)}
    gone = [f for f, path in paths.items() if path not in skipped and not os.path.exists(os.path.join(git.top, path))]
    # Of several, it is the one with the most files in common.
    names = set(git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    def kinship(folder: str) -> int:
        held = git.fields("ls-tree", "-r", "-z", "--name-only", f"{commit}:{folder}")
        return sum(posixpath.join(here.folder, name) in names for name in held)

    return max(gone, key=kinship, default=None)


def _object(git: Git, commit: str, path: str) -> str:
    """The id of a file or a folder in a commit, through any links; empty if there is none."""
    request = os.fsencode(f"{commit}:{path}\n")
    answer = git.run("cat-file", "--batch-check=%(objecttype) %(objectname)", "--follow-symlinks", stdin=request)
    kind, _, name = os.fsdecode(answer).strip().partition(" ")
    return name if kind in ("blob", "tree") else ""


def policy_files(git: Git, commit: str, folder: str) -> dict[str, bytes]:
    """The config and the rules, and the team's, by path from the config's own folder."""
    own = posixpath.join(folder, posixpath.dirname(CONFIG))
    team = _layer(git, commit, f"{own}/{SHARED}") if _object(git, commit, f"{own}/{SHARED}") else {}
    return _layer(git, commit, own) | {f"{SHARED}/{name}": data for name, data in team.items()}


def _layer(git: Git, commit: str, own: str) -> dict[str, bytes]:
    rules = _object(git, commit, f"{own}/rules")
    listed = git.fields("ls-tree", "-z", "--name-only", rules, check=False) if rules else []
    names = [posixpath.basename(CONFIG), *(f"rules/{name}" for name in listed if name.lower().endswith(".toml"))]
    blobs = {name: _object(git, commit, f"{own}/{name}") for name in names}
    return {name: git.run("cat-file", "blob", blob) for name, blob in blobs.items() if blob}


def _working_files(here: Project) -> dict[str, bytes | None]:
    own = os.path.dirname(here.config)
    rules = (file for file in policy.rule_files(here.config) if not file.startswith(packs.FOLDER))
    files = [*filter(os.path.exists, policy.layers(here.config)), *rules]
    return {os.path.relpath(file, own).replace(os.sep, "/"): state.read(file) for file in files}


def policy_in(files: dict[str, bytes], label: str) -> Policy:
    """Of files as `policy_files` gives them. `label` stands for their folder in an error."""
    from nosayso.kernel.config import read_policy

    with tempfile.TemporaryDirectory(prefix="nosayso-") as folder:
        for name, data in files.items():
            state.write(os.path.join(folder, *name.split("/")), data)
        config = os.path.join(folder, posixpath.basename(CONFIG))
        try:
            return Policy(**read_policy(config, policy.rule_files(config)))
        except Problem as error:
            text = str(error)
            for name in files:
                text = text.replace(os.path.join(folder, *name.split("/")), f"{label}/{name}")
            raise Problem(text) from None
