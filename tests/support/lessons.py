"""Memory's commands and hook, called in this process."""

import contextlib
import json
import time

from click.testing import CliRunner

from nosayso import hook
from nosayso.cli import group
from nosayso.kernel.errors import Problem
from nosayso.kernel.frontmatter import compose

MEMORY = ".nosayso/memory"


def lesson(title, body="", **fields):
    return compose({"type": "Lesson", "title": title, **fields}, body)


def remember(repo, folder=MEMORY, **entries):
    return repo.write({f"{folder}/{name}.md": text for name, text in entries.items()})


def memory(repo, *arguments, stdin=None):
    """Search is by full text alone, also on a machine that has the model."""
    with contextlib.chdir(repo.path):
        result = CliRunner(env={"NOSAYSO_EMBEDDINGS": repo.root}).invoke(group, ["memory", *map(str, arguments)], stdin)
    if result.exception and not isinstance(result.exception, SystemExit):
        raise result.exception
    return result


def refusal(repo, *arguments):
    try:
        result = memory(repo, *arguments)
    except Problem as problem:
        return str(problem)
    raise AssertionError(result.output)


def as_json(repo, *arguments):
    return json.loads(memory(repo, *arguments, "--json").stdout)


def found(repo, *arguments):
    return [hit["id"] for hit in as_json(repo, "search", *arguments)]


def fire(repo, event, agent="claude", session="one", **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": repo.root, "nonce": time.time(), **fields}
    with contextlib.chdir(repo.path):
        return hook.answer(agent, "local", json.dumps(payload).encode())


def told(repo, event, **fields):
    return fire(repo, event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")
