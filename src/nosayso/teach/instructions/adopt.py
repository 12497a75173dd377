"""Turns the instruction files that a project already has into sources, and carries hand edits back to theirs."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from nosayso.diff import files
from nosayso.kernel import frontmatter
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding
from nosayso.kernel.phrases import numbered
from nosayso.kernel.tree import Workspace
from nosayso.teach import settings
from nosayso.teach.generated import Plan
from nosayso.teach.instructions import agents, globs, prose, sources
from nosayso.teach.instructions.agents import Rules
from nosayso.teach.instructions.layout import Layout
from nosayso.teach.instructions.sources import OWNER
from nosayso.teach.record import FILE
from nosayso.teach.region import trimmed

Key = tuple[str, ...]


class Found(NamedTuple):
    path: str
    name: str
    globs: tuple[str, ...]
    text: str
    description: str = ""


def adopt(plan: Plan) -> list[Finding]:
    """Gives a note for each file that stays as it is."""
    _carry_back(plan)
    found, left = [], []
    for path, rules in _candidates(plan):
        try:
            found.append(_rule_file(plan, path, rules) if rules else _plain_file(plan, path))
        except (Problem, ValueError) as error:
            left.append(Finding("not-adopted", "warn", f"{path}  stays as it is: {error}", path=path))
    found = [one for one in found if one.text]
    for one in found:
        plan.put(one.path, prose.managed(plan.text(one.path)) or None)
    _write_sources(plan, _merged(found))
    return left


def _carry_back(plan: Plan) -> None:
    """Only where the source has not changed too, and all the edited copies agree."""
    trial, known = Plan(plan.place), {source.path: source for source in sources.read_all(plan)}
    wanted = Layout(trial, list(known.values())).wanted()
    trial.want(OWNER, wanted)
    contents = {(plan.place.real(one.path), one.source): trimmed(str(one.content)) for one in wanted}
    edits: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for conflict in (one for one in trial.conflicts if one.can_carry_back and one.entry.source in known):
        path, kind, source, _ = conflict.entry
        opening = contents[path, source].removesuffix(known[source].text)
        text = trimmed(plan.text(path).removeprefix("\ufeff") if kind == FILE else str(conflict.content))
        if text.startswith(opening):
            edits[source][trimmed(text.removeprefix(opening))] += [path] * (kind == FILE)
    for source, versions in edits.items():
        if len(versions) == 1:
            ((text, copies),) = versions.items()
            before = sources.text_of(plan, source)
            newline = "\r\n" if "\r\n" in before else "\n"
            head = before.split("\n")[: known[source].line - 1]
            plan.put(plan.place.real(source), "\n".join([*head, f"{text}\n".replace("\n", newline)]))
            for path in copies:
                plan.put(path, None)


def _candidates(plan: Plan) -> Iterator[tuple[str, Rules | None]]:
    """What git ignores is somebody's own, and a link's text is its target's. The files at the root come first."""
    place = plan.place
    chosen = agents.chosen(settings.of(place).agents, plan)
    formats = [agent.rules for agent in chosen if agent.rules]
    names = sorted({agent.always for agent in chosen})
    paths = roots = [*names, *(path for rules in formats for path in rules.older)]
    if place.project:
        start = f"{place.project.folder}/".lstrip("/")
        listed = {path.removeprefix(start) for path in Workspace(place.project).paths() if path.startswith(start)}
        paths = [*(path for path in roots if path in listed), *sorted(listed.difference(roots))]
    ours = {entry.path for entry in plan.recorded(OWNER) if entry.kind == FILE}
    layout = Layout(plan, [])
    for path in paths:
        rules = next((one for one in formats if path.startswith(f"{one.folder}/") and path.endswith(one.suffix)), None)
        is_nested = basename(path) in names and _is_own_folder(plan, dirname(path))
        is_named = (rules or is_nested or path in roots) and path not in ours
        if is_named and os.path.isfile(place.file(path)) and layout.real(path) == path:
            yield path, rules


def _is_own_folder(plan: Plan, folder: str) -> bool:
    """Not a tool's, a sample's or another project's."""
    is_foreign = any(files.is_a(kind, f"{folder}/") for kind in ("foreign", "fixtures", "templates", "example"))
    return not (is_foreign or "/." in f"/{folder}" or os.path.isdir(plan.place.file(join(folder, ".nosayso"))))


def _plain_file(plan: Plan, path: str) -> Found:
    folder = "" if path.startswith(".") or not plan.place.project else dirname(path)
    text = _moved(plan, path, prose.own(sources.text_of(plan, path)))
    name = folder.replace("/", "-") or ("project" if plan.place.project else "personal")
    return Found(path, name, (f"{folder}/**",) if folder else (), text)


def _rule_file(plan: Plan, path: str, rules: Rules) -> Found:
    text = sources.text_of(plan, path).replace("\r\n", "\n")
    if rules.globs == "bare":  # Cursor does not read its front matter as YAML.
        text = re.sub(r"(?m)^(globs|description):[ \t]*([^\s\"'[>|].*)", r"\1: >-\n  \2", text, count=2)
    found = frontmatter.parse(text, path)
    given, is_always = found.get(rules.key.lower()), found.get("alwaysapply") is True
    if unknown := found.spans.keys() - {rules.key.lower(), "alwaysapply", "description", "name"}:
        raise ValueError(f"a source has no field like its `{min(unknown)}`.")
    if not (given or is_always or rules.bare_is_always):
        raise ValueError("it is loaded on request, not by path. A skill would do that for every agent.")
    patterns = () if is_always or not given else globs.spelled(given, plan.place)
    patterns = () if globs.EVERYTHING.intersection(patterns) else patterns
    name = path.removeprefix(f"{rules.folder}/").removesuffix(rules.suffix)
    return Found(path, name, patterns, _moved(plan, path, prose.own(found.body)), str(found.get("description") or ""))


def _moved(plan: Plan, path: str, text: str) -> str:
    """The text as it must read at the root. An import of another instruction file goes, as that text is taken too."""
    place, folder = plan.place, dirname(path)
    names = {agent.always for agent in agents.chosen(settings.of(place).agents, plan)}

    def imported(found: re.Match[str]) -> str:
        target = normpath(join(folder, found[1]))
        if basename(target) in names and dirname(target) in ("", folder):
            return "\0" if found[0] == found.string.strip() else found[1]
        if folder and os.path.isfile(place.file(target)):
            raise ValueError(f"it imports {found[1]}, which would be looked for elsewhere.")
        return found[0]

    def linked(found: re.Match[str]) -> str:
        target = normpath(join(folder, found[0]))
        return target if place.project and os.path.exists(place.file(target)) else found[0]

    lines = (
        re.sub(r"(?<=\]\()[^\s()#:/][^\s()#:]*(?=[\s)#])", linked, prose.IMPORT.sub(imported, line)) if said else line
        for block in prose.blocks(text)
        for line, said in zip(block.lines, block.prose, strict=True)
    )
    return trimmed(re.sub(r"\0\n?\n?", "", "\n".join(lines)))


def _merged(found: list[Found]) -> list[Found]:
    """Copies of one text become one, which loads wherever any of them did. The widest come first."""
    merged: dict[str, Found] = {}
    for one in found:
        first = merged.setdefault(one.text, one)
        patterns = tuple(dict.fromkeys(first.globs + one.globs)) if first.globs and one.globs else ()
        merged[one.text] = first._replace(globs=patterns, description=first.description or one.description)
    return sorted(merged.values(), key=lambda one: max((glob.count("/") + 1 for glob in one.globs), default=0))


def _write_sources(plan: Plan, found: list[Found]) -> None:
    said: dict[tuple[str, ...], set[Key]] = defaultdict(set)
    for source in sources.read_all(plan):
        said[source.globs].update(key for _, key in _keyed(source.text))
    for one in found:
        wider = [said[glob,] for glob in globs.covering(one.globs)] if len(one.globs) == 1 else [said[one.globs]]
        if text := _unsaid(one.text, said[()], *wider):
            said[one.globs].update(key for _, key in _keyed(one.text))
            fields = {"description": one.description, "paths": list(one.globs)}
            values = {key: value for key, value in fields.items() if value}
            content = frontmatter.compose(values, text) if values or text.startswith("---") else f"{text}\n"
            free = (name for name in numbered(one.name) if plan.read(f"{plan.place.shared}/{OWNER}/{name}.md") is None)
            paths = (plan.place.real(f"{sources.folder(plan.place)}/{name}.md") for name in free)
            plan.put(next(path for path in paths if plan.read(path) is None), content)


def _keyed(text: str) -> Iterator[tuple[prose.Block, Key]]:
    """Words are the same only under the same headings and the same lead-in. A title is no such heading."""
    headings: dict[int, str] = {}
    lead = ""
    for block in prose.blocks(text):
        words = "\n".join(line.rstrip() for line in block.lines).strip()
        if block.level:
            headings = {level: one for level, one in headings.items() if level < block.level}
            headings |= {block.level: prose.gist(words)} if block.line or block.level > 1 else {}
        yield block, (*headings.values(), lead, words[2:]) if block.is_bullet else (*headings.values(), words)
        lead = lead if block.is_bullet else words if words.rstrip("*").endswith(":") else ""


def _unsaid(text: str, *said: set[Key]) -> str:
    """Without the blocks that other sources have. What stays keeps the headings and the lead-in above it."""
    kept: list[prose.Block] = []
    level, needs_lead = 0, False
    keyed = list(_keyed(text))
    has_title = len(keyed) > 1 or text.endswith(".md")
    for block, key in reversed(keyed):
        is_new = not any(key in keys for keys in said)
        if block.level:
            is_kept = block.level < level or (
                is_new and (block.line > 0 or not has_title or any(map(str.strip, block.lines[1:])))
            )
            level = block.level if is_kept else level
        else:
            is_kept = is_new or (needs_lead and not block.is_bullet and key[-1].rstrip("*").endswith(":"))
            level = 7 if is_kept else level
        needs_lead = block.is_bullet and (is_kept or needs_lead)
        kept += [block] if is_kept else []
    return trimmed("\n".join(line for block in reversed(kept) for line in block.lines))
