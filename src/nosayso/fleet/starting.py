"""A new repository for a team's policy."""

from __future__ import annotations

import os
import re
from pathlib import Path

import tomlkit

from nosayso.fleet.pin import OWN
from nosayso.fleet.team import is_policy
from nosayso.kernel import base
from nosayso.kernel.errors import Problem
from nosayso.kernel.files import write_whole
from nosayso.kernel.git import Git
from nosayso.kernel.project import CONFIG, Project
from nosayso.teach.skills import stores
from nosayso.teach.skills.skill import File

_README = """\
# Our policy for coding agents

Projects extend the `.nosayso` folder of this repository, each at a pinned commit.

| To | Run |
|---|---|
| Add a rule | `nosayso rule new NAME`, here; or `nosayso fleet promote NAME`, in a project that has it |
| Add instructions | Nothing: write Markdown in `.nosayso/instructions` |
| Add a skill | `nosayso skill new NAME`, here |
| Bring projects up to date | `nosayso fleet sync`, after a commit here |
"""
_CONFIG = """\
# Every project's own config lies over this one. `nosayso fleet status` shows where one asks less.
version = 1
profile = "standard"  # or "observe", which never blocks, or "strict"

# [rules]
# flaky = "stop"

# [write]
# consent = [".github/"]
"""
_OF_ONE_PROJECT = ("checks", "visual", "roles")


def files(model: Project | None) -> dict[str, File]:
    """With a project as the model, its policy, less what can only be its own."""
    found = {"README.md": File(_README.encode()), CONFIG: File(_CONFIG.encode())}
    if not model:
        return found
    if not model.configured:
        raise Problem(f"{model.root} has no {CONFIG}. Name a project that has, or leave out --from.")
    base.working_terms(model)
    store = stores.Store(os.path.join(model.root, OWN))
    items = {path: item for path, item in store.items.items() if is_policy(path)}
    found |= {f"{OWN}/{path}": file for path, file in store.files(items, store.label, "policy").items()}
    config = tomlkit.parse(re.sub(r"\A#:schema .*\s*", "", found[CONFIG].data.decode("utf-8-sig")))
    for key in [key for key in config if key.lower() in _OF_ONE_PROJECT]:
        del config[key]
    return found | {CONFIG: File(f"{tomlkit.dumps(config).rstrip()}\n".encode())}


def start(folder: str, wanted: dict[str, File], dry_run: bool) -> None:
    top = os.path.realpath(folder)
    if os.path.lexists(top) and (not os.path.isdir(top) or set(os.listdir(top)) - {".git"}):
        raise Problem(f"{folder} is not an empty folder. Name a new one.")
    if not Git(Project(os.getcwd(), os.getcwd())).text("var", "GIT_AUTHOR_IDENT"):
        raise Problem("git does not know who you are. Set `user.name` and `user.email` with `git config`.")
    if dry_run:
        return
    for path, file in wanted.items():
        Path(top, path).parent.mkdir(parents=True, exist_ok=True)
        write_whole(Path(top, path), file.data, 0o777 if file.executable else 0o666)
    git = Git(Project(top, top))
    git.run("init", "--quiet", *[] if git.text("config", "init.defaultBranch") else ["--initial-branch=main"])
    git.run("add", "--all", "--force")
    git.run("commit", "--quiet", "--message=Start the team's policy")
