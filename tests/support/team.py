"""A team's repository on disk, and the `memory` commands run in this process."""

import json
import os
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from nosayso.cli import group
from nosayso.kernel import frontmatter, state
from support.repo import Repo


def lesson(title, body="", **fields):
    return frontmatter.compose({"type": "Lesson", "title": title, **fields}, body)


def declare(repo, file="sources.toml", kind="sources", **tables):
    """Writes a registry. With no repository, it is the person's own."""
    path = repo / f".nosayso/{file}" if repo else Path(state.config_folder(file))
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = []
    for name, table in tables.items():
        lines += [f"[{kind}.{name}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items())]
    path.write_text("\n".join(lines))


def team_of(repo, files, **table):
    """A repository with these files, which the project names as `acme`."""
    team = Repo.create(repo.path.parent / "team").commit(files)
    declare(repo, acme={"url": team.root, **table})
    return team


def run(repo, *arguments, input=None):
    with chdir(os.fspath(repo.path)):
        return CliRunner(env={"NOSAYSO_EMBEDDINGS": repo.root}).invoke(group, arguments, input, catch_exceptions=False)


def memory(repo, *arguments, **options):
    return json.loads(run(repo, "memory", *arguments, "--json", **options).stdout)
