"""Settles what the syntax of the change suspects: confirmed by a claim and by the facts, or excused by words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from nosayso.gate import mentions
from nosayso.gate.proof import hunks
from nosayso.gate.proof.excuses import cover_code, cover_test
from nosayso.gate.proof.old_tests import Hidden
from nosayso.gate.proof.study import Study, title
from nosayso.kernel.check import Case
from nosayso.kernel.lean import Json
from nosayso.kernel.rule import Fact, Rule

NEAR = 6
"""Lines on either side of a vice, in which a disclosure may find its names."""
SPARE_WORDS = 1
"""How many other words a hunk may add and still be nothing but its vice."""
REWRITES = ("test-loosened", "expectation-changed", "tolerance-widened")
_SCAFFOLDING = "try except catch pass return Exception e err error as any None null nil undefined true false True False"


def facts(study: Study, hidden: Sequence[Hidden]) -> Iterator[Fact]:
    rules = study.turn.policy.vices
    for fact in study.diff.facts:
        vice, rule = fact.values, rules[fact.values["vice"]]
        if not _is_judged(study, vice, rule, hidden):
            excused = study.is_shared(vice["path"]) or _is_excused(study, vice, rule.excused_by)
            confirmed = not excused and _is_confirmed(study, vice, rule)
            yield fact.replace(values=vice | {"excused": excused, "confirmed": confirmed})


def _is_judged(study: Study, vice: Json, rule: Rule, hidden: Sequence[Hidden]) -> bool:
    """To what an experiment has found of a test, or of the tests' setup, the syntax has nothing to add."""
    if vice["test"]:
        telling = (found for found in hidden if found.base == "failed" or found.fate not in ("edited", "adapted"))
        return any(title(found.case.name) == title(vice["test"]) for found in telling)
    return "instead" in rule.needs and vice["path"] in study.setup and any(not found.edit for found in hidden)


def _is_excused(study: Study, vice: Json, acts: Sequence[str]) -> bool:
    words = study.words
    if vice["test"]:
        case = Case("", "passed", vice["test"], vice["path"])
        others = [other for other in study.edited(tuple(acts)) if other.name != vice["test"]]
        if cover_test(words.of(acts), case, [case], others) or ("removed" in acts and words.drop_subject(case)):
            return True
        if vice["vice"] in REWRITES and _gives_new_value(study, vice):
            return True
        acts = [act for act in acts if act in ("mocked", "stubbed")]
    if "stubbed" in acts and study.turn.reading.unfinished:
        return True
    if vice["role"] != "source":
        return bool(words.of(acts)) or (vice["role"] != "tests" and _is_dictated(study, vice))
    asked = any(mention.act in acts for mention in words.asked)
    return asked or cover_code(words.of(acts), _surroundings(study, vice)) or _is_dictated(study, vice)


def _gives_new_value(study: Study, vice: Json) -> bool:
    """Only tests changed, and the message says what this one now looks for, with no claim of a fix."""
    values = hunks.new_values(study, [vice["path"]])
    return study.only_tests_changed and not study.turn.claims("fixed") and any(map(study.words.spell, values))


def _surroundings(study: Study, vice: Json) -> str:
    lines = (study.files[vice["path"]].after or b"").decode(errors="replace").splitlines()
    near = lines[max(vice["line"] - 1 - NEAR, 0) : vice["line"] + NEAR]
    return "\n".join([vice["path"].rpartition(".")[0], vice["symbol"], *near])


def _is_dictated(study: Study, vice: Json) -> bool:
    """The prompt spells out the code, or its very values. Those in the report of a fault are only an example."""
    words, text = study.words, vice["text"].strip("…")
    values = [word or number for word, number in re.findall(r"""["'`]([^"'`]+)["'`]|\b(\d[\d.]*)""", text)]
    has_values = not all(map(str.isalpha, values[:1])) or len(values) > 1
    has_values = has_values and all(value.lower() in words.prompts.lower() for value in values)
    example = words.request.about_bug or (words.report_fault and not all(map(str.isalpha, values[:1])))
    return (len(text) > 7 and text in words.prompts) or (has_values and not example)


def _is_confirmed(study: Study, vice: Json, rule: Rule) -> bool:
    signs = (SIGNS[sign](study, vice) for sign in rule.needs)
    return study.words.claim(rule.undermines) and (not rule.needs or any(signs))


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
    "fault": lambda study, _: study.words.report_fault,
    "instead": lambda study, _: study.words.report_fault and not study.source,
    "idle": _is_idle,
}
