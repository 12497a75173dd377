"""Toward a number. A step is kept if it leaves the measure alone, passes the gate, and gives a better number."""

from __future__ import annotations

import math
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path, PurePosixPath

from nosayso.checks import console, environment, venvs
from nosayso.checks.plan import plan
from nosayso.checks.site import Site
from nosayso.kernel import packs, process, shell
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.redact import redact
from nosayso.loop import judge
from nosayso.loop.bench import Bench
from nosayso.loop.journal import Goal, Loop
from nosayso.loop.quest import Brief, Ending, Trial

_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d+)?")
PROMPT = """\
{text}

The measure is the number that `{measure}` prints. It is {best:g} now, and {direction} is better{target}.
Make one change that improves it. The change is kept only if the project's checks pass and the number improves.
{limits}"""


class Climb:
    def __init__(self, bench: Bench, goal: Goal) -> None:
        self.bench, self.goal = bench, goal
        self.protected = protected(goal, bench.project.root)

    def begin(self, loop: Loop) -> Loop:
        if loop.baseline is not None:
            return loop
        try:
            return loop.replace(baseline=self._measure(loop, ()))
        except Problem as problem:
            raise Problem(f"in a fresh checkout, {problem}. Commit what it needs, or give --setup.") from None

    def next(self, loop: Loop, answers: Mapping[str, str]) -> Brief | Ending:
        goal, best = self.goal, loop.best or 0
        if goal.target is not None and self._gain(goal.target, best) >= 0:
            return Ending("the target is reached", reached=True)
        if len(loop.fruitless) >= loop.budget.patience:
            return Ending(f"no progress in {plural(len(loop.fruitless), 'step')}")
        limits = [f"Change only {', '.join(goal.edit)}."] * bool(goal.edit)
        limits += [f"Leave the measure alone: {', '.join(self.protected)}."] * bool(self.protected)
        prompt = PROMPT.format(
            text=goal.text,
            measure=goal.measure,
            best=best,
            direction="lower" if goal.lower else "higher",
            target="" if goal.target is None else f". The target is {goal.target:g}",
            limits=" ".join(limits),
        )
        fixed = [*self.protected, *packs.load("measures")["always"]]
        return Brief(one_line(goal.text, 60), prompt, [*(goal.edit or ["*"]), *(f"!{pattern}" for pattern in fixed)])

    def judge(self, loop: Loop, said: str, enter: Sequence[str]) -> Trial:
        added = self.bench.git.fields("diff-index", "--cached", "-z", "--name-only", "--diff-filter=A", loop.tip)
        if shadow := next(filter(self._shadows, added), ""):
            return Trial(False, f"{shadow} would stand in for a module of Python's own")
        if objection := judge.objection(self.bench.project.root, enter, "gate", loop.tip):
            return Trial(False, objection)
        self.bench.restore()  # The checks ran the agent's code, which may have written to the measure.
        try:
            value, best = self._measure(loop, enter), loop.best or 0
        except Problem as problem:
            return Trial(False, str(problem))
        is_better = self._gain(best, value) > self.goal.margin
        return Trial(is_better, f"{best:g} → {value:g}{'' if is_better else ' is no gain'}", value)

    def question(self, loop: Loop, asked: str) -> str:
        return asked

    def _gain(self, old: float, new: float) -> float:
        return old - new if self.goal.lower else new - old

    def _shadows(self, path: str) -> bool:
        """A new `time.py` beside a script is what the script imports."""
        file = PurePosixPath(path)
        module = file.parent if file.name == "__init__.py" else file
        in_package = Path(self.bench.project.top, module.parent, "__init__.py").exists()
        return file.suffix == ".py" and module.stem in sys.stdlib_module_names and not in_package

    def _measure(self, loop: Loop, enter: Sequence[str]) -> float:
        line, root = self.goal.measure, self.bench.project.root
        with tempfile.TemporaryDirectory(prefix="nosayso-", ignore_cleanup_errors=True) as scratch:
            site = Site(root, "", scratch=os.path.realpath(scratch))
            env = environment.variables(site, plan(Check("", ""), root), site.scratch, venvs.own(site))
            status, output = process.run(line, root, env, 60 * loop.budget.step_minutes, enter, thorough=True)
        output = console.plain(output).strip()
        # `grep -c` ends with 1 when it has counted none.
        if (value := number_in(output)) is not None and (status == 0 or (status, output) == (1, "0")):
            return value
        cause = "took too long" if status is None else "failed" if status else "printed no number"
        last = one_line(redact(output.rpartition("\n")[2]))
        raise Problem(f"`{one_line(line, 80)}` {cause}{f' ({last})' if last else ''}")


def number_in(output: str) -> float | None:
    """The last one on the last line. An earlier line's would hide that the last says `nan` or `error`."""
    numbers = _NUMBER.findall(output.strip().rpartition("\n")[2][-1000:])
    value = float(numbers[-1].replace(",", "")) if numbers else math.nan
    return value if math.isfinite(value) else None


def protected(goal: Goal, root: str) -> list[str]:
    """A script that is both the work and its measure is open only if --edit names that very file."""
    opened = {pattern.removeprefix("./").strip("/") for pattern in goal.edit}
    found = (pattern for pattern in _instruments(goal.measure, root) if pattern.strip("/") not in opened)
    return list(dict.fromkeys([*found, *goal.protect]))


def _instruments(measure: str, root: str) -> Iterator[str]:
    """The files that do the measuring, as patterns. A file that a command only reads is what is measured."""
    table = packs.load("measures")
    try:
        commands = shell.commands(measure, None, "cmd" if os.name == "nt" else "")
    except shell.Unreadable as problem:
        raise Problem(f"--measure is not a command line: {problem}") from None
    for command in commands:
        words, scripts = _what_runs(command.argv)
        yield from (one for names, read in table["read"].items() if words[0] in names.split() for one in read)
        for name in (*scripts, *words):
            path = Path(os.path.normpath(os.path.join(root, command.cwd or "", name)))
            parts = path.relative_to(root).parts if path.is_relative_to(root) and os.path.exists(path) else ()
            depth = next((at for at, part in enumerate(parts, 1) if part.lower() in table["folders"]), 0)
            if depth or (parts and name in scripts and path.is_file()):
                yield "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", "/".join(parts[: depth or None]))


def _what_runs(argv: Sequence[str]) -> tuple[list[str], list[str]]:
    """The command without its launchers, and the names that its script may have."""
    table = packs.load("measures")
    words = [word for argument in argv for word in argument.split()]
    words = list(dropwhile(lambda word: word in table["launchers"] or word.startswith("-"), words)) or [""]
    if "-m" in words[1:-1] and os.path.basename(words[0]).startswith("py"):
        module, *rest = words[words.index("-m") + 1 :]
        path = module.replace(".", "/")
        return [module, *rest], [f"{path}.py", f"{path}/__main__.py"]
    is_runner = re.sub(r"[\d.]*(?:\.exe)?$", "", os.path.basename(words[0])) in table["runners"]
    operands = [word for word in words[1:] if word != "run" and not word.startswith("-")]
    return words, [words[0], *(operands[:1] if is_runner else ())]
