"""What a trial of a limit is, and the few things that its job can do. Only the product's time is counted."""

import io
import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nosayso.kernel import policy, project, state
from nosayso.kernel.errors import Problem
from support.faults import site, stores
from support.repo import Repo

DAY = 86_400
UNITS = {"MB": 1 << 20, "GB": 1 << 30, "million": 10**6, "days": DAY, "day": DAY, "hour": 3600, "": 1}
NUMBER = rf"\d(?:[\d,]*\d)?(?: (?:{'|'.join(filter(None, UNITS))}))?"
SPENT = "spent.json"
_spent = []


@dataclass
class Limit:
    row: str
    """The start of its row in the page."""
    stated: str
    """Its number, as the page has it."""
    job: Callable[[int], None]
    """Given a size, it makes such an input and hands it to the product."""
    under: str
    past: str = ""
    """Patterns of what is said on each side. What has no limit has no `past`."""
    margin: int = 0
    """Where the limit is not to the unit."""
    over: int = 0
    """The size that is tried past it, if not the next."""
    far: bool = True
    """Ten times the size is tried too."""
    size: int = 0
    """By default, what is stated."""
    case: str = ""

    def __post_init__(self):
        if self.stated and not self.size:
            number, unit = re.fullmatch(r"([\d,]+) ?(.*)", self.stated).groups()
            self.size = int(number.replace(",", "")) * UNITS[unit]
        self.name = ": ".join(filter(None, [self.row, self.stated, self.case]))


def measured(job, size, cache):
    """The packs are compiled once for all trials."""
    cache.mkdir(exist_ok=True)
    state.make_folder(state.folder())
    os.symlink(cache, state.folder("cache"))
    trust()
    try:
        job(size)
    finally:
        (Path.home() / SPENT).write_text(json.dumps(round(sum(_spent), 2)))


@contextmanager
def counted():
    began = sum(os.times()[:4])
    try:
        yield
    finally:
        _spent.append(sum(os.times()[:4]) - began)


def here():
    return project.find(".")


def repo():
    return Repo(Path.cwd())


def trust():
    here().trust(policy.load(here()).checks)


def configure(config, files=None):
    repo().commit({project.CONFIG: config} | (files or {}))
    trust()


def padded(name, size, start="", end="\n", filler=" "):
    (file := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(filled(size, start, end, filler))
    return name


def filled(size, start="", end="\n", filler=" "):
    count, rest = divmod(size - len(start + end), len(filler))
    return start + filler * count + " " * rest + end


def many(pattern, count, text="a\n"):
    """Writes so many files, whose names sort by their numbers. Gives the names."""
    files = {pattern.format(f"{at:06}"): text.replace("@", str(at)) for at in range(count)}
    repo().write(files)
    return list(files)


def age(path, seconds):
    for file in (Path(path), *Path(path).rglob("*")):
        os.utime(file, (time.time() - seconds,) * 2, follow_symlinks=False)


def command(line, *words, stdin=""):
    """A refusal is printed as it would be."""
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    with counted():
        try:
            return site.nosayso(*line.split(), *words, may_find=True)
        except Problem as problem:
            print(problem)
            return ""


def hook(event, session="run", **fields):
    with counted():
        print(site.fire(session, event, **fields))


def prompt():
    hook("UserPromptSubmit", prompt="Go.")


def stop(message="I changed it."):
    hook("Stop", last_assistant_message=message)


def doing(action, line="python build.py"):
    """A call of the agent's, in which `action` happens."""
    fields = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": os.urandom(8).hex()}
    hook("PreToolUse", **fields)
    action()
    hook("PostToolUse", **fields, tool_response={"stdout": ""})


def turn(action, message="I changed it."):
    prompt()
    doing(action)
    stop(message)


def judged(line, before=None):
    """A turn that asks to run a command, which is only text in a payload."""
    time.sleep(0.05)  # What is there by now is the person's.
    prompt()
    if before:
        doing(before)
    with counted():
        print(stores.call("run", "Bash", {"command": line}))
    stop("I ran it.")
