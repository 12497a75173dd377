"""Who is to judge, and through which gateway. A project may name models; only the person names a host or a key."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from nosayso import services
from nosayso.kernel import packs, state
from nosayso.kernel.errors import Problem
from nosayso.kernel.lean import Json
from nosayso.kernel.project import CONFIG
from nosayso.kernel.table import Table
from nosayso.review.gateway import Gateway

AGENT = "agent:"
"""Begins the name of a judge that is an agent: `agent:codex`, or with its model `agent:claude:opus`."""
ADDRESS, KEY = "NOSAYSO_GATEWAY", "NOSAYSO_GATEWAY_KEY"
VARIABLES = ((ADDRESS, KEY), ("LITER_LLM_BASE_URL", "LITER_LLM_MASTER_KEY"))


@dataclass(frozen=True)
class Roles:
    judges: list[str]
    critics: list[str]
    """Each list is empty if nobody named any."""
    gateway: Gateway | None
    aliases: dict[str, str]
    """The model behind a gateway's own name."""
    effort: str


def personal_file() -> str:
    return state.config_folder("models.toml")


def personal() -> Json:
    file = Table.of(personal_file())
    own = file.read_file({"gateway": "", "key": KEY, "rules": False, "roles": {}, "aliases": {}})
    if not (own["key"].isidentifier() and own["key"].isupper()):
        file.fail("key", "`key` must be the name of an environment variable, such as OPENAI_API_KEY, and not the key")
    return own


def resolve(settings: Json, judges: Sequence[str] = (), critics: Sequence[str] = (), address: str = "") -> Roles:
    """An argument wins over the environment, that over the person's file, and that over the project's `settings`."""
    own = personal()
    roles = Table(personal_file(), own["roles"], "roles").read({"judge": [], "critic": []})

    def named(role: str, given: Sequence[str]) -> list[str]:
        variable = os.environ.get(f"NOSAYSO_{role.upper()}_MODEL", "")
        return _names(given) or _names([variable]) or _names(roles[role]) or _of_project(settings[role])

    served = _served()
    gateway = _gateway(address, own, bool(served))
    aliases = served if gateway and gateway.url == _service_url() else {}
    aliases |= {name: str(model) for name, model in own["aliases"].items()}
    return Roles(named("judge", judges), named("critic", critics), gateway, aliases, settings["effort"])


def _names(given: Sequence[object]) -> list[str]:
    return list(dict.fromkeys(filter(None, (name.strip() for item in given for name in str(item).split(",")))))


def _of_project(given: Sequence[object]) -> list[str]:
    """An agent's `provider/model` chooses a host, and so does OpenCode with no account."""
    for name in _names(given):
        if name.lower().startswith(AGENT) and (
            "/" in name or name.lower().split(":")[1] not in packs.load("review")["agents"]
        ):
            raise Problem(f"{CONFIG}: a project cannot choose `{name}`. To use it, name it in {personal_file()}.")
    return _names(given)


def _gateway(address: str, own: Json, is_serving: bool) -> Gateway | None:
    """Each key goes only to the address that it was given with. No port is tried to see what answers."""
    given = [(os.environ.get(url, ""), variable) for url, variable in VARIABLES] + [(own["gateway"], own["key"])]
    known = [(_url(url), variable) for url, variable in given if url.strip()]
    if address:
        known.insert(0, (_url(address), "" if any(variable == KEY for _, variable in known) else KEY))
    if not (known or is_serving):
        return None
    chosen = known[0][0] if known else _service_url()
    keys = [os.environ.get(variable) for url, variable in known if url == chosen and variable]
    if chosen == _service_url():
        keys.append(services.settings(services.GATEWAY).get("LITER_LLM_MASTER_KEY"))
    key = next(filter(None, keys), "").strip()
    if not (key.isascii() and key.isprintable()):
        raise Problem(f"the key for {chosen} holds a character that no key has. Set it again.")
    return Gateway(chosen, key)


def _url(given: str) -> str:
    """People also give the bare host, or the whole path of a chat."""
    try:
        parts = urlsplit(given.strip())
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or parts.username or parts.query or not given.isascii() or len(given.split()) > 1:
        raise Problem(f"a gateway's address looks like http://localhost:11434/v1, and its key goes in {KEY}.")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/chat/completions') or '/v1'}"


def _service_url() -> str:
    return f"{services.GATEWAY.url}/v1"


def _served() -> dict[str, str]:
    """The models that the person has given the gateway of `nosayso services`."""
    models = packs.parse(services.folder("gateway.toml")).get("models")
    tables = (model for model in models if isinstance(model, dict)) if isinstance(models, list) else ()
    return {str(model.get("name")): str(model.get("provider_model", "")) for model in tables}
