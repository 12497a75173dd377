"""An OpenAI-compatible endpoint. Whatever it does, a call ends by its deadline."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from typing import Any, TypeVar
from urllib import request
from urllib.error import HTTPError
from urllib.parse import urlsplit

from nosayso import __version__
from nosayso.harnesses.headless import Answer
from nosayso.harnesses.transcript import MISSHAPEN, text_of
from nosayso.kernel import render
from nosayso.kernel.finding import one_line
from nosayso.kernel.lean import Json
from nosayso.kernel.redact import MASK

Result = TypeVar("Result")

LARGEST = 4 << 20
PAUSES = (0.5, 2.0)
"""Seconds before each further try, unless the gateway says how long."""
LISTING_SECONDS = 15
PASSING = (408, 429, 500, 502, 503, 504, 529)


class Down(Exception):
    """The gateway gave nothing to read."""

    def __init__(self, cause: str, status: int = 0, wait: float | None = None) -> None:
        super().__init__(cause)
        self.status, self.wait = status, wait


@dataclass(frozen=True)
class Gateway:
    url: str
    key: str = field(default="", repr=False)

    def routes(self, seconds: float) -> list[str] | None:
        """The names that it takes, or None if it keeps no list."""
        try:
            return [str(model["id"]) for model in self._call("models", None, min(seconds, LISTING_SECONDS))["data"]]
        except Down as down:
            if down.status in (404, 405, 501):
                return None
            raise
        except MISSHAPEN as error:
            raise Down("its list of models is not in OpenAI's format") from error

    def ask(self, model: str, system: str, user: str, schema: Json, seconds: float, effort: str = "") -> Answer:
        """Not every model takes a schema, and some refuse any temperature. An effort is never dropped in silence."""
        deadline = time.monotonic() + seconds
        plain = {"model": model, "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}]}
        plain |= {"reasoning_effort": effort} if effort else {}
        form = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        try:
            reply = self._call("chat/completions", plain | {"response_format": form}, seconds)
        except Down as down:
            if down.status not in (400, 422):
                raise
            reply = self._call("chat/completions", plain, deadline - time.monotonic())
        try:
            text = text_of(reply["choices"][0]["message"].get("content"))
            usage = reply.get("usage") or {}
            return Answer(text, str(reply.get("model") or ""), tokens=int(usage.get("total_tokens") or 0))
        except MISSHAPEN as error:
            raise Down("its reply is not in OpenAI's format") from error

    def _call(self, path: str, body: Json | None, seconds: float) -> Any:
        deadline, pauses = time.monotonic() + seconds, list(PAUSES)
        while True:
            try:
                return self._within(path, body, deadline - time.monotonic())
            except Down as down:
                if down.status not in PASSING or not pauses:
                    raise
                wait = pauses.pop(0)
                wait = wait if down.wait is None else down.wait
                if time.monotonic() + wait >= deadline:
                    raise Down(f"{down}, and another try would be {wait:.0f} s away", down.status) from down
                time.sleep(wait)

    def _within(self, path: str, body: Json | None, seconds: float) -> Any:
        """A socket's time limit is for each read, so a reply that trickles in would never reach it."""
        try:
            return in_thread(self._once, path, body, max(seconds, 0) + 1).result(seconds)
        except TimeoutError:
            raise Down(f"no answer in {seconds:.0f} s") from None

    def _once(self, path: str, body: Json | None, seconds: float) -> Any:
        headers = {"Content-Type": "application/json", "User-Agent": f"nosayso/{__version__}"}
        headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        asked = request.Request(f"{self.url}/{path}", json.dumps(body).encode() if body else None, headers)
        is_local = urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
        opener = request.build_opener(_NoRedirects, request.ProxyHandler({} if is_local else None))
        try:
            with opener.open(asked, timeout=seconds) as response:
                if len(data := response.read(LARGEST + 1)) > LARGEST:
                    raise Down(f"its reply is over {LARGEST >> 20} MB")
                return json.loads(data)
        except HTTPError as error:
            with error:
                raise Down(self._refusal(error), error.code, _wait(error.headers.get("Retry-After", ""))) from error
        except (OSError, HTTPException) as error:
            raise Down(one_line(str(getattr(error, "reason", error)))) from error
        except (ValueError, RecursionError) as error:
            raise Down("its reply is not JSON") from error

    def _refusal(self, error: HTTPError) -> str:
        said = "it redirects, and nothing is sent to another address" if error.code < 400 else ""
        with suppress(OSError, HTTPException, *MISSHAPEN):
            told = json.loads(error.read(LARGEST))["error"]
            said = said or str(told["message"] if isinstance(told, dict) else told)
        said = one_line(render.line(said.replace(self.key, MASK) if self.key else said))
        return f"HTTP {error.code}{f' ({said})' if said else ''}"


def in_thread(function: Callable[..., Result], *arguments: object) -> Future[Result]:
    """In a thread that, unlike those of a pool, is not waited for at a Ctrl-C."""
    outcome = Future[Result]()

    def attempt() -> None:
        try:
            outcome.set_result(function(*arguments))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome


class _NoRedirects(request.HTTPRedirectHandler):
    def redirect_request(self, *_: object) -> None:
        """urllib would take the key along."""


def _wait(header: str) -> float | None:
    """`Retry-After` holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
