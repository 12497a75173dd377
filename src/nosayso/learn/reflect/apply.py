"""Puts accepted proposals on a branch of each repository that owns their files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from nosayso.kernel import project, proposal
from nosayso.kernel.errors import Problem
from nosayso.kernel.finding import plural
from nosayso.kernel.git import Git
from nosayso.kernel.render.markdown import code
from nosayso.learn.reflect.proposals import Proposal
from nosayso.teach.branch import generated_with

CITED = 10


def chosen(offered: Sequence[Proposal], names: Sequence[str]) -> list[Proposal]:
    """By id, or by form, or `all`."""
    wanted = [name.lower() for given in names for name in given.replace(",", " ").split()]
    for name in wanted:
        if not any(name in (each.id, each.form, "all") for each in offered):
            raise Problem(f"there is no proposal `{name}`. `nosayso reflect`, with the same options, lists them.")
    return [each for each in offered if not {each.id, each.form, "all"}.isdisjoint(wanted)]


def by_owner(accepted: Sequence[Proposal]) -> dict[str, list[Proposal]]:
    return {first.root: [each for each in accepted if each.root == first.root] for first in accepted}


def feeds_sync(accepted: Sequence[Proposal]) -> bool:
    return any(each.form in ("instruction", "skill") and each.path.startswith(".nosayso/") for each in accepted)


def apply(root: str, accepted: Sequence[Proposal], publish: bool) -> proposal.Proposal:
    owner = project.find(root)
    if not owner.top:
        raise Problem(f"{root} is not in a git repository. Run this in the project that the proposals are for.")
    files: dict[str, bytes] = {}
    for each in accepted:
        before = files.get(each.path) or Git(owner).run("show", f"HEAD:{_from_top(owner, each.path)}", check=False)
        if not before and (each.form == "skill" or (each.form == "check" and owner.configured)):
            raise Problem(f"{each.path} is not committed in {root}, so no branch can add to it. Commit it first.")
        files[each.path] = _joined(before, each.text)
    names = [each.id for each in accepted]
    title = f"Learn from past sessions: {', '.join(names) if len(names) < 3 else plural(len(names), 'proposal')}"
    branch = f"nosayso/{names[0] if len(names) == 1 else 'reflect'}"
    generated = generated_with(owner, files) if feeds_sync(accepted) and Git(owner).commit("HEAD") else {}
    return proposal.propose(owner, branch, generated | files, title, evidence(accepted), publish)


def evidence(accepted: Sequence[Proposal]) -> str:
    """The pull request's text. All that comes from a transcript goes in as code, so it can mention and link nothing."""
    opening = "`nosayso reflect` found these mistakes in past sessions. Nothing is in force until this is merged."
    return "\n\n".join([opening, *(part for each in accepted for part in _section(each))]) + "\n"


def _section(each: Proposal) -> Iterator[str]:
    lesson = each.lesson
    yield f"## {each.form.capitalize()}: {code(each.path)}"
    yield f"{code(lesson.title)}: {lesson.extent}, about {lesson.tokens:,} tokens."
    yield "\n".join(f"- {code(one.citation)}: {code(one.quote)}" for one in lesson.mistakes[:CITED])
    if each.backtest:
        yield f"Backtest: {'this rule' if each.form == 'rule' else 'a rule'} {each.backtest}."


def _from_top(owner: project.Project, path: str) -> str:
    return f"{owner.folder}/{path}".lstrip("/")


def _joined(before: bytes, text: str) -> bytes:
    end = b"\r\n" if b"\r\n" in before else b"\n"
    return (before.rstrip(b"\r\n") + 2 * end if before else b"") + text.encode(errors="replace").replace(b"\n", end)
