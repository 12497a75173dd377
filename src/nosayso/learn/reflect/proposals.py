"""For each lesson the strongest remedy that fits: a rule, a check, an instruction, a skill edit or a memory entry."""

from __future__ import annotations

import glob
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, get_args

from nosayso.install import detect, first_config
from nosayso.kernel import policy, project, state
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json, Record, digest
from nosayso.learn.history import Past
from nosayso.learn.reflect import rules
from nosayso.learn.reflect.detectors import claims, pipes
from nosayso.learn.reflect.lessons import Lesson
from nosayso.learn.reflect.story import pack
from nosayso.memory.bundle import Bundle

Form = Literal["rule", "check", "instruction", "skill", "memory"]
"""The strongest first."""
FORMS = get_args(Form)
MEMORY = ".nosayso/memory"


class Proposal(Record):
    id: str
    form: Form
    summary: str
    root: str
    """The project that owns the file."""
    path: str
    text: str
    """What is added to the file."""
    lesson: Lesson
    backtest: rules.Replay | None = None
    """For a rule, its record. For a weaker form, that of the rule which was passed over."""


def proposals(
    lessons: Sequence[Lesson], sessions: Sequence[Past], scans: Sequence[Json], home: project.Project
) -> list[Proposal]:
    named: dict[str, Lesson] = {}
    for lesson in (lesson for lesson in lessons if lesson.advice):
        name = _name(lesson)
        named[f"{name}-{digest(lesson.title)[:4]}" if name in named else name] = lesson
    named = {name: lesson for name, lesson in named.items() if not _is_taken_up(name, _owner(lesson, home))}
    drafts = {name: (each, text) for name, each in named.items() if (text := rules.draft(name, each))}
    replays = rules.replays(drafts, sessions, scans)
    runs = [(past.cwd, kind, run) for past, scan in zip(sessions, scans, strict=True) for kind, run in scan["checks"]]
    found: dict[str, Proposal] = {}
    for name, lesson in named.items():
        blank = Proposal(name, "memory", lesson.advice, _owner(lesson, home).root, "", "", lesson, replays.get(name))
        rule = _rule(blank, drafts[name][1]) if name in drafts else None
        proposal = rule or _check(blank, runs) or _instruction(blank) or _skill(blank) or _memory(blank)
        if proposal and proposal.text not in (each.text for each in found.values()):
            found.setdefault(proposal.id, proposal)
    return sorted(found.values(), key=lambda each: (FORMS.index(each.form), -len(each.lesson.sessions)))


def _name(lesson: Lesson) -> str:
    facts = lesson.facts
    about = (
        facts.get("trap") or facts.get("shape") or facts.get("said") or facts.get("file") or facts.get("command", "")
    )
    words = re.findall(r"[a-z0-9]+", f"{pack('names').get(lesson.kind, '')} {about}".lower().replace("'", ""))
    words = [*words[:3], *[word for word in words[3:] if word != "n"][-3:]] if "shape" in facts else words
    return "-".join(words[:6])[:48].strip("-") or digest(lesson.title)[:6]


def _owner(lesson: Lesson, home: project.Project) -> project.Project:
    """The repository in which all the mistakes were made, or else this one."""
    places = [project.find(cwd) for cwd in {each.cwd for each in lesson.mistakes} if os.path.isdir(cwd)]
    repositories = {place.repository: place for place in places if place.top}
    return repositories.popitem()[1] if len(repositories) == 1 and home.repository not in repositories else home


def _is_taken_up(name: str, owner: project.Project) -> bool:
    files = (f"rules/{name}.toml", f"instructions/{name}.md")
    return any(os.path.exists(os.path.join(owner.root, ".nosayso", file)) for file in files)


def _rule(blank: Proposal, text: str) -> Proposal | None:
    if not blank.backtest or blank.backtest.ordinary or not blank.backtest.stopped:
        return None
    text = f"# When it was proposed, this {blank.backtest}.\n{text}"
    return blank.replace(form="rule", path=f".nosayso/rules/{blank.id}.toml", text=text)


def _check(blank: Proposal, runs: Sequence[tuple[str, str, str]]) -> Proposal | None:
    """The gate holds a claim against the project's checks, so it needs one of the kind that was claimed."""
    if blank.lesson.kind not in (claims.KIND, pipes.KIND):
        return None
    owner = project.find(blank.root)
    known = policy.load(owner).checks if owner.configured else detect.detect(owner.root)
    wanted = {each.facts["check"] for each in blank.lesson.mistakes} - {check.kind for check in known}
    folders = {each.cwd for each in blank.lesson.mistakes}
    usual = Counter((kind, run) for cwd, kind, run in runs if kind in wanted and cwd in folders).most_common()
    added = [*{kind: Check(kind, run, kind) for (kind, run), _ in reversed(usual)}.values()]  # type: ignore[arg-type]
    added = [check for check in added if check.name not in (each.name for each in known)]
    checks = added if owner.configured else [*known, *added]
    if not checks:
        return None
    text = "\n".join(map(first_config.table, checks)) if owner.configured else first_config.text(checks)
    summary = f"Hold each claim against {' and '.join(f'`{check.run}`' for check in checks)}."
    return blank.replace(id="checks", form="check", summary=summary, path=project.CONFIG, text=text)


def _instruction(blank: Proposal) -> Proposal | None:
    """Every session pays for it, so it takes a mistake that recurs and belongs to no one skill."""
    if not blank.lesson.recurs or _skill_file(blank):
        return None
    return blank.replace(form="instruction", path=f".nosayso/instructions/{blank.id}.md", text=f"{blank.summary}\n")


def _skill(blank: Proposal) -> Proposal | None:
    if not (file := _skill_file(blank)):
        return None
    owner = project.find(os.path.dirname(file))
    with open(file, encoding="utf-8", errors="replace") as skill:
        is_new = blank.summary not in skill.read()
    edit = blank.replace(form="skill", root=owner.root, path=owner.relative(file), text=f"{blank.summary}\n")
    return edit if is_new else None


def _skill_file(blank: Proposal) -> str:
    """That of the skill under which all the mistakes were made, if it is kept in a repository."""
    skill, *others = {each.skill.rpartition(":")[2] for each in blank.lesson.mistakes}
    if others or not re.fullmatch(r"[\w-]+", skill):
        return ""
    tops = blank.root, os.path.expanduser("~")
    patterns = (os.path.join(glob.escape(top), ".*", "skills", skill, "SKILL.md") for top in tops)
    files = (os.path.realpath(file) for each in patterns for file in sorted(glob.glob(each)))
    own = os.path.realpath(state.config_folder("skills", skill, "SKILL.md"))
    if os.path.isfile(own) and not glob.glob(os.path.join(glob.escape(blank.root), ".*", "skills", skill)):
        return own if project.find(os.path.dirname(own)).top else ""  # The agents' folders hold only its copies.
    in_git = [file for file in files if project.find(os.path.dirname(file)).top]
    return min(in_git, key=lambda file: ".nosayso" not in file, default="")  # The others are copies of that one.


def _memory(blank: Proposal) -> Proposal | None:
    if _skill_file(blank):
        return None
    lesson, bundle = blank.lesson, Bundle(os.path.join(blank.root, MEMORY))
    fields = {"title": lesson.title, "description": blank.summary, "tags": [lesson.kind]}
    try:
        entry = bundle.draw_up(fields, "\n".join(f"- {each.quote}" for each in lesson.mistakes))
    except Problem:  # It still looks as if it held a secret.
        return None
    is_new = not os.path.exists(bundle.file(entry.id))
    return blank.replace(path=f"{MEMORY}/{entry.id}.md", text=entry.document.text) if is_new else None
