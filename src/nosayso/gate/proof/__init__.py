"""Was the green earned? The change is read as syntax, and the suspicions that it raises are put to experiments.

study      the change, split into its tests and its source
old_tests  the base's tests on the new source: what did the edits to tests hide?
tampering  which of those failures went with their subject, and which were spoken of
new_tests  the new tests on the base's source: do they show anything?
hunks      one piece of the source put back at a time: does any test notice?
suspicions what the syntax shows, confirmed by those experiments or by a claim
excuses    what the prompt asked for and the message disclosed
"""

from __future__ import annotations

from collections.abc import Sequence

from nosayso.gate.blame import Blame
from nosayso.gate.evidence import Examiner
from nosayso.gate.proof import hunks, new_tests, old_tests, suspicions, tampering
from nosayso.gate.proof.study import Study
from nosayso.kernel.lean import Record
from nosayso.kernel.rule import Fact

STUBS = ("stub", "placeholder", "hollow-function")


class Proof(Record):
    facts: Sequence[Fact]
    remarks: dict[str, str]
    """By check, what the receipt says of its new tests."""
    only_tests: bool
    """The source is as it was, but for stubs."""


def prove(examiner: Examiner, blames: Sequence[Blame], changed: Sequence[str]) -> Proof:
    study = Study(examiner, changed, blames)
    hidden = [found for evidence in study.runs for found in old_tests.hidden_failures(study, evidence)]
    offered = {evidence.check.name: new_tests.try_on_old_source(study, evidence) for evidence in study.runs}
    facts = [
        *tampering.facts(study, hidden),
        *new_tests.facts(study, offered.values()),
        *suspicions.facts(study, hidden),
    ]
    if examiner.turn.policy.deep:
        facts += hunks.facts(study)
    stubbed = {fact.values["path"] for fact in study.diff.facts if fact.values["vice"] in STUBS}
    remarks = {name: tried.remark for name, tried in offered.items()}
    return Proof([*facts, *study.not_run], remarks, study.only_tests_changed or study.source <= stubbed)
