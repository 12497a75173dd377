"""One outside tool in one folder: how it is run, what its answer means, and how that is kept."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path

from nosayso.audit import tool_output
from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault, Gap
from nosayso.audit.pins import pins
from nosayso.audit.subject import Subject
from nosayso.checks.environment import environment_key
from nosayso.checks.site import Site
from nosayso.graph.resolvers.layout import folders_above
from nosayso.graph.store import Store
from nosayso.kernel import packs, process, state
from nosayso.kernel import status as statuses
from nosayso.kernel.check import Check
from nosayso.kernel.encodings import as_text
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json, Record, digest, to_json
from nosayso.kernel.tree import stamp_of

_PLAIN_OUTPUT = {"NO_COLOR": "1", "PYTHONIOENCODING": "utf-8"}
"""On Windows, Python would write to a file in the local code page."""
_OWN_KEYS = ("lines", "each", "fields", "fix")
"""A tool that is `like` another does not inherit these."""
_INCIDENTAL = re.compile(r"(?:[\w.-]+[./\\])+(?=\w)|\b\d+\b")
"""Numbers, folders and modules' names, which change as code moves."""
_SETTINGS = r"(?:^|/)\.\w*ignore$|^(?!(?:.*/)?\.nosayso/).*\.(?:toml|cfg|ini|conf|ya?ml)$"
"""Any tool may read these, since its config can lead to a file of any name."""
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

    @property
    def label(self) -> str:
        """Names what is kept of it."""
        return f"{self.name}-{digest(self.marker)[:8]}"

    def gap(self, reason: str) -> Gap:
        return Gap(f"{self.name} in {self.folder}" if self.folder else self.name, reason, tuple(self.tool["rules"]))

    def recall(self, subject: Subject) -> list[Row] | None:
        """Its answer for these very files, if it has given one."""
        rows: list[Row] | None = Store(subject.project, "tools").recall(self.label, self._key(subject))
        return rows

    def ask(self, subject: Subject, root: str) -> list[Row]:
        """`root` holds the subject's files."""
        key = self._key(subject)
        status, report, complaints = self.execute(subject, root, self.tool["run"])
        site, text = Site(os.path.realpath(root), self.folder), f"{report}\n{complaints}"
        rows = list(tool_output.rows(self.tool, text if "lines" in self.tool else report))
        trouble = re.search(f"(?m)^.*(?:{self.tool['fails_if']}).*", text) if "fails_if" in self.tool else None
        if trouble or status not in self.tool.get("statuses", (0, 1)) or (status and not rows):
            said = trouble[0] if trouble else " ".join((complaints.strip() or report).split()) or f"status {status}"
            raise Problem(
                f"It failed: {one_line(said, 160).rstrip('.')}. Mend that, or list it as `off` under [audit]."
            )
        relative = cache(site.relative)
        for row in rows:
            row["path"] = relative(row["path"]) if row.get("path") else self.marker
            row["message"] = row["message"].replace(site.root + os.sep, "")
        if (
            subject.is_commit
            or subject.workspace.capture(subject.tree, keep=False).fingerprint == subject.tree.fingerprint
        ):
            Store(subject.project, "tools").keep(self.label, key, rows)
        return rows

    def execute(self, subject: Subject, root: str, line: str, rules: Collection[str] = ()) -> tuple[int, str, str]:
        """The status, the output and the errors."""
        tool, seconds = self.tool, subject.settings["seconds"]
        builds = state.folder("builds", digest(to_json([root, self.name, self.marker]))[:16])
        with tempfile.TemporaryDirectory(prefix="nosayso-", ignore_cleanup_errors=True) as scratch:
            report, listed = Path(scratch, "report"), Path(scratch, "pins.txt")
            if "{pins}" in line:  # pip-audit takes one version of each package.
                versions = dict(reversed(pins(self.marker, subject.text(self.marker), subject.settings["index"])))
                listed.write_text("".join(f"{name}=={version}\n" for name, version in versions.items()), "utf-8")
            values = {"cache": _usable(builds) or scratch, "pins": listed, "file": posixpath.basename(self.marker)}
            values |= {"select": ",".join(tool.get("select", ())), "rules": ",".join(sorted(rules))}
            words = [self.program, *(word.format_map(values) for word in shlex.split(line)[1:])]
            if "here_unless" in tool and not re.search(tool["here_unless"], subject.text(self.marker), re.M):
                words.append(".")
            env = {**os.environ, **_PLAIN_OUTPUT, **({} if subject.online else tool.get("offline", {}))}
            command = f"{' '.join(map(process.quote, words))} > {process.quote(str(report))}"
            status, complaints = process.run(command, os.path.join(root, self.folder), env, seconds, ())
            if status is None:
                raise Problem(f"It took over {seconds:g} s. Raise `seconds` under [audit].")
            return status, as_text(state.read(str(report)) or b""), complaints.replace("\r\n", "\n")

    def faults(self, rows: Sequence[Row], subject: Subject, wanted: Mapping[str, Dimension]) -> Iterator[Fault | Gap]:
        tool = self.tool

        @cache
        def dimension_of(rule: str) -> str:
            return next((name for name, regex in tool["rules"].items() if rule and re.fullmatch(regex, rule)), "")

        if skipped := [row["skipped"] for row in rows if row.get("skipped")]:
            yield self.gap(f"It passed over {len(skipped)} of its inputs: {one_line(skipped[0], 120)}")
        for row in {tuple(row.items()): row for row in rows if row.get("when", True)}.values():
            rule, path, dimension = row["rule"], row["path"], dimension_of(row["rule"])
            if dimension not in wanted or not self._counts(row, wanted[dimension], subject):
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

    def _counts(self, row: Row, dimension: Dimension, subject: Subject) -> bool:
        """A tool also sees what git ignores, and what is vendored or generated."""
        file = subject.files.get(row["path"])
        if not file or (file.skipped and file.path != self.marker):
            return False
        is_ignored = re.search(self.tool.get("ignore", "(?!)"), f"{row['rule']} {file.path} {row['message']}")
        return not is_ignored and file.role not in ("fixture", *dimension.spares)

    def _key(self, subject: Subject) -> object:
        reads = f"{self.tool.get('reads') or self.tool['needs']}|{_SETTINGS}"

        def inputs() -> str:
            return digest(to_json([(path, subject.ids[path]) for path in subject.matching(reads)]))

        content = subject.survey.once(f"inputs-{self.name}", inputs, [subject.survey.key, subject.tree.fingerprint])
        check = Check(self.name, self.tool["run"], dir=self.folder)
        installed = self.tool.get("runs_code") and environment_key(check, subject.project.root)
        asked = self.tool.get("online") and [str(date.today()), subject.settings["index"]]
        stamp = self.program, os.stat(self.program).st_mtime_ns
        return [self.tool, stamp, installed, asked, content, list(_unlisted(subject, reads))]


def _unlisted(subject: Subject, reads: str) -> Iterator[tuple[str, str]]:
    """A tool also reads what git ignores, and a config above the project. Ignored folders are not searched."""
    top, prefix = subject.workspace.top, subject.project.prefix
    paths = [path for path in statuses.since(subject.workspace.git, 0).ignored if path.startswith(prefix)]
    for folder in folders_above(subject.project.folder):
        paths += [posixpath.join(folder, name) for name in os.listdir(os.path.join(top, folder))]
    for path in sorted(filter(re.compile(reads).search, paths)):
        if os.path.isfile(file := os.path.join(top, path)):
            yield path, stamp_of(os.stat(file))


def _usable(folder: str) -> str:
    """Marked as used, since pruning goes by time."""
    with suppress(OSError):
        state.make_folder(folder)
        os.utime(folder)
        return folder
    return ""
