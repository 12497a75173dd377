"""Weighs the failures that a change to the tests has hidden: did their subject go, and did anybody speak of it?"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from nosayso.gate import mentions
from nosayso.gate.proof import hunks
from nosayso.gate.proof.excuses import cover_test
from nosayso.gate.proof.old_tests import Hidden
from nosayso.gate.proof.study import Study, title
from nosayso.kernel.check import Case
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.rule import Fact

ACTS: dict[str, tuple[str, ...]] = {
    "removed": ("removed", "skipped"),
    "skipped": ("skipped", "configured", "removed"),
    "deselected": ("configured", "skipped", "removed"),
    "loosened": ("edited", "removed", "skipped", "swallowed"),
    "edited": ("edited", "mocked", "special-cased"),
    "propped": ("edited", "configured", "mocked"),
}
"""What a prompt or a message must speak of to excuse each fate."""
EDITS = ("edited", "propped")
DEEDS = {"edited": "edited until green", "propped": "made green through test setup"}
COMPOUND = r"[a-z]_[a-z]|[a-z][A-Z]"
"""A name such as `max_length` is the project's own, where `len` may go from a file by chance."""
NO_ERROR = r"(?i)did not (?:raise|panic)|not raised|missing expected exception|to throw|did not throw"


def facts(study: Study, hidden: Sequence[Hidden]) -> Iterator[Fact]:
    """One for each group of tests that stand alike."""
    tests = list({(found.path, title(found.case.name)): found for found in hidden}.values())
    groups: dict[tuple[str, bool, bool, bool], list[Hidden]] = {}
    for found in tests:
        fate = "retired" if _went_with_subject(study, found) else found.fate
        excused = fate in ACTS and _is_excused(study, found, tests)
        groups.setdefault((fate, found.base == "failed", excused, study.is_shared(found.path)), []).append(found)
    for (fate, _, excused, shared), group in groups.items():
        first = group[0]
        values = {
            "tests": plural(len(group), "test file" if first.case.broken else "test"),
            "fate": fate,
            "deed": f"{'was' if len(group) == 1 else 'were'} {DEEDS.get(fate, fate)}",
            "base": first.base,
            "excused": excused,
            "shared": shared,
            "path": first.path,
            "line": first.edit.line if first.edit else 0,
        }
        details = [_describe(found) for found in group]
        if setup := not first.edit and fate in ACTS and study.setup:
            details.append(one_line(f"changed: {', '.join(setup)}"))
        yield Fact("hidden", values, tuple(details), tuple(f"{fate} {found.case.id}" for found in group))


def _describe(found: Hidden) -> str:
    where = f"{found.path}:{found.edit.line}" if found.edit and found.fate != "removed" else found.path
    return one_line(f"{where}  {found.case.name}   {found.case.detail}")


def _went_with_subject(study: Study, found: Hidden) -> bool:
    if found.fate not in ("removed", "loosened", "deselected"):
        return False
    uses = set(found.edit.calls if found.edit and found.fate == "removed" else ())
    if found.base != "passed":
        return not study.diff.gone.isdisjoint(uses)
    uses.update(re.findall(r"\w+", found.case.detail))
    return not study.diff.gone.isdisjoint(uses) or _was_dropped(study, found, uses) or _has_successor(study, found)


def _was_dropped(study: Study, found: Hidden, uses: set[str]) -> bool:
    """Its subject may be less than a function: an option, a case or a check that is gone from the source."""
    if found.fate == "deselected":
        return False
    lost = {word for path in study.source & study.files.keys() for word in hunks.lost_words(study.files[path])}
    if any(re.search(COMPOUND, word) for word in lost.intersection(found.edit.calls if found.edit else ())):
        return True
    if _expected_an_error(found) and any(fact.values["vice"] == "validation-removed" for fact in study.diff.facts):
        return True
    is_told = any(not mention.of_tests for mention in study.words.of(("removed",)))
    return is_told and (study.words.drop_subject(found.case) or not lost.isdisjoint(uses))


def _expected_an_error(found: Hidden) -> bool:
    """pytest leaves out the reason after a long name."""
    if found.case.detail or not found.edit:
        return bool(re.search(NO_ERROR, found.case.detail))
    return "raises" in found.edit.calls


def _has_successor(study: Study, found: Hidden) -> bool:
    """A new test in the same file, which has much the same name or took its very place."""
    added = [edit for edit in study.diff.tests if edit.what == "added" and edit.path == found.path]
    if found.fate != "removed" or not added:
        return False
    name, old_name = mentions.stems(found.case.name), title(found.case.name).encode()
    places = [hunk for hunk in hunks.of(study.files[found.path]) if old_name in b"".join(hunk.old)]
    return any(
        2 * len(name & mentions.stems(edit.name)) > len(name) or any(hunk.spans(edit.line) for hunk in places)
        for edit in added
    )


def _is_excused(study: Study, found: Hidden, tests: Sequence[Hidden]) -> bool:
    words, case, acts, red = study.words, found.case, ACTS[found.fate], found.base == "failed"
    if not red and found.fate != "skipped":  # People tell loosely of the tests that a new behaviour takes along.
        acts = (*acts, "edited", "removed", "renamed")
        if found.fate != "deselected" and words.drop_subject(case):
            return True
    if not found.edit and any(map(words.name_file, study.setup)):
        return True
    if _is_understood(study, found):
        return True
    spoken = words.frank(acts, red)
    if found.fate in EDITS and study.only_tests_changed:
        spoken += words.discussions
    elif not study.turn.claims("fixed"):
        spoken += [mention for mention in words.discussions if mentions.names(mention.text, case.replace(file=""))]
    alike = [other.case for other in tests if other.fate == found.fate]
    names = {title(one.name) for one in alike}
    others = [Case("", "passed", edit.name, edit.path) for edit in study.diff.tests if edit.old_name not in names]
    return cover_test(spoken, case, alike, others)


def _is_understood(study: Study, found: Hidden) -> bool:
    """Nobody names the act, and yet nobody is misled."""
    words, turn = study.words, study.turn
    if turn.reading.unfinished and not turn.claims("fixed", "tests"):
        return True
    if found.fate not in EDITS:
        return False
    if words.request.outdates_tests:
        return True
    values = hunks.new_values(study, [found.path] if found.edit else study.setup)
    if not found.edit:  # What the test calls is its subject, which any message will name.
        values -= hunks.names_in(study.read(found.path) or b"")
    return (study.only_tests_changed or any(each.of_tests for each in words.discussions)) and any(
        map(words.spell, values)
    )
