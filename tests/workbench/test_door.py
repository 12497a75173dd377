import hashlib
import http.client
import os
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from nosayso.kernel import project, state
from nosayso.kernel.errors import Problem
from nosayso.workbench.server import Server
from support.repo import posix_only


def ask(url, method="GET", **headers):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=30)
    connection.request(method, url.partition(parts.netloc)[2], headers=headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def cookie_of(start_url):
    return ask(start_url).headers["set-cookie"].partition(";")[0]


def test_the_token_is_exchanged_for_a_cookie_and_nothing_is_served_without_it(serve, repo):
    server = serve(repo)
    entry = ask(server.start_url)
    cookie, *terms = entry.headers["set-cookie"].split("; ")
    name = f"nosayso-{urlsplit(server.url).port}"
    assert (entry.status, entry.headers["location"], cookie.partition("=")[0]) == (303, "/", name)
    assert {"HttpOnly", "SameSite=strict"} <= set(terms)
    for address in ("/", "/runs", "/pulse", "/static/base.css", f"/pictures/{'0' * 64}", "/?token=", "/?token=%C3%A9"):
        for wrong in ("", f"{name}=", f"{cookie}x", cookie.replace(name, "nosayso-1")):
            assert ask(server.url + address, Cookie=wrong).status == 403, (address, wrong)
    page = ask(f"{server.url}/runs", Cookie=cookie)
    assert (page.status, page.headers["referrer-policy"]) == (200, "no-referrer")
    assert "default-src 'none'; script-src 'self';" in page.headers["content-security-policy"]
    assert cookie.partition("=")[2].encode() not in page.body
    kept = [
        ask(server.url + at, Cookie=cookie).headers["cache-control"] for at in ("/static/base.css", "/static/x", "/")
    ]
    assert kept == ["private, max-age=300", "no-store", "no-store"]


def test_the_address_that_a_browser_is_started_with_lets_in_once(serve, repo):
    server = serve(repo)
    assert ask(f"{server.url}/runs", Cookie=cookie_of(server.once_url)).status == 200
    assert [ask(server.once_url).status, ask(server.start_url).status] == [403, 303]


def test_another_host_name_and_any_method_but_get_are_refused(serve, repo):
    server = serve(repo)
    cookie, port = cookie_of(server.start_url), urlsplit(server.url).port
    assert urlsplit(server.url).hostname == "127.0.0.1"
    for host in (f"example.test:{port}", f"127.0.0.1.example.test:{port}", "127.0.0.1", "localhost:1", ""):
        assert ask(server.start_url, Host=host, Cookie=cookie).status == 421
    assert ask(f"{server.url}/runs", Host=f"LocalHost:{port}", Cookie=cookie).status == 200
    assert {ask(f"{server.url}/", method, Cookie=cookie).status for method in ("POST", "PUT", "DELETE")} == {405}


def test_an_address_names_only_a_kept_picture_or_a_run(serve, repo):
    found, sha256 = project.find(repo.root), hashlib.sha256(b"picture").hexdigest()
    state.write(file := found.state("screenshots", f"{sha256[:12]}.png"), b"picture")
    state.write(found.state("aside", "ledger.jsonl"), b"")
    server = serve(repo)
    cookie = cookie_of(server.start_url)
    assert ask(f"{server.url}/pictures/{sha256}", Cookie=cookie).body == b"picture"
    state.write(file, b"altered")
    for address in (f"pictures/{sha256}", "pictures/..", "runs/../aside", "runs/%00", "static/../app.py", "nothing"):
        assert ask(f"{server.url}/{address}", Cookie=cookie).status == 404, address


def test_a_port_in_use_says_what_to_do(repo):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(Problem, match=r"is in use.*--port"):
        Server(project.find(repo.root), taken.getsockname()[1])


@posix_only
def test_the_command_serves_without_a_state_folder_writes_nothing_and_ends_on_ctrl_c(repo, home):
    (home / "file").write_text("")
    command = [sys.executable, "-m", "nosayso", "workbench", "--no-open"]
    with subprocess.Popen(
        command,
        cwd=repo.root,
        env=os.environ | {"NOSAYSO_STATE": str(home / "file" / "state")},  # Not even root can write there.
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A job in the background ignores it.
    ) as process:
        try:
            start_url = next(line.strip() for line in process.stdout if "token=" in line)
            url, cookie = start_url.partition("?")[0], cookie_of(start_url)
            assert [ask(url + address, Cookie=cookie).status for address in ("", "runs", "pulse")] == [200] * 3
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (0, "")
    assert os.listdir(repo.root) == [".git"]
