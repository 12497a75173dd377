"""Which bundles a project draws on. This is on a hook's path: `registry_files` does the parsing, once."""

from __future__ import annotations

import os

from nosayso.kernel import packs, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.project import Project

TIERS = ("project", "personal", "team")
"""The most specific first."""
SHARED_INDEX = "shared index"
"""The name of the bundle that a search of it brings."""
BUNDLE = os.path.join(".nosayso", "memory")


class Source(Record):
    name: str
    tier: str
    folder: str
    """The bundle. It need not exist yet."""
    checkout: str = ""
    """The working tree that `memory sync` keeps up to date, if there is one."""
    url: str = ""
    branch: str = ""
    required: bool = False
    refresh: bool = True


def bundles(project: Project) -> list[Source]:
    """In the merged order, less those of a registry file that is broken."""
    return _sources(project, load(project)["sources"])


def checked(project: Project, kind: str = "sources") -> list[Source]:
    """`bundles` for a command, which says what is broken. The other kind is "projects", those that a team harvests."""
    registry = load(project)
    if registry["problem"]:
        raise Problem(registry["problem"])
    return _sources(project, registry[kind])


def named(project: Project, name: str) -> Source:
    sources = {source.name: source for source in checked(project)}
    if name.lower() not in sources:
        raise Problem(f"there is no bundle `{name}` here. There are: {', '.join(sources)}.")
    return sources[name.lower()]


def files(project: Project) -> list[str]:
    """The committed registry, the person's own, and their overrides for this project. A later one wins."""
    shared, local = (os.path.join(project.root, ".nosayso", name) for name in ("sources.toml", "sources.local.toml"))
    return [_inside(project, shared), state.config_folder("sources.toml"), _inside(project, local)]


def load(project: Project) -> Json:
    """`sources` and `projects` by name, the shared `index`, and the `problem` with a file that was left out."""
    paths = files(project)
    if not any(map(os.path.exists, paths)):
        return defaults()

    def build() -> Json:
        from nosayso.memory.registry_files import merge

        return merge(defaults(), paths)

    return packs.cached(f"sources {project.root}", paths, build)


def defaults() -> Json:
    sources = {"project": {"tier": "project", "path": BUNDLE}, "personal": {"tier": "personal"}}
    return {"sources": sources, "projects": {}, "index": {}, "problem": ""}


def bundle_in(checkout: str) -> str:
    """A repository keeps its bundle where a project does, or is one."""
    usual = os.path.join(checkout, BUNDLE)
    is_one = not os.path.isdir(usual) or b"okf_version" in state.peek(os.path.join(checkout, "index.md"), 200)
    return checkout if is_one else usual


def _sources(project: Project, tables: Json) -> list[Source]:
    sources = (_source(project, name, table) for name, table in tables.items() if table.get("enabled", True))
    return [source for source in sources if source.folder]


def _source(project: Project, name: str, table: Json) -> Source:
    tier, path, url, branch, folder = (table.get(key, "") for key in ("tier", "path", "url", "branch", "folder"))
    is_required = table.get("required", False)
    if tier == "personal":
        checkout = path or state.data_folder("memory" if name == "personal" else f"memory-{name}")
    elif url:
        checkout = state.data_folder("copies", digest(f"{url} {branch}")[:16])
    else:
        return Source(name, tier, _inside(project, os.path.join(project.root, path)), required=is_required)
    bundle = os.path.normpath(os.path.join(checkout, folder)) if folder else bundle_in(checkout)
    return Source(name, tier, bundle, checkout, url, branch, is_required, table.get("refresh", True))


def _inside(project: Project, path: str) -> str:
    """The path, unless a link leads it out of the project."""
    return "" if project.relative(path) is None else path
