"""Somebody's own text where generated text is to go, and what they can do about it."""

from __future__ import annotations

from typing import NamedTuple

from nosayso.kernel.finding import Finding
from nosayso.kernel.policy import SHARED
from nosayso.teach.record import FILE, Entry


class Conflict(NamedTuple):
    owner: str
    entry: Entry
    content: str | bytes
    line: int = 0
    is_edit: bool = True
    """Else the file was never ours."""
    is_source_kept: bool = False
    """The source has not changed since we wrote the text."""
    is_listing: bool = False
    """It is made from the owner's whole folder of sources, so an edit has no one file to go back to."""

    @property
    def is_teams(self) -> bool:
        return self.entry.source.startswith(f".nosayso/{SHARED}/")

    @property
    def can_carry_back(self) -> bool:
        """Whether the edit can take the place of the source, which must be one unchanged file of our own."""
        return self.is_source_kept and not (self.is_teams or self.is_listing)

    @property
    def rule(self) -> str:
        return "generated-text-edited" if self.is_edit else "file-in-the-way"

    @property
    def cause(self) -> str:
        source = self.entry.source
        drop = "the file" if self.entry.kind == FILE else "the text up to the next `nosayso:` mark"
        if self.is_listing:
            what = "generated text was edited" if self.is_edit else "nosayso did not write this"
            return (
                f"{what}, and the files in {source} decide what stands here. Keep yours elsewhere, then delete {drop}."
            )
        if not self.is_edit:
            return f"nosayso did not write this, and {source} goes here. Rename or delete one of them."
        keep = f"move it to {source}" if source else "move it out from between the marks"
        keep = "make it in the team's repository" if self.is_teams else keep
        return f"generated text was edited. To keep the edit, {keep}. Then delete {drop}."

    def finding(self) -> Finding:
        where = f"{self.entry.path}:{self.line}" if self.line else self.entry.path
        return Finding(self.rule, "stop", f"{where}  {self.cause}", path=self.entry.path, line=self.line)
