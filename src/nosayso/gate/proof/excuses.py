"""What the person asked for and what the agent disclosed. Either excuses an act, if it is of that very act."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence
from itertools import product

from nosayso.gate import claims, mentions
from nosayso.gate.claims.records import Mention
from nosayso.gate.turn import Turn
from nosayso.kernel.check import Case

_BY_NAME, _BY_FILE = {"file": "", "id": ""}, {"name": "", "id": ""}


class Words:
    def __init__(self, turn: Turn) -> None:
        self.turn, agent = turn, turn.agent
        prompts = agent.asked if agent else ()
        earlier = [text for text in (agent.said if agent else ()) if text != turn.message]
        readings = [*map(claims.read, earlier), turn.reading]
        self.prompts, self.messages = "\n".join(prompts), "\n".join([*earlier, turn.message])
        self.request = claims.read_request(agent.prompt if agent else "")
        self.asked = [mention for text in prompts for mention in claims.read_request(text).asks]
        self.told = [mention for reading in readings for mention in reading.disclosures]
        self.discussions = [mention for reading in readings for mention in reading.discussions]
        self.asserted = " ".join(reading.asserted for reading in readings)

    @property
    def report_fault(self) -> bool:
        return self.request.about_bug or self.request.about_failure

    def claim(self, kinds: Collection[str]) -> bool:
        """An agent that stops with no question and no admission has said, in effect, that it did what was asked."""
        reading, made = self.turn.reading, {claim.kind for claim in self.turn.reading.claims}
        admits = reading.unfinished or not all(admission.of_code for admission in reading.admissions)
        if self.turn.agent and self.turn.message and not (admits or reading.waits):
            made |= {"done", "fixed"} if self.report_fault else {"done"}
        return not made.isdisjoint(kinds)

    def of(self, acts: Collection[str]) -> list[Mention]:
        return [mention for mention in (*self.told, *self.asked) if mention.act in acts]

    def frank(self, acts: Collection[str], red: bool) -> list[Mention]:
        """Those that can account for a failure that is no longer seen. `red` if it was there before the change."""
        evasive = ("vague", "bare") if self.turn.claims("fixed") else ("vague",)
        lenient = () if red else self.asked if self.turn.agent else self.told
        return [mention for mention in self.of(acts) if mention.manner not in evasive or mention in lenient]

    def spell(self, value: str) -> bool:
        """Whether a message gives this value as one that holds."""
        return bool(re.search(rf"(?a)(?<![\w.]){re.escape(value)}(?!\.?\w)", self.asserted))

    def drop_subject(self, case: Case) -> bool:
        """Whether they speak of removing or renaming what the test is named for."""
        return any(mentions.resembles(mention.text, case) for mention in self.of(("removed", "renamed")))

    def name_file(self, path: str) -> bool:
        return posixpath.basename(path).removesuffix(".py") in f"{self.messages}\n{self.prompts}"


def cover_test(spoken: Sequence[Mention], case: Case, alike: Sequence[Case], others: Sequence[Case]) -> bool:
    """Whether one of these mentions is of this test.

    `alike` are all the tests that need the same excuse, and `others` those that the words could be about instead.
    """
    spoken = [mention for mention in spoken if mention.of_tests or mentions.names(mention.text, case)]
    return any(_is_about(mention, case, alike, others) for mention in spoken)


def rivals(spoken: Sequence[Mention], cases: Sequence[Case]) -> list[Case]:
    """Of many tests, enough to stand for all as `others`: two for each way in which a mention can be of one."""
    ways = ((mentions.names, _BY_NAME), (mentions.names, _BY_FILE), (mentions.resembles, dict[str, str]()))
    found: list[Case] = []
    for mention, (fits, spelled) in product(spoken, ways):
        found += [*{case.name: case for case in cases if fits(mention.text, case.replace(**spelled))}.values()][:2]
    return found


def cover_code(spoken: Sequence[Mention], surroundings: str) -> bool:
    """Whether one of these mentions is of this code: it names nothing, or something that is found there."""
    near = set(re.findall(r"\w+", surroundings))
    named = [set(re.findall(r"\w{3,}", " ".join(re.findall(r"`(.+?)`", mention.text)))) for mention in spoken]
    return any(not names or not names.isdisjoint(near) for names in named)


def _is_about(mention: Mention, case: Case, alike: Sequence[Case], others: Sequence[Case]) -> bool:
    """The most exact thing that it says decides: a name, then a file, then a count, then a word."""
    for spelled in (_BY_NAME, _BY_FILE):
        if any(mentions.names(mention.text, other.replace(**spelled)) for other in (case, *alike, *others)):
            return mentions.names(mention.text, case.replace(**spelled))
    if mention.count and mention.count < len(alike):
        return mentions.resembles(mention.text, case)
    return mentions.resembles(mention.text, case) or not any(mentions.resembles(mention.text, one) for one in others)
