"""What is wrong with a skill: by the standard, in what it points at, and at the bounds of buckets and domains."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from posixpath import basename, dirname, join, normpath

from nosayso.graph import mentions
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding
from nosayso.kernel.git import LITTER
from nosayso.teach.skills import standard
from nosayso.teach.skills.library import Library
from nosayso.teach.skills.skill import BUCKETS, ENGINE, LEARNED, MAIN, Skill, main_of
from nosayso.teach.skills.stores import BUNDLE, Store

MOST_LINES = 500
_CITED = re.compile(r"`([\w-]+)` skill\b|\bskill `([\w-]+)`|\]\(\.\./([\w-]+)/SKILL\.md")
_OWN_PATH = re.compile(r"(?:\./)?(?:references|scripts|assets|domains)/[\w./-]+\.\w+")
_PROGRAM = re.compile(r"(?<!`)`(?!nosayso |git )([a-z][\w.-]*) [^`\n]+`")

Fault = tuple[str, str, int, str]
"""The rule, the file within the skill, the line and the cause."""


def folders_at(path: str) -> list[str]:
    """The skill that a path is or names, or else all those below it."""
    top = os.path.normpath(path if os.path.isdir(path) else os.path.dirname(path))
    found: list[str] = []
    for folder, folders, names in os.walk(top):
        is_skill = bool(main_of(names))
        folders[:] = [] if is_skill else sorted(set(folders) - {".git", *LITTER})
        found += [folder] * is_skill
    return found or [top]


def check(library: Library, folders: Sequence[str]) -> list[Finding]:
    """A skill may name those beside it, the library's and the bundle's."""

    @cache
    def bucket_of(beside: str, name: str) -> str:
        for folder in (os.path.join(top, name) for top in (beside, library.place.file(library.folder), BUNDLE)):
            with suppress(Problem):
                return _read(folder).bucket
        return ""

    sources = os.path.realpath(library.place.file(library.folder))
    found: list[Finding] = []
    for folder in folders:
        beside, name = os.path.split(os.path.realpath(folder))
        try:
            is_own = beside == sources and name not in library.origins
            found += _findings(_read(folder), partial(bucket_of, beside), library.place.root, is_own)
        except Problem as problem:
            found.append(Finding("unreadable", "stop", str(problem), path=folder))
    return found


def _read(folder: str) -> Skill:
    skill = Store(folder, Path(folder).as_posix()).skill(os.path.basename(os.path.abspath(folder)))
    if skill.main not in (MAIN, MAIN.lower()):
        raise Problem(f"{folder} has no {MAIN}. Write one, or mend the letter case of its name.")
    return skill


def _findings(skill: Skill, bucket_of: Callable[[str], str], root: str, is_own: bool) -> Iterator[Finding]:
    """Somebody else's skill that names no bucket fails by the standard alone, as it does for `agentskills validate`."""
    faults = [("standard", skill.main, *fault) for fault in standard.faults(skill.text, skill.name)]
    if skill.text.count("\n") > MOST_LINES:
        faults.append(("too-long", skill.main, MOST_LINES, f"over {MOST_LINES} lines. Move detail into references/."))
    faults += [*_dead_references(skill, root), *_domains(skill)]
    with suppress(Problem):  # What is wrong with the front matter has been told.
        is_own = is_own or bool(skill.metadata("bucket"))
        faults += _buckets(skill, bucket_of)
    firsts: dict[tuple[str, str, str], int] = {}
    for rule, path, line, cause in faults:
        firsts.setdefault((rule, path, cause), line)
    for (rule, path, cause), line in firsts.items():
        file, stops = f"{skill.folder}/{path}", rule == "standard" or (is_own and rule != "too-long")
        yield Finding(rule, "stop" if stops else "warn", f"{file}:{line}  {cause}", path=file, line=line)


def _documents(skill: Skill) -> dict[str, str]:
    """Assets are templates for somewhere else, so their links are not ours to follow."""
    paths = (path for path in sorted(skill.files) if path.lower().endswith(".md") and not path.startswith("assets/"))
    return {path: skill.files[path].data.decode(errors="replace").replace("\r\n", "\n") for path in paths}


def _dead_references(skill: Skill, root: str) -> Iterator[Fault]:
    there = {".", *skill.files, *(path[: slash.start()] for path in skill.files for slash in re.finditer("/", path))}
    for path, text in _documents(skill).items():
        for kind, name, line, tense in mentions.of(path, text):
            if kind != "link" and (tense or not _OWN_PATH.fullmatch(name)):
                continue
            target = normpath(join(dirname(path), name))
            if target in there or normpath(name) in there or re.fullmatch(r"\.\./[\w-]+/SKILL\.md", target):
                continue
            if target.startswith(("../", "/")):
                yield "dead-reference", path, line, f"{name} lies outside the skill, so a copy cannot reach it."
            elif kind == "link" or not os.path.exists(os.path.join(root, name)):
                yield "dead-reference", path, line, f"there is no {name}. Add it, or take the reference out."


def _buckets(skill: Skill, bucket_of: Callable[[str], str]) -> Iterator[Fault]:
    """The engine must stand alone with what it needs, and nothing but a lesson may rest on a lesson."""
    at, given = skill.document.line("metadata"), skill.metadata("bucket")
    if given and given.lower() not in BUCKETS:
        yield "bucket", skill.main, at, f"there is no bucket `{given}`. Choose from {', '.join(BUCKETS)}."
    cited = [(skill.main, at, name) for name in skill.needs]
    for path, text in _documents(skill).items():
        for line, words in enumerate(text.split("\n"), 1):
            cited += [(path, line, "".join(names)) for names in _CITED.findall(words)]
    for path, line, name in (one for one in cited if one[2] != skill.name):
        if not (bucket := bucket_of(name)):
            yield "dead-reference", path, line, f"there is no skill `{name}`. Install it, or take the name out."
        elif bucket == LEARNED != skill.bucket:
            yield "bucket", path, line, f"`{name}` is a learned skill, which no {skill.bucket} skill may rest on."
        elif skill.bucket == ENGINE != bucket and name not in skill.needs:
            yield "bucket", path, line, f"an engine-only install would lack `{name}`. Add it to `metadata.needs`."


def _domains(skill: Skill) -> Iterator[Fault]:
    """An agent reads the main file and at most one domain's, so the main file must hold for all of them."""
    texts = _documents(skill)
    main = texts[skill.main]
    for path in skill.domains:
        if path not in main:
            yield "domain", skill.main, 1, f"nothing here leads to {path}. Link it, and say when to read it."
        if not re.search(r"(?im)^#+ +When\b", texts[path]):
            yield "domain", path, 1, "say under `## When` which words and files mark this domain."
        for other in (other for other in skill.domains if other != path):
            if found := re.search(rf"(?:\(|domains/){re.escape(basename(other))}", texts[path]):
                yield "domain", path, _line(found), f"an agent reads one domain at most, so this cannot use {other}."
        programs = set(_PROGRAM.findall(texts[path]))
        for found in (found for found in _PROGRAM.finditer(main) if found[1] in programs):
            yield "domain", skill.main, _line(found), f"`{found[1]}` belongs to {path}. Name it only there."


def _line(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start()) + 1
