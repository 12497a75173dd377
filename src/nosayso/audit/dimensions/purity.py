"""Commands in CI and in scripts whose checks cannot fail."""

from __future__ import annotations

from collections.abc import Iterator

from nosayso.audit.dimensions import Dimension
from nosayso.audit.fault import Fault
from nosayso.audit.subject import Subject
from nosayso.diff import commands, settings
from nosayso.diff.reading import shown

RULE = "check-cannot-fail"


def faults(subject: Subject) -> Iterator[Fault]:
    """A job that is let fail is often meant so, beside one that is not."""
    named = subject.matching(rf"{settings.pack()['commands']['files']}|(?:^|/)package\.json$")
    paths = [path for path in named if subject.files[path].role == "other"]
    scripts = (commands.Script(path, subject.text(path)) for path in paths if not subject.files[path].skipped)
    runs = [run for script in scripts for run in script.runs] if RULE in subject.rules else []
    heeded = {(run.path, run.kind) for run in runs if not run.masked}
    for run in (run for run in runs if run.masked):
        fault = Fault(RULE, f"this check cannot fail: `{shown(run.text)}`.", run.path, run.line)
        yield fault._replace(action="warn") if (run.path, run.kind) in heeded else fault


DIMENSION = Dimension(
    stop=("always-true", "self-comparison", "test-skipped", "test-focused", "results-rewritten"), of_files=faults
)
