"""Which text goes in which file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from posixpath import dirname, join, normpath

from nosayso.teach import settings
from nosayso.teach.generated import Plan, Wanted
from nosayso.teach.instructions import agents, globs, prose
from nosayso.teach.instructions.agents import Agent
from nosayso.teach.instructions.sources import Source, folder
from nosayso.teach.record import PART


class Layout:
    """The files at the root all get the same text, since Copilot reads them all and drops only exact copies."""

    def __init__(self, plan: Plan, sources: list[Source]) -> None:
        self.plan, self.place, self.sources = plan, plan.place, sources
        self.settings = settings.of(self.place)
        self.agents = agents.chosen(self.settings.agents, plan)
        self.nesting = [agent for agent in self.agents if not agent.rules]
        self.folders = {source.path: self._folders(source) for source in sources}
        self.own = {path: prose.own(plan.text(path)) for path in {self.real(agent.always) for agent in self.agents}}
        """What people have written in each file at the root."""

    def real(self, path: str) -> str:
        """Where there are no links, as on Windows, git checks one out as a file that holds only its target."""
        real = self.place.real(path)
        data = self.plan.read(real) or b""
        if len(data) < 200 and data.endswith(b".md") and len(data.split()) == 1:
            target = normpath(join(dirname(real), os.fsdecode(data)))
            return self.place.real(target) if os.path.isfile(self.place.file(target)) else real
        return real

    def wanted(self) -> list[Wanted]:
        found = [*self._at_root()]
        for source in (source for source in self.sources if source.globs):
            found += self._rule_files(source)
            for place in filter(None, self.folders[source.path]):
                text = source.text if f"{place}**" in source.globs else _headed(source)
                paths = {self.real(place + name) for name in {agent.always for agent in self.nesting}}
                found += [Wanted(path, text, source.path, PART) for path in paths]
        return found

    def always(self) -> list[tuple[str, str]]:
        """Each source's text for the root. A scoped one with no folder to go in is only pointed at."""
        texts = [(source.path, source.text) for source in self.sources if not source.globs]
        homeless = [source for source in self.sources if self.folders[source.path] == [""] and source.globs]
        if not self.place.project:
            return texts + [(source.path, _headed(source)) for source in homeless]
        if homeless and self.nesting:
            lead = "Before you work on a file that matches, read its instructions, unless you have them already:"
            rows = [f"- {_listed(source)}: `{source.path}`" for source in homeless]
            texts.append((folder(self.place), "\n".join([lead, "", *rows])))
        return texts

    def _at_root(self) -> Iterator[Wanted]:
        texts = self.always()
        for path in self.own:
            readers = [agent for agent in self.agents if self.real(agent.always) == path]
            follows = all(agent.imports for agent in readers)
            imported = self._imported(path) if follows else set()
            if follows and not self.own[path].strip() and (other := self.hidden(readers[0])):
                imported = {self.real(other)}
                yield from [Wanted(path, f"@{other}", folder(self.place), PART)] * bool(texts)
            if not any(other in self.own and path not in self._imported(other) for other in imported):
                yield from (Wanted(path, text, source, PART) for source, text in texts)

    def _imported(self, path: str) -> set[str]:
        lines = (line for block in prose.blocks(self.own[path]) for line in block.prose)
        names = {normpath(join(dirname(path), name)) for line in lines for name in prose.IMPORT.findall(line)}
        return {self.real(agent.always) for agent in self.agents if agent.always in names} - {path}

    def hidden(self, agent: Agent) -> str:
        """The person's file that the agent would stop reading once it has one of its own."""
        return agent.fallback if agent.fallback and prose.own(self.plan.text(self.real(agent.fallback))).strip() else ""

    def _rule_files(self, source: Source) -> Iterator[Wanted]:
        notice = f"<!-- Generated: edit {source.path}, then run `nosayso sync`. -->\n\n"
        for rules in (agent.rules for agent in self.agents if agent.rules):
            text = f"{rules.front_matter(source.globs)}\n{notice}{source.text}\n"
            yield Wanted(f"{rules.folder}/{source.name}{rules.suffix}", text, source.path)

    def _folders(self, source: Source) -> list[str]:
        """None lies within another. In a hidden folder, such as an agent's own, a new file may be taken for more."""
        found = {globs.folder_of(glob, self.place) if self.place.project else "" for glob in source.globs}
        found = {"" if "/." in f"/{one}" else one for one in found}
        return sorted(one for one in found if not any(one != other and one.startswith(other) for other in found))


def _listed(source: Source) -> str:
    return ", ".join(f"`{glob}`" for glob in source.globs)


def _headed(source: Source) -> str:
    return f"Only for files that match {_listed(source)}:\n\n{source.text}"
