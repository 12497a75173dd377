"""Who is let in: a browser on this machine that has been given the start address, and only to read."""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
ASSET_HEADERS = {"Cache-Control": "private, max-age=300"}
"""Briefly, as a newer nosayso may be started on the same port."""


class Door:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app, self.token = app, secrets.token_urlsafe(24)
        self.ticket = secrets.token_urlsafe(24)
        """A token that lets in once. Any user of the machine can read the arguments that a browser is started with."""
        self.hosts = [f"{HOST}:{port}", f"localhost:{port}"]
        self.cookie = f"nosayso-{port}"  # A browser keeps one jar for all the ports of a host.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_asset = message["status"] == 200 and scope["path"].startswith("/static/")
                MutableHeaders(scope=message).update(HEADERS | ASSET_HEADERS if is_asset else HEADERS)
            await send(message)

        await (self._answer(Request(scope)) or self.app)(scope, receive, with_headers)

    def _answer(self, request: Request) -> Response | None:
        if request.headers.get("host", "").lower() not in self.hosts:  # Any site can make its name mean 127.0.0.1.
            return PlainTextResponse(f"The Workbench answers only as {self.hosts[0]}.", 421)
        if request.method != "GET":
            return PlainTextResponse("The Workbench only reads.", 405, {"Allow": "GET"})
        given = request.query_params.get("token", "")
        if _is_same(given, self.ticket):
            given, self.ticket = self.token, secrets.token_urlsafe(24)
        if _is_same(given, self.token):
            response = RedirectResponse("/", 303)
            response.set_cookie(self.cookie, self.token, httponly=True, samesite="strict")
            return response
        if not _is_same(request.cookies.get(self.cookie, ""), self.token):
            return PlainTextResponse("Open the address that `nosayso workbench` printed. It is new each time.", 403)
        return None


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
