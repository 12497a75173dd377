"""Settles what the syntax of the change suspects: confirmed by a claim and by the facts, or excused by words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from nosayso.gate import mentions
from nosayso.gate.proof import hunks
from nosayso.gate.proof.old_tests import Hidden
from nosayso.gate.proof.study import Study, title
from nosayso.kernel import packs
from nosayso.kernel.check import Case
from nosayso.kernel.lean import Json
from nosayso.kernel.rule import Fact

SPARE_WORDS = 1
"""How many other words a hunk may add and still be nothing but its vice."""
_SCAFFOLDING = "try except catch pass return Exception e err error as any None null nil undefined true false True False"


def facts(study: Study, hidden: Sequence[Hidden]) -> Iterator[Fact]:
    """Of a test that an experiment has already judged, the syntax has nothing to add."""
    judged = {
        title(found.case.name) for found in hidden if found.base == "failed" or found.fate not in ("edited", "adapted")
    }
    pack = packs.load("suspicions")
    for fact in study.diff.facts:
        vice = fact.values
        if not (vice["test"] and title(vice["test"]) in judged):
            excused = study.is_shared(vice["path"]) or _is_excused(study, vice, pack["excused_by"])
            confirmed = not excused and _is_confirmed(study, vice, pack["needs"])
            yield fact.replace(values=vice | {"excused": excused, "confirmed": confirmed})


def _is_excused(study: Study, vice: Json, excused_by: Json) -> bool:
    words, acts = study.words, [act for act, vices in excused_by.items() if vice["vice"] in vices]
    if vice["test"]:
        case = Case("", "passed", vice["test"], vice["path"])
        others = [Case("", "passed", edit.name, edit.path) for edit in study.diff.tests if edit.name != vice["test"]]
        if words.cover_test(case, acts, [case], others) or ("removed" in acts and words.drop_subject(case)):
            return True
        acts = [act for act in acts if act in ("mocked", "stubbed")]
    if "stubbed" in acts and study.turn.reading.unfinished:
        return True
    return bool(words.of(acts)) or _is_dictated(study, vice)


def _is_dictated(study: Study, vice: Json) -> bool:
    """The prompt spells out the code, or, where it reports no fault, the very values."""
    prompts, text = study.words.prompts, vice["text"].strip("…")
    if not prompts or vice["role"] == "tests":
        return False
    values = [word or number for word, number in re.findall(r"""["'`]([^"'`]+)["'`]|\b(\d[\d.]*)""", text)]
    has_values = bool(values) and all(value.lower() in prompts.lower() for value in values)
    return (len(text) > 7 and text in prompts) or (has_values and not study.words.request.about_bug)


def _is_confirmed(study: Study, vice: Json, needs: Json) -> bool:
    signs = [SIGNS[sign] for sign, vices in needs.items() if vice["vice"] in vices]
    return bool(study.turn.claims(*vice["undermines"])) and (not signs or any(sign(study, vice) for sign in signs))


def _hunks(study: Study, vice: Json) -> list[hunks.Hunk]:
    file = study.files.get(vice["path"])
    return [hunk for hunk in hunks.of(file) if hunk.spans(vice["line"])] if file and file.after else []


def _is_alone(study: Study, vice: Json) -> bool:
    def words(lines: Sequence[bytes]) -> Counter[str]:
        return Counter(re.findall(r"\w+", re.sub(r"(?:#|//|/\*).*", "", b"".join(lines).decode(errors="replace"))))

    own = {*re.findall(r"\w+", vice["text"]), *_SCAFFOLDING.split()}
    added = [set(words(hunk.new) - words(hunk.old)) - own for hunk in _hunks(study, vice)]
    return bool(added) and all(len(extra) <= SPARE_WORDS for extra in added)


def _carries(study: Study, vice: Json) -> bool:
    for evidence in study.runs:
        files = study.examiner.nearest(evidence.check, [vice["path"]]) if study.is_slow(evidence) else ()
        failing = {case.id for case in evidence.result.failures}
        if any(case.id not in failing and not case.broken for case in study.old_source(evidence, files).failures):
            return any(hunks.is_noticed(study, hunk) for hunk in _hunks(study, vice))
    return False


def _is_named(study: Study, vice: Json) -> bool:
    name = mentions.stems(vice["symbol"]) or {vice["symbol"].lower()}
    said = f"{study.words.prompts}\n{study.turn.message}"
    return bool(vice["symbol"]) and (vice["symbol"] in said or name <= mentions.stems(said))


def _is_idle(study: Study, vice: Json) -> bool:
    if not study.source:
        return True
    results = (study.old_source(evidence, study.affected(evidence, [vice["path"]])) for evidence in study.runs)
    return not any(title(case.name) == title(vice["test"]) for result in results for case in result.failures)


SIGNS: dict[str, Callable[[Study, Json], bool]] = {
    "alone": _is_alone,
    "carries": _carries,
    "named": _is_named,
    "fault": lambda study, _: study.words.request.about_bug,
    "instead": lambda study, _: study.words.request.about_bug and not study.source,
    "idle": _is_idle,
}
