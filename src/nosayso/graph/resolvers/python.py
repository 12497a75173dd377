from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from posixpath import basename, dirname

from nosayso.diff.outline import Import
from nosayso.graph.reading import Reading
from nosayso.graph.resolvers.layout import Layout, Resolver, Target, dig, folders_above, join, texts
from nosayso.graph.surveys import Survey

_ROOTS = (
    ("setuptools", "package-dir", ""),
    ("setuptools", "packages", "find", "where"),
    ("pytest", "ini_options", "pythonpath"),
    ("pytest", "pythonpath"),
    ("maturin", "python-source"),
    ("uv", "build-backend", "module-root"),
)
"""Under `[tool]`."""
_SEEN = (".py", ".pyi", ".pyx", "pyproject.toml", "setup.cfg")
"""The ends of all paths that are looked for."""


class Python(Resolver):
    """Looks in the folders above the importer that are in no package, and then in those of installable projects."""

    def __init__(self, layout: Layout, survey: Survey) -> None:
        super().__init__(layout, survey)
        folders = defaultdict[str, list[Reading]](list)
        for file in (file for file in layout.files.values() if file.language == "python"):
            folders[file.path.rpartition("/")[0]].append(file)
        self._packages = {folder for folder in folders if join(folder, "__init__.py") in layout.files}
        self._fixtures = {
            folder: [symbol.name for symbol in conftest.contents.symbols if symbol.marked and not symbol.owner]
            for folder in folders
            if (conftest := layout.files.get(join(folder, "conftest.py")))
        }
        self._nearby: dict[str, list[str]] = {}
        roots = {"", "src", *self._declared_roots()}
        sources = (folder for folder, modules in folders.items() if any(file.role == "source" for file in modules))
        roots |= {self._near(folder)[0] for folder in sources if self._is_packaged(f"{folder}/")}
        self._roots: dict[str, dict[str, None]] = defaultdict(dict)
        """By the first part of a module's name."""
        for folder, modules in folders.items():
            for file in modules if folder in roots else modules[:1]:  # Further down, one file stands for its folder.
                for root in filter(roots.__contains__, folders_above(file.path)):
                    self._roots[file.path[len(root) :].lstrip("/").partition("/")[0].removesuffix(".py")][root] = None
        self._file = cache(self._look_up)
        self._found: dict[tuple[str, str, str], list[Target]] = {}

    def targets(self, file: Reading, wanted: Import) -> Iterable[Target]:
        folder = file.path.rpartition("/")[0]
        # Folders that look in the same places get the same answer.
        key = (folder if wanted.module.startswith(".") else "\0".join(self._near(folder)), wanted.module, wanted.name)
        if key not in self._found:
            self._found[key] = self._search(file.path, wanted.module.replace(" ", ""), wanted.name)
        return self._found[key]

    def neighbours(self, file: Reading) -> Iterable[Target]:
        """pytest hands a test the fixtures of each conftest above it."""
        for folder in folders_above(file.path) if file.role == "tests" else ():
            used = filter(file.contents.uses.__contains__, self._fixtures.get(folder, ()))
            yield from ((join(folder, "conftest.py"), name) for name in used)

    def shared(self) -> object:
        files = self.layout.files.values()
        return [self._fixtures, [file.path for file in files if file.language == "python" or file.path.endswith(_SEEN)]]

    def module(self, dotted: str) -> str:
        """The file of a module that can be imported from anywhere."""
        return next((path for path, _ in self._search("", dotted, "")), "")

    def _search(self, path: str, module: str, name: str) -> list[Target]:
        parts = module.lstrip(".").split(".")
        if dots := len(module) - len(module.lstrip(".")):
            roots = list(folders_above(path))[dots - 1 : dots]
        elif parts[0] in sys.stdlib_module_names:
            roots = []
        else:
            roots = [*self._near(dirname(path)), *sorted(self._roots.get(parts[0], ()), key=len)]
        for root in roots:
            if name and (found := self._file(root, *parts, name)):
                return [(found, "")]
            if found := self._file(root, *parts):
                return [(found, name)]
        return []

    def _look_up(self, *parts: str) -> str:
        stem = join(*parts)
        return self.layout.first((join(stem, "__init__.py"), f"{stem}.py", f"{stem}.pyi", f"{stem}.pyx"))

    def _is_packaged(self, path: str) -> bool:
        return not self._packages.isdisjoint(filter(None, folders_above(path)))

    def _near(self, folder: str) -> list[str]:
        """The folders from this one up that are in no package, each with its `src`."""
        if folder not in self._nearby:
            outside = (above for above in folders_above(f"{folder}/") if not self._is_packaged(f"{above}/"))
            self._nearby[folder] = [join(above, inner) for above in outside for inner in ("", "src")]
        return self._nearby[folder]

    def _declared_roots(self) -> Iterator[str]:
        projects = self.layout.manifests(r"pyproject\.toml")
        for path in (path for path in self.layout.files if path.endswith(("setup.py", ".toml", ".cfg"))):
            is_script = basename(path) == "setup.py" and dirname(path) not in self._packages  # Else it is a module.
            if is_script or basename(path) in ("pyproject.toml", "setup.cfg"):
                named = [text for keys in _ROOTS for text in texts(dig(projects.get(path), "tool", *keys))]
                yield from (join(dirname(path), inner) for inner in ("", "src", *named))
