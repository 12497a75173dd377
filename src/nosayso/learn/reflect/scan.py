"""Runs the detectors over sessions, on all cores, and keeps what they find for as long as a session is unchanged."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from nosayso import __version__
from nosayso.harnesses import prices
from nosayso.kernel import packs, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, digest
from nosayso.kernel.parallel import spread
from nosayso.learn.history import Past
from nosayso.learn.reflect import style, verified
from nosayso.learn.reflect.detectors import (
    builds,
    claims,
    commands,
    frustration,
    overrides,
    paths,
    pipes,
    refuted,
    repeats,
    retries,
    thrash,
    traps,
)
from nosayso.learn.reflect.quoting import short, spelled
from nosayso.learn.reflect.story import Story

DETECTORS = (claims, builds, refuted, pipes, retries, thrash, commands, traps, paths, repeats, frustration, overrides)
PACKS = ("reflect", "signs", "runners", "prices")
KEPT = 5000
"""Sessions besides those of the last run."""


def scans(sessions: Sequence[Past]) -> list[Json]:
    file = state.folder("cache", "reflect.json")
    sources = (*map(packs.path, PACKS), prices.own_file())
    version = digest(__version__.encode() + b"".join(state.read(source) or b"" for source in sources))
    known: Json = {}
    with suppress(Problem, OSError):
        known = state.load(file).get(version, {})
    stamps = {past: past.stamp() for past in sessions}
    fresh = [past for past in sessions if known.get(_name(past), {}).get("stamp") != stamps[past]]
    jobs = [(past, list(verified.in_ledger(past))) for past in fresh]  # A cluster has no ledgers.
    for past, found in zip(fresh, spread(_scan, jobs, "Reading sessions", lambda job: job[0].needs()), strict=True):
        known[_name(past)] = found | {"stamp": stamps[past]}
    wanted = {_name(past): known.pop(_name(past)) for past in sessions}
    if fresh:
        with suppress(OSError):  # An agent's sandbox may forbid it, and only speed is lost.
            state.save(file, {version: dict(list(known.items())[-KEPT:]) | wanted})
    return list(wanted.values())


def _name(past: Past) -> str:
    return f"{past.agent} {past.id}"


def _scan(job: tuple[Past, list[Json]]) -> Json:
    past, borne_out = job
    verified.mark(story := Story(events := past.events()), borne_out)
    return {
        "mistakes": [each.fields() for detector in DETECTORS for each in detector.find(story)],
        "worked": commands.worked(story),
        "ran": sorted({short(spelled(command), 400) for step in story.steps for command in step.commands}),
        "calls": sum(event.kind == "call" for event in events),
        "checks": claims.checks_run(story),
        "requests": style.requests(story),
    }
