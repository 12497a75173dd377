"""One review, from the working tree to the record. A judge or a gateway that fails makes it unchecked, and no more."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from nosayso.harnesses.headless import EFFORTS
from nosayso.kernel import packs, policy
from nosayso.kernel.base import fork_point
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import Finding
from nosayso.kernel.lean import Json
from nosayso.kernel.ledger import PERSON, Ledger
from nosayso.kernel.project import Project
from nosayso.kernel.prune import DAY
from nosayso.kernel.tree import Tree, Workspace
from nosayso.review import exhibits, hearing, origin, packet, record, roles
from nosayso.review.exhibits import Exhibit
from nosayso.review.gateway import Down
from nosayso.review.hearing import COLLISION, Ballot, Hearing
from nosayso.review.judges import NoJudge, panel
from nosayso.review.origin import Origin
from nosayso.review.report import GATEWAY_DOWN, NO_JUDGE, Review
from nosayso.work.limits import RECORDS, work_mark

KINDS = tuple(packs.load("review")["kinds"])
FEWEST_TOKENS = 500
ADVICE = {
    "reasoning.effort": "Ask it without an `effort`",
    "context|HTTP 413": "Lower `tokens` under [review]",
    "no answer in": "Raise `seconds` under [review]",
    "HTTP 40[123]": "Check its key",
    "HTTP (429|5)": "Try again later",
}
"""By what the gateway's failure says."""


@dataclass(frozen=True)
class Request:
    kind: str = "diff"
    paths: Sequence[str] = ()
    """The documents, or the files and folders that a diff is kept to. Absolute, or from the working folder."""
    base: str = "HEAD"
    intent: str = ""
    """By default, the person's prompts to the agents that did the work."""
    producers: Sequence[str] = ()
    """By default, the models in those agents' transcripts."""
    judges: Sequence[str] = ()
    critics: Sequence[str] = ()
    gateway: str = ""
    run: str = ""
    """The ledger to record it in. By default, that of the last agent to work on these files."""
    remember: bool = False
    """Put the decision in the project's memory, which is committed, and not in the person's."""
    tell: Callable[[str], None] = lambda _: None
    """Hears of each request as it is made."""
    is_asked: bool = True
    """False if the review is a part of some other command."""
    effort: str = ""
    checks: Sequence[str] = ()
    """Their results on this very tree. By default, those in the gate's record."""
    background: Sequence[tuple[str, str]] = ()
    """What else the judge should know, each part under its title."""


@dataclass(frozen=True)
class Case:
    settings: Json
    tree: Tree
    exhibits: Sequence[Exhibit]
    origin: Origin
    parts: Sequence[packet.Part]


def review(project: Project, request: Request) -> Review:
    """It raises a `Problem` only for what the caller or a config has got wrong."""
    case = prepare(project, request)
    producers = list(request.producers) or case.origin.models
    files = [exhibit.path for exhibit in case.exhibits]
    result = Review(request.kind, case.tree.fingerprint, files, producers, len(case.parts))
    if not case.exhibits:
        return result
    if len(case.parts) > case.settings["parts"]:
        advice = "Review a few paths at a time, or raise `parts` or `tokens` under [review]"
        result.findings.append(_unchecked(f"This takes {len(case.parts)} requests, so none was made. {advice}."))
    elif case.parts:
        _hear(case, request, result)
    result.findings += (
        _unchecked(f"{one.path} was not reviewed: {one.unseen}.") for one in case.exhibits if one.unseen
    )
    _keep(project, request, case, result)
    return result


def prepare(project: Project, request: Request) -> Case:
    """All that would be sent. Nothing is."""
    workspace, settings = Workspace(project), settings_of(project, request.is_asked)
    tree = workspace.capture()
    if request.kind == "diff":
        base = fork_point(workspace.git, request.base, tree.head)
        inside = [_from_top(workspace, path) for path in request.paths] or [project.folder]
        changes = workspace.changes(Tree(base, {}), tree)
        changes = [one for one in changes if any(not path or f"{one.path}/".startswith(f"{path}/") for path in inside)]
        records = tuple(f"{project.folder}/{folder}".lstrip("/") for folder in RECORDS)
        changes = [one for one in changes if request.paths or not one.path.startswith(records)]
        if request.paths and not changes:
            raise Problem(f"nothing has changed in {', '.join(request.paths)}. Check the path, or give a --base.")
        shown, paths = list(exhibits.of_changes(workspace, changes)), {change.path for change in changes}
        # Work may be older than the base, if other files were committed meanwhile or it has been rebased.
        touched = [f":(literal){path}" for path in sorted(paths)[:100]]
        times = [_committed(workspace, base, []), _committed(workspace, base, touched)]
    else:
        shown, times = exhibits.of_documents(project, request.paths), [0.0]
        paths = {f"{project.folder}/{exhibit.path}".lstrip("/") for exhibit in shown}
    for since in times:
        if (known := origin.trace(project, paths, since, tree.fingerprint)).runs:
            break
    intent = request.intent or "\n\n".join(known.prompts)
    checks = request.checks or known.checks
    parts = packet.parts(request.kind, intent, checks, shown, int(settings["tokens"]), request.background)
    return Case(settings, tree, shown, known, parts)


def settings_of(project: Project, is_asked: bool = True) -> Json:
    """A judge works on the person's account. One that a project names waits until it is asked for, or trusted."""
    rules = policy.load(project)
    if rules.problem:
        raise Problem(rules.problem)
    settings = rules.settings["review"]
    if not (FEWEST_TOKENS <= settings["tokens"] < 1e8 and 0 < settings["seconds"] < DAY):
        raise Problem(f"{project.config}: [review] needs `tokens` of {FEWEST_TOKENS} or more, and `seconds` above 0.")
    if (effort := settings["effort"].strip().lower()) not in ("", *EFFORTS):
        raise Problem(f"{project.config}: `effort` under [review] must be one of {', '.join(EFFORTS)}.")
    is_trusted = is_asked or not rules.judges or project.trusts(rules.judges)
    return settings | {"effort": effort} | ({} if is_trusted else {"judge": [], "critic": []})


def _committed(workspace: Workspace, base: str, paths: Sequence[str]) -> float:
    return float((base and workspace.git.text("log", "-1", "--format=%ct", base, "--", *paths)) or 0)


def _from_top(workspace: Workspace, path: str) -> str:
    if (inside := Project(workspace.top).relative(path)) is None:
        raise Problem(f"{path} is not in {workspace.top}. Name a file or a folder there.")
    return inside


def _hear(case: Case, request: Request, result: Review) -> None:
    settings: Json = case.settings | {"effort": request.effort or case.settings["effort"]}
    chosen = roles.resolve(settings, request.judges, request.critics, request.gateway)
    try:
        judges, critics = panel(chosen, settings["seconds"], case.origin.agents)
    except Down as down:
        assert chosen.gateway
        result.trouble = GATEWAY_DOWN
        result.findings.append(_unchecked(_gateway_down(chosen.gateway.url, str(down))))
        return
    except NoJudge as nobody:
        result.trouble = NO_JUDGE
        result.findings.append(_unchecked(str(nobody)))
        return
    lengths = {exhibit.path: exhibit.length for exhibit in case.exhibits}
    producers = [chosen.aliases.get(name, name) for name in result.producers]
    court = Hearing(case.parts, lengths, producers, settings["seconds"], request.tell)
    result.ballots = court.hold(judges, critics, settings["fallback"])
    outcome, seated = hearing.tally(result.ballots), [ballot for ballot in result.ballots if ballot.counted]
    result.findings += hearing.findings(result.ballots, outcome)
    result.findings += _absences(result.ballots, outcome == "unchecked")
    if not seated:
        result.trouble = NO_JUDGE
        result.findings.append(_unchecked("No judge is left but the author's own model. Name another with --critic."))
    elif outcome == "unchecked" and not any(ballot.fault and not ballot.error for ballot in seated):
        result.trouble = GATEWAY_DOWN if any(ballot.error and ballot.judge.gateway for ballot in seated) else NO_JUDGE


def _absences(ballots: Sequence[Ballot], matter: bool) -> Iterator[Finding]:
    """Why each judge that has no vote has none."""
    for ballot in ballots:
        name = ballot.judge.name
        if ballot.error and ballot.judge.gateway:
            message = f"{name} gave no answer. {_gateway_down(ballot.judge.gateway.url, ballot.error)}"
        elif ballot.error or (ballot.fault and ballot.outcome == "unchecked"):
            message = f"{name} gave no {'answer' if ballot.error else 'verdict that can be used'}: {ballot.fault}."
        elif not ballot.counted:
            whose = "the author's" if ballot.independence == COLLISION else "another judge's"
            message = f"{name} has no vote: {ballot.model or 'its model'} is {whose} model too."
        else:
            continue
        unheard = (one for reading in ballot.readings for one in reading.findings if one.action == "stop")
        details = tuple(f"It found: {one.message}" for one in unheard if not ballot.counted)
        finding = _unchecked(message).replace(details=details)
        yield finding if matter else finding.replace(action="note", outcome="passed")


def _gateway_down(url: str, cause: str) -> str:
    advice = next((advice for sign, advice in ADVICE.items() if re.search(sign, cause)), "Check the gateway's address")
    return f"{url}: {cause}. {advice}, or ask an agent with --judge {roles.AGENT}NAME."


def _unchecked(message: str) -> Finding:
    return Finding("review-judge", "warn", message, message, outcome="unchecked")


def _keep(project: Project, request: Request, case: Case, result: Review) -> None:
    """A verdict that has been paid for is not lost because it cannot be filed."""
    runs = [] if request.run else case.origin.runs
    try:
        record.write(result, work_mark(case.tree), runs[0] if runs else Ledger.of(project, request.run or PERSON))
        if result.outcome != "unchecked":
            record.remember(project, result, request.remember)
    except (Problem, OSError) as error:
        message = f"The decision was not kept: {error}"
        result.findings.append(Finding("review-record", "note", message, message, outcome="passed"))
