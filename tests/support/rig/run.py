"""Runs one headless turn in a network namespace that has only loopback."""

import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from support.rig.launch import LAUNCHERS, Options, environment
from support.rig.machine import REAL_HOME, UNSHARE, cli
from support.rig.model import Job
from support.rig.result import Result
from support.rig.steps import Step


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
    subagents: Mapping[str, Sequence[Step]] | None = None,
    timeout: float = 120,
) -> Result:
    """Runs one headless turn of `agent`, started in `repo` with `home` as HOME.

    env: added to an otherwise cleared environment; a PATH goes before the rig's own.
    args: further CLI arguments.
    resume: continue the latest session in this `home` and `repo`.
    approve_all: let shell and file tools run without a permission prompt.
    trust: trust the folder and its hooks for this run.
    subagents: scripts for subagents, keyed by a phrase found only in their task.
    """
    repo, home = Path(repo).resolve(), Path(home).resolve()
    assert home != REAL_HOME, "home must be a throwaway folder"
    home.mkdir(parents=True, exist_ok=True)
    launch = LAUNCHERS[agent](Options(repo, home, prompt, list(args), resume, approve_all, trust))
    job = Job(
        agent=agent,
        repo=repo,
        argv=[str(cli(agent)), *launch.args],
        env=environment(home, {**launch.env, **(env or {})}),
        script=list(script),
        subagents={phrase: list(steps) for phrase, steps in (subagents or {}).items()},
        timeout=timeout,
    )
    return run_in_namespace(job)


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
