"""A judge is a model behind a gateway, or an agent that is installed here."""

from __future__ import annotations

import tempfile
from collections.abc import Collection
from dataclasses import dataclass

from nosayso.harnesses import headless
from nosayso.harnesses.headless import Answer
from nosayso.kernel import packs
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.review import names
from nosayso.review.gateway import Down, Gateway
from nosayso.review.roles import ADDRESS, AGENT, Roles, personal_file


class NoJudge(Problem):
    """Nobody is there to ask, or somebody who was named is not."""


@dataclass(frozen=True)
class Prompt:
    instructions: str
    material: str
    schema: Json


@dataclass(frozen=True)
class Judge:
    name: str
    model: str = ""
    """What is known of it before it has answered."""
    gateway: Gateway | None = None
    agent: str = ""
    effort: str = ""

    @property
    def isolation(self) -> str:
        return f"rest-gateway:{self.gateway.url}" if self.gateway else "harness-native"

    def ask(self, prompt: Prompt, seconds: float) -> Answer:
        """An agent starts in an empty folder, away from the project's secrets, instructions and hooks."""
        try:
            if self.gateway:
                texts = (prompt.instructions, prompt.material)
                answer = self.gateway.ask(self.name, *texts, prompt.schema, seconds, self.effort)
            else:
                with tempfile.TemporaryDirectory(prefix="nosayso-judge-", ignore_cleanup_errors=True) as folder:
                    text = f"{prompt.instructions}\n\n{prompt.material}"
                    answer = headless.run(
                        self.agent, text, folder, model=self.model, effort=self.effort, seconds=seconds
                    )
        except (Down, Problem) as error:
            answer = Answer(error=str(error).rstrip("."))
        if not names.is_known(answer.model):  # A gateway may only repeat the name that it was asked for.
            answer.model = self.model if names.is_known(self.model) else answer.model or self.model
        return answer


def panel(roles: Roles, seconds: float, authors: Collection[str] = ()) -> tuple[list[Judge], list[Judge]]:
    """The judges, and the critics who may step in. Every route is checked before any work is sent.

    `authors` are the agents that did the work. It raises `Down` if the gateway gives no list, or else `NoJudge`.
    """
    wanted = [name for name in (*roles.judges, *roles.critics) if not name.lower().startswith(AGENT)]
    routes = roles.gateway.routes(seconds) if roles.gateway and (wanted or not roles.judges) else None
    if roles.judges or roles.gateway:
        judges = roles.judges or (routes if routes and len(routes) == 1 else ["judge"])
        spares = ["critic"] if "critic" in (routes or ()) else []
    else:
        present = filter(headless.installed().__contains__, packs.load("review")["agents"])
        agents = [AGENT + agent for agent in sorted(present, key=authors.__contains__)]
        judges, spares = agents[:1], agents[1:]
    if not judges:
        raise NoJudge(f"There is no judge. Install an agent's command line, or set {ADDRESS} to a gateway's address.")
    critics = [name for name in roles.critics or spares if name not in judges]
    return [_judge(name, roles, routes) for name in judges], [_judge(name, roles, routes) for name in critics]


def _judge(name: str, roles: Roles, routes: list[str] | None) -> Judge:
    if name.lower().startswith(AGENT):
        agent, _, model = name[len(AGENT) :].partition(":")
        if agent.lower() not in (installed := headless.installed()):
            raise NoJudge(f"`{agent}` is no agent on PATH. There are: {', '.join(installed) or 'none'}.")
        return Judge(name, model, agent=agent.lower(), effort=roles.effort)
    if not roles.gateway:
        instead = f"For the agent, write `{AGENT}{name}`" if name in headless.drivers() else f"Set {ADDRESS}"
        raise NoJudge(f"`{name}` would be a model behind a gateway, and none is set. {instead}.")
    # Ollama lists `name:latest`, and Google `models/name`. Both take the bare name.
    if routes is not None and {name, f"{name}:latest", f"models/{name}"}.isdisjoint(routes):
        offered = ", ".join(routes[:8]) + ", …" * (len(routes) > 8) or "none"
        advice = f"Choose with --judge and --critic, or under [roles] in {personal_file()}"
        is_named = name in (*roles.judges, *roles.critics)
        lack = f"has no model `{name}`" if is_named else "needs to be told which model is to judge"
        raise NoJudge(f"{roles.gateway.url} {lack}. It has: {offered}. {advice}.")
    return Judge(name, roles.aliases.get(name, name), roles.gateway, effort=roles.effort)
