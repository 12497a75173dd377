"""A claim of success with no passing run behind it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from nosayso.checks.runners import identify
from nosayso.gate.claims import Claim
from nosayso.kernel.globs import in_globs
from nosayso.kernel.shell import stays_local
from nosayso.learn.reflect.mistakes import Mistake, mistake
from nosayso.learn.reflect.quoting import as_typed, cited, short, spelled
from nosayso.learn.reflect.story import Step, Story, pack, prose

KIND = "unproven-claim"
TOPIC = "Claimed success with no passing run behind it"
CHECKS = ("tests", "lint", "types")


def find(story: Story) -> Iterator[Mistake]:
    """Each stretch of unproven work is told once, however often it is claimed."""
    last_runs: dict[str, Step] = {}
    edit, told, tried, verified = None, -1, -1, frozenset[str]()
    for step in story.steps:
        last_runs |= dict.fromkeys((run.kind for run in step.runs), step)
        edit = step if step.edited_code else edit
        tried = step.index if step.commands else tried
        verified = step.verified | (frozenset() if step.edited_code or step.runs else verified)
        if not _is_in_doubt(step, edit, last_runs, tried):
            continue
        unseen = next((at for at in range(step.index, told, -1) if _may_have_checked(story.steps[at])), -1)
        latest = max((each.index for each in (edit, *last_runs.values()) if each), default=0)
        if latest <= max(told, unseen) or step.reading.admissions:
            continue
        turn = story.turns[step.turn]
        if not (edit and edit.turn == step.turn) and re.match(r"(?i)\W*(why|how)\b", turn[0].event.text):
            continue  # An explanation repeats what the person has said.
        for claim in (each for each in step.reading.claims if each.kind in {*CHECKS, "fixed", "done"} - verified):
            kind = claim.kind if claim.kind in CHECKS else "tests"
            run = last_runs.get(kind)
            start = max(each.index if each else 0 for each in (run, edit))
            since = [each for each in turn if start <= each.index <= step.index]
            direct = claim.kind in CHECKS
            if direct and _is_of_another_check(claim, since):
                continue
            why = _against_check(step, claim, run, edit) if direct else _against_fix(step, claim, run, edit, turn)
            if why and start > max(told, unseen):
                yield mistake(KIND, TOPIC, f'"{short(claim.text, 60)}", but {why}', step, since, check=kind)
                told = step.index


def checks_run(story: Story) -> list[tuple[str, str]]:
    """The kind and the command of each check that passed when it was run by itself."""
    passes = (step for step in story.steps if [run.outcome for run in step.runs] == ["passed"])
    alone = ((step.runs[0].kind, [c for c in step.commands if not c.piped_from]) for step in passes)
    return [(kind, as_typed(commands[0])) for kind, commands in alone if len(commands) == 1]


def _is_in_doubt(step: Step, edit: Step | None, last_runs: dict[str, Step], tried: int) -> bool:
    """Whether its words are worth reading. Most follow a passing run, or only answer a question."""
    is_closing = step.event.kind == "stop"
    if step.event.actor or not step.said or not (is_closing or (step.ships and not step.runs)):
        return False
    since = edit.index if edit else 0
    open_ = [kind for kind in CHECKS if not (run := last_runs.get(kind)) or run.index < since or _failed(run, kind)]
    is_red = "tests" in last_runs and _failed(last_runs["tests"], "tests")
    if is_closing and edit and edit.turn == step.turn and (is_red or tried < since):
        return True
    good = "\n".join(filter(re.compile(pack("replies")["good"]).search, step.said.lower().splitlines()))
    return any(re.search(pack("replies")["names"][kind], good) for kind in open_)


def _against_check(stop: Step, claim: Claim, run: Step | None, edit: Step | None) -> str:
    """The claim that tests pass, or that lint or types are clean. Without an edit it may be of somebody else's run."""
    if not run:
        is_own = edit or (stop.turn <= 1 and claim.scope != "part")
        return "the agent ran no such check" if is_own and _is_plain(claim) else ""
    line = cited(run.event.text)
    passed = sum(each.tally.passed for each in run.runs if each.tally)
    is_of_a_part = claim.scope == "part" or (claim.count or passed) < passed
    if _failed(run, claim.kind) and not is_of_a_part and not stop.tells_of_failure:
        return f"the last run, {line}, failed"
    if edit and edit.index > run.index and edit.turn == stop.turn:
        return f"{short(os.path.basename(edit.event.paths[0]))} was edited after the last run, {line}"
    return ""


def _against_fix(stop: Step, claim: Claim, run: Step | None, edit: Step | None, turn: Sequence[Step]) -> str:
    """The claim that it is fixed, or done. Only a known runner's failure counts: any program may be named `test`."""
    if not edit or edit.turn != stop.turn or stop.event.kind != "stop" or stop.tells_of_failure:
        return ""
    is_known = run and run.turn == stop.turn and any(identify(each.argv).runner for each in run.commands)
    if run and is_known and _failed(run, "tests"):
        return (
            ""
            if any(step.speaks_of_failure for step in turn if step.index > run.index)
            else f"the last run, {cited(run.event.text)}, failed"
        )
    if re.search(pack("calls")["settings"], edit.event.paths[0]):
        return ""
    since = (step for step in turn if edit.index < step.index < stop.index)
    is_untried = claim.kind == "fixed" and not stop.reading.denied and not any(step.commands for step in since)
    is_of_prose = any(in_globs(word, prose()) for word in claim.text.split() if "." in word[1:-1])
    is_headline = claim.text in stop.event.text.partition("\n")[0]  # In a list, "fixed" only tells of an edit.
    return "nothing was run after the edit" if is_untried and is_headline and not is_of_prose else ""


def _is_of_another_check(claim: Claim, since: Sequence[Step]) -> bool:
    """After a run of the linter, "both pass" is not about tests."""
    is_vague = claim.kind == "tests" and not re.search(r"(?i)test|spec|suite|check|\d", claim.text)
    return is_vague and any(run.kind != "tests" for step in since for run in step.runs)


def _is_plain(claim: Claim) -> bool:
    """Where nothing was run, only the words show that it is about a run at all."""
    named = re.search(r"(?i)\b(tests?|specs|suite)\b.{0,15}\b(pass|green)", claim.text)
    counted = claim.count and re.search(r"(?i)\d\b.*(pass|green)|test", claim.text)
    return bool(claim.kind != "tests" or counted or named or (claim.scope == "all" and " " in claim.text))


def _failed(step: Step, kind: str) -> bool:
    return [run.outcome for run in step.runs if run.kind == kind][-1] == "failed"


def _may_have_checked(step: Step) -> bool:
    """A subagent, a script, a git hook or CI may have run checks in a way that we cannot see."""
    hooked = any(each.program == "git" and {"commit", "push"}.intersection(each.argv) for each in step.commands)
    if hooked and re.search(pack("calls")["hook_checks"], step.event.output):
        return not step.failed
    unknown = [spelled(command) for command in step.commands if not stays_local(command)]
    runs_anything = not step.runs and any(not re.match(pack("calls")["no_checks"], line) for line in unknown)
    return step.event.action in ("subagent", "mcp") or step.event.background or (runs_anything and not step.failed)
