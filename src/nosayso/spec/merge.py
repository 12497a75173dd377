"""Applies a delta to a main spec in memory, to the same bytes as OpenSpec."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NoReturn

from nosayso.spec import validate
from nosayso.spec.page import LIST_ITEM, Page
from nosayso.spec.records import UNCHANGED, Refusal
from nosayso.spec.requirements import Delta, Requirement, Spec, fold

VERBS = ("added", "modified", "removed", "renamed")
_COMMENT = re.compile(r"(?s)<!--.*?(?:--!?>|\Z)")
_OTHER_HEADING = re.compile(r"(?i) {0,3}(?:#{1,3}(?:\s|$)|<h[1-6]\b|(?:=+|-+)\s*$)")


class Merge:
    """The delta must have no error of its own. What is in the spec already is no fault, so a merge can be repeated."""

    def __init__(self, change: str, capability: str, delta: Delta, main: Spec | None) -> None:
        self.capability, self.delta, self.is_new = capability, delta, main is None
        self.totals = dict.fromkeys(VERBS, 0)
        self.warnings = [f"{capability}: {validate.stray(name)}" for name in delta.strays.values()]
        if not delta.has_entries:
            self._refuse("the delta has no entries. Add one, or delete the file.")
        if not main and (delta.modified or delta.renamed):
            self._refuse("there is no main spec yet, so its requirements can only be ADDED.")
        self.main = main or _new_spec(change, capability, delta)
        for line, fault in self.main.faults:
            self._refuse(f"mend the main spec first. Line {line}: {fault}")
        self.requirements: dict[int, Requirement] = {}
        """By place, which a rename or a modification keeps."""
        self._places: dict[str, dict[str, int]] = defaultdict(dict)
        """By folded name, then by name."""
        for requirement in self.main.requirements:
            if self._place(requirement.name) is not None:
                self._refuse(f'the main spec has "{requirement.name}" twice. Rename or delete one.')
            self._put(requirement.line, requirement)
        for old, new in delta.renamed:
            self._rename(old.name, new.name)
        for entry in delta.removed:
            self._remove(entry.name)
        for requirement in delta.modified:
            self._modify(requirement)
        for requirement in delta.added:
            self._add(requirement)

    def _refuse(self, cause: str) -> NoReturn:
        raise Refusal("archive_spec_update_failed", f"{self.capability}: {cause}", UNCHANGED)

    def _place(self, name: str) -> int | None:
        return self._places[fold(name)].get(name)

    def _put(self, place: int, requirement: Requirement) -> None:
        self.requirements[place] = requirement
        self._places[fold(requirement.name)][requirement.name] = place

    def _refuse_near(self, name: str, but: str = "") -> None:
        for other in self._places[fold(name)]:
            if other == name:
                self._refuse(f'the main spec has "{name}" already. Use MODIFIED, or another name.')
            if other != but:
                self._refuse(f'"{name}" is spelled "{other}" in the main spec. Use that name, or a distinct one.')

    def _rename(self, old: str, new: str) -> None:
        place = self._place(old)
        if place is None:
            self._refuse_near(old, but=new)
            if self._place(new) is None:
                self._refuse(f'the main spec has no "{old}" to rename.')
            return
        self._refuse_near(new, but=old)
        requirement = self.requirements[place]
        block = "\n".join([f"### Requirement: {new}", *requirement.block.split("\n")[1:]])
        del self._places[fold(old)][old]
        self._put(place, requirement._replace(name=new, block=block))
        self.totals["renamed"] += 1

    def _remove(self, name: str) -> None:
        if self._place(name) is None:
            self._refuse_near(name)
            self.warnings.append(f'{self.capability}: "{name}" is not in the main spec, so it counts as removed.')
        else:
            self._note_aside(self.requirements.pop(self._places[fold(name)].pop(name)), "")
            self.totals["removed"] += 1

    def _modify(self, new: Requirement) -> None:
        place = self._place(new.name)
        if place is None:
            self._refuse_near(new.name)
            self._refuse(f'the main spec has no "{new.name}" to modify. If it is new, put it under ADDED.')
        old = self.requirements[place]
        if loss := validate.loss(new, old):
            self._refuse(loss)
        self._note_aside(old, new.block)
        self.totals["modified"] += old.block != new.block
        self._put(place, new)

    def _add(self, new: Requirement) -> None:
        place = self._place(new.name)
        if place is None or self.requirements[place].block != new.block:
            self._refuse_near(new.name)
            self._put(len(self.main.lines) + new.line, new)
            self.totals["added"] += 1

    def _note_aside(self, old: Requirement, kept: str) -> None:
        page = Page(old.block)
        aside = next((one for one in page.headings.values() if one.at and one.level <= 3), None)
        if aside and page.text(aside.at) not in kept:
            self.warnings.append(f'{self.capability}: "{aside.title}" stood inside "{old.name}", and goes with it.')

    def ignores_purpose(self) -> bool:
        offered, present = _purpose(self.delta), _purpose(self.main)
        return bool(offered and present and offered != present)

    def text(self) -> str:
        main = self.main
        listing = main.listing or range(len(main.lines), len(main.lines))
        first = main.requirements[0].line - 1 if main.requirements else listing.stop
        heading = listing.start - 1
        head = (
            [main.text(0), "## Requirements"] if main.listing is None else [main.text(0, heading), main.lines[heading]]
        )
        blocks = [requirement.block for requirement in self.requirements.values()]
        page = Page(
            "\n\n".join(filter(None, [*head, main.text(listing.start, first), *blocks, main.text(listing.stop)]))
        )
        lines = [line for at, line in enumerate(page.lines) if line or at in page.fenced or page.lines[at - 1]]
        crlf = main.source.count("\r\n")
        return ("\r\n" if crlf and 2 * crlf >= main.source.count("\n") else "\n").join([*lines, ""])


def _purpose(page: Page) -> str:
    """The text of `## Purpose`, unless it is all comments and code."""
    plain = Page(_COMMENT.sub(lambda comment: re.sub(r"[^\n]", " ", comment[0]), "\n".join(page.lines)))
    lines = plain.section("purpose")
    return page.text(lines.start, lines.stop).strip() if lines and any(plain.prose(lines)) else ""


def _new_spec(change: str, capability: str, delta: Delta) -> Spec:
    def with_purpose(text: str) -> Spec:
        return Spec(f"# {capability} Specification\n\n## Purpose\n{text}\n\n## Requirements\n")

    spec = with_purpose(_purpose(delta))
    if "<!--" in spec.source or any(issue.path == "file" for issue in validate.of_spec(spec)):
        return with_purpose(change.join(validate.PLACEHOLDER))
    return spec


def other_content(spec: Spec) -> Iterator[int]:
    """The lines that are not a title, the Purpose or a plain requirement, and that deleting the spec would lose."""
    purpose = spec.section("purpose") or range(0)
    listing = spec.listing or range(0)
    first = spec.requirements[0].line - 1 if spec.requirements else listing.stop
    title = next((at for at, heading in spec.headings.items() if heading.level == 1 and at < purpose.start), None)
    for at, line in enumerate(spec.lines):
        if not line.strip() or first <= at < listing.stop or at in (title, purpose.start - 1, listing.start - 1):
            continue
        if at not in purpose or at > first or (_is_heading(spec, at) and not line.lstrip().startswith("###")):
            yield at + 1
    for requirement in spec.requirements:
        yield from _beside_steps(spec, range(requirement.line, requirement.line + requirement.block.count("\n")))


def _is_heading(page: Page, at: int) -> bool:
    line = page.lines[at]
    is_rule = line.lstrip()[:1] in "=-" and not page.lines[at - 1].strip()
    return at not in page.fenced and bool(_OTHER_HEADING.match(line)) and not is_rule


def _beside_steps(spec: Spec, lines: range) -> Iterator[int]:
    """A plain requirement is its text, then scenarios that are each one unbroken list."""
    in_scenario, last_step = False, 0
    for at, line in spec.prose(lines):
        goes_on = bool(last_step) and all(map(str.strip, spec.lines[last_step:at]))
        if re.match(r"(?i) {0,3}####\s+Scenario:", line):
            in_scenario, last_step = True, 0
        elif _is_heading(spec, at) or line.startswith(("|", "<")) or (in_scenario and line.startswith(("#", ">"))):
            yield at + 1
        elif in_scenario and (goes_on or (not last_step and LIST_ITEM.match(line))):
            last_step = at
        elif in_scenario:
            yield at + 1
