"""Finds the outside tools that a project calls for, runs them, and keeps their answers."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
import shutil
import sysconfig
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path, PurePosixPath

from nosayso import __version__
from nosayso.audit import reports
from nosayso.audit.fault import Fault, Gap
from nosayso.audit.pins import pins
from nosayso.audit.subject import Subject, pack
from nosayso.checks import venvs
from nosayso.checks.environment import environment_key
from nosayso.checks.site import Site
from nosayso.diff import files
from nosayso.kernel import packs, process, state
from nosayso.kernel.check import Check
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, Record, digest, to_json

ANSWERS_KEPT = 4
OFFLINE = "It would ask the network. Pass --online."
_OWN_KEYS = ("lines", "each", "fields", "fix")
"""A tool that is `like` another does not inherit these."""
_INCIDENTAL = re.compile(r"(?:[\w.-]+[./\\])+(?=\w)|\b\d+\b")
"""Numbers, folders and modules' names, which change as code moves."""
Row = dict[str, str]


@cache
def table() -> dict[str, Json]:
    tools = packs.load("audit/tools")
    for name, tool in tools.items():
        inherited = {key: value for key, value in tools.get(tool.get("like"), {}).items() if key not in _OWN_KEYS}
        tools[name] = inherited | tool
    return tools


class Job(Record):
    """One tool in one folder."""

    name: str
    marker: str
    """The file that calls for it there. Empty for a tool that reads the whole project."""
    program: str

    @property
    def tool(self) -> Json:
        return table()[self.name]

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.marker)

    def gap(self, reason: str) -> Gap:
        return Gap(f"{self.name} in {self.folder}" if self.folder else self.name, reason, tuple(self.tool["rules"]))

    def recall(self, subject: Subject) -> list[Row] | None:
        """Its answer for these very files, if it has given one."""
        rows: list[Row] | None = self._answers(subject).get(self._key(subject))
        return rows

    def ask(self, subject: Subject, root: str) -> list[Row]:
        """`root` holds the subject's files."""
        status, report, complaints = self.execute(subject, root, self.tool["run"])
        site, text = Site(os.path.realpath(root), self.folder), f"{report}\n{complaints}"
        rows = list(reports.rows(self.tool, text if "lines" in self.tool else report))
        trouble = re.search(f"(?m)^.*(?:{self.tool['fails_if']}).*", text) if "fails_if" in self.tool else None
        if trouble or status not in self.tool.get("statuses", (0, 1)) or (status and not rows):
            said = trouble[0] if trouble else " ".join((complaints.strip() or report).split()) or f"status {status}"
            raise Problem(f"It failed: {one_line(said, 160)}")
        relative = cache(site.relative)
        for row in rows:
            row["path"] = relative(row["path"]) if row.get("path") else self.marker
            row["message"] = row["message"].replace(site.root + os.sep, "")
        if (
            subject.is_commit
            or subject.workspace.capture(subject.tree, keep=False).fingerprint == subject.tree.fingerprint
        ):
            answers = [*self._answers(subject).items(), (self._key(subject), rows)]
            with suppress(OSError):  # Only speed is lost.
                state.save(self._file(subject), dict(answers[-ANSWERS_KEPT:]))
        return rows

    def execute(self, subject: Subject, root: str, line: str, rules: Collection[str] = ()) -> tuple[int, str, str]:
        """The status, the output and the errors."""
        tool, seconds = self.tool, subject.settings["seconds"]
        builds = state.folder("builds", digest(to_json([root, self.name, self.marker]))[:16])
        with tempfile.TemporaryDirectory(prefix="nosayso-") as scratch:
            report, listed = Path(scratch, "report"), Path(scratch, "pins.txt")
            if "{pins}" in line:  # pip-audit takes one version of each package.
                versions = dict(reversed(pins(self.marker, subject.text(self.marker), subject.settings["index"])))
                listed.write_text("".join(f"{name}=={version}\n" for name, version in versions.items()), "utf-8")
            values = {"cache": _usable(builds) or scratch, "pins": listed, "file": posixpath.basename(self.marker)}
            values |= {"select": ",".join(tool.get("select", ())), "rules": ",".join(sorted(rules))}
            words = [self.program, *(word.format_map(values) for word in shlex.split(line)[1:])]
            if "here_unless" in tool and not re.search(tool["here_unless"], subject.text(self.marker), re.M):
                words.append(".")
            env = {**os.environ, "NO_COLOR": "1", **({} if subject.online else tool.get("offline", {}))}
            command = f"{' '.join(map(process.quote, words))} > {process.quote(str(report))}"
            status, complaints = process.run(command, os.path.join(root, self.folder), env, seconds, ())
            if status is None:
                raise Problem(f"It took over {seconds:g} s. Raise `seconds` under [audit].")
            return status, (state.read(str(report)) or b"").decode(errors="replace"), complaints

    def faults(self, rows: Sequence[Row], subject: Subject) -> Iterator[Fault | Gap]:
        tool = self.tool

        @cache
        def dimension_of(rule: str) -> str:
            return next((name for name, regex in tool["rules"].items() if rule and re.fullmatch(regex, rule)), "")

        if skipped := [row["skipped"] for row in rows if row.get("skipped")]:
            yield self.gap(f"It passed over {len(skipped)} of its inputs: {one_line(skipped[0], 120)}")
        for row in {to_json(row): row for row in rows if row.get("when", True)}.values():
            rule, path, dimension = row["rule"], row["path"], dimension_of(row["rule"])
            if not (dimension and self._counts(row, dimension, subject)):
                continue
            near, fixable = row.get("near", ""), row.get("fixable", "fix" in tool)
            yield Fault(
                f"{self.name}/{rule}",
                one_line(row["message"]),
                path,
                subject.line_with(path, near) if near else int(row.get("line") or 0),
                near or _INCIDENTAL.sub("", row["message"]),
                dimension=dimension,
                action="warn" if re.fullmatch(tool.get("warns", ""), rule) else "stop",
                tool=self.name,
                fixable=fixable == tool["safe"] if "safe" in tool else bool(fixable),
            )

    def _counts(self, row: Row, dimension: str, subject: Subject) -> bool:
        """A tool also sees what git ignores, and what is vendored or generated."""
        file = subject.files.get(row["path"])
        if not file or (file.skipped and file.path != self.marker):
            return False
        is_ignored = re.search(self.tool.get("ignore", "(?!)"), f"{row['rule']} {file.path} {row['message']}")
        return not is_ignored and file.role not in ("fixture", *pack()["dimensions"][dimension].get("spares", ()))

    def _key(self, subject: Subject) -> str:
        reads = re.compile(self.tool.get("reads") or self.tool["needs"]).search
        inputs = [pair for pair in subject.ids.items() if reads(pair[0])]
        check = Check(self.name, self.tool["run"], dir=self.folder)
        installed = self.tool.get("runs_code") and environment_key(check, subject.project.root)
        today = self.tool.get("online") and str(date.today())
        stamp = self.program, os.stat(self.program).st_mtime_ns
        return digest(to_json([__version__, self.tool, stamp, installed, today, inputs]))

    def _file(self, subject: Subject) -> str:
        return subject.project.state("audit", f"{self.name}-{digest(self.marker)[:8]}.json")

    def _answers(self, subject: Subject) -> Json:
        with suppress(Problem, OSError):
            return state.load(self._file(subject))
        return {}


def plan(subject: Subject, dimensions: Collection[str], run: bool) -> tuple[list[Job], list[Gap]]:
    """A tool that `covers` nothing is a bonus, and is not missed."""
    jobs, gaps = [], []
    for name, tool in table().items():
        if name in subject.off or set(tool["rules"]).isdisjoint(dimensions):
            continue
        covered = tuple(dimension for dimension in tool.get("covers", ()) if dimension in dimensions)
        for marker in markers(tool, subject):
            site = Site(subject.project.root, posixpath.dirname(marker))
            program = shutil.which(tool["run"].split()[0], path=_search_path(site, tool, run)) or ""
            if not (reason := _obstacle(tool, program, run, subject.online)):
                jobs.append(Job(name, marker, os.path.abspath(program)))
            elif covered:
                gaps.append(Gap(name, reason, covered))
    return jobs, gaps


def _obstacle(tool: Json, program: str, run: bool, online: bool) -> str:
    """All that is in the way, so that one more try is enough."""
    reasons = [
        OFFLINE if tool.get("online") and not online else "",
        "It would run the project's code. Pass --run." if tool.get("runs_code") and not run else "",
    ]
    is_missing = not program and (run or not tool.get("runs_code"))  # Without `run`, the project was not searched.
    return " ".join(filter(None, [*reasons, f"It is not installed. {tool['install']}" * is_missing]))


def markers(tool: Json, subject: Subject) -> list[str]:
    """The files that call for a tool: one in each folder that it is to run in."""
    found = list(filter(re.compile(tool.get("needs") or tool["reads"]).search, subject.files))
    if "needs" not in tool:
        return [""] if found else []
    found = list(filter(_is_own, found))
    if "says" in tool:
        found = [path for path in found if re.search(tool["says"], subject.text(path), re.M)]
    if tool.get("nested"):
        return found
    first = {PurePosixPath(path).parent: path for path in reversed(found)}
    return sorted(path for folder, path in first.items() if first.keys().isdisjoint(folder.parents))


def _is_own(path: str) -> bool:
    return files.role(path) == "source" and not (files.is_a("fixtures", path) or files.is_a("foreign", path))


def _search_path(site: Site, tool: Json, run: bool) -> str:
    """A program inside the project is the project's code."""
    inside = [os.path.join(up, "node_modules", ".bin") for up in site.upward()]
    inside += [os.path.join(venv, venvs.BIN) for venv in filter(None, [venvs.own(site)])]
    ours = [sysconfig.get_path("scripts")]
    theirs = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    return os.pathsep.join([*(inside if run else ()), *ours * tool.get("bundled", 0), *theirs, *ours])


def _usable(folder: str) -> str:
    """Marked as used, since pruning goes by time."""
    with suppress(OSError):
        state.make_folder(folder)
        os.utime(folder)
        return folder
    return ""
