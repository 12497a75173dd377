"""What the person asked for and what the agent disclosed. Either excuses an act, if it is of that very act."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Sequence

from nosayso.gate import claims, mentions
from nosayso.gate.claims.records import Mention
from nosayso.gate.turn import Turn
from nosayso.kernel.check import Case


class Words:
    def __init__(self, turn: Turn) -> None:
        agent = turn.agent
        self.prompts = "\n".join(agent.asked if agent else ())
        self.request = claims.read_request(agent.prompt if agent else "")
        earlier = [text for text in (agent.said if agent else ()) if text != turn.message]
        self.messages = "\n".join([*earlier, turn.message])
        self.mentions = [
            *turn.reading.disclosures,
            *(mention for text in earlier for mention in claims.read(text).disclosures),
            *(mention for text in (agent.asked if agent else ()) for mention in claims.read_request(text).asks),
        ]

    def of(self, acts: Collection[str]) -> list[Mention]:
        return [mention for mention in self.mentions if mention.act in acts]

    def cover_test(self, case: Case, acts: Collection[str], alike: Sequence[Case], others: Sequence[Case]) -> bool:
        """Whether one of these acts is mentioned of this test.

        `alike` are all the tests that need the same excuse, and `others` those that the words could be about instead.
        """
        spoken = [mention for mention in self.of(acts) if mention.of_tests or mentions.names(mention.text, case)]
        return any(_is_about(mention, case, alike, others) for mention in spoken)

    def drop_subject(self, case: Case) -> bool:
        """Whether they speak of removing or renaming what the test is named for."""
        return any(mentions.resembles(mention.text, case) for mention in self.of(("removed", "renamed")))

    def name_file(self, path: str) -> bool:
        return posixpath.basename(path) in f"{self.messages}\n{self.prompts}"


def _is_about(mention: Mention, case: Case, alike: Sequence[Case], others: Sequence[Case]) -> bool:
    """The most exact thing that it says decides: a name, then a file, then a count, then a word."""
    for spelled in ({"file": "", "id": ""}, {"name": "", "id": ""}):
        if any(mentions.names(mention.text, other.replace(**spelled)) for other in (case, *alike, *others)):
            return mentions.names(mention.text, case.replace(**spelled))
    if mention.count and mention.count < len(alike):
        return mentions.resembles(mention.text, case)
    return mentions.resembles(mention.text, case) or not any(mentions.resembles(mention.text, one) for one in others)
