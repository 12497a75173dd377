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
        found = [*self.at_root(self.always())]
        for source in (source for source in self.sources if source.globs):
            found += self._rule_files(source)
            for place in filter(None, self.folders[source.path]):
                text = source.text if f"{place}**" in source.globs else _headed(source)
                names = {agent.always for agent in self.nesting if not self._is_led_to(agent, place)}
                found += [Wanted(self.real(place + name), text, source.path, PART) for name in names]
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

    def at_root(self, always: list[tuple[str, str]]) -> Iterator[Wanted]:
        for path in self.own:
            readers = [agent for agent in self.agents if self.real(agent.always) == path]
            texts = self._for_importer(path, readers[0], always) if all(one.imports for one in readers) else always
            yield from (Wanted(path, text, source, PART) for source, text in texts)

    def _for_importer(self, path: str, agent: Agent, always: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Nothing where an import brings the text. Without a file of its own, an agent may read the nested ones."""
        if any(other in self.own and path not in self._imported(other) for other in self._imported(path)):
            return []
        if self.own[path].strip() or not agent.fallback or not (always or self.nesting):
            return always
        if self.hidden(agent):
            link = [(folder(self.place), f"@{agent.fallback}")]
            return link if self.real(agent.fallback) in self.own else link + always
        return always or [(folder(self.place), "Instructions are loaded with the files that they are for.")]

    def _imported(self, path: str) -> set[str]:
        """The other agents' files that a person has made this one import."""
        text = prose.own(self.plan.text(path))
        lines = (line for block in prose.blocks(text) for line in block.prose) if "@" in text else ()
        names = {normpath(name) for line in lines for name in prose.IMPORT.findall(line)}
        return {self.real(join(dirname(path), one.always)) for one in self.agents if one.always in names} - {path}

    def _is_led_to(self, agent: Agent, place: str) -> bool:
        """Whether a link or an import in a folder already gives the agent the text that is nested there for others."""
        if not (agent.imports and place and os.path.lexists(self.place.file(place + agent.always))):
            return False
        path = self.real(place + agent.always)
        others = {self.real(place + one.always) for one in self.nesting if not one.imports}
        return not others.isdisjoint({path, *self._imported(path)})

    def hidden(self, agent: Agent) -> str:
        """The person's file that the agent would stop reading once it has one of its own."""
        return agent.fallback if agent.fallback and prose.own(self.plan.text(self.real(agent.fallback))).strip() else ""

    def _rule_files(self, source: Source) -> Iterator[Wanted]:
        notice = f"<!-- Generated: edit {source.path}, then run `nosayso sync`. -->\n\n"
        for agent in self.agents:
            if (rules := agent.rules) and not all(self._is_led_to(agent, one) for one in self.folders[source.path]):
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
