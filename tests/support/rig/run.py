"""Runs one headless turn in a network namespace that has only loopback."""

import pickle
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import pytest

from support.rig.launch import LAUNCHERS, Options, environment
from support.rig.machine import NODE, REAL_HOME, UNSHARE, cli, obstacle
from support.rig.model import Job
from support.rig.result import Result
from support.rig.steps import Delegate, Step
from support.rig.tools import as_subagent, spelt_out

BASICS = ("bash", "sh", "env", "git", "cat", "touch", "sleep", "uname", "ps", "bwrap")


def run_agent(
    agent: str,
    repo: str | Path,
    home: str | Path,
    script: Sequence[Step],
    prompt: str,
    env: Mapping[str, str] | None = None,
    *,
    args: Sequence[str] = (),
    resume: bool = False,
    approve_all: bool = True,
    trust: bool = True,
    timeout: float = 90,
) -> Result:
    """Runs one headless turn of `agent`, started in `repo` with `home` as HOME. Skips the test if it cannot.

    env: added to an otherwise cleared environment; a PATH goes before the rig's own.
    args: further CLI arguments.
    resume: continue the latest session in this `home` and `repo`.
    approve_all: let shell and file tools run without a permission prompt.
    trust: trust the folder and its hooks for this run.
    """
    if reason := obstacle(agent):
        pytest.skip(reason)
    repo, home = Path(repo).resolve(), Path(home).resolve()
    assert home != REAL_HOME, "home must be a throwaway folder"
    home.mkdir(parents=True, exist_ok=True)
    launch = LAUNCHERS[agent](Options(repo, home, prompt, list(args), resume, approve_all, trust))
    job = Job(
        agent=agent,
        repo=repo,
        argv=[str(cli(agent)), *launch.args],
        env=environment(home, {**launch.env, **(env or {})}),
        script=spelt_out(agent, script),
        subagents={step.task: as_subagent(agent, step.steps) for step in script if isinstance(step, Delegate)},
        timeout=timeout,
    )
    return run_in_namespace(job)


def run_beside(agent: str, repo: Path, home: Path, script: Sequence[Step], argv: Sequence[str], **env: str) -> Result:
    """Runs a program that starts `agent` itself. That is the only agent on its PATH, and talks to the script."""
    if reason := obstacle(agent):
        pytest.skip(reason)
    programs = home / "bin"
    programs.mkdir(parents=True, exist_ok=True)
    for name, program in ((agent, cli(agent)), ("node", NODE), *((name, shutil.which(name)) for name in BASICS)):
        if program and not (programs / name).exists():
            (programs / name).symlink_to(program)
    launch = LAUNCHERS[agent](Options(repo, home, "", [], False, False, False))
    if agent == "codex" and not (config := home / ".codex" / "config.toml").exists():
        config.write_text("\n".join(value for flag, value in pairwise(launch.args) if flag == "-c") + "\n")
    variables = environment(home, {**launch.env, **env}) | {"PATH": str(programs)}
    return run_in_namespace(Job(agent, repo, list(argv), variables, spelt_out(agent, script), {}, 120))


def run_in_namespace(job: Job) -> Result:
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-B", "-m", "support.rig.inside"],
        cwd=Path(__file__).parents[2],
        input=pickle.dumps(job),
        capture_output=True,
        env={},
        timeout=job.timeout + 30,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return pickle.loads(done.stdout)
