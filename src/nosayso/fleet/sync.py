"""Offers each repository its team's policy on a branch. No checkout changes, and no commit of a person's is touched."""

from __future__ import annotations

import posixpath
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import tomlkit

from nosayso.fleet import pin, registry, rule_text
from nosayso.fleet.pin import FOLDER, OWN, Pin
from nosayso.fleet.registry import Member
from nosayso.fleet.status import few
from nosayso.fleet.team import Team, Version
from nosayso.fleet.visit import visit
from nosayso.kernel import base, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import TRUNKS, Git
from nosayso.kernel.lean import Record
from nosayso.kernel.policy import SHARED
from nosayso.kernel.project import CONFIG, Project
from nosayso.kernel.proposal import propose
from nosayso.kernel.render.markdown import code
from nosayso.teach.branch import generated_at
from nosayso.teach.record import seal
from nosayso.teach.skills.stores import Commit

Files = dict[str, bytes | None]


class Request(Record):
    extend: str = ""
    """A source to take in place of the one that each has."""
    to: str = ""
    dry_run: bool = False
    publish: bool = False


class Synced(Record):
    name: str
    outcome: str
    """`proposed`; `waiting` for an earlier branch to be merged; `current`; `own` if it has no team; or `refused`."""
    branch: str = ""
    files: Sequence[str] = ()
    commands: Sequence[str] = ()
    """Those that are new, and that no hook will run until `init` has shown them."""
    url: str = ""
    problem: str = ""


def sync(members: Sequence[Member], request: Request) -> Iterator[Synced]:
    """Each source is fetched once, also if that fails."""

    @cache
    def fetched(source: str) -> Version | Problem:
        try:
            (team := Team(source)).fetch()
            (version := team.at(request.to)).check()
        except Problem as problem:
            return problem
        return version

    def update(member: Member, project: Project) -> Synced:
        trunk = _Trunk(project)
        if not (source := request.extend or (trunk.pin.source if trunk.pin else member.team)):
            return Synced(member.name, "own")
        if isinstance(version := fetched(source), Problem):
            raise version
        return _update(member.name, trunk, version, request)

    if request.extend and isinstance(fault := fetched(request.extend), Problem):
        raise fault
    if request.extend and not request.dry_run:
        registry.assign([one.name for one in members], request.extend)
    for member in members:
        yield visit(member, partial(update, member), partial(_refused, member.name))


def _refused(name: str, cause: str) -> Synced:
    return Synced(name, "refused", problem=cause)


class _Trunk:
    """The project on its main branch, whichever one is checked out."""

    def __init__(self, project: Project) -> None:
        self.project, self.git = project, Git(project)
        default = self.git.text("symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
        refs = (f"refs/{kind}/{name}" for kind in ("heads", "remotes/origin") for name in (default, *TRUNKS) if name)
        self.name = next(filter(self.git.commit, refs), "HEAD")
        self.commit = self.git.commit(self.name)
        self.policy = base.policy_files(self.git, self.commit, project.folder)
        self.copy = self._files(FOLDER)
        self.pin = self._pin(self.copy.pop(pin.NAME)) if pin.NAME in self.copy else None
        self.seals = {name: seal(data) for name, data in self.copy.items() if "/." not in f"/{name}"}

    @property
    def branch(self) -> str:
        return self.name.split("/", 2)[-1]

    def _files(self, folder: str) -> dict[str, bytes]:
        tree = self.git.text(
            "rev-parse", "--verify", "-q", f"{self.commit}:{posixpath.join(self.project.folder, folder)}"
        )
        store = Commit("", self.git, tree)
        return dict(zip(store.items, store.read(list(store.items.values())), strict=True)) if tree else {}

    def _pin(self, data: bytes) -> Pin | None:
        with tempfile.TemporaryDirectory(prefix="nosayso-") as folder:
            (file := Path(folder, pin.NAME)).write_bytes(data)
            try:
                return pin.read(str(file))
            except Problem as problem:
                raise Problem(str(problem).replace(str(file), f"{self.branch}:{FOLDER}/{pin.NAME}")) from None


def _update(name: str, trunk: _Trunk, version: Version, request: Request) -> Synced:
    project, wanted = trunk.project, version.pin
    if posixpath.basename(CONFIG) not in trunk.policy:
        raise Problem(f"{trunk.branch} has no {CONFIG}. Run `nosayso init`, and commit that file.")
    if trunk.pin and trunk.pin.replace(commit=wanted.commit) == wanted and trunk.seals == wanted.files:
        return Synced(name, "current")
    _spare_edits(trunk, wanted)
    branch = pin.branch_for(wanted.commit)
    if waiting := unmerged(trunk.git, branch, trunk.commit):
        return Synced(name, "waiting", waiting)
    files, commands = _changes(trunk, version)
    if request.dry_run:
        return Synced(name, "proposed", branch, sorted(files), commands)
    programs = {file.data for file in version.files.values() if file.executable}
    executable = [path for path, data in files.items() if data in programs]
    title, body = f"Take the team's policy at {wanted.commit[:7]}", _reasons(trunk, version, commands)
    made = propose(project, branch, files, title, body, request.publish, trunk.commit, executable)
    _supersede(trunk, made.branch, made.commit)
    return Synced(name, "proposed", made.branch, sorted(files), commands, made.url)


def unmerged(git: Git, branch: str, commit: str) -> str:
    """The branch of this name, or of this name and a number, that the commit lacks."""
    patterns = (f"refs/heads/{branch}", f"refs/heads/{branch}-[0-9]*")
    return git.text("for-each-ref", "--count=1", f"--no-merged={commit}", "--format=%(refname:lstrip=2)", *patterns)


def _spare_edits(trunk: _Trunk, wanted: Pin) -> None:
    """A file that was deleted is no loss, and is put back."""
    here = pin.of(trunk.project)
    for pinned, seals in ((trunk.pin, trunk.seals), (here, pin.seals_in(trunk.project))):
        known = (pinned.files if pinned else {}, wanted.files)
        if edited := [path for path in seals if all(seals[path] != files.get(path) for files in known)]:
            advice = f"Move the change to {OWN} or to the team's repository, then delete the file or undo the edit."
            raise Problem(f"Edited by hand in {FOLDER}: {few(sorted(edited))}. {advice}")


def _changes(trunk: _Trunk, version: Version) -> tuple[Files, list[str]]:
    """All that the branch changes, and the commands that it brings."""
    team = {path: file.data for path, file in version.files.items()}
    before = []
    with suppress(Problem):  # The new policy may be what mends it.
        before = base.policy_in(trunk.policy, OWN).runnable
    own = {path: data for path, data in trunk.policy.items() if not path.startswith(f"{SHARED}/")}
    theirs = {f"{SHARED}/{path}": data for path, data in team.items()}
    base.policy_in(own | theirs, OWN)
    tidied = _without_twins(own, team) | ({} if trunk.pin else _without_default_profile(own))
    kept = {path: data for path, data in (own | tidied).items() if data is not None}
    after = base.policy_in(kept | theirs, OWN)
    files: Files = {f"{OWN}/{path}": data for path, data in tidied.items()}
    files |= {f"{FOLDER}/{path}": team.get(path) for path in pin.differing(trunk.seals, version.pin.files)}
    files[f"{FOLDER}/{pin.NAME}"] = version.pin.dump()
    generated = generated_at(trunk.project, trunk.commit, files)
    commands = [check.run for check in after.runnable if check not in before]
    return files | {path: data for path, data in generated.items() if not _is_there(trunk, path, data)}, commands


def _is_there(trunk: _Trunk, path: str, data: bytes | None) -> bool:
    name = f"{trunk.commit}:{posixpath.join(trunk.project.folder, path)}"
    return path.startswith(f"{OWN}/generated/") and trunk.git.run("cat-file", "blob", name, check=False) == data


def _without_twins(own: dict[str, bytes], team: dict[str, bytes]) -> Files:
    """A project's rule that the team has taken over would hide the team's later changes to it."""
    theirs, twins = rule_text.rules_in(team), defaultdict(list)
    for name, (path, table) in rule_text.rules_in(own).items():
        if name in theirs and theirs[name][1] == table:
            twins[path].append(name)
    return {path: rule_text.without(own[path], names) for path, names in twins.items()}


def _without_default_profile(own: dict[str, bytes]) -> Files:
    """`init` names the standard profile, which would override the team's though nobody chose it."""
    name = posixpath.basename(CONFIG)
    document = tomlkit.parse(own[name].decode("utf-8-sig"))
    return {name: tomlkit.dumps(document).encode()} if document.pop("profile", "") == "standard" else {}


def _reasons(trunk: _Trunk, version: Version, commands: Sequence[str]) -> str:
    subjects = Team(version.source).changes(trunk.pin.commit, version.commit) if trunk.pin else []
    parts = [f"From {code(version.source)}, commit {version.commit}.", _listed(subjects[:50])]
    parts += ["No hook runs these commands until you have run `nosayso init`:", _listed(commands)] * bool(commands)
    return "\n\n".join(filter(None, parts)) + "\n"


def _listed(texts: Sequence[str]) -> str:
    return "\n".join(f"- {code(text)}" for text in texts)


def _supersede(trunk: _Trunk, branch: str, commit: str) -> None:
    """The last branch goes if it is just as we made it. Git itself keeps one that is checked out."""
    last = state.load(file := trunk.project.state(pin.LAST_OFFER))
    if last and last["branch"] != branch and trunk.git.commit(f"refs/heads/{last['branch']}") == last["commit"]:
        trunk.git.run("branch", "-D", "--", last["branch"], check=False)
    state.save(file, {"branch": branch, "commit": commit})
