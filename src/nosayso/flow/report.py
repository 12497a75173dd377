"""Where flows stand, and where their time went."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.lean import Json, Record
from nosayso.kernel.phrases import span
from nosayso.kernel.render.columns import bar, columns
from nosayso.work.flows import Flow, moment, step_of

DEPARTURES = ("widened", "replanned", "skipped", "cancelled")
WAY_ON = "Change it, or say why the judge is wrong: --note WHY."


class Standing(Record):
    name: str
    intent: str
    route: str
    status: str
    stages: dict[str, str]
    """Each is closed, skipped or open."""
    tasks_done: int
    tasks: int
    """Both with those of its children."""
    goals: list[Json]
    questions: list[str]
    children: list[Standing]


class Spent(Record):
    """Seconds on one step. Retrying runs from its first refusal to its end. The four add up."""

    step: str
    working: float
    retrying: float
    waiting: float
    paused: float
    refusals: list[str]

    @property
    def lost(self) -> float:
        return self.retrying + self.waiting + self.paused


def standing(flow: Flow, every: Sequence[Flow]) -> Standing:
    children = [standing(child, every) for child in every if child.start.get("parent") == flow.name]
    counted = [child for child in children if child.status != "cancelled"]
    ends = {record["stage"]: record["kind"] for record in flow.all("closed", "skipped") if "task" not in record}
    passed = {c["run"] for r in flow.all("closed", "finished") for c in r.get("checks", ()) if c["outcome"] == "passed"}
    return Standing(
        flow.name,
        flow.start["intent"],
        flow.start["route"],
        flow.status,
        {name: ends.get(name, "open") for name in flow.start["stages"]},
        len(flow.done_tasks & flow.plan.keys()) + sum(child.tasks_done for child in counted),
        len(flow.plan) + sum(child.tasks for child in counted),
        [{"text": goal["text"], "check": goal["check"], "met": goal["check"] in passed} for goal in flow.all("goal")],
        [question["text"] for question in flow.questions],
        children,
    )


def standing_lines(one: Standing, indent: str = "") -> Iterator[str]:
    marks = {"closed": " ✓", "skipped": " (skipped)", "open": ""}
    stages = " → ".join(name + marks[end] for name, end in one.stages.items())
    tasks = f" · {one.tasks_done} of {plural(one.tasks, 'task')}" if one.tasks else ""
    yield f"{indent}{one.name} ({one.route}, {one.status}): {stages}{tasks}"
    for goal in one.goals:
        yield f"{indent}  goal{' ✓' * goal['met']}: {one_line(goal['text'], 80)} (`{one_line(goal['check'], 80)}`)"
    yield from (f"{indent}  question {at}: {one_line(text)}" for at, text in enumerate(one.questions, 1))
    for child in one.children:
        yield from standing_lines(child, f"{indent}  ")


def spent(flow: Flow) -> list[Spent]:
    """By the clock, so a night counts. A task that waits while another is worked on has lost that time too."""
    seconds: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    refusals: dict[tuple[str, str], list[str]] = defaultdict(list)
    waiting: dict[str, tuple[str, str]] = {}
    present, is_paused = None, False
    times = [*map(moment, flow.records), *([] if flow.has_ended else [time.time()])]
    for record, start, end in zip(flow.records, times, times[1:], strict=False):
        match record["kind"]:
            case "began":
                present = step_of(record)
            case "refused":
                refusals[step_of(record)].append(record["text"])
            case "asked":
                waiting[record["seal"]], present = step_of(record), None
            case "answered":
                waiting.pop(record["question"], None)
            case "paused" | "resumed":
                is_paused = record["kind"] == "paused"
        for step in set(waiting.values()):
            seconds[step]["waiting"] += max(end - start, 0)
        if present:
            how = "paused" if is_paused else "retrying" if refusals[present] else "working"
            seconds[present][how] += max(end - start, 0)
    kinds = ("working", "retrying", "waiting", "paused")
    return [
        Spent(step[1] or step[0], **{kind: round(row[kind], 1) for kind in kinds}, refusals=refusals[step])
        for step, row in seconds.items()
    ]


def departures(flow: Flow) -> list[str]:
    """Each time that the work left its plan, with the reason given."""
    records = (r for r in flow.records if r["kind"] in DEPARTURES or ("note" in r and "tree" in r))
    return [_departure(record) + (f": {one_line(record['note'])}" if "note" in record else "") for record in records]


def _departure(record: Json) -> str:
    stage, task = step_of(record)
    what = record.get("text") or ", ".join(record.get("scope", ())) or task or stage
    return one_line(f"{record['kind'] if record['kind'] in DEPARTURES else 'a note on'} {what}", 100)


def objections(flow: Flow) -> list[str]:
    """The findings with which a review holds the present step."""
    return list(flow.last("faulted", "closed", "skipped").get("findings", ()))


def troubles(flow: Flow) -> list[str]:
    """What a reflection has to account for. A document that was sent back for its form is no part of that."""
    worked_on = {step_of(record) for record in flow.all("began") if "tree" in record}
    refusals = (record["text"] for record in flow.all("refused") if step_of(record) in worked_on)
    found = (finding for record in flow.all("faulted") for finding in record["findings"])
    return list(dict.fromkeys([*refusals, *departures(flow), *found]))


def time_text(flow: Flow) -> str:
    steps = spent(flow)
    most = max(steps, key=lambda step: step.lost, default=None)
    if not most:
        return f"{flow.name} has not begun."
    rows = (
        (
            one_line(s.step, 40),
            *map(_span, (s.working, s.retrying, s.waiting, s.paused)),
            len(s.refusals) or "-",
            bar(s.lost / (most.lost or 1)),
        )
        for s in steps
        if s.working or s.lost
    )
    lines = [columns(rows, (flow.name, "working", "retrying", "waiting", "paused", "refused", "lost")), ""]
    worst = f"Most was lost on {one_line(most.step, 60)}: {_span(most.lost)}."
    lines.append(worst if most.lost else "No time was lost.")
    lines += [f"  {count} × {text}" for text, count in Counter(most.refusals).items()]
    if left := departures(flow):
        lines += ["", "Departures from the plan:", *(f"  {text}" for text in left)]
    return "\n".join(lines)


def _span(seconds: float) -> str:
    return span(max(seconds, 1)) if seconds else "-"
