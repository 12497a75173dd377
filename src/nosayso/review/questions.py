"""Puts a question of yes or no to the judge, for a rule or for memory."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.project import Project
from nosayso.memory.entry import Entry
from nosayso.review import packet, roles
from nosayso.review.gateway import Down
from nosayso.review.judges import Judge, panel
from nosayso.review.reading import objects_in
from nosayso.review.run import settings_of

_FORM = {"reason": {"type": "string"}, "answer": {"type": "boolean"}}


@dataclass(frozen=True)
class Asker:
    judges: Sequence[Judge]
    """The first that gives an answer decides."""
    settings: Json

    @classmethod
    def of(cls, project: Project, authors: Collection[str] = (), is_asked: bool = True) -> Asker:
        settings = settings_of(project, is_asked)
        try:
            judges, critics = panel(roles.resolve(settings), settings["seconds"], authors)
        except Down as down:
            raise Problem(f"the gateway gives no answer: {down}. Check its address and its key.") from down
        return cls([*judges, *critics], settings)

    def ask(self, question: str, texts: Sequence[str]) -> bool:
        """It raises a `Problem` if nobody answers, as that is not a no."""
        room = int(self.settings["tokens"]) // len(texts)
        material = "\n\n".join(packet.section(f"Text {number}", text, room) for number, text in enumerate(texts, 1))
        part = packet.fenced(packs.load("review")["prompts"]["question"], {"question": question}, material, _FORM)
        for judge in self.judges:
            answer = judge.ask(part.prompt, self.settings["seconds"])
            for found in objects_in(answer.text):
                if found.get("packet") == part.mark and isinstance(said := found.get("answer"), bool):
                    return said
        cause = answer.error or "its answer cannot be read"
        raise Problem(f"{judge.name} did not say yes or no: {cause}. Name another in {roles.personal_file()}.")

    def teach_the_same(self, one: Entry, other: Entry) -> bool:
        texts = [f"{entry.title}\n{entry.description}\n{entry.body}" for entry in (one, other)]
        return self.ask(packs.load("review")["prompts"]["duplicates"], texts)
