"""A team's repository, whose `.nosayso` folder is the policy. It is read from a copy, and nothing in it is run."""

from __future__ import annotations

import os
import re
import time
from functools import cached_property

from nosayso.fleet.pin import OWN, Pin
from nosayso.kernel import base, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.lean import digest
from nosayso.kernel.phrases import tilde
from nosayso.kernel.policy import SHARED
from nosayso.kernel.removal import remove
from nosayso.memory import copies
from nosayso.memory.registry_files import address
from nosayso.teach.record import seal
from nosayso.teach.skills import stores
from nosayso.teach.skills.skill import File

PARTS = ("config.toml", "rules", "instructions", "skills")
SECONDS = 60
"""For one fetch."""
_POLICY = re.compile(r"config\.toml|(?:rules|instructions|skills)(?:/[^./][^/]*|/\.\.?)*")
_LOCAL_ONLY = ("skills/ROUTING.md", "skills/installed.toml")


def is_policy(path: str) -> bool:
    """For a path in `.nosayso`. Hidden files are not, but `..` is let through, to be refused by name."""
    return bool(_POLICY.fullmatch(path)) and path not in _LOCAL_ONLY


def spelled(source: str) -> str:
    """A source as a pin names it."""
    source = tilde(os.path.realpath(source)) if os.path.isdir(source) else source
    try:
        address(source)
    except ValueError as error:
        raise Problem(f"the source {error}.") from error
    return source


class Version:
    """The policy at one commit."""

    def __init__(self, source: str, git: Git, commit: str) -> None:
        self.source, self.commit, self._store = source, commit, stores.Commit(source, git, commit)
        self.label = f"{source}@{commit[:7]}:{OWN}"

    @cached_property
    def files(self) -> dict[str, File]:
        """By path from the policy's folder."""
        inside = {
            path.removeprefix(f"{OWN}/"): it for path, it in self._store.items.items() if path.startswith(OWN + "/")
        }
        items = {path: item for path, item in inside.items() if is_policy(path)}
        if not items:
            raise Problem(f"{self.source} has no policy in {OWN}/. Commit one there, or run `nosayso fleet new`.")
        if any(path.startswith(f"{SHARED}/") for path in inside):
            raise Problem(f"{self.source} itself extends a policy. Name one that does not.")
        return self._store.files(items, self.label, "policy")

    @cached_property
    def pin(self) -> Pin:
        return Pin(self.source, self.commit, {path: seal(file.data) for path, file in sorted(self.files.items())})

    def check(self) -> None:
        base.policy_in({path: file.data for path, file in self.files.items()}, self.label)


class Team:
    def __init__(self, source: str) -> None:
        self.source = source
        self.folder = state.data_folder("copies", f"policy-{digest(source)[:16]}")

    @property
    def is_fetched(self) -> bool:
        return os.path.isdir(os.path.join(self.folder, ".git"))

    @cached_property
    def git(self) -> Git:
        if git := copies.repository(self.folder):
            return git
        raise Problem(f"the copy of {self.source} is damaged. Delete {self.folder}.")

    def fetch(self) -> None:
        deadline = time.monotonic() + SECONDS
        with state.Lock(f"{self.folder}.lock", wait=SECONDS):
            try:
                copies.fetch(self.git, deadline, "--tags", "--force") if self.is_fetched else self._clone(deadline)
            except Problem as problem:
                cause = str(problem).rstrip(".")
                raise Problem(f"{self.source} could not be fetched: {cause}. See that `git clone` can.") from problem

    def at(self, ref: str = "") -> Version:
        """By default, the head as last fetched."""
        if commit := self.git.commit(f"origin/{ref or 'HEAD'}") or (ref and self.git.commit(ref)):
            return Version(self.source, self.git, commit)
        if ref:
            raise Problem(f"{self.source} has no commit, branch or tag `{ref}`. Name another with --ref.")
        raise Problem(f"{self.source} has lost the branch that was followed. Delete {self.folder}, and try again.")

    def changes(self, since: str, until: str) -> list[str]:
        """The subjects of the commits that touch the policy, the newest first."""
        paths = [f"{OWN}/{part}" for part in PARTS]
        return self.git.fields(
            "log", "-z", "--no-merges", "--format=%s", f"{since}..{until}", "--", *paths, check=False
        )

    def _clone(self, deadline: float) -> None:
        draft = f"{self.folder}.draft-nosayso"
        remove(draft)
        try:
            if not copies.cloned(address(self.source), draft, deadline).commit("origin/HEAD"):
                raise Problem("its default branch has no commit")
            os.rename(draft, self.folder)
        finally:
            remove(draft)
