"""Runs a check."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import time
from collections.abc import Sequence

from nosayso.checks import console, environment, tidy, venvs, waiting
from nosayso.checks.affected import without_absent
from nosayso.checks.lead_in import without_lead_in
from nosayso.checks.plan import Plan, for_cmd, plan
from nosayso.checks.site import Site
from nosayso.checks.verdict import result_of
from nosayso.kernel import process
from nosayso.kernel.check import Check, Result, Sandbox, Tally


def selects(check: Check, root: str) -> bool:
    """Whether `execute` can hold this check to some files."""
    return bool(plan(check, root).limit)


def execute(
    check: Check,
    root: str,
    *,
    seconds: float,
    files: Sequence[str] = (),
    origin: str = "",
    sandbox: Sandbox | None = None,
) -> Result:
    """Runs a check in `root`, held to `files` if it `selects`.

    Where `root` is a scratch copy, `origin` is the real project, whose installed packages the run uses.
    """
    started = time.monotonic()
    site = Site(os.path.realpath(root), check.dir, origin and os.path.realpath(origin), sandbox=sandbox)
    line = without_absent(check, site.cwd) if origin else check.run
    planned = plan(check.replace(run=line or check.run), site.root)
    only = [os.path.realpath(os.path.join(root, file)) for file in files] if planned.limit else []
    if only:
        planned = plan(check.replace(run=without_lead_in(planned.line, site.cwd, only)), site.root)
    present = [path for path in only if os.path.exists(path) and (path + os.sep).startswith(site.cwd + os.sep)]
    if reason := _obstacle(site, planned):
        return Result("unchecked", reason=reason)
    if not line or (only and not present):
        return Result("unchecked", tally=Tally(), reason="no tests ran")
    try:
        with tempfile.TemporaryDirectory(prefix="nosayso-", ignore_cleanup_errors=True) as scratch:
            result = _run(check, planned, site.replace(scratch=os.path.realpath(scratch)), present, seconds)
    except OSError as error:
        result = Result("unchecked", reason=f"it could not be run ({error})")
    return result.replace(seconds=time.monotonic() - started)


def _obstacle(site: Site, planned: Plan) -> str:
    if not os.path.isdir(site.cwd):
        return f"there is no folder {site.dir}"
    if site.sandbox and not site.sandbox.enter:
        return f"there is no way into the {site.sandbox.name} sandbox"
    if site.origin and planned.has("installs"):
        return "it would install packages to run in a copy"
    return ""


def _run(check: Check, planned: Plan, site: Site, only: list[str], seconds: float) -> Result:
    deadline = time.monotonic() + seconds
    environment.lay_probes(site)
    started = os.stat(site.reports).st_mtime
    venv = venvs.stand_in(venvs.own(site), site) or venvs.managed(site, planned, seconds)
    cache = environment.cache_folder(site, planned)
    if not site.origin and planned.runners.keys() & {"pytest", "unittest"}:
        tidy.drop_stale_bytecode(site.root)
    line = planned.command(only, site.cwd, site.reports)
    line = for_cmd(line) if sys.platform == "win32" else line
    env = environment.variables(site, planned, cache, venv)
    refusals = [runner["refusal"] for runner in planned.runners.values() if "refusal" in runner]
    doing = f"running `{check.run}`" + (" in the scratch copy" if site.origin else "")
    with tidy.without_litter(site.upward()), waiting.shown(doing):
        for extra in (environment.probing(site, planned, only), {}):
            left = deadline - time.monotonic()
            status, output = process.run(line, site.cwd, env | extra, left, site.enter, thorough=bool(site.origin))
            if not any(re.search(refusal, output) for refusal in refusals):
                break
        if site.origin and planned.has("dated"):
            tidy.outlast(started)
        if status is None:
            return Result("unchecked", reason=f"it took over {round(seconds, 1):g} s", timed_out=True)
        return result_of(check, planned, site, status, console.plain(output), started)  # Reports may be litter.
