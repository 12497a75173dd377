"""Which test files lie nearest to a change, going by paths alone. `graph.nearest_tests` goes by imports first."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from nosayso.kernel import packs
from nosayso.kernel.lean import Json


@cache
def _conventions() -> Json:
    tests = packs.load("projects")["tests"]
    return {
        "named": re.compile("|".join(tests["names"])).fullmatch,
        "placed": re.compile(tests["by_folder"]).search,
        "support": re.compile(tests["support"]).search,
        "layout": set(tests["layout"]),
        "unnamed": set(tests["unnamed"]),
        "family": {suffix: family[0] for family in tests["families"] for suffix in family},
    }


def is_test(path: str) -> bool:
    """Whether a runner would run this file. Fixtures and helpers beside the tests are not tests."""
    return bool(_subject(path))


def _subject(path: str) -> str:
    """What a test file is named for, or nothing if the file is not a test."""
    known = _conventions()
    match = known["named"](path.rpartition("/")[2]) or known["placed"](path)
    return match[match.lastindex] if match and not known["support"](path) else ""


def subject_of(path: str) -> str:
    """What a file is named for, in a spelling that a source file and its test share."""
    folder, _, name = path.rpartition("/")
    stem = _subject(path) or name.partition(".")[0]
    return _plain(folder.rpartition("/")[2] if stem in _conventions()["unnamed"] else stem)


def _plain(stem: str) -> str:
    return re.sub(r"[\W_]", "", stem).lower()


def nearest(changed: Sequence[str], files: Sequence[str]) -> list[str]:
    """For each changed file: itself if it is a test, else the tests named for it, else those of the closest folder."""
    index: dict[tuple[str, ...], list[str]] = defaultdict(list)
    tests = {path: subject for path in files if (subject := _subject(path))}
    for path, subject in tests.items():
        for key in _keys(path, subject):
            index[key].append(path)
        for key in _keys(path, re.split(r"[_.-]", subject)[0]) if re.search(r"[_.-]", subject) else ():
            if key[0] == "named":
                index[key].append(path)
    best = set()
    for path in changed:
        stem = path.rpartition("/")[2].partition(".")[0]
        if not is_test(path):
            best.add(next((key for key in _keys(path, stem) if key in index), ()))
    return sorted({path for key in best for path in index.get(key, ())} | (tests.keys() & set(changed)))


def _keys(path: str, stem: str) -> Iterator[tuple[str, ...]]:
    """What a file may have in common with a test, from the most telling to the least."""
    known = _conventions()
    *folders, name = path.split("/")
    family = known["family"].get(name.rpartition(".")[2])
    if not family:
        return
    place = [folder for folder in folders if folder not in known["layout"]]
    stem = _plain(place[-1] if stem in known["unnamed"] and place else stem)
    if family == "go":  # Go tests a folder at a time.
        yield ("beside", family, *folders)
    yield from (("named", family, stem, *place[:depth]) for depth in range(len(place), -1, -1))
    yield ("beside", family, *place)
    if place:
        yield ("in", family, place[-1])
    yield from (("under", family, *place[:depth]) for depth in range(len(place), -1, -1))
