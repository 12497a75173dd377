"""Holds a call's effects to the project's write policy."""

from __future__ import annotations

import os
from itertools import islice, pairwise

from nosayso.guard.effect import CHANGES
from nosayso.guard.places import is_litter, is_named, is_output, is_scratch, shown
from nosayso.guard.scene import call_named
from nosayso.kernel import shell
from nosayso.kernel.finding import one_line, plural
from nosayso.kernel.policy import ROLE
from nosayso.kernel.rule import Fact
from nosayso.work.calls import shares_work, writing_commands
from nosayso.work.limits import Breach, Limits, consented

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from nosayso.guard.effect import Effect
    from nosayso.kernel.event import Event
    from nosayso.kernel.lean import Json
    from nosayso.kernel.project import Project
    from nosayso.kernel.session import Session

MOST_FILES = 20_000
"""Looked at in the folders that one call takes whole. The gate sees the rest."""
OUTWARD = ("push", "publish", "destroy")
_OURS = r"(python[\d.]* -m |py -m |uvx |(uv|pipx|poetry) run )?nosayso "
TEAMWORK = rf"{_OURS}team (task|show|lint) "
LOOKING = (
    rf"{_OURS}(?!.* (--(output|attest|export|html)\b|-o))"
    r"(check|graph|log|explain|memory search|flow (status|report)|spec (list|validate|coverage)|skill (list|lint)) "
)
"""Even a role that only reads has tasks, and may ask what nosayso knows, unless the answer goes to a file."""


def breaches(event: Event, session: Session, effects: Sequence[Effect], team: Sequence[Json]) -> list[Fact]:
    project = session.project
    limits = Limits.of(session.policy, event, team).in_task(project.root)
    found: dict[Breach, list[str]] = {}
    for path in islice(_touched(effects), MOST_FILES):
        local = project.relative(path)
        if local is None:
            confined = (limits.has_tier("isolated") or limits.has_tier("audit")) and not is_scratch(path)
            breach = Breach("tier", "this agent is kept to its own project") if confined else None
        else:
            breach = limits.breach(local + "/" * os.path.isdir(path)) if local else None
        if breach:
            found.setdefault(breach, []).append(local or shown(path, project.root))
    granted = consented(session.ledger) if any(b.kind in ("consent", "scope", "task") for b in found) else set()
    call = call_named(event, event.text if event.action == "shell" else "")
    facts = []
    for breach, paths in found.items():
        paths = _without_output(project, paths) if breach.kind in ("scope", "task") else paths
        if paths := [path for path in paths if breach.kind in ("tier", "immutable") or path not in granted]:
            what = paths[0] + (f" and {plural(len(paths) - 1, 'more file')}" if len(paths) > 1 else "")
            facts.append(_fact(breach, f"{call} would change {what}", paths))
    if not facts and (breach := _beyond_tier(event, session, limits, effects)):
        facts.append(_fact(breach, f"{call} may change more than that", []))
    if other := _poses_as(event, [role["name"] for role in team if role["name"]]):
        facts.append(_fact(Breach("tier", "this agent has another role"), f"{call} would act as `{other}`", []))
    return facts


def _without_output(project: Project, paths: list[str]) -> list[str]:
    """`lib`, `pkg` and the like hold source as often as output, so for those git must ignore the file."""
    paths = [
        path for path in paths if not any(is_litter(one) or is_named(one, "output_folders") for one in path.split("/"))
    ]
    doubtful = os.fsencode("".join(f"{path}\0" for path in paths if any(map(is_output, path.split("/")))))
    if not (doubtful and project.top):
        return paths
    from nosayso.kernel.git import Git

    answer = Git(project).run("-C", project.root, "check-ignore", "-z", "--stdin", check=False, stdin=doubtful)
    ignored = set(os.fsdecode(answer).split("\0"))
    return [path for path in paths if path not in ignored]


def _fact(breach: Breach, what: str, paths: Sequence[str]) -> Fact:
    values = breach.fields() | {"what": one_line(what, 300), "path": paths[0] if paths else "", "done": False}
    return Fact("breach", values, keys=tuple(paths[:200]))


def _touched(effects: Sequence[Effect]) -> Iterator[str]:
    """A folder stands for the files in it. An empty one, or one that is only made, is nobody's concern."""
    for effect in effects:
        is_change = effect.kind in CHANGES and {"untracked", "ignored"}.isdisjoint(effect.states)
        for path in effect.paths if is_change else ():
            if not os.path.isdir(path) or os.path.islink(path):
                yield path
            elif effect.kind == "move" or (effect.deep and effect.kind != "write"):
                yield from (os.path.join(folder, name) for folder, _, names in os.walk(path) for name in names)


def _beyond_tier(event: Event, session: Session, limits: Limits, effects: Sequence[Effect]) -> Breach | None:
    is_audit = limits.has_tier("audit")
    if not (is_audit or limits.has_tier("isolated")):
        return None
    commands = writing_commands(event.text, event.dialect) if event.action in ("shell", "mcp") else []
    if is_audit and (commands is None or not all(_is_harmless(command, event, session) for command in commands)):
        return Breach("tier", "this agent may only read and run the project's checks")
    outward = (*OUTWARD, "send") if event.action == "mcp" else OUTWARD
    if any(map(shares_work, commands or ())) or any(effect.kind in outward for effect in effects):
        return Breach("tier", "this agent may change nothing beyond this machine")
    return None


def _poses_as(event: Event, own: list[str]) -> str:
    """The role that the line gives itself on the team's board, if that is not the agent's own."""
    commands = writing_commands(event.text, event.dialect) if own and event.action == "shell" else None
    for command in (one for one in commands or () if _is(TEAMWORK, one)):
        words = [part for word in command.argv for part in word.split("=", 1)]
        named = [name for option, name in pairwise(words) if option == "--as"] or [command.env.get(ROLE, own[0])]
        if named[-1].lower() not in own:
            return named[-1]
    return ""


def _is(pattern: str, command: shell.Command) -> bool:
    import re

    return bool(re.match(pattern, " ".join((command.program, *command.argv[1:], "")), re.DOTALL))


def _is_harmless(command: shell.Command, event: Event, session: Session) -> bool:
    """Its redirects have been judged by where they lead."""
    import shlex

    from nosayso.checks.sighting import sight

    folder, root = os.path.join(event.cwd, command.cwd or ""), session.project.root
    if _is(TEAMWORK, command) or _is(LOOKING, command) or shell.reads_only(command.replace(redirects=())):
        return True
    return bool(sight(shlex.join(command.argv), folder, root, session.policy.checks, "", 0))
