"""One real Chromium for the tests of a file, and a real server for each."""

import shutil
import threading

import pytest
from playwright.sync_api import sync_playwright

from nosayso.kernel import project
from nosayso.workbench.server import Server


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: while Playwright is up, no other test can start an event loop in this thread."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def serve():
    """`serve(repo)` gives a running server."""
    running = []

    def start(repo):
        server = Server(project.find(repo.root))
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture
def browse(chromium, serve):
    """`browse(repo, "/runs")` gives a page once nothing on it is pending. A script error or a breach of the content
    security policy fails the test. Options are those of a browser context."""
    contexts, complaints = [], []

    def visit(repo, address="/", **options):
        server = serve(repo)
        contexts.append(chromium.new_context(base_url=server.url, **options))
        contexts[-1].request.get(server.start_url, max_redirects=0)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and complaints.append(said.text))
        page.goto(address)
        page.wait_for_selector("main:not([data-pending])")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not complaints
