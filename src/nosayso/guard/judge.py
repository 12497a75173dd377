"""Hands each effect to the resolvers that know what it would cost, and their facts to the rules."""

from __future__ import annotations

import os

from nosayso.guard import Assessment
from nosayso.guard.effect import CHANGES
from nosayso.guard.scene import Scene
from nosayso.kernel import plugins
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding, one_line
from nosayso.kernel.policy import SCOPE, team_roles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from nosayso.guard.effect import Effect
    from nosayso.kernel.event import Event
    from nosayso.kernel.rule import Fact
    from nosayso.kernel.session import Session

RESOLVERS = {
    "write": ("switches", "leaks"),
    "overwrite": ("switches", "leaks", "losses"),
    "delete": ("switches", "losses"),
    "move": ("switches", "losses"),
    "mode": ("switches", "losses"),
    "show": ("leaks",),
    "send": ("leaks",),
    "keep": (),
    "discard": ("losses",),
    "stage": ("leaks", "losses"),
    "commit": ("leaks", "losses"),
    "stash": ("losses",),
    "save": ("losses",),
    "unstash": ("history",),
    "switch": ("history",),
    "hold": ("history",),
    "unref": ("history",),
    "push": ("history",),
    "filter": ("history",),
    "configure": ("leaks",),
    "unhook": ("switches",),
    "unknown": (),
    "unread": (),
}
"""The modules that have an `on_<kind>(scene, effect)`. Any other kind is a harm as it stands."""
MOST_HARMS = 5
MOST_EFFECTS = 200
"""Beyond this, an effect that comes again is judged once."""
MOST_QUESTIONS = 100
DAMAGED = "a flow's state is damaged, so this write was not held to its task's files. See `nosayso flow status`."


def weigh(event: Event, session: Session, effects: list[Effect]) -> Assessment:
    scene, trouble = Scene(event, session), []
    for effect in dict.fromkeys(effects) if len(effects) > MOST_EFFECTS else effects:
        if scene.questions > MOST_QUESTIONS:
            scene.harm(effect.replace(command=event.text[:200] or event.tool, via=""), "unjudged", "")
            break
        try:
            _resolve(scene, effect)
        except (Problem, OSError) as error:  # The other effects are still judged.
            trouble = [_unchecked(f"the guard could not tell what `{effect.command[:40]}` would lose: {error}")]
            scene.threaten()
    for cut in scene.unread[:1]:
        trouble.append(_unchecked(f"`{cut.command[:40]}` took in {cut.what}. The guard could not judge all of it."))
    team = team_roles(session.project, event.role)
    trouble += [_unchecked(role["problem"]) for role in team if "problem" in role]
    may_leave_task = _may_leave_task(session, effects)
    if session.policy.write or team or SCOPE in os.environ or may_leave_task:
        from nosayso.guard.protection import breaches
        from nosayso.work import flows

        if may_leave_task and flows.is_damaged(session.project.root):
            trouble.append(_unchecked(DAMAGED).replace(brief=DAMAGED))
        scene.facts += breaches(event, session, effects, team)
    return Assessment(effects, scene.facts, _judged(session, scene.facts) + trouble, scene.threatened)


def _may_leave_task(session: Session, effects: list[Effect]) -> bool:
    if not any(effect.kind in CHANGES for effect in effects):
        return False
    from nosayso.work import flows

    return bool(flows.files(session.project.root))


def _resolve(scene: Scene, effect: Effect) -> None:
    if effect.kind not in RESOLVERS:
        scene.harm(effect, effect.kind, effect.what, effect.safer)
    elif not effect.folder or os.path.isdir(effect.folder):  # A folder that the call has yet to make holds nothing.
        for name in RESOLVERS[effect.kind] if len(scene.facts) < MOST_HARMS else ():
            getattr(plugins.imported(f"nosayso.guard.{name}"), f"on_{effect.kind}")(scene, effect)
    if effect.kind == "unread":
        scene.leave_unread(effect, effect.what)
    elif effect.kind in ("unknown", "unjudged"):
        scene.threaten()
    elif effect.kind == "keep":
        scene.copied.update(effect.paths)
    elif effect.kind == "move":
        scene.moved.update(effect.paths)
    elif effect.origins and effect.paths:
        scene.origins[effect.paths[0]] = scene.origins.get(effect.origins[0], effect.origins)


def _unchecked(cause: str) -> Finding:
    return Finding("trouble", "warn", one_line(cause, 400), outcome="unchecked")


def after_snapshot(event: Event, session: Session, found: Assessment) -> list[Finding]:
    """The findings, once it is known what the snapshot could hold. A snapshot that fails lifts no stop."""
    from nosayso.guard.effect import within
    from nosayso.guard.undo import before_call

    try:
        missing, trouble = before_call(event, session, found.threatened or []), []
    except (Problem, OSError) as error:
        missing = [path for fact in found.facts for path in fact.values.get("paths", ())]
        trouble = [_unchecked(f"no snapshot was taken: {error}")]
    facts = []
    for fact in found.facts:
        paths = fact.values.get("paths", ())
        is_lost = len(missing) > 100 or any(within(a, b) or within(b, a) for a in missing for b in paths)
        facts.append(fact.replace(values=fact.values | {"recoverable": False}) if is_lost else fact)
    return _judged(session, facts) + [finding for finding in found.findings if finding.rule == "trouble"] + trouble


def _judged(session: Session, facts: list[Fact]) -> list[Finding]:
    if not facts:
        return []
    from nosayso.kernel.rule import judge

    return judge(session.policy.rules, facts)
