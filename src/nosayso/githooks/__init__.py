"""Git's own hooks, which hold for any agent or person, in the clones that have asked for them.

script    the one line that goes in a hook's file, and the script in git's folder that it reads
places    where that line goes, beside husky, lefthook, pre-commit and the person's own hooks
setup     `init --git-hooks`, `doctor`, `repair` and `uninstall`
judging   what the hooks have in common: the gate's judge, and refusing once
commit    pre-commit and post-commit
message   commit-msg, which can ask for a fresh hand-off
encoding  damaged text
leaks     secrets in any of the commits that are pushed
push      pre-push, and the record of pushes
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from nosayso.kernel import plugins
from nosayso.kernel.finding import Verdict
from nosayso.kernel.lean import Record
from nosayso.kernel.project import Project


class Call(Record):
    """What git gives a hook."""

    project: Project
    """At the top of the working tree."""
    arguments: Sequence[str] = ()
    stdin: str = ""
    index: str = ""
    """`commit -a` and `commit PATH` make an index of their own."""
    is_confined: bool = False
    """The state folder cannot be written, so an empty one stands in."""


class Hook(Record):
    module: str
    function: str
    reads_stdin: bool = False
    only_if: str = "true"
    """A test for the shell, which spares starting Python."""

    def run(self, call: Call) -> Verdict:
        function: Callable[[Call], Verdict] = getattr(plugins.imported(self.module), self.function)
        return function(call)


_NOT_REBASING = '[ ! -d "$(git rev-parse --git-path rebase-merge)" ]'
_NAMES_HANDOFF = 'git grep -qi handoff HEAD -- ":(glob)**/.nosayso/**/config.toml" 2>/dev/null'
HOOKS = {
    "pre-commit": Hook("nosayso.githooks.commit", "before_commit"),
    "commit-msg": Hook("nosayso.githooks.message", "at_message", only_if=_NAMES_HANDOFF),
    "post-commit": Hook("nosayso.githooks.commit", "after_commit", only_if=_NOT_REBASING),
    "pre-push": Hook("nosayso.githooks.push", "before_push", reads_stdin=True),
}
"""By git's name for each. An entry here is installed, examined, repaired and removed with the others."""
