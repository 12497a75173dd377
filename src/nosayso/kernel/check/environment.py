"""The variables that a check runs with, and a digest of the surroundings that could change its result."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from glob import escape, glob
from pathlib import Path

from nosayso.kernel import state
from nosayso.kernel.check import Check, Sandbox, process
from nosayso.kernel.check.plan import Plan, plan
from nosayso.kernel.check.runners import table
from nosayso.kernel.lean import Record, digest, to_json

BIN = "Scripts" if sys.platform == "win32" else "bin"
PROBES = os.path.join(os.path.dirname(__file__), "probes")


class Site(Record):
    """Where one run takes place. Paths are absolute, with links resolved."""

    root: str
    dir: str
    origin: str = ""
    """The real project, if `root` is a copy."""
    scratch: str = ""
    sandbox: Sandbox | None = None

    @property
    def cwd(self) -> str:
        return os.path.normpath(os.path.join(self.root, self.dir))

    @property
    def reports(self) -> str:
        return os.path.join(self.scratch, "reports")

    @property
    def enter(self) -> tuple[str, ...]:
        return self.sandbox.enter if self.sandbox else ()

    def upward(self, top: str = "") -> list[str]:
        """The check's folder and those above it, as far as the root or the same in another tree."""
        return [str(Path(top or self.root, folder)) for folder in (Path(self.dir), *Path(self.dir).parents)]

    def relative(self, path: str) -> str:
        """A path as a runner gave it, from the root."""
        full = os.path.normpath(os.path.join(self.cwd, path))
        full = full if full.startswith(self.root + os.sep) else os.path.realpath(full)
        inside = (full + os.sep).startswith(self.root + os.sep)
        return (full[len(self.root) + 1 :] or "." if inside else path).replace(os.sep, "/")


def variables(site: Site, planned: Plan, cache: str, venv: str) -> dict[str, str]:
    """The environment that the person's own shell would have there, made quiet and tidy."""
    env = {name: value for name, value in os.environ.items() if name not in table()["environment"]["dropped"]}
    for name in ("NOSAYSO_REPORTS", "NOSAYSO_ONLY", "NOSAYSO_ORIGIN"):
        env.pop(name, None)
    settings = [table()["env"]["always"], *(runner.get("env", {}) for runner in planned.runners.values())]
    if site.sandbox:
        settings.append(table()["env"]["sandbox"])
    if site.origin:
        settings.append(table()["env"]["copy"])
        env |= {"NOSAYSO_ORIGIN": site.origin, "NOSAYSO_COPY": site.root}
    elif not any(os.path.exists(os.path.join(up, name)) for up in site.upward() for name in ("target", ".cargo")):
        env.setdefault("CARGO_TARGET_DIR", os.path.join(cache, "target"))
    for setting in settings:
        env |= {name: text.format(cache=cache, scratch=site.scratch, root=site.root) for name, text in setting.items()}
    if venv:
        env["VIRTUAL_ENV"] = venv
    if site.origin:
        env["UV_PROJECT_ENVIRONMENT"] = venv or os.path.join(site.scratch, "venv")
    env["PATH"] = _search_path(site, venv)
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [site.scratch, env.get("PYTHONPATH")]))
    env["PWD"] = site.cwd
    return env


def probing(site: Site, planned: Plan, only: list[str]) -> dict[str, str]:
    """The further variables that make runners report each test."""
    if not planned.runners:
        return {}
    env = {"NOSAYSO_REPORTS": site.reports, "NOSAYSO_ONLY": to_json(only if planned.limit == "probe" else [])}
    scratch = Path(site.scratch)
    for runner in planned.runners.values():
        for name, text in runner.get("extend", {}).items():
            env[f"NOSAYSO_{name}"] = theirs = os.environ.get(name, "")
            env[name] = f"{theirs} {text.format(scratch=scratch.as_posix(), url=scratch.as_uri())}".strip()
    return env


def lay_probes(site: Site) -> None:
    """pytest finds the probe as an installed plugin, so a command that sets its own PYTHONPATH merely goes without."""
    for name in ("sitecustomize.py", "nosayso_probe.py", "reporter.mjs", "only.cjs"):
        shutil.copyfile(os.path.join(PROBES, name), os.path.join(site.scratch, name))
    package = Path(site.scratch, "nosayso_probe-1.dist-info")
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: nosayso-probe\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[pytest11]\nnosayso_probe = nosayso_probe\n")
    os.mkdir(site.reports)


def cache_folder(site: Site, planned: Plan) -> str:
    """Where builds are kept between runs. A tree, its copies and its sandboxed runs never share one."""
    if site.origin and not planned.has("dated") and not site.sandbox:
        return site.scratch
    name = digest(to_json([site.origin or site.root, site.dir, bool(site.origin), planned.has("dated")]))[:16]
    folder = os.path.join(tempfile.gettempdir(), f"nosayso-{name}") if site.sandbox else state.folder("builds", name)
    try:
        state.make_folder(folder)
        os.utime(folder)
        return folder if os.lstat(folder).st_uid == os.stat(site.scratch).st_uid else site.scratch
    except OSError:
        return site.scratch


def own_venv(site: Site) -> str:
    names = [os.environ.get("UV_PROJECT_ENVIRONMENT", ".venv"), *table()["environment"]["venvs"]]
    folders = (os.path.join(up, name) for up in site.upward(site.origin) for name in names)
    return next((folder for folder in folders if os.path.isfile(os.path.join(folder, "pyvenv.cfg"))), "")


def managed_venv(site: Site, planned: Plan, seconds: float) -> str:
    """Poetry and Pipenv name an environment after the project's path, so a copy would get a new and empty one."""
    for tool, question in table()["environment"]["venv_finders"].items():
        if site.origin and tool in planned.line.split():
            _, answer = process.run(question, site.upward(site.origin)[0], os.environ, seconds, site.enter)
            return next(filter(os.path.isdir, answer.splitlines()), "")
    return ""


def _search_path(site: Site, venv: str) -> str:
    own = [os.path.join(up, "node_modules", ".bin") for up in site.upward()]
    own = [*([os.path.join(venv, BIN)] if venv else []), *filter(os.path.isdir, own)]
    return os.pathsep.join([*own, os.environ.get("PATH", os.defpath)])


def environment_key(check: Check, root: str) -> str:
    """A digest of what, besides the tree, could change a check's result."""
    site = Site(os.path.realpath(root), check.dir)
    venv = own_venv(site)
    names = [*check.run.split()[:1], *(call.program for call in plan(check, root).calls), "node", "python"]
    programs = [shutil.which(name, path=_search_path(site, venv)) or "" for name in dict.fromkeys(names)]
    prefixes = {venv, os.environ.get("VIRTUAL_ENV"), *(os.path.dirname(os.path.dirname(path)) for path in programs)}
    places = list(programs)
    for prefix in sorted(filter(None, prefixes)):
        places += [*glob(f"{escape(prefix)}/lib/python*/site-packages"), f"{prefix}/Lib/site-packages"]
    for up in site.upward():
        inner = ("", ".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
        places += [os.path.join(up, ".env"), *(os.path.join(up, "node_modules", name) for name in inner)]
    relevant = tuple(table()["environment"]["relevant"])
    env = sorted(pair for pair in os.environ.items() if pair[0].startswith(relevant) or f"${pair[0]}" in check.run)
    return digest(to_json([env, [(place, os.stat(place).st_mtime_ns) for place in places if os.path.exists(place)]]))
