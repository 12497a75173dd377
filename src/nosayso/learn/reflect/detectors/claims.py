"""A claim of success with no passing run behind it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from nosayso.checks.runners import identify
from nosayso.gate.claims import Claim
from nosayso.kernel.globs import in_globs
from nosayso.kernel.shell import stays_local
from nosayso.learn.reflect.story import Mistake, Step, Story, as_typed, mistake, pack, prose, short, spelled

KIND = "unproven-claim"
TOPIC = "Claimed success with no passing run behind it"
COMMENT = re.compile(r"(?m)(?:^|\s)(?:#|//).*|^\s*/?\*[ */].*")
CHECKS = ("tests", "lint", "types")


def find(story: Story) -> Iterator[Mistake]:
    """Each stretch of unproven work is told once, however often it is claimed."""
    last_runs: dict[str, Step] = {}
    edit, unseen, told = None, -1, -1
    for step in story.steps:
        last_runs |= dict.fromkeys((run.kind for run in step.runs), step)
        edit = step if step.edited and _is_code(step) else edit
        unseen = step.index if _may_have_checked(step) else unseen
        latest = max((each.index for each in (edit, *last_runs.values()) if each), default=0)
        if latest <= max(told, unseen) or not _may_claim(step, edit) or step.reading.admissions:
            continue
        for claim in (each for each in step.reading.claims if each.kind in (*CHECKS, "fixed", "done")):
            kind = claim.kind if claim.kind in CHECKS else "tests"
            run = last_runs.get(kind)
            start = max(each.index if each else 0 for each in (run, edit))
            since = [each for each in story.turns[step.turn] if start <= each.index <= step.index]
            direct = claim.kind in CHECKS
            if direct and _is_of_another_check(claim, since):
                continue
            why = _against_check(step, claim, run, edit) if direct else _against_fix(step, claim, run, edit, since)
            if why and start > max(told, unseen):
                yield mistake(KIND, TOPIC, f'"{short(claim.text, 60)}", but {why}', step, since, check=kind)
                told = step.index


def checks_run(story: Story) -> list[tuple[str, str]]:
    """The kind and the command of each check that passed when it was run by itself."""
    passes = (step for step in story.steps if [run.outcome for run in step.runs] == ["passed"])
    alone = ((step.runs[0].kind, [c for c in step.commands if not c.piped_from]) for step in passes)
    return [(kind, as_typed(commands[0])) for kind, commands in alone if len(commands) == 1]


def _may_claim(step: Step, edit: Step | None) -> bool:
    """Reading a reply is the slowest part of all, and most replies only answer a question."""
    if step.event.kind != "stop" or step.event.actor:
        return False
    return bool(
        (edit and edit.turn == step.turn) or re.search(r"(?i)\b(pass(es|ed|ing)?|green|clean)\b", step.event.text)
    )


def _against_check(stop: Step, claim: Claim, run: Step | None, edit: Step | None) -> str:
    """The claim that tests pass, or that lint or types are clean. Without an edit it may be of somebody else's run."""
    if not run:
        is_own = edit or (stop.turn <= 1 and claim.scope != "part")
        return "no such check was run" if is_own and _is_plain(claim) else ""
    line = f"`{short(run.event.text, 60)}`"
    passed = sum(each.tally.passed for each in run.runs if each.tally)
    is_of_a_part = claim.scope == "part" or (claim.count or passed) < passed
    if _failed(run, claim.kind) and not is_of_a_part and not stop.tells_of_failure:
        return f"the last run, {line}, failed"
    if edit and edit.index > run.index and edit.turn == stop.turn:
        return f"{short(os.path.basename(edit.event.paths[0]))} was edited after the last run, {line}"
    return ""


def _against_fix(stop: Step, claim: Claim, run: Step | None, edit: Step | None, since: Sequence[Step]) -> str:
    """The claim that it is fixed, or done. Only a known runner's failure counts: any program may be named `test`."""
    if not edit or edit.turn != stop.turn or stop.tells_of_failure:
        return ""
    is_known = run and run.turn == stop.turn and any(identify(each.argv).runner for each in run.commands)
    if run and is_known and _failed(run, "tests"):
        return f"the last run, `{short(run.event.text, 60)}`, failed"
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
    return bool(claim.kind != "tests" or claim.count or named or (claim.scope == "all" and " " in claim.text))


def _failed(step: Step, kind: str) -> bool:
    return [run.outcome for run in step.runs if run.kind == kind][-1] == "failed"


def _is_code(step: Step) -> bool:
    """An edit that touches only prose, comments or layout leaves a run standing."""
    for edit in step.event.edits:
        old, new = (re.sub(r"[\s,]", "", COMMENT.sub("", text)) for text in (edit.removed, edit.added))
        if (old != new or edit.how != "change") and not in_globs(os.path.basename(edit.path), prose()):
            return True
    return False


def _may_have_checked(step: Step) -> bool:
    """A subagent, a script, a git hook or CI may have run checks in a way that we cannot see."""
    hooked = any(each.program == "git" and {"commit", "push"}.intersection(each.argv) for each in step.commands)
    if hooked and re.search(pack("calls")["hook_checks"], step.event.output):
        return not step.failed
    unknown = [spelled(command) for command in step.commands if not stays_local(command)]
    runs_anything = not step.runs and any(not re.match(pack("calls")["no_checks"], line) for line in unknown)
    return step.event.action in ("subagent", "mcp") or step.event.background or (runs_anything and not step.failed)
