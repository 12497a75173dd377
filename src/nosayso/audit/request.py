"""What an audit is asked to do, and what it may do where nobody has said."""

from __future__ import annotations

import os
from collections.abc import Sequence

from nosayso.audit.base import usual_base
from nosayso.kernel import base as bases
from nosayso.kernel.base import Terms
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project


class Request(Record):
    base: str = "HEAD"
    """Empty for none: then every fault that is not accepted is new."""
    revision: str = ""
    """A commit to audit in place of the working tree. The dimensions about this machine are then left out."""
    only: Sequence[str] = ()
    within: Sequence[str] = ()
    """The files and folders to tell of. All are read in any case."""
    run: bool = False
    """Whether tools may run the project's code."""
    online: bool = False
    records: str = ""
    """The person's state folder, where a scratch one stands in for it."""


def prepare(
    project: Project,
    unattended: bool,
    base: str | None = None,
    run: bool | None = None,
    online: bool = False,
    policy: str = "base",
) -> tuple[Terms, Request]:
    """`policy` says whose config judges: that of the `base` or of the `working` tree."""
    base, working = base or usual_base(Git(project), unattended), bases.working_terms(project)
    terms = bases.terms(os.getcwd(), base) if policy == "base" else working
    if run is None:
        run = terms.project.configured and (unattended or _is_trusted(working))
    return terms, Request(base, run=run, online=online or (run and terms.policy.settings["audit"]["online"]))


def _is_trusted(terms: Terms) -> bool:
    """People audit other people's code, and a config comes with a clone. So only `init` shows that it is theirs."""
    return os.path.exists(terms.project.trust_file) and all(map(terms.project.trusts, terms.policy.runnable))
