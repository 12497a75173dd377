# mypy: ignore-errors
"""Loaded by the project's own Python, which may be as old as 3.7, at the start of each process of a check."""

import os
import sys
from importlib.machinery import BuiltinImporter, FrozenImporter, PathFinder
from importlib.util import module_from_spec, spec_from_file_location

HERE = os.path.dirname(__file__)
ORIGIN = os.environ.get("NOSAYSO_ORIGIN")
COPY = os.environ.get("NOSAYSO_COPY")


def moved(path):
    """The copy's twin of a path in the real project. Installed packages stay where they are."""
    real = os.path.realpath(path) + os.sep
    kept = [os.path.realpath(folder) + os.sep for folder in (sys.prefix, sys.base_prefix, COPY, HERE)]
    if (
        real.startswith(ORIGIN + os.sep)
        and not real.startswith(tuple(kept))
        and "site-packages" not in real.split(os.sep)
    ):
        return COPY + real[len(ORIGIN) : -1]
    return path


class Redirected:
    """The finder of an editable install, made to find the copy's files."""

    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if not spec or not spec.has_location or moved(spec.origin) == spec.origin:
            return spec
        return spec_from_file_location(name, moved(spec.origin)) if os.path.exists(moved(spec.origin)) else None


class Watcher:
    """Attaches the probe when a test runner is imported, so that other programs pay nothing."""

    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name in ("unittest", "_pytest.config") else None
        if spec:
            load = spec.loader.exec_module

            def load_and_attach(module):
                load(module)
                if name == "unittest":
                    run(PathFinder.find_spec("nosayso_probe", [HERE])).attach(module)
                else:  # A project may switch entry points off, and `-p` would break a child with another PYTHONPATH.
                    module.default_plugins = (*getattr(module, "default_plugins", ()), "nosayso_probe")

            spec.loader.exec_module = load_and_attach
        return spec


def run(spec):
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


shadowed = PathFinder.find_spec("sitecustomize", [path for path in sys.path if os.path.normpath(path) != HERE])
if shadowed and shadowed.loader:
    run(shadowed)
if ORIGIN:
    sys.path[:] = [moved(path) for path in sys.path]
    standard = (BuiltinImporter, FrozenImporter, PathFinder)
    sys.meta_path[:] = [f if f in standard or not hasattr(f, "find_spec") else Redirected(f) for f in sys.meta_path]
if "NOSAYSO_REPORTS" in os.environ or "NOSAYSO_ONLY" in os.environ:
    sys.meta_path.insert(0, Watcher())
