"""Proposes one project's rule to its team."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from nosayso.fleet import pin, rule_text
from nosayso.fleet.pin import OWN
from nosayso.fleet.sync import unmerged
from nosayso.fleet.team import Team, Version
from nosayso.kernel import base, packs, project
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.git import Git
from nosayso.kernel.lean import Json, Record, digest
from nosayso.kernel.phrases import slug
from nosayso.kernel.project import Project
from nosayso.kernel.proposal import propose
from nosayso.kernel.render.markdown import code
from nosayso.learn.hits import Hits, Tally


class Promotion(Record):
    outcome: str
    """`proposed`, `waiting` for the same branch to be merged, or `current` if the team has this very rule."""
    repository: str
    is_copy: bool
    """The branch lies in our copy, so the team sees it only once it is pushed."""
    branch: str
    text: str
    """The pull request's."""
    files: Sequence[str] = ()
    url: str = ""


def promote(here: Project, name: str, source: str, dry_run: bool, publish: bool) -> Promotion:
    """The branch is made in the team's repository if that is a checkout on this machine, and else in our copy."""
    table, text = _rule(here, name)
    if not (source := source or (pinned.source if (pinned := pin.of(here)) else "")):
        raise Problem("this project extends no team's policy. Name the team's repository with --to.")
    (team := Team(source)).fetch()
    head, local = team.at(), os.path.expanduser(source)
    is_copy = not os.path.exists(os.path.join(local, ".git"))
    target = project.find(team.folder if is_copy else local)
    branch, body = f"nosayso/rule-{slug(name, 40)}-{digest(repr(table))[:6]}", _reasons(here, name, table)
    result = Promotion("current", target.top, is_copy, branch, body)
    if not (files := _changes(head, name, table, text)):
        return result
    if waiting := unmerged(Git(target), branch, head.commit):
        return result.replace(outcome="waiting", branch=waiting)
    result = result.replace(outcome="proposed", files=sorted(files))
    if dry_run:
        return result
    made = propose(target, branch, files, f"Take on the rule {name}", body, publish, head.commit)
    return result.replace(branch=made.branch, url=made.url)


def _rule(here: Project, name: str) -> tuple[Json, bytes]:
    """Its table, and its text alone. Loading the policy has tried it on its examples."""
    in_force = {rule["id"] for rules in base.working_terms(here).policy.rules.values() for rule in rules}
    paths = packs.files_in(os.path.join(here.root, OWN, "rules"))
    files = {f"rules/{os.path.basename(path)}": Path(path).read_bytes() for path in paths}
    if name not in (own := rule_text.rules_in(files)):
        close = get_close_matches(name, own, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else "Write one with `nosayso rule new`."
        raise Problem(f"there is no rule `{name}` in {OWN}/rules. {hint}")
    path, table = own[name]
    if name not in in_force or any(key.lower() == "off" and value for key, value in table.items()):
        raise Problem(
            f"the rule `{name}` is off, in {OWN}/{path} or in the config. Switch it on, and live with it first."
        )
    return table, rule_text.without(files[path], own.keys() - {name}) or b""


def _changes(head: Version, name: str, table: Json, text: bytes) -> dict[str, bytes | None]:
    """A rule of the same name gives way. The team's policy must be sound with the new one in it."""
    head.check()
    team = {path: file.data for path, file in head.files.items()}
    old_path, old = rule_text.rules_in(team).get(name, ("", None))
    if old == table:
        return {}
    changes = {old_path: rule_text.without(team[old_path], [name])} if old_path else {}
    names = (
        f"rules/{slug(name, 60) or 'rule'}{f'-{number}' * (number > 1)}.toml" for number in range(1, len(team) + 2)
    )
    changes[next(path for path in names if (team | changes).get(path) is None)] = text
    base.policy_in({path: data for path, data in (team | changes).items() if data is not None}, head.label)
    return {f"{OWN}/{path}": data for path, data in changes.items()}


def _reasons(here: Project, name: str, table: Json) -> str:
    """Counts alone, as what a rule has met are the commands and the words of one person's sessions."""
    table, tally = {key.lower(): value for key, value in table.items()}, Hits().by_rule(here).get(name, Tally())
    history = "It has not fired in any run that is on record there."
    if tally.hits:
        since = time.strftime("%Y-%m-%d", time.localtime(tally.hits[-1].time))
        runs = plural(len({hit.run for hit in tally.hits}), "run")
        history = f"Since {since} it has fired {plural(tally.fired, 'time')} in {runs} there."
        history += (
            f" A person overruled it {plural(tally.lifted, 'time')}." if tally.lifted else " Nobody overruled it."
        )
    opening = f"The rule {code(name)} comes from {code(os.path.basename(here.root))}. It says: {code(table['message'])}"
    return f"{opening}\n\n{history}\n\nIt agrees with all its examples, also among the team's other rules.\n"
