"""Visual proof: screenshots of a changed user interface, taken by us on the tree that is being judged."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence

from nosayso.gate.evidence import Examiner
from nosayso.gate.report import Screenshot, unchecked
from nosayso.gate.turn import Turn
from nosayso.gate.visual.shooting import View, shoot
from nosayso.kernel import prune, state
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.globs import in_globs
from nosayso.kernel.lean import digest, to_json
from nosayso.kernel.project import CONFIG
from nosayso.kernel.rule import Fact

UNCONFIGURED = f'add [visual] to {CONFIG}, with serve = "COMMAND {{port}}" or pages = ["index.html"]'


def look(examiner: Examiner, paths: Sequence[str]) -> tuple[list[Screenshot], list[Fact]]:
    """The pictures that these changed paths call for, and what is wrong or missing."""
    turn = examiner.turn
    if not (changed := _of_interface(turn, paths)):
        return [], []
    if not turn.policy.camera:
        return [], [_unchecked(UNCONFIGURED)]
    album = Album(turn)
    if kept := album.kept():
        return kept, []
    try:
        views = _take(examiner, turn.policy.camera)
    except Problem as problem:
        return [], [_unchecked(str(problem))]
    shots = [album.add(view) for view in views if view.picture]
    shared = set(changed).issubset(turn.shared)
    facts = [_fact(view, shots, shared, turn.reading.unfinished) for view in views if view.fault]
    if not facts:
        album.close(shots)
    return shots, facts


def _of_interface(turn: Turn, paths: Sequence[str]) -> list[str]:
    inside = (path for path in paths if not turn.local(path).startswith("../"))
    return [path for path in inside if in_globs(turn.local(path), turn.policy.interface)]


def _take(examiner: Examiner, camera: Check) -> list[View]:
    turn, workspace = examiner.turn, examiner.turn.workspace
    if reason := turn.refusal(camera) or examiner.obstacle():
        raise Problem(reason)
    views = shoot(camera, turn.policy.screens, examiner.root, examiner.left, examiner.sandbox())
    since = workspace.changes(turn.tree, workspace.capture(turn.tree, keep=False))
    if edited := _of_interface(turn, [change.path for change in since if change.before]):
        raise Problem(f"{turn.local(edited[0])} changed while they were being taken")
    return views


def _unchecked(reason: str) -> Fact:
    return unchecked("screenshots", one_line(reason))


def _fact(view: View, shots: Sequence[Screenshot], shared: bool, excused: bool) -> Fact:
    if view.refused:
        return _unchecked(f"{view.page} {view.fault} without {view.refused}, which the browser may not reach")
    details = [*map(one_line, view.details), *(f"See {shot.file}" for shot in shots if shot.page == view.page)]
    values = {"page": view.page, "fault": view.fault, "shared": shared, "excused": excused}
    return Fact("page", values, tuple(details), (f"page {view.page} {view.fault}",))


class Album:
    """The pictures of one tree. They serve again only if every page was sound and no file has been altered."""

    def __init__(self, turn: Turn) -> None:
        self.project = turn.workspace.project
        self.name = digest(to_json([turn.tree.fingerprint, turn.policy.screens]))[:12]
        self.index = self.project.state("screenshots", f"{self.name}.json")

    def kept(self) -> list[Screenshot]:
        shots = [Screenshot(**fields) for fields in state.load(self.index).get("shots", ())]
        if not shots or any(hashlib.sha256(state.read(s.file) or b"").hexdigest() != s.sha256 for s in shots):
            return []
        for file in (self.index, *(shot.file for shot in shots)):
            os.utime(file)  # Pruning spares what is fresh.
        return shots

    def add(self, view: View) -> Screenshot:
        """A picture is named by its content, so a later one never replaces what a ledger points at."""
        sha256 = hashlib.sha256(view.picture).hexdigest()
        state.write(file := self.project.state("screenshots", f"{sha256[:12]}.png"), view.picture)
        prune.note_growth(self.project, len(view.picture))
        return Screenshot(view.page, os.path.abspath(file), sha256)

    def close(self, shots: Sequence[Screenshot]) -> None:
        state.save(self.index, {"shots": shots})
