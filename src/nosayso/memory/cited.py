"""Whether the code that an entry cites has changed since."""

from __future__ import annotations

import os

from nosayso.kernel import state
from nosayso.kernel.lean import digest
from nosayso.memory.registry import SHARED_INDEX, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.kernel.project import Project

MOST_BYTES = 1 << 20


def fingerprint(project: Project, path: str) -> str:
    """Blind to white space, so that line ends and indentation make no difference. A folder has none."""
    file = os.path.join(project.root, path)
    if project.relative(file) is None or not os.path.isfile(file):
        return ""
    return f"sha256:{digest(b''.join(state.peek(file, MOST_BYTES).split()))[:16]}"


def changed_since(project: Project, source: Source, about: dict[str, str], since: float) -> list[str]:
    """A path is held to its fingerprint. With none, git says whether a file has changed since that time."""
    if not source.tier or source.name == SHARED_INDEX:  # Their paths are another project's.
        return []
    changed, younger = [], []
    for path, then in about.items():
        file = os.path.join(project.root, path)
        if then and fingerprint(project, path) != then and (source.tier == "project" or os.path.exists(file)):
            changed.append(path)
        elif not then and since and project.top and os.path.isfile(file) and os.path.getmtime(file) > since:
            younger += [path] if project.relative(file) == path else []
    return changed + (_by_git(project, younger, since) if younger else [])


def _by_git(project: Project, paths: list[str], since: float) -> list[str]:
    """A checkout renews a file's time and changes nothing, so the time alone does not tell."""
    from nosayso.kernel.git import Git

    git, at = Git(project), ("-C", project.root, "--literal-pathspecs")
    names = ("-z", "--name-only", "--relative", "--no-renames", "--diff-filter=M")
    committed = git.fields(*at, "log", f"--since=@{int(since) + 1}", "--format=", *names, "--", *paths, check=False)
    pending = git.fields(*at, "diff", "--no-ext-diff", *names, "HEAD", "--", *paths, check=False)
    return [path for path in paths if path in committed or path in pending]
