"""Screenshots, with a real server and a real browser."""

import hashlib
import importlib.util
import json
import os
import shutil
import socket
import struct
import sys
import threading
import time
import venv
from pathlib import Path

import psutil
import pytest

from nosayso.gate.visual import shooting
from nosayso.kernel import policy, project, prune
from nosayso.kernel.check import Check, Sandbox
from nosayso.kernel.errors import Problem
from support.agent import Agent, configure
from support.repo import needs, posix_only

browser = pytest.mark.skipif(
    not (importlib.util.find_spec("playwright") and any(map(shutil.which, shooting.BROWSERS))),
    reason="Playwright, or Chromium or Chrome on PATH, is not installed",
)

SERVER = """import http.server, os, sys
print(os.getpid(), file=open("../starts", "a"), flush=True)
http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), http.server.SimpleHTTPRequestHandler).serve_forever()
"""
FILES = {"serve.py": SERVER, "index.html": "<h1>Shop</h1>"}
ON = '[checks.lint]\nrun = "exit 0"\n[gate]\nvisual = true\n'
SERVED = f'{ON}[visual]\nserve = "python serve.py {{port}}"\n'
STATIC = f'{ON}[visual]\npages = ["index.html"]\n'


def shop(repo, config=SERVED, files=None, trust=True):
    configure(repo, config).commit(FILES | (files or {}))
    found = project.find(repo.root)
    if trust and (camera := policy.load(found).camera):
        found.trust([camera])
    return Agent(repo, "Restyle the shop.")


def starts(repo):
    return list(map(int, (repo / "../starts").read_text().split())) if (repo / "../starts").exists() else []


def is_alive(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def views(repo, pages, serve="", wait=60, sandbox=None):
    screens = {"serve": serve, "pages": pages, "width": 400, "wait": wait}
    return shooting.shoot(Check("screenshots", serve), screens, repo.root, 120, sandbox)


@browser
def test_a_change_to_the_interface_is_photographed_once_for_each_tree(repo):
    agent = shop(repo).write("index.html", "<h1 style='color: teal; height: 1500px; margin: 0'>Shop</h1>")
    receipt = agent.stop("Done.").receipt
    (record,) = [record for record in agent.ledger.records() if record["kind"] == "judged"]
    (shot,) = record["screenshots"]
    picture = Path(shot["file"]).read_bytes()
    assert receipt.startswith(f"nosayso ✓ 1 file · lint clean · screenshot {shot['file']}")
    assert (shot["page"], shot["sha256"]) == ("/", hashlib.sha256(picture).hexdigest())
    assert struct.unpack(">II", picture[16:24]) >= (1280, 1500)
    assert Path(shot["file"]).name in repo.nosayso("log", "last").stdout
    assert [is_alive(pid) for pid in starts(repo)] == [False]
    assert repo.git("status", "--porcelain") == "M index.html"

    assert shot["file"] in repo.nosayso("check").stdout
    assert len(starts(repo)) == 1
    Path(shot["file"]).write_bytes(b"another picture")
    repo.nosayso("check")
    assert (len(starts(repo)), Path(shot["file"]).read_bytes()) == (2, picture)
    assert shot["file"] not in agent.write("index.html", "<h1>Store</h1>").stop("Done.").receipt
    assert len(starts(repo)) == 3

    os.utime(shot["file"], (0, 0))
    os.utime(project.find(repo.root).state("pruned"), (0, 0))
    prune.prune_if_due(project.find(repo.root))
    assert len(list(Path(shot["file"]).parent.glob("*.png"))) == 1


@browser
def test_a_page_that_throws_sends_the_agent_back_once(repo):
    agent = shop(repo, STATIC).write("index.html", "<h1>Shop</h1><script>total()</script>")
    block = agent.stop("Done.").block
    assert "The page /index.html throws.\n    ReferenceError: total is not defined\n    See " in block
    assert "/index.html throws" in agent.stop("Done.").receipt


@browser
def test_what_counts_as_a_broken_page(repo):
    pages = {
        "sound.html": "<script type=module src=/app.js></script><img src=gone.png>",
        "late.html": "<body><script>setTimeout(() => document.body.append('Here'), 1200)</script>",
        "hidden.html": "<body style='background: navy'><p style='color: navy'>Shop</p>",
        "rejects.html": "Shop<script>Promise.reject(new Error('no'))</script>",
    }
    repo.write(pages | {"app.js": "document.body.append('Shop')", "../outside.html": "Private"})
    seen = views(repo, [f"/{name}" for name in (*pages, "gone.html", "..%2Foutside.html")])
    assert [view.fault for view in seen] == ["", "", "is blank", "throws", "does not load", "does not load"]


@browser
@pytest.mark.parametrize("serve", ["python serve.py {port}", ""], ids=["served", "static"])
def test_the_browser_reaches_nothing_but_our_server(repo, monkeypatch, serve):
    with socket.create_server(("127.0.0.1", 0)) as other, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(other.getsockname())
        port = other.getsockname()[1]
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{port}")
        page = f"""Shop<link rel=preconnect href=http://localhost:{port}><img src=http://localhost:{port}/a.png>
        <script src=http://127.0.0.1:{port}/lib.js></script><script>
        new WebSocket("ws://127.0.0.1:{port}"); navigator.sendBeacon("http://127.0.0.1:{port}", "x");
        const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:127.0.0.1:{port}"}}]}});
        peer.createDataChannel("x"); peer.setLocalDescription(); lib()</script>"""
        (view,) = views(repo.write(FILES | {"index.html": page}), ["/"], serve)
        assert (view.details, view.refused) == (["ReferenceError: lib is not defined"], f"127.0.0.1:{port}")
        for listener, hear in ((other, other.accept), (datagrams, lambda: datagrams.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                hear()


@browser
def test_a_page_that_needs_another_host_is_unchecked(repo):
    agent = shop(repo, STATIC).write("index.html", "<script src=http://localhost:1/lib.js></script>")
    assert "screenshots unchecked: /index.html is blank without localhost:1" in agent.stop("Done.").receipt


@browser
def test_a_server_that_we_did_not_start_is_never_photographed(repo):
    asking = "import sys, time\nopen('../draft', 'w').write(sys.argv[1])\nimport os; os.rename('../draft', '../port')\n"
    repo.write({"ask.py": f"{asking}time.sleep(60)"})
    squatters = []

    def squat():
        while not (repo / "../port").exists():
            time.sleep(0.02)
        squatters.append(socket.create_server(("127.0.0.1", int((repo / "../port").read_text()))))

    threading.Thread(target=squat, daemon=True).start()
    with pytest.raises(Problem, match=r"no process of `python ask\.py \{port\}` listened"):
        views(repo, ["/"], "python ask.py {port}", wait=2)
    with squatters[0] as squatter, pytest.raises(BlockingIOError):
        squatter.setblocking(False) or squatter.accept()


@browser
@posix_only
def test_a_server_that_makes_itself_a_daemon_is_found_and_ended(repo):
    repo.write(FILES | {"serve.py": f"import os\nif os.fork(): os._exit(0)\nos.setsid()\n{SERVER}"})
    assert [view.fault for view in views(repo, ["/"], "python serve.py $PORT >/dev/null 2>&1")] == [""]
    assert [is_alive(pid) for pid in starts(repo)] == [False]


@browser
def test_a_server_that_crashes_is_a_fault_and_one_that_is_not_installed_is_not(repo):
    (view,) = views(repo.write({"serve.py": "def broken("}), ["/"], "python serve.py")
    assert (view.fault, view.details[-1][:11]) == ("does not load", "SyntaxError")
    with pytest.raises(Problem, match="absent-server is not installed"):
        views(repo, ["/"], "absent-server")


@browser
def test_a_picture_of_files_that_changed_meanwhile_is_no_proof(repo):
    agent = shop(repo, files={"serve.py": f"open('index.html', 'w').write('Other')\n{SERVER}"})
    receipt = agent.write("index.html", "Store").stop("Done.").receipt
    assert "screenshots unchecked: index.html changed while they were being taken" in receipt


@browser
@needs("bwrap")
def test_the_server_and_the_browser_run_inside_the_sandbox(repo):
    if os.system("bwrap --ro-bind / / --unshare-all true"):
        pytest.skip("bubblewrap cannot start on this machine")
    (repo.write(FILES | {"serve.py": SERVER.replace("../starts", "log/starts")}) / "log").mkdir()
    enter = ("bwrap", "--dev-bind", "/", "/", "--tmpfs", str(repo / "log"), "--unshare-net")
    (view,) = views(repo, ["/"], "python serve.py {port}", sandbox=Sandbox("a sandbox", enter))
    assert (view.fault, view.picture[1:4], os.listdir(repo / "log")) == ("", b"PNG", [])


@browser
def test_a_missing_browser_says_what_to_install(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(repo / "empty"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(repo / "empty"))
    with pytest.raises(Problem, match="Put Chromium or Chrome on PATH"):
        views(repo, ["/"])


def test_a_missing_playwright_says_what_to_install(repo, tmp_path, monkeypatch):
    venv.create(bare := tmp_path / "bare", symlinks=sys.platform != "win32")
    shutil.copytree(Path(psutil.__file__).parent, next(bare.rglob("site-packages")) / "psutil")
    monkeypatch.setattr(sys, "executable", str(bare / ("Scripts" if sys.platform == "win32" else "bin") / "python"))
    with pytest.raises(Problem, match=r"Install nosayso\[visual\]"):
        views(repo, ["/"])


def test_the_release_profile_blocks_until_it_is_told_how_to_take_pictures(repo):
    agent = shop(repo, 'profile = "release"\n[checks.lint]\nrun = "exit 0"\n').write("app.css", "p {}")
    assert "add [visual] to .nosayso/config.toml" in agent.stop("Done.").block


@pytest.mark.parametrize(
    ("config", "name"),
    [
        (SERVED, "notes.txt"),
        (SERVED, "src/Cart.test.tsx"),
        (SERVED.replace("true", "false"), "index.html"),
        (SERVED.replace("true", 'true\ninterface = ["web/"]'), "index.html"),
    ],
)
def test_nothing_is_served_without_a_reason(repo, config, name):
    assert "screenshot" not in shop(repo, config).write(name, "New").stop("Done.").receipt
    assert starts(repo) == []


def test_the_command_runs_only_once_init_has_shown_and_trusted_it(repo):
    receipt = shop(repo, trust=False).write("index.html", "Store").stop("Done.").receipt
    assert "screenshots unchecked: `nosayso init` has not trusted its command" in receipt
    assert "screenshots unchecked: --no-run" in repo.nosayso("check", "--no-run").stdout
    assert starts(repo) == []
    assert "screenshots  python serve.py {port}" in repo.nosayso("init", "--agent", "claude").stdout
    found = project.find(repo.root)
    assert found.trusts(policy.load(found).camera)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((f"pages = [{json.dumps(page)}]", "is not a path") for page in ("http://localhost:3000/", "//host/", 3)),
        ('pages = "a.html"\ndir = "../up"', "inside the project"),
        ("width = 900", "needs `serve`"),
        ('serve = "x"\nwidth = 0', "from 200 to 4000"),
    ],
)
def test_a_bad_table_is_one_clear_problem(repo, line, cause):
    problem = policy.load(project.find(configure(repo, f"[visual]\n{line}\n").root)).problem
    assert (cause in problem, "config.toml, line " in problem) == (True, True), problem
