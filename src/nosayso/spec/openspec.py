"""An OpenSpec project: its changes, validated and archived as OpenSpec 1.13 does."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from nosayso.kernel.errors import Problem
from nosayso.spec import layout, tasks, validate
from nosayso.spec.backend import Backend
from nosayso.spec.journal import Edits
from nosayso.spec.merge import VERBS, Merge, other_content
from nosayso.spec.page import read
from nosayso.spec.records import UNCHANGED, Archived, Issue, Refusal, is_valid
from nosayso.spec.requirements import Delta, Spec

_CONFIGS = ("config.yaml", "config.yml")
_parsed = lru_cache(maxsize=256)(Spec)
"""Many changes meet the same main spec."""


class OpenSpec(Backend):
    name = "openspec"

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self.folder = os.path.join(self.root, "openspec")
        super().__init__(self.folder, os.path.join(self.folder, "changes"))

    @staticmethod
    def is_in(root: str) -> bool:
        return any(os.path.exists(os.path.join(root, "openspec", name)) for name in ("specs", "changes", *_CONFIGS))

    @classmethod
    def above(cls, start: str) -> OpenSpec:
        folder = os.path.realpath(start)
        while not cls.is_in(folder):
            folder, name = os.path.split(folder)
            if not name:
                advice = "Run this in an OpenSpec project, or make openspec/changes/."
                raise Refusal("no_openspec_root", f"There is no openspec folder in {start} or above it.", advice)
        found = cls(folder)
        if found._config.get("store") and not found.changes() and not found.specs():
            raise Problem(f"{found.folder} points at an outside store. Run this in the store's own folder.")
        return found

    @cached_property
    def _config(self) -> dict[str, object]:
        """OpenSpec goes on without a config that it cannot read."""
        with suppress(Problem):
            return next(filter(None, (layout.yaml_in(os.path.join(self.folder, name)) for name in _CONFIGS)), {})
        return {}

    def changes(self) -> list[str]:
        folders = (entry.name for entry in layout.entries(self.changes_folder) if entry.is_dir(follow_symlinks=False))
        return [name for name in folders if name != "archive"]

    def archived(self) -> OpenSpec:
        """The same project, whose changes are those that were put away."""
        other = OpenSpec(self.root)
        other.changes_folder = os.path.join(self.changes_folder, "archive")
        return other

    def specs(self) -> list[str]:
        return layout.capabilities(list(layout.files_under(os.path.join(self.folder, "specs"))))

    def place(self, change: str) -> str:
        return os.path.join(self.changes_folder, change)

    def spec_file(self, capability: str, change: str = "") -> str:
        """The main spec, or a change's delta."""
        return os.path.join(self.place(change) if change else self.folder, "specs", *capability.split("/"), "spec.md")

    def spec(self, capability: str) -> Spec | None:
        text = read(self.spec_file(capability))
        return None if text is None else _parsed(text)

    def deltas(self, change: str) -> dict[str, Delta]:
        """By capability."""
        names = layout.capabilities(self._delta_files(change))
        return {name: Delta(read(self.spec_file(name, change)) or "") for name in names}

    def _delta_files(self, change: str) -> list[str]:
        return list(layout.files_under(os.path.join(self.place(change), "specs")))

    def _settings(self, change: str) -> layout.Settings:
        schema = self._config.get("schema")
        return layout.Settings(self.folder, self.place(change), schema if isinstance(schema, str) else layout.BUILT_IN)

    def task_files(self, change: str) -> list[str]:
        return self._tracked(change, self._settings(change)) or [os.path.join(self.place(change), "tasks.md")]

    def _tracked(self, change: str, settings: layout.Settings) -> list[str]:
        names = glob.glob(settings.tracks, root_dir=self.place(change), recursive=True)
        return sorted(filter(os.path.isfile, (os.path.join(self.place(change), name) for name in names)))

    def verify_spec(self, capability: str) -> list[Issue]:
        spec = self.spec(capability)
        return list(validate.of_spec(spec)) if spec else [Issue("ERROR", "file", "There is no such main spec.")]

    def verify(self, change: str) -> list[Issue]:
        self.require(change)
        if grouping := self._grouping(change):
            return [Issue("ERROR", "file", str(grouping))]
        deltas, settings = self.deltas(change), self._settings(change)
        mains = {name: self.spec(name) for name in deltas}
        issues = [i for name in deltas for i in validate.of_delta(f"{name}/spec.md", deltas[name], mains[name])]
        faulty = {issue.path for issue in issues if issue.level == "ERROR"}
        for name, delta in deltas.items():
            if delta.has_entries and f"{name}/spec.md" not in faulty:
                try:
                    Merge(change, name, delta, mains[name])
                except Refusal as refusal:
                    issues.append(Issue("INFO", f"{name}/spec.md", f"It could not be archived now. {refusal.cause}"))
        whole = list(self._of_whole(change, deltas, settings))
        whole += self._of_tasks(change, settings)
        return [i for i in whole if i.path == "spec.md"] + issues + [i for i in whole if i.path != "spec.md"]

    def _grouping(self, change: str) -> Refusal | None:
        if not (inner := layout.nested_changes(self.place(change))):
            return None
        cause = f"{change} only groups {', '.join(inner)}."
        return Refusal("archive_change_is_namespace_folder", cause, "Move each directly under changes/.")

    def _of_whole(self, change: str, deltas: dict[str, Delta], settings: layout.Settings) -> Iterator[Issue]:
        files = self._delta_files(change)
        unread = [file for file in sorted(files) if self._is_unread(change, file)]
        for file in unread:
            yield Issue("ERROR", file, "This delta would be ignored. Move it to specs/CAPABILITY/spec.md.")
        for name in sorted(deltas, key=lambda name: not deltas[name].has_sections):
            if not deltas[name].has_entries:
                message = "It has no entries. Write `## ADDED Requirements` or the like, then `### Requirement: Name`."
                yield Issue("ERROR", f"{name}/spec.md", message)
        if settings.asks("skip_specs") and settings.fault:
            yield Issue("ERROR", layout.METADATA, f"`skip_specs` does not hold: {settings.fault}")
        if settings.grants("skip_specs") and files:
            yield Issue("ERROR", "file", "`skip_specs` is set, but specs/ has files. Remove one or the other.")
        elif settings.grants("skip_specs"):
            yield Issue("INFO", "file", "`skip_specs` is set, so it needs no delta.")
        elif not unread and not any(delta.has_entries for delta in deltas.values()):
            advice = f"Write specs/CAPABILITY/spec.md, or set `skip_specs: true` in {layout.METADATA}."
            yield Issue("ERROR", "file", f"It changes no requirement. {advice}")

    def _is_unread(self, change: str, file: str) -> bool:
        if file.endswith("/spec.md") or not file.lower().endswith(".md"):
            return False
        return file == "spec.md" or Delta(read(os.path.join(self.place(change), "specs", file)) or "").has_sections

    def _of_tasks(self, change: str, settings: layout.Settings) -> Iterator[Issue]:
        start = len(self.place(change)) + 1
        texts = {file[start:].replace(os.sep, "/"): read(file) or "" for file in self._tracked(change, settings)}
        yield from tasks.boxless(texts)
        if settings.is_built_in:
            yield from tasks.misnumbered("tasks.md", texts.get("tasks.md", ""))

    def _plan(self, change: str, skip_specs: bool) -> tuple[Archived, Edits]:
        if os.path.islink(self.place(change)) or not os.path.isdir(self.place(change)):
            raise Refusal("archive_change_symlink", f"{self.place(change)} is not a real folder.", "Make it one.")
        if grouping := self._grouping(change):
            raise grouping
        deltas, settings = self.deltas(change), self._settings(change)
        self._refuse_errors(change, deltas, settings)
        archived, edits = super()._plan(change, skip_specs)
        if skip_specs or not deltas:
            return archived, edits
        merges = [Merge(change, name, delta, self.spec(name)) for name, delta in deltas.items()]
        written, warnings = [], [warning for merge in merges for warning in merge.warnings]
        for merge in merges:
            name, text = merge.capability, _outcome(merge, settings)
            if merge.ignores_purpose():
                warnings.append(f"{name}: the delta's Purpose is not used. Edit the main spec's.")
            if text is None and merge.totals["removed"]:
                warnings.append(f"{name}: no requirement is left, so its main spec is deleted.")
            if any(merge.totals.values()):
                self.journal.inside(self.spec_file(name))
                edits[self.spec_file(name)] = (None if merge.is_new else merge.main.source, text)
                written.append(name)
        totals = {verb: sum(merge.totals[verb] for merge in merges) for verb in VERBS}
        return archived.replace(totals=totals, specs=tuple(written), warnings=tuple(warnings)), edits

    def _refuse_errors(self, change: str, deltas: dict[str, Delta], settings: layout.Settings) -> None:
        """A change that has no delta and claims none is archived, though it does not validate."""
        issues = [issue for name in deltas for issue in validate.of_delta(f"{name}/spec.md", deltas[name], None)]
        issues += self._of_whole(change, deltas, settings)
        is_meant = settings.asks("skip_specs") or any(delta.has_sections for delta in deltas.values())
        if is_meant or any(self._is_unread(change, file) for file in self._delta_files(change)):
            for issue in issues:
                if issue.level == "ERROR":
                    rest = f"`nosayso spec validate {change}` tells all."
                    raise Refusal("archive_validation_failed", f"{change} is not valid. {issue.message}", rest)


def _outcome(merge: Merge, settings: layout.Settings) -> str | None:
    """The main spec's new text, or None if the capability is retired."""
    text = merge.text()
    errors = [issue for issue in validate.of_spec(Spec(text)) if not is_valid([issue])]
    if not errors:
        return text
    cause = f"the merged spec would not be valid. {errors[0].message}"
    if [issue.path for issue in errors] == ["requirements"] and (merge.totals["removed"] or merge.is_new):
        if line := next(other_content(merge.main), 0):
            cause = f"no requirement would be left, but line {line} of the main spec is something else. Move it first."
        elif settings.grants("retire_capabilities"):
            return None
        else:
            advice = f"To delete the main spec, set `retire_capabilities: true` in {layout.METADATA}."
            cause = f"no requirement would be left. {advice} {settings.fault}".rstrip()
    raise Refusal("archive_spec_validation_failed", f"{merge.capability}: {cause}", UNCHANGED)
