"""How the projects hang together: by their manifests, by their documents' links, and by the policy they share."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from posixpath import basename, dirname
from urllib.parse import unquote

from nosayso.diff import files
from nosayso.fleet import packages, pin
from nosayso.fleet.packages import Packages
from nosayso.fleet.registry import Member
from nosayso.fleet.visit import visit
from nosayso.graph import mentions
from nosayso.kernel import state
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.parallel import spread
from nosayso.kernel.project import Project
from nosayso.kernel.tree import Workspace

_PAGE = re.compile(
    r"https?://([\w.:-]+(?:/[\w.~-]+){2,6}?)(?:/-)?/(?:blob|tree|src(?:/branch)?)/([^/\s]+)/([^\s#?)>\"'\]`]+)"
)
"""A file's page at GitHub, GitLab, Bitbucket or Gitea: the repository, the branch and the path."""


class Link(Record):
    source: str
    target: str
    kind: str
    """`dependency` or `document`."""
    path: str
    line: int
    name: str
    """The package, or the file in the target."""
    broken: bool = False


class FleetGraph(Record):
    projects: list[Json]
    policies: list[Json]
    links: list[Link]


class _Read(Record):
    member: Member
    problem: str = ""
    packages: Packages = Packages(set(), [], {})
    team: str = ""
    top: str = ""
    remotes: Sequence[str] = ()
    branches: Sequence[str] = ()
    """Those that the working tree can answer for. A link to a tag or a commit is never broken by later work."""
    documents: int = 0
    paths: Sequence[tuple[str, int, str]] = ()
    """Links that lead out of the project: the document, the line, and the absolute path."""
    pages: Sequence[tuple[str, int, str, str, str]] = ()
    """The document and the line, then what `_PAGE` finds."""


def build(members: Sequence[Member]) -> FleetGraph:
    found = list(spread(_visit, members, "Reading"))
    teams = defaultdict(list)
    for one in (one for one in found if one.team):
        teams[one.team].append(one.member.name)
    projects = [
        {"name": one.member.name, "path": one.member.path, "documents": one.documents, "problem": one.problem}
        | {"packages": sorted(package.name for package in one.packages.provided)}
        for one in found
    ]
    links = (link for link in (*_dependencies(found), *_documents(found)) if link.source != link.target)
    return FleetGraph(projects, [{"source": key, "projects": teams[key]} for key in teams], list(dict.fromkeys(links)))


def _visit(member: Member) -> _Read:
    return visit(member, partial(_read, member), partial(_Read, member))


def _read(member: Member, project: Project) -> _Read:
    def text(path: str) -> str:
        return files.text_of(state.peek(os.path.join(project.root, path), files.LARGEST)) or ""

    workspace, start = Workspace(project), f"{project.folder}/".lstrip("/")
    inside = (path.removeprefix(start) for path in workspace.paths() if path.startswith(start))
    wanted = [path for path in inside if mentions.is_document(path) or re.fullmatch(packages.MANIFESTS, basename(path))]
    own = [path for path in wanted if not any(files.is_a(kind, path) for kind in ("foreign", "fixtures", "templates"))]
    found = packages.read({path: text(path) for path in own if not mentions.is_document(path)})
    documents = {path: text(path) for path in own if mentions.is_document(path)}
    paths = [link for path, content in documents.items() for link in _outward(project, path, content)]
    pages = [page for path, content in documents.items() for page in _pages(path, content)]
    git, pinned = workspace.git, pin.of(project)
    remotes = [
        _repository(line.split()[-1]) for line in git.text("config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    ]
    broken = "".join(
        f"{path} {cause}, so links may be missing. Mend it." for path, cause in list(found.broken.items())[:1]
    )
    team, branches = pinned.source if pinned else "", ["HEAD", git.text("branch", "--show-current"), "main", "master"]
    return _Read(member, broken, found, team, project.top, remotes, branches, len(documents), paths, pages)


def _outward(project: Project, path: str, text: str) -> Iterator[tuple[str, int, str]]:
    for mention in mentions.of(path, text) if "../" in text else ():
        full = os.path.normpath(os.path.join(project.root, dirname(path), mention.text))
        if mention.kind == "link" and mention.text.startswith(".") and project.relative(full) is None:
            yield path, mention.line, full


def _pages(path: str, text: str) -> Iterator[tuple[str, int, str, str, str]]:
    for number, line in enumerate(mentions.prose(text.split("\n"), path.lower().endswith(".rst")), 1):
        for page in _PAGE.finditer(line):
            yield path, number, _repository(page[1]), page[2], unquote(page[3]).rstrip(".,;:/")


def _repository(url: str) -> str:
    """The same for its ssh and its https address."""
    plain = re.sub(r"^(?:\w+://)?(?:[^@/]*@)?([^:/]*)(?::\d+(?=/))?[:/]", r"\1/", url.lower())
    return plain.rstrip("/").removesuffix(".git")


def _dependencies(found: Sequence[_Read]) -> Iterator[Link]:
    providers = defaultdict(list)
    for one in found:
        for package in one.packages.provided:
            providers[package].append(one.member.name)
    for one in found:
        for package, path, line in one.packages.needed:
            for target in providers.get(package, ()):
                yield Link(one.member.name, target, "dependency", path, line, package.name)


def _documents(found: Sequence[_Read]) -> Iterator[Link]:
    roots = {one.member.path: one.member.name for one in found if one.top}
    hosted = {remote: one for one in reversed(found) for remote in one.remotes}
    for one in found:
        for path, line, full in one.paths:
            if root := next((str(up) for up in (Path(full), *Path(full).parents) if str(up) in roots), ""):
                name = Path(full).relative_to(root).as_posix()
                yield Link(one.member.name, roots[root], "document", path, line, name, not os.path.exists(full))
        for path, line, remote, branch, name in one.pages:
            if remote not in one.remotes and (other := hosted.get(remote)):
                is_broken = branch in other.branches and not os.path.exists(os.path.join(other.top, name))
                yield Link(one.member.name, other.member.name, "document", path, line, name, is_broken)
