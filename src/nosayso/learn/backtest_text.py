"""A backtest for a terminal."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime

from nosayso.kernel.finding import ACTIONS, one_line, plural
from nosayso.kernel.phrases import span
from nosayso.kernel.render.columns import columns
from nosayso.learn.backtest import Backtest, Trial

HEADER = ("Rule", "Action", "Fired", "Sessions", "Ordinary calls", "Unchecked")
WIDTH = 110


def report(result: Backtest, show: int, every_rule: bool, seconds: dict[str, float] | None) -> str:
    trials = sorted(result.trials.values(), key=lambda trial: (-ACTIONS.index(trial.action), -len(trial.firings)))
    listed = [trial for trial in trials if trial.firings or every_rule]
    sizes = (plural(result.sessions, "session"), plural(result.turns, "turn"), plural(result.calls, "call"))
    skipped = f" {plural(result.skipped, 'row')} could not be read." if result.skipped else ""
    parts = [f"Replayed {', '.join(sizes)}.{skipped}", columns(map(_row, listed), HEADER) if listed else ""]
    parts += ["\n".join(_cited(trial, show)) for trial in listed if trial.firings and show]
    parts.append("\n".join(_summary(result, [trial for trial in trials if trial not in listed], seconds)))
    return "\n\n".join(filter(None, parts))


def _row(trial: Trial) -> tuple[str, ...]:
    counts = (len(trial.firings), trial.sessions, trial.ordinary, trial.unchecked)
    return trial.rule, trial.action + " (off)" * trial.off, *(f"{count:,}" for count in counts)


def _cited(trial: Trial, show: int) -> Iterator[str]:
    yield trial.rule + (f", the last {show}" if len(trial.firings) > show else "")
    for firing in sorted(trial.firings, key=lambda firing: firing.time)[-show:]:
        yield f"  {datetime.fromtimestamp(firing.time):%Y-%m-%d}  {firing.cite}: {one_line(firing.text, WIDTH - 40)}"
        yield f"      {one_line(firing.message, WIDTH)}"


def _summary(result: Backtest, silent: list[Trial], seconds: dict[str, float] | None) -> Iterator[str]:
    stops = {f.place: f for trial in result.trials.values() if trial.action == "stop" for f in trial.firings}
    ordinary = sum(firing.succeeded for firing in stops.values())
    times = plural(len(stops), "time")
    yield f"Would have stopped the agent {times}, and {ordinary:,} of the {result.succeeded:,} calls that succeeded."
    if silent:
        doubtful = sum(bool(trial.unchecked) for trial in silent)
        yield f"Other rules: {len(silent) - doubtful} quiet, {doubtful} at times unchecked."
    if any(trial.unchecked for trial in result.trials.values()):
        yield "Unchecked: a rule needed the repository as it was, or a run of the checks. It might have fired there."
    if seconds:
        each = sum(seconds.values()) / max(1, result.turns)
        hooks, checks = (span(seconds[part]) for part in ("hooks", "checks"))
        yield f"Time added, by estimate: {each:.1f} s a turn. In all, {hooks} in hooks and {checks} in checks."
