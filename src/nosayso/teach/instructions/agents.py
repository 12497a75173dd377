"""Where each agent looks for instructions. `packs/instructions.toml` explains the fields."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from nosayso.kernel import packs
from nosayso.kernel.lean import Json
from nosayso.teach.generated import Plan


class Rules(NamedTuple):
    folder: str
    suffix: str
    key: str
    globs: str
    more: str = ""
    bare_is_always: bool = False
    older: Sequence[str] = ()

    def front_matter(self, globs: Sequence[str]) -> str:
        if self.globs == "list":
            value = "".join(f"\n  - {_quoted(glob)}" for glob in globs)
        else:
            value = f" {_quoted(','.join(globs)) if self.globs == 'quoted' else ','.join(globs)}"
        return f"---\n{self.key}:{value}\n{self.more}---\n"


class Agent(NamedTuple):
    name: str
    always: str
    user: str = ""
    rules: Rules | None = None
    fallback: str = ""
    imports: bool = False
    cut: int = 0
    override: str = ""
    renamed: str = ""


@cache
def _pack() -> Json:
    return packs.parse(packs.path("instructions"))


def chosen(names: Sequence[str], plan: Plan) -> list[Agent]:
    """In the home folder, only those that the person has."""
    tables = [table | {"name": name} for name, table in _pack()["agents"].items() if name in names]
    formats = {name: Rules(**table) for name, table in _pack()["rules"].items()}
    agents = [Agent(**one | {"rules": formats.get(one.get("rules", ""))}) for one in tables]
    if plan.place.project:
        return [_renamed(agent, plan) for agent in agents]
    from nosayso.harnesses import setup

    homes = [(agent, setup.load(agent.name).folder()) for agent in agents if agent.user]
    return [
        Agent(agent.name, plan.place.relative(str(home / agent.user)), cut=agent.cut)
        for agent, home in homes
        if home.is_dir()
    ]


def _renamed(agent: Agent, plan: Plan) -> Agent:
    """Settings that cannot be read are the agent's to complain of."""
    if agent.renamed and (text := plan.text(agent.renamed)):
        from nosayso.install.splice import Document

        with suppress(ValueError, LookupError, TypeError):
            given = Document(text, comments=True).get(("context", "fileName"))
            names = [name for name in ([given] if isinstance(given, str) else given) if name[-3:] == ".md"]
            return agent._replace(always="AGENTS.md" if "AGENTS.md" in names else names[0])
    return agent


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
