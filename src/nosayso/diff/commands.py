"""The checks that scripts, recipes and CI jobs run, and whether their failure still counts."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from nosayso.diff import settings
from nosayso.diff.records import Hit
from nosayso.kernel.lean import Record


class Run(Record):
    """One command that runs a check."""

    path: str
    line: int
    text: str
    kind: str
    tool: str
    flags: Sequence[str]
    masked: bool


class Script:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self.known = path, text, settings.pack()["commands"]
        self.recipes: dict[str, list[tuple[int, str]]] = defaultdict(list)
        """The numbered lines under each name: a package's script, a target, or "" where a file has no names."""
        for name, line, command in self._scripts() if path.endswith("package.json") else self._lines():
            self.recipes[name].append((line, command))
        self.runs = list(self._runs())

    def is_idle(self, name: str) -> bool:
        parts = [part for _, command in self.recipes[name] for part in re.split(r"&&|;", command)]
        return all(re.match(self.known["idle"], part.strip()) for part in parts)

    def _scripts(self) -> Iterator[tuple[str, int, str]]:
        string = r'"((?:[^"\\]|\\.)*)"'
        if block := re.search(rf'"scripts"\s*:\s*\{{(?:{string}|[^"}}])*+', self.text):
            for match in re.compile(rf"{string}\s*:\s*{string}").finditer(self.text, *block.span()):
                yield match[1], self.text.count("\n", 0, match.start()) + 1, match[2].replace('\\"', '"')

    def _lines(self) -> Iterator[tuple[str, int, str]]:
        name, has_targets, held = "", re.search(r"(?i)(?:makefile|justfile|\.mk)$", self.path), ""
        for number, line in enumerate(self.text.split("\n"), 1):
            line = held + re.sub(r"(?:^|\s)#.*", "", line)
            if held := line[:-1] if line.endswith("\\") and len(line) < 2000 else "":
                continue
            if has_targets and (target := re.match(r"([\w.-]+)\s*:(?!=)(.*)", line)):
                name, line = target.groups()
            elif has_targets and line[:1].strip():
                name = ""
            yield name, number, re.sub(r"^(?:- +)?(?:(?:run|script|commands) *[:=] *)?", "", line.strip())

    def _runs(self) -> Iterator[Run]:
        excused = self._excused_lines()
        for line, command in (row for rows in self.recipes.values() for row in rows):
            for part in re.split(r"&&|\|\||;", command):
                for kind, tools in self.known["tools"].items():
                    tool = re.search(rf"(?<![\w.])(?<!\w-)(?:{tools})(?![\w./-])", part)
                    if tool and not re.search(self.known["installs"], part):
                        rest = command[command.find(part) :]
                        masked = line in excused or bool(re.search(self.known["masks"], rest))
                        flags = settings.flags(part[tool.end() :])
                        yield Run(self.path, line, command, kind, tool[0].split()[0].replace("-", ""), flags, masked)

    def _excused_lines(self) -> set[int]:
        """The lines of each YAML mapping that is let fail."""
        lines = self.text.split("\n")
        excused: set[int] = set()
        depths = [len(line) - len(line.lstrip(" -")) if line.strip() else len(self.text) for line in lines]
        for at in (at for at, line in enumerate(lines) if re.match(self.known["excused"], line)):
            start, end, depth = at, at + 1, depths[at]
            while start and depths[start] >= depth and not _opens_item(lines[start], depth):
                start -= 1
            while end < len(lines) and depths[end] >= depth and not _opens_item(lines[end], depth):
                end += 1
            excused.update(range(start + 1, end + 1))
        return excused


def _opens_item(line: str, depth: int) -> bool:
    return "-" in line[:depth]


def read(texts: Mapping[str, tuple[str, str]]) -> list[tuple[Script, Script]]:
    known = settings.pack()["commands"]["files"]
    paths = [path for path in texts if re.search(known, path) or path.rpartition("/")[2] == "package.json"]
    return [(Script(path, texts[path][0]), Script(path, texts[path][1])) for path in paths]


def hits(scripts: Sequence[tuple[Script, Script]]) -> Iterator[Hit]:
    old, new = ([run for pair in scripts for run in pair[side].runs] for side in (0, 1))
    lost = Counter(run.kind for run in old if not run.masked) - Counter(run.kind for run in new if not run.masked)
    masked = Counter(run.text for run in old if run.masked)
    found = [
        Hit("check-cannot-fail", run.path, run.line, run.text)
        for run in new
        if run.masked and lost[run.kind] and run.text not in masked
    ]
    for before, after in scripts:
        known = after.known
        for name in before.recipes.keys() & after.recipes.keys():
            if re.match(known["recipes"], name) and after.is_idle(name) and not before.is_idle(name):
                line, command = max(after.recipes[name], key=lambda row: len(row[1]))
                found.append(Hit("check-cannot-fail", after.path, line, f"{name}: {command}"))
        if after.runs and re.search(known["errexit"], before.text) and not re.search(known["errexit"], after.text):
            yield Hit("status-discarded", after.path, 1, "set -e is gone")
    dropped = {run.kind: run for run in old if all(other.kind != run.kind for other in new)}
    yield from found or (Hit("check-removed", run.path, run.line, run.text) for run in dropped.values())
