"""A team's policy, and projects that extend it."""

import json
from contextlib import chdir

from click.testing import CliRunner

from nosayso.cli import group
from nosayso.kernel import policy, project
from support.agent import share_cache
from support.repo import Repo

CONFIG, SHARED = ".nosayso/config.toml", ".nosayso/shared"
SKILL = "---\nname: ship\ndescription: Ship a release. Use when asked to.\n---\n\nRun `run.sh`.\n"


def rule(name, program="npm"):
    return (
        f'[rules.{name}]\non = "command"\nwhen = {{ program = "{program}" }}\naction = "stop"  # It bit us twice.\n'
        f'message = "Do not use {program}."\nmatches = ["{program} x"]\npasses = ["echo {program}"]\n'
    )


POLICY = {
    CONFIG: 'profile = "strict"\n[write]\nimmutable = ["LICENSE"]\n[checks.lint]\nrun = "exit 0"\n',
    ".nosayso/rules/no-npm.toml": rule("no-npm"),
    ".nosayso/instructions/commits.md": "Write short commit subjects.\n",
}


def nosayso(*arguments, status=0, folder="."):
    """In this process. Gives the text, or with --json the value. A `Problem` is raised."""
    share_cache()
    with chdir(folder):
        result = CliRunner().invoke(group, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def rows(*arguments, status=0):
    return {row["name"]: row for row in nosayso("fleet", *arguments, "--json", status=status)["repositories"]}


def member(path, files=None):
    repo = Repo.create(path).commit({CONFIG: 'version = 1\nprofile = "standard"\n'} | (files or {}))
    nosayso("fleet", "add", path)
    return repo


def take(repo, *arguments):
    """Syncs one project, and merges its branch."""
    repo.git("merge", "-q", rows("sync", repo.path.name, *arguments)[repo.path.name]["branch"])
    return repo


def copied(files):
    """As they lie in a project that extends them."""
    return {path.replace(".nosayso", SHARED): text for path, text in files.items()}


def policy_of(repo):
    share_cache()
    return policy.load(project.find(repo.root))
