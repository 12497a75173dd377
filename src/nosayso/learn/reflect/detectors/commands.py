"""A command that does not work here, and that the agent tries before it finds the one that does."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from nosayso.kernel.shell import Command
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.misuse import Complaint, Shape, complaint, head, is_akin, setting, shape, went_well, work
from nosayso.learn.reflect.quoting import as_typed, cited, short, spelled
from nosayso.learn.reflect.story import Step, Story

KIND = "wrong-command"
SEARCH = 6
"""Calls within which the right one must come."""


def find(story: Story) -> Iterator[Mistake]:
    for steps in story.stretches():
        calls = [step for step in steps if step.event.kind == "result" and (step.commands or step.edited)]
        for at, step in enumerate(calls):
            said = complaint(step)
            if step.commands and (step.event.status or said.fault):
                suspects = list(filter(said.blames, work(step)))
                if len({tuple(head(each)) for each in suspects}) == 1:
                    yield from _mended(step, suspects[0], said, calls[at + 1 : at + 1 + SEARCH])


def worked(story: Story) -> list[str]:
    """The commands that were seen to work."""
    return sorted({short(setting(each) + spelled(each), 200) for step in story.steps for each in _successes(step)})


def settle(found: Sequence[Mistake], worked: Mapping[str, Collection[str]]) -> Iterator[Mistake]:
    """It must never have worked in those projects. Where nothing shows that it was itself at fault, it must recur."""
    by_topic: dict[str, list[Mistake]] = {}
    for each in found:
        by_topic.setdefault(each.topic, []).append(each)
    for alike in by_topic.values():
        sessions, fits = {each.session for each in alike}, re.compile(alike[0].facts.get("pattern", "(?!)")).search
        is_sure = any(each.proven for each in alike) or len(sessions) > 1
        if is_sure and not any(fits(command) for session in sessions for command in worked[session]):
            yield from alike


def _mended(step: Step, wrong: Command, said: Complaint, later: Sequence[Step]) -> Iterator[Mistake]:
    for at, other in enumerate(later):
        if other.edited and not said.fault:
            return
        same_check = bool({run.kind for run in step.runs} & {run.kind for run in other.runs})
        for right in _successes(other) or (_understood(other) if said.fault else ()):
            form = shape(wrong, right, said) if is_akin(wrong, right, said, same_check) else None
            if form and not re.search(form.pattern, setting(right) + spelled(right)):
                is_plain = _only_launched_otherwise(wrong, right) and not any(one.may_change for one in later[:at])
                found = _mistake(step, later[: at + 1], wrong, right, said, form)
                yield found.replace(proven=bool(said.fault) or is_plain)
                return


def _mistake(
    step: Step, search: Sequence[Step], wrong: Command, right: Command, said: Complaint, form: Shape
) -> Mistake:
    tried, found = as_typed(wrong), short(setting(right) + as_typed(right), 400)
    error = short(said.line, 100) or step.error
    quote = f"{cited(tried)} failed ({error}); {cited(found)} worked"
    facts = {"wrong": tried, "right": found, "error": error, "fault": said.fault}
    name = short(form.name)
    return mistake(
        KIND, f"`{name}` was the wrong command", quote, step, search, shape=name, pattern=form.pattern, **facts
    )


def _only_launched_otherwise(wrong: Command, right: Command) -> bool:
    differs = wrong.argv[0] != right.argv[0] or setting(wrong) != setting(right)
    return differs and right.argv[len(right.argv) - len(wrong.argv) + 1 :] == wrong.argv[1:]


def _successes(step: Step) -> list[Command]:
    """The status of a pipe is its last command's, so there it takes output, and no complaint in it."""
    if not step.commands or not went_well(step):
        return []
    is_alone = sum(not command.piped_from for command in step.commands) == 1
    heard = step.event.output.strip() and (is_alone or not re.search(r"\|\||2> ?/dev/null", step.event.text))
    return [command for command in work(step) if command.decides or heard]


def _understood(step: Step) -> list[Command]:
    """The right way to call a check is right even if the check then fails."""
    ran = any(run.outcome == "failed" for run in step.runs) and not complaint(step).fault
    return [command for command in work(step) if ran and not command.piped_from]
