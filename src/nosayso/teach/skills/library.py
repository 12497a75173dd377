"""The skills of a project or a person, and the copies of them that the agents are to have."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from posixpath import relpath

from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.phrases import is_portable
from nosayso.kernel.project import Project
from nosayso.kernel.render.markdown import code
from nosayso.teach import settings
from nosayso.teach.generated import Plan, Wanted
from nosayso.teach.place import Place
from nosayso.teach.record import FILE, seal
from nosayso.teach.skills import origins, standard
from nosayso.teach.skills.skill import ENGINE, MAIN, Skill, main_of
from nosayso.teach.skills.stores import Store

OWNER = "skills"


class Library:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.place = plan, plan.place
        self.folder = f"{self.place.ours}/{OWNER}"
        self.record = f"{self.folder}/installed.toml"
        self.origins, self.engine_only = origins.read(self.place.file(self.record))

    @cached_property
    def skills(self) -> dict[str, Skill]:
        """Through an agent's link to this folder, the team's are copied here too. One that is edited is ours."""
        found = [self._read(self.folder, name) for name in self.names_in(self.folder)]
        written = {(entry.path, entry.seal) for entry in self.plan.recorded(OWNER)}

        def is_copy(skill: Skill) -> bool:
            return all((real, seal(data)) in written for real, data in self._files_of(skill).items())

        return {skill.name: skill for skill in found if not is_copy(skill)}

    @property
    def with_shared(self) -> dict[str, Skill]:
        return dict(sorted((self._shared | self.skills).items()))

    @cached_property
    def _shared(self) -> dict[str, Skill]:
        folder = f"{self.place.shared}/{OWNER}"
        return {name: self._read(folder, name) for name in self.names_in(folder)}

    def names_in(self, folder: str) -> list[str]:
        top = self.place.file(folder)
        names = sorted(name for name in os.listdir(top) if name[0] != ".") if os.path.isdir(top) else []
        return [name for name in names if os.path.isdir(inner := f"{top}/{name}") and main_of(os.listdir(inner))]

    def is_edited(self, name: str) -> bool:
        return self.skills[name].seal != self.origins[name].seal

    def active(self) -> list[Skill]:
        """Those that the agents get."""
        skills = self.with_shared
        chosen = [name for name, skill in skills.items() if skill.bucket == ENGINE or not self.engine_only]
        return with_needs(chosen, skills.get)

    @cached_property
    def targets(self) -> list[str]:
        """The fewest folders that serve the agents. In the home folder, only agents that the person has count."""
        table = packs.parse(packs.path("skills"))["project" if self.place.project else "user"]
        choices = [self._choices(agent, table[agent]) for agent in settings.of(self.place).agents]
        chosen: list[str] = []
        for folders in sorted(filter(None, choices), key=len):
            chosen += folders[:1] if set(folders).isdisjoint(chosen) else []
        return sorted(chosen)

    def unmanaged(self) -> list[str]:
        """The folders of skills that somebody has put straight into an agent's folder."""
        ours = {entry.path for entry in self.plan.recorded(OWNER)}
        found = (f"{target}/{name}" for target in self.targets for name in self.names_in(target))
        return [path for path in found if self.place.real(f"{path}/{MAIN}") not in ours and not self._is_source(path)]

    def wanted(self) -> list[Wanted]:
        self.plan.disowned |= {real for skill in self.skills.values() for real in self._files_of(skill)}
        active = self.active()
        found = [Wanted(f"{self.folder}/ROUTING.md", _routing(active, self.folder), self.folder)] if active else []
        for skill in active:
            files, top = skill.copy(), skill.folder
            for folder in (f"{target}/{skill.name}" for target in self.targets):
                if self.place.real(folder) != self.place.real(top):  # People link an agent's folder to the sources.
                    found += [
                        Wanted(f"{folder}/{path}", data, skill.file if path == MAIN else f"{top}/{path}", FILE, runs)
                        for path, (data, runs) in files.items()
                    ]
        return found

    def _read(self, parent: str, name: str) -> Skill:
        folder = f"{parent}/{name}"
        if not is_name(name):
            raise Problem(f"{folder} cannot be a skill's folder. Name it with lower-case letters, digits and hyphens.")
        top = self.place.real(folder)
        skill = Store(self.place.file(top), folder).skill(name)
        for path, file in skill.files.items():  # As it will be: `sync --adopt` may have carried an edit back.
            skill.files[path] = file._replace(data=self.plan.read(f"{top}/{path}") or b"")
        return skill

    def _files_of(self, skill: Skill) -> dict[str, bytes]:
        """By their paths as the record has them."""
        top = self.place.real(skill.folder)
        return {f"{top}/{path}": file.data for path, file in skill.files.items()}

    def _choices(self, agent: str, folders: list[str]) -> list[str]:
        if self.place.project:
            return folders
        from nosayso.harnesses import setup

        own = setup.load(agent).folder()
        return [folder.format(own=self.place.relative(str(own))) for folder in folders] if own.is_dir() else []

    def _is_source(self, folder: str) -> bool:
        return self.place.real(folder) == self.place.real(f"{self.folder}/{os.path.basename(folder)}")


def installed(project: Project) -> set[str]:
    """The names of the skills that some agent can find here, whoever put them there."""
    pack, places = packs.parse(packs.path("skills")), (Place(project), Place())
    read = {*pack["others"], *(folder for folders in pack["project"].values() for folder in folders)}
    tops = [Path(place.file(folder)) for place in places for folder in (*read, f"{place.ours}/{OWNER}")]
    return {file.parent.name for top in tops for depth in ("*", "*/*") for file in top.glob(f"{depth}/{MAIN}")}


def is_name(name: str) -> bool:
    return standard.is_name(name) and is_portable(name)


def with_needs(names: Iterable[str], find: Callable[[str], Skill | None]) -> list[Skill]:
    """These skills and all that they need, as far as they can be found, in order of name."""
    found: dict[str, Skill] = {}
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) not in found and (skill := find(name)):
            found[name] = skill
            waiting += skill.needs
    return [found[name] for name in sorted(found)]


def _routing(skills: list[Skill], folder: str) -> str:
    """A description may come from anybody, so it goes in as code."""
    lines = ["# Which skill serves what", "", "Generated by `nosayso sync` from the descriptions.", ""]
    lines += ["| Skill | Bucket | Domains | Serves |", "|---|---|---|---|"]
    for skill in skills:
        domains = " ".join(code(path.removeprefix("domains/").removesuffix(".md")) for path in skill.domains)
        serves = code(skill.description).replace("|", r"\|")
        lines.append(f"| [{skill.name}]({relpath(skill.file, folder)}) | {skill.bucket} | {domains} | {serves} |")
    return "\n".join([*lines, ""])
