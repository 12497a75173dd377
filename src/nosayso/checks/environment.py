"""The variables that a check runs with, and a digest of the surroundings that could change its result."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from glob import escape, glob
from pathlib import Path

from nosayso.checks import venvs
from nosayso.checks.plan import Plan, plan
from nosayso.checks.runners import table
from nosayso.checks.site import Site
from nosayso.kernel import state
from nosayso.kernel.check import Check
from nosayso.kernel.lean import digest, to_json

PROBES = os.path.join(os.path.dirname(__file__), "probes")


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
        env |= {"NOSAYSO_ORIGIN": site.origin, "NOSAYSO_COPY": site.root, "NOSAYSO_PROBES": site.scratch}
    elif not any(os.path.exists(os.path.join(up, name)) for up in site.upward() for name in ("target", ".cargo")):
        env.setdefault("CARGO_TARGET_DIR", os.path.join(cache, "target"))
    if site.origin or not any(os.path.exists(os.path.join(up, ".turbo")) for up in site.upward()):
        env.setdefault("TURBO_CACHE_DIR", os.path.join(cache, "turbo"))  # A new .turbo is removed as litter.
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
    """Python finds the probe through PYTHONPATH alone, so a command that sets its own merely goes without."""
    for name in ("sitecustomize.py", "nosayso_probe.py", "reporter.mjs", "only.cjs"):
        shutil.copyfile(os.path.join(PROBES, name), os.path.join(site.scratch, name))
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


def _search_path(site: Site, venv: str) -> str:
    own = [os.path.join(up, "node_modules", ".bin") for up in site.upward()]
    own = [*([os.path.join(venv, venvs.BIN)] if venv else []), *filter(os.path.isdir, own)]
    return os.pathsep.join([*own, os.environ.get("PATH", os.defpath)])


def missing_program(check: Check, root: str) -> str:
    """The program that a check begins with, if a run would not find it."""
    site, word = Site(root, check.dir, ""), check.run.partition(" ")[0]
    is_plain = word.replace("-", "").isalnum() and word not in (
        "cd",
        "export",
        "set",
        "source",
        "open",
        "ask",
        "for",
        "if",
    )
    return word if is_plain and not shutil.which(word, path=_search_path(site, venvs.own(site))) else ""


def environment_key(check: Check, root: str) -> str:
    """A digest of what, besides the tree, could change a check's result."""
    site = Site(os.path.realpath(root), check.dir)
    venv = venvs.own(site)
    names = [*check.run.split()[:1], *(call.program for call in plan(check, root).calls), "node", "python"]
    programs = [shutil.which(name, path=_search_path(site, venv)) or "" for name in dict.fromkeys(names)]
    prefixes = {venv, os.environ.get("VIRTUAL_ENV"), *(os.path.dirname(os.path.dirname(path)) for path in programs)}
    places = list(programs)
    for prefix in sorted(filter(None, prefixes)):
        places += glob(f"{escape(prefix)}/{venvs.PACKAGES}")
    for up in site.upward():
        inner = ("", ".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml")
        places += [os.path.join(up, ".env"), *(os.path.join(up, "node_modules", name) for name in inner)]
    relevant = tuple(table()["environment"]["relevant"])
    used = re.findall(r"(?:\$\{?|%)(\w+)", check.run.upper())
    env = sorted(pair for pair in os.environ.items() if pair[0].startswith(relevant) or pair[0].upper() in used)
    return digest(to_json([env, [(place, os.stat(place).st_mtime_ns) for place in places if os.path.exists(place)]]))
