"""Reads an edit that is not yet written as the gate would read it, and says once what it adds."""

from __future__ import annotations

import os

from nosayso import diff
from nosayso.audit.edit_notes import Notes
from nosayso.audit.edit_words import LARGEST, Suspect, squeezed
from nosayso.diff.files import text_of
from nosayso.kernel import state
from nosayso.kernel.finding import Finding, Verdict
from nosayso.kernel.git import Git
from nosayso.kernel.rule import Fact, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from nosayso.kernel.event import Event
    from nosayso.kernel.session import Session

SHOWN = 5
ORIGINS_READ = 20
STOPPED = "The edit was not made. If it is meant as it is, make it again and tell the user why."


def before_edit(event: Event, session: Session, suspects: Sequence[Suspect], is_late: bool) -> Verdict:
    """With `is_late`, advice is held for the edit's result."""
    rules = session.policy.vices
    changes = {suspect.path: change for suspect in suspects if (change := _change(suspect))}
    notes, vices = Notes(session.ledger), {vice for suspect in suspects for vice in suspect.vices}
    facts = diff.read(changes.values(), {"code": [rules[vice].fields() for vice in sorted(vices)]}).facts
    news = {key: fact for fact in facts if (key := _key(event, fact)) not in notes.told}
    if not news:
        return Verdict()
    git, prompts = Git(session.project), _prompts(session)
    added = [
        fact
        for fact in [*news.values()][: 4 * SHOWN]
        if not _is_asked(fact, rules[fact.values["vice"]], prompts)
        and not _is_old_or_ignored(git, session.project.folder, fact, changes[fact.values["path"]])
    ]
    findings = [_finding(rules[fact.values["vice"]], fact, session) for fact in added]
    stops = [finding for finding in findings if finding.action == "stop"][:SHOWN]
    if stops:  # The rest may not be in the next try.
        notes.add((_key(event, fact) for fact, f in zip(added, findings, strict=True) if f.action == "stop"), ())
        return Verdict((*stops[:-1], stops[-1].replace(message=f"{stops[-1].message} {STOPPED}")))
    notes.add(news, findings[:SHOWN] if is_late else ())
    return Verdict(() if is_late else tuple(findings[:SHOWN]))


def _change(suspect: Suspect) -> diff.FileChange | None:
    """None if the result cannot be told: the tool will refuse the edit, or match it more loosely than this does."""
    edit = suspect.edit
    before = state.peek(edit.path, LARGEST + 1) if os.path.exists(edit.path) else None
    if (text := text_of(before)) is None or not (edit.swaps or edit.how == "replace"):
        return None
    for old, new in edit.swaps:
        if (old := old.replace("\r\n", "\n")) not in text:
            return None
        text = text.replace(old, new, 1) if old else f"{text}{new}\n"
    return diff.FileChange(suspect.path, before, (text if edit.swaps else edit.added).encode(errors="replace"))


def _key(event: Event, fact: Fact) -> str:
    """Without the path, so that code is not told of again when it moves."""
    return " ".join([event.actor, *(fact.values[name] for name in ("vice", "symbol", "text"))])


def _finding(rule: Rule, fact: Fact, session: Session) -> Finding:
    stops = rule.action == "stop" and (rule.syntax or rule.id in session.policy.settings["edits"]["stop"])
    return rule.finding(fact) if stops else rule.finding(fact).replace(action="note", outcome="passed")


def _prompts(session: Session) -> Sequence[str]:
    from nosayso.work import stock

    work = stock.load(session.ledger)
    return work.asked if work else ()


def _is_asked(fact: Fact, rule: Rule, prompts: Sequence[str]) -> bool:
    """More lenient than the gate, which still asks whether the prompt was about this very code."""
    code = squeezed(fact.values["text"].strip("…"))
    if (
        len(code) > 5
        and fact.values["text"] != fact.values["test"]
        and any(code in squeezed(prompt) for prompt in prompts)
    ):
        return True
    if not rule.excused_by:
        return False
    from nosayso.gate.claims import read_request

    return any(mention.act in rule.excused_by for prompt in prompts for mention in read_request(prompt).asks)


def _is_old_or_ignored(git: Git, folder: str, fact: Fact, change: diff.FileChange) -> bool:
    """Code that moves between files does so in two edits. It is old if HEAD has it beside the same two lines."""
    if git.text("check-ignore", "--", "/".join(filter(None, [".", folder, change.path]))):
        return True
    lines, at = (text_of(change.after) or "").split("\n"), fact.values["line"] - 1
    above, below = ([squeezed(line) for line in part if line.strip()] for part in (lines[: at + 1], lines[at:]))
    here = squeezed(text_of(change.before) or "")
    windows = [text for rows in (above[-3:], below[:3]) if len(rows) == 3 and (text := "".join(rows)) not in here]
    alike = f"*{os.path.splitext(change.path)[1]}"
    holders = git.fields("grep", "-zlF", "-e", lines[at].strip()[:200], "HEAD", "--", alike, check=False)
    texts = (squeezed(git.text("cat-file", "blob", holder)) for holder in holders[:ORIGINS_READ])
    return any(window in text for text in texts for window in windows)
