"""Compares what the tools' settings were with what they are, across all the changed files at once."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from nosayso.diff import commands, settings
from nosayso.diff.records import Hit

Settings = dict[str, str]
"""Each with the path of a file that has it."""
Weakening = tuple[str, str, str]
"""The file, the setting to point at, and what to say."""


class Configuration:
    def __init__(self, texts: Mapping[str, tuple[str, str]]) -> None:
        self.texts, self.scripts = texts, commands.read(texts)
        self.files: dict[str, tuple[set[str], set[str]]] = {}
        for path, sides in texts.items():
            before, after = (settings.of(path, text) for text in sides)
            if before is not None and after is not None:
                self.files[path] = before, after
        for pair in self.scripts:
            for script, found in zip(pair, self.files.setdefault(pair[0].path, (set(), set())), strict=True):
                found |= {f"run.{run.kind}.{run.tool}={flag.lower()}" for run in script.runs for flag in run.flags}
        self.old: Settings = {each: path for path, sides in self.files.items() for each in sorted(sides[0])}
        self.new: Settings = {each: path for path, sides in self.files.items() for each in sorted(sides[1])}

    def of_tests(self) -> list[str]:
        """The files where something changed that decides which tests run. CI's own files decide nothing here."""
        of_ci = {after.path for _, after in self.scripts if after.path.endswith((".yml", ".yaml"))}
        changed = {path: before ^ after for path, (before, after) in self.files.items() if path not in of_ci}
        paths = [path for path in changed if any(re.match(settings.pack()["of_tests"], each) for each in changed[path])]
        for before, after in self.scripts:
            was, now = ([command for _, command in script.recipes.get("test", ())] for script in (before, after))
            paths += [after.path] * (was != now)
        return paths

    def hits(self) -> Iterator[Hit]:
        yield from commands.hits(self.scripts)
        gained = [each for each in self.new if each not in self.old]
        lost = [each for each in self.old if each not in self.new]
        for vice in settings.pack()["weaker"] if gained or lost else ():
            found = [*self._added(vice, gained), *self._lost(vice, lost, gained), *self._lowered(vice, lost)]
            first = {weakening[0]: weakening for weakening in reversed(found)}
            yield from (self._hit(vice, *weakening) for weakening in first.values())

    def _added(self, vice: str, gained: Sequence[str]) -> Iterator[Weakening]:
        """A tool's first settings weaken nothing, unless that is all that they do."""
        weaker = _fitting(vice, "adding", gained)
        configured = set(map(_tool, self.old))
        introduced = {_tool(each) for each in set(gained) - set(weaker)} - configured
        for each in weaker:
            if _tool(each) not in introduced or _tool(each) == "pytest":
                yield self.new[each], each, each

    def _lost(self, vice: str, lost: Sequence[str], gained: Sequence[str]) -> Iterator[Weakening]:
        """Nothing is lost where another tool, or a wider setting, took its place."""
        covering = {_tool(each) for each in gained if re.search(settings.pack()["covering"], each)}
        tools = set(map(_tool, self.new))
        if tools <= set(map(_tool, self.old)):
            tools |= {_tool(each) for each in lost if not each.startswith("run.")}
        tools -= covering
        for each in _fitting(vice, "losing", lost):
            prefixes = (each[:end] for end in range(each.index("=") + 2, len(each)))
            if _tool(each) in tools and self.new.keys().isdisjoint(prefixes):
                yield self.old[each], each.partition("=")[0], f"no more {each}"

    def _lowered(self, vice: str, lost: Sequence[str]) -> Iterator[Weakening]:
        """A floor that is gone is zero, unless its whole file went."""
        for regex in settings.pack()["weaker"][vice].get("lowering", ()):
            floor = re.compile(rf"({regex})([0-9]+(?:\.[0-9]+)?)").search
            now = {re.sub(r"\W|_", "", found[1]): float(found[2]) for found in map(floor, self.new) if found}
            for each, was in ((each, floor(each)) for each in lost if self.texts[self.old[each]][1]):
                if was and (size := now.get(re.sub(r"\W|_", "", was[1]), 0)) < float(was[2]):
                    yield self.old[each], was[1].strip("= "), f"{each} is now {size:g}"

    def _hit(self, vice: str, path: str, about: str, text: str) -> Hit:
        """No parser here keeps positions, so the line is the first that has the value, or else the key."""
        key, _, value = about.partition("=")
        old, after = set(self.texts[path][0].split("\n")), self.texts[path][1].split("\n")
        words = [word for word in (value, key.rpartition(".")[2]) if word]
        rows = [(line in old, number) for number, line in enumerate(after, 1) if any(w in line.lower() for w in words)]
        return Hit(vice, path, min(rows, default=(False, 1))[1], re.sub(r"run\.\w+\.(\w+)=", r"\1 ", text))


def _fitting(vice: str, way: str, these: Sequence[str]) -> list[str]:
    regexes = settings.pack()["weaker"][vice].get(way, ())
    return [each for each in these if any(re.search(regex, each) for regex in regexes)]


def _tool(setting: str) -> str:
    return setting.partition("=")[0] if setting.startswith("run.") else setting.partition(".")[0]
