"""What must hold before an agent is left alone."""

from __future__ import annotations

import os
import posixpath

from nosayso.harnesses import headless
from nosayso.install import health, site
from nosayso.kernel import policy
from nosayso.kernel.errors import Problem
from nosayso.kernel.git import Git
from nosayso.kernel.project import CONFIG, Project
from nosayso.loop.journal import Loop
from nosayso.loop.tasks import PAPERS


def first_commit(project: Project, is_flow: bool) -> str:
    """A loop starts from HEAD, so its policy, and its flow, must be there."""
    if not (project.top and project.configured):
        raise Problem(f"a loop needs a git repository with a config, and {project.root} is none. Run `nosayso init`.")
    git = Git(project)
    names = PAPERS if is_flow else (CONFIG, ".nosayso/rules")
    needed = [f":(literal){posixpath.join(project.folder, name)}" for name in names]
    if rows := git.fields("status", "--porcelain", "-z", "--no-renames", "--", *needed):
        raise Problem(f"a loop starts from the last commit, and {rows[0][3:]} differs from it. Commit it first.")
    if not git.text("var", "GIT_AUTHOR_IDENT"):
        raise Problem("git does not know who you are. Set `user.name` and `user.email` with `git config`.")
    if not (is_flow or policy.load(project).checks):
        raise Problem(f"nothing would keep a step from breaking the project. Add a check to {project.config}.")
    return git.commit("HEAD")


def agent_for(project: Project, named: str) -> str:
    """One whose hooks are active here, with the project's checks trusted. The person chooses, if there is a choice."""
    if untrusted := [check for check in health.checks_of(project) if not project.trusts(check)]:
        raise Problem(f"`{untrusted[0].run}` is not trusted, so no loop runs it. Run `nosayso init`.")
    sites = site.installed(project)
    ready = [agent for agent in headless.installed() if any(one.agent == agent for one in sites)]
    agent = named.lower() or (ready[0] if len(ready) == 1 else "")
    if not agent and ready:
        raise Problem(f"say which agent with --agent: {', '.join(ready)}.")
    if agent not in ready:
        subject, option = (f"{agent} is not", f" --agent {agent}") if agent else ("no agent is", "")
        raise Problem(f"{subject} both on PATH and hooked here. Run `nosayso init{option}`.")
    faults = [health.hooks_at(project, one).faults for one in sites if one.agent == agent]
    if all(faults):
        raise Problem(f"the hooks of {agent} are not active here. {faults[0][0]}")
    return agent


def require_effort(agent: str) -> None:
    if not headless.drivers()[agent].launch(read_only=False, shell=False).effort:
        raise Problem(f"{agent} has no switch for how long its model thinks. Leave out --effort.")


def require_own_branch(project: Project, loop: Loop) -> None:
    """What an agent committed before a kill was never judged, and is dropped. A person's commits must not be."""
    tip = Git(project).commit(loop.ref)
    if tip not in ("", loop.tip) and not os.path.isdir(loop.top):
        way = f"Merge it and start another loop, or put it back at {loop.tip[:12]}."
        raise Problem(f"{loop.branch} has moved since the loop left it. {way}")
