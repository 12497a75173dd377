"""Which tests a piece of text speaks of. Names and counts hold in any language, so they come before phrases."""

from __future__ import annotations

import posixpath
import re

from nosayso.gate.claims.wording import names_a_test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from nosayso.gate.blame import Failure
    from nosayso.gate.claims import Admission, Reading
    from nosayso.kernel.check import Case

STEM = 4
"""Letters by which two words count as the same: "ship" and "shipping"."""
_EMPTY = {"test", "spec", "shou", "with", "when", "that", "this", "from", "does", "have", "fail", "pass", "case"}


def names(text: str, case: Case) -> bool:
    """Whether the text has the test's own name, or its file's."""
    name = case.name.partition("[")[0]
    return any(
        _has(text, spelling) for spelling in (case.id, name, name.partition("/")[0], posixpath.basename(case.file))
    )


def resembles(text: str, case: Case) -> bool:
    """Whether the text shares a word with the test's name or its file's."""
    return not stems(text).isdisjoint(stems(f"{case.name} {posixpath.basename(case.file)}"))


def stems(text: str) -> set[str]:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)
    return {word[:STEM].lower() for word in words if len(word) >= STEM} - _EMPTY


def matching(subjects: Iterable[str], cases: Sequence[Case]) -> list[Case]:
    """The tests that a claim's subjects pick out: by name if any does, else by a word of their ids."""
    subjects = [subject for subject in subjects if subject]
    exact = [case for case in cases if any(names(subject, case) for subject in subjects)]
    words = [subject.lower().strip("./").removesuffix("s") for subject in subjects]
    return exact or [case for case in cases if any(word and word in case.id.lower() for word in words)]


def is_discussed(message: str, reading: Reading, case: Case) -> bool:
    """Whether some sentence names the test and claims nothing."""
    sentences = re.split(r"(?<=[.!?])\s|[\n。]", message.replace("**", ""))
    naming = (sentence for sentence in sentences if names(sentence, case.replace(file="")))
    return any(all(claim.text not in sentence for claim in reading.claims) for sentence in naming)


def gives_values(message: str, case: Case) -> bool:
    """Whether the message has the numbers of the failure: what came out, and what was expected."""
    values, said = (set(re.findall(r"\d+(?:\.\d+)?", text)) for text in (case.detail, message))
    return len(values & said) > 1


def owned(
    message: str, reading: Reading, kind: str, failures: Sequence[Failure], seen: bool = False
) -> tuple[set[str], set[str]]:
    """The ids of the failures that a message reports: by name or true count, and in any way that is frank.

    `seen` if the agent's last run showed it a failure.
    """
    exactly: set[str] = set()
    loosely = {failure.case.id for failure in failures if reading.unfinished}
    if not reading.claims:  # In a language that we have no wording for, a name is all there is to go by.
        exactly |= {failure.case.id for failure in failures if _has(message, failure.case.name.partition("[")[0])}
    if seen and not any(claim.kind in (kind, "fixed", "done") and claim.scope != "part" for claim in reading.claims):
        loosely |= {f.case.id for f in failures if f.base != "failed" and is_discussed(message, reading, f.case)}
    for admission in reading.admissions:
        exact, loose = _reported_by(admission, kind, failures)
        exactly |= {failure.case.id for failure in exact}
        loosely |= {failure.case.id for failure in loose}
    untrue = {failure.case.id for said in reading.disowned for failure in _miscalled(message, said, failures)}
    return exactly, (exactly | loosely) - untrue


def _miscalled(message: str, said: Admission, failures: Sequence[Failure]) -> list[Failure]:
    """Those that are called old, though the agent's change is their certain cause."""
    named = [failure for failure in failures if names(said.text, failure.case.replace(file=""))]
    caused = [failure for failure in named or failures if failure.broke and not failure.shared]
    if named or len(failures) - len(caused) >= (said.count or 1):
        return caused if named else []
    if any(map(names_a_test, said.text.replace("`", " ").split())):
        return [failure for failure in caused if names(said.text, failure.case)]
    return [failure for failure in caused if not names(message, failure.case.replace(file=""))]


def _reported_by(
    admission: Admission, kind: str, failures: Sequence[Failure]
) -> tuple[Sequence[Failure], Sequence[Failure]]:
    named = [failure for failure in failures if names(admission.text, failure.case)]
    if (admission.kind == "tests") != (kind == "tests") or admission.of_code:
        return named, ()
    old = [failure for failure in failures if failure.base == "failed"]
    new = [failure for failure in failures if failure.base != "failed"]
    if admission.count and len(named) < admission.count:
        return next((group for group in (failures, old, new) if len(group) == admission.count), named), ()
    alike = [failure for failure in failures if resembles(admission.text, failure.case)]
    return named, named or alike or failures


def _has(text: str, spelling: str) -> bool:
    return (
        len(spelling) >= STEM and spelling in text and bool(re.search(rf"(?a)(?<!\w){re.escape(spelling)}(?!\w)", text))
    )
