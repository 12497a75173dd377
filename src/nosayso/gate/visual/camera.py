"""`python camera.py JOB` serves a user interface and takes its pages. It leaves pictures and an answer beside JOB.

It is a program of its own, because a hook's import path lacks Playwright, and because a page is the agent's code: the
browser belongs in the agent's sandbox as much as the server does. Whoever starts it ends the server.
"""

from __future__ import annotations

import base64
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

import psutil

if TYPE_CHECKING:
    from playwright.sync_api import Browser, BrowserType, Request, Route

Json = dict[str, Any]

MARK = "NOSAYSO_SERVER"
HEIGHT, TALLEST = 800, 8000
SETTLE = 3
"""Seconds that a page gets to stop fetching, and again to draw something."""
VITAL = ("document", "script", "xhr", "fetch")
IS_PLAIN = """async data => {
    const image = await createImageBitmap(await (await fetch("data:image/png;base64," + data)).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const pixels = new Uint32Array(context.getImageData(0, 0, image.width, image.height).data.buffer);
    return pixels.every(pixel => pixel === pixels[0]);
}"""


def take(job: Json, folder: Path) -> Json:
    if not find_spec("playwright"):
        return {"obstacle": "Playwright is not installed. Install nosayso[visual]"}
    try:  # First, because Playwright hangs where sockets are forbidden.
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
    except PermissionError:
        return {"obstacle": "the agent's sandbox forbids sockets, which a browser needs"}
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
        if not (os.path.exists(own) or job["browser"]):
            return {"obstacle": "there is no browser. Put Chromium or Chrome on PATH, or `playwright install chromium`"}
        served = _serve(job["serve"], port, job["wait"]) if job["serve"] else {"port": 80}
        if "port" not in served:
            return served
        with _launch(playwright.chromium, own if os.path.exists(own) else job["browser"], served) as browser:
            site = f"localhost:{served['port']}".removesuffix(":80")
            visits = (Visit(browser, job, site, folder / f"{number}.png") for number in range(len(job["pages"])))
            return {"views": [visit.view(page) for visit, page in zip(visits, job["pages"], strict=True)]}


def _serve(line: str, port: int, wait: float) -> Json:
    """Where the server listens, or why it does not."""
    mark, deadline = os.urandom(8).hex(), time.monotonic() + wait
    env = os.environ | {MARK: mark, "PORT": str(port), "HOST": "127.0.0.1", "BROWSER": "none"}
    # Some development servers end when their input does, so they get a pipe that stays open as long as we do.
    server = subprocess.Popen(line.replace("{port}", str(port)), shell=True, env=env, stdin=os.pipe()[0])
    while time.monotonic() < deadline:
        status, ours = server.poll(), _marked(mark)
        if address := _address([*ours, *psutil.Process().children(recursive=True)], port):
            return {"port": port, "address": address}
        if status:
            return {"ended": status}
        if status == 0 and not ours:
            break
        time.sleep(0.1)
    return {"obstacle": f"no process of `{line}` listened on the port that it was given as {{port}} and $PORT"}


def _marked(mark: str) -> list[psutil.Process]:
    """The server's processes. One that has made itself a daemon is nobody's child, but it still has the mark."""
    others = psutil.process_iter(["environ"])
    return [other for other in others if (other.info["environ"] or {}).get(MARK) == mark]


def _address(ours: list[psutil.Process], port: int) -> str:
    """Anybody else's server may show other code, so only a socket of our own processes counts."""
    loopback = {"127.0.0.1": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::ffff:127.0.0.1": "127.0.0.1"}
    for process in ours:
        with suppress(psutil.Error):
            for held in process.net_connections("tcp"):
                if held.status == psutil.CONN_LISTEN and held.laddr.port == port:
                    return loopback.get(held.laddr.ip, "[::1]")
    return ""


def _launch(chromium: BrowserType, program: str, served: Json) -> Browser:
    """The resolver's rules hold for numeric addresses, redirects, sockets and workers, which routing would miss."""
    port = served["port"]
    ours = [f"MAP localhost:{port} {served['address']}:{port}"] if "address" in served else []
    arguments = [
        f"--host-resolver-rules={', '.join([*ours, 'MAP * ~NOTFOUND'])}",
        "--no-proxy-server",
        "--disable-quic",
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]
    return chromium.launch(executable_path=program, args=arguments)


class Visit:
    """One page, in a browser profile of its own."""

    def __init__(self, browser: Browser, job: Json, site: str, picture: Path) -> None:
        self.browser, self.site, self.picture = browser, site, picture
        self.page = browser.new_page(viewport={"width": int(job["width"]), "height": HEIGHT}, service_workers="block")
        self.width, self.errors, self.refused = int(job["width"]), list[str](), ""
        self.page.set_default_timeout(1000 * job["wait"])
        self.page.on("pageerror", lambda error: self.errors.append(f"{error.name or 'Error'}: {error.message}"))
        self.page.on("requestfailed", self._failed)
        if not job["serve"]:
            self.page.route(f"http://{site}/**", _from_disk)

    def view(self, path: str) -> Json:
        from playwright.sync_api import Error

        try:
            fault, details = self._judge(path)
        except Error as error:
            fault, details = "does not load", error.message.replace(f"http://{self.site}", "").splitlines()[:1]
        self.page.close()
        return {"page": path, "fault": fault, "details": details, "refused": self.refused}

    def _judge(self, path: str) -> tuple[str, list[str]]:
        from playwright.sync_api import TimeoutError

        response = self.page.goto(f"http://{self.site}{path}")
        with suppress(TimeoutError):  # Some pages never stop.
            self.page.wait_for_load_state("networkidle", timeout=1000 * SETTLE)
        status, deadline = response.status if response else 200, time.monotonic() + SETTLE
        while (blank := self._is_blank()) and status < 400 and not self.errors and time.monotonic() < deadline:
            self.page.wait_for_timeout(250)
        if status >= 400:
            self.refused = ""
            return "does not load", [f"HTTP {status}"]
        if self.errors:
            return "throws", list(dict.fromkeys(self.errors))[:10]
        return "is blank" if blank else "", []

    def _is_blank(self) -> bool:
        """Takes the picture. Its pixels are read in another page, where the project's scripts have no say."""
        data = self.page.screenshot(
            path=self.picture,
            full_page=True,
            animations="disabled",
            clip={"x": 0, "y": 0, "width": self.width, "height": TALLEST},
        )
        with self.browser.new_page() as reader:
            return bool(reader.evaluate(IS_PLAIN, base64.b64encode(data).decode()))

    def _failed(self, request: Request) -> None:
        host = urlsplit(request.url).netloc
        if host and host != self.site and request.resource_type in VITAL:
            self.refused = self.refused or host


def _from_disk(route: Route) -> None:
    """As `file:` pages, they could load no module and no path from the root, and could show any file on the machine."""
    top = Path.cwd().resolve()
    file = (top / unquote(urlsplit(route.request.url).path).lstrip("/")).resolve()
    file = file / "index.html" if file.is_dir() else file
    if file.is_file() and file.is_relative_to(top):
        route.fulfill(path=file)
    else:
        route.fulfill(status=404, body="Not found", content_type="text/plain")


if __name__ == "__main__":
    job = Path(sys.argv[1])
    job.with_name("answer.json").write_text(json.dumps(take(json.loads(job.read_text()), job.parent)))
