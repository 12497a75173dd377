import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from nosayso.checks.environment import environment_key
from nosayso.checks.run import execute
from nosayso.kernel.check import Check, Sandbox
from nosayso.kernel.errors import Problem
from support.repo import needs, posix_only

SPAWN = """import subprocess, sys, time
sleep = [sys.executable, "-c", "import time; time.sleep(60)"]
quiet = subprocess.DEVNULL
children = [
    subprocess.Popen(sleep, start_new_session=apart, stdout=output, stderr=output)
    for apart in (False, True) for output in {outputs}
]
open("../pids", "w").write(" ".join(str(child.pid) for child in children))
time.sleep({seconds})
"""


def survivors(repo):
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids, deadline = [*map(int, (repo / "../pids").read_text().split())], time.monotonic() + 5
    assert pids
    while any(map(is_alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return [*filter(is_alive, pids)]


def test_a_time_out_ends_the_whole_process_tree(run, repo):
    result = run("python spawn.py", {"spawn.py": SPAWN.format(outputs="[None, quiet]", seconds=60)}, seconds=2)
    assert (result.outcome, result.timed_out, result.reason) == ("unchecked", True, "it took over 2 s")
    assert survivors(repo) == []


def test_a_server_left_holding_the_output_is_ended_and_not_waited_for(run, repo):
    result = run("python spawn.py", {"spawn.py": SPAWN.format(outputs="[None]", seconds=0)}, seconds=30)
    assert result.outcome == "passed"
    assert survivors(repo) == []


def test_not_even_a_quiet_daemon_outlives_an_experiment(repo, tmp_path):
    repo.write({"spawn.py": SPAWN.format(outputs="[quiet]", seconds=0)})
    assert execute(Check("tests", "python spawn.py"), repo.root, seconds=30, origin=str(tmp_path)).outcome == "passed"
    assert survivors(repo) == []


@posix_only
def test_a_process_may_tidy_up_before_it_is_killed(run, repo):
    stubborn = "signal.signal(signal.SIGTERM, lambda *_: open('../tidied', 'w'))"
    code = f"import os, signal, time\n{stubborn}\nprint(os.getpid(), file=open('../pids', 'w'))\ntime.sleep(60)"
    assert run("python slow.py", {"slow.py": code}, seconds=2).timed_out
    assert ((repo / "../tidied").exists(), survivors(repo)) == (True, [])


@posix_only
def test_a_check_does_not_outlive_a_hook_that_is_killed_outright(repo):
    line = "trap '' TERM; sleep 60 & echo $$ $! > ../pids; sleep 0.2; kill -KILL $PPID; sleep 60"
    code = f"import os; from nosayso.kernel import process; process.run({line!r}, '.', os.environ, 60, ())"
    assert subprocess.run([sys.executable, "-c", code], cwd=repo.path).returncode == -9
    assert survivors(repo) == []


def test_what_a_check_has_started_ends_with_a_killed_hook_on_every_system(repo):
    spawn = SPAWN.format(outputs="[None, quiet]", seconds=60).replace("(False, True)", "[False]")
    repo.write({"spawn.py": spawn, "../pids": ""})
    code = "import os; from nosayso.kernel import process; print(os.getpid(), flush=True)\n"
    code += "process.run('python spawn.py', '.', os.environ, 60, ())"
    with subprocess.Popen([sys.executable, "-c", code], cwd=repo.path, stdout=subprocess.PIPE) as starter:
        hook = psutil.Process(int(starter.stdout.readline()))  # On Windows, a virtual environment's Python starts it.
        while starter.poll() is None and not (repo / "../pids").read_text():
            time.sleep(0.02)
        hook.kill()
    assert survivors(repo) == []


@pytest.mark.parametrize("code", ["input()", pytest.param("open('/dev/tty').read()", marks=posix_only)])
def test_there_is_no_terminal_to_wait_on(run, code):
    assert run("python ask.py", {"ask.py": code}, seconds=30).outcome == "failed"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("absent-runner -q", "absent-runner is not installed"),
        ("python -m absent_runner", "absent_runner is not installed"),
        pytest.param("make test", "absent-runner is not installed", marks=needs("make")),
        pytest.param("npm test", "absent-runner is not installed", marks=needs("npm")),
        pytest.param("npm run unit", "node_modules is not installed", marks=needs("npm")),
    ],
)
def test_a_missing_tool_is_unchecked(run, line, reason):
    package = '{"scripts": {"test": "absent-runner", "unit": "node t.js"}, "devDependencies": {"tape": "1"}}'
    result = run(line, {"Makefile": "test:\n\tabsent-runner\n", "package.json": package, "t.js": "require('tape')"})
    assert (result.outcome, result.reason) == ("unchecked", reason)


def test_a_missing_folder_is_unchecked(run):
    assert run("pytest", dir="gone").reason == "there is no folder gone"


def test_a_sandbox_with_no_way_in_runs_nothing(repo):
    result = execute(Check("tests", "echo x > ran"), repo.root, seconds=5, sandbox=Sandbox("Codex"))
    assert (result.outcome, (repo / "ran").exists()) == ("unchecked", False)


def test_a_flood_of_output_that_is_not_text_keeps_its_last_word(run):
    code = "import sys\nsys.stdout.buffer.write((b'\\xff' * 9999 + b'\\n') * 2000 + b'error: the end')\nsys.exit(3)"
    assert [case.detail for case in run("python flood.py", {"flood.py": code}).failures] == ["error: the end"]


def test_an_unknown_runner_is_a_problem_that_lists_the_known(run):
    with pytest.raises(Problem, match=r"\[checks.check\].*pytst.*pytest, unittest"):
        run("./t", runner="pytst")


def test_the_environment_key_follows_what_could_change_a_result(repo, monkeypatch):
    check = Check("tests", f"{sys.executable} -m pytest")
    keys = [environment_key(check, repo.root)]
    for name in ("WINDOWID", "PYTEST_ADDOPTS"):
        monkeypatch.setenv(name, "-k x")
        keys.append(environment_key(check, repo.root))
    repo.write({".env": "A=1"})
    assert keys[0] == keys[1] != keys[2] != environment_key(check, repo.root)


@needs("go")
def test_go_without_a_c_compiler_is_unchecked(run, monkeypatch):
    monkeypatch.setenv("CC", "absent-cc")
    monkeypatch.setenv("CGO_ENABLED", "1")
    files = {f"{name}/a_test.go": "package a\n" for name in "ab"} | {"go.mod": "module m\n"}
    result = run("go test ./...", files | {f"{name}/a.go": 'package a\nimport "C"\n' for name in "ab"})
    assert (result.outcome, result.reason) == ("unchecked", "absent-cc is not installed")


@needs("go")
@posix_only
def test_packages_that_go_leaves_unbuilt_for_want_of_a_c_compiler_are_not_among_the_failures(repo, monkeypatch):
    go, test = os.path.realpath(shutil.which("go")), 'package a\nimport "testing"\nfunc TestA(t *testing.T) {{ {} }}\n'
    repo.write({"go.mod": "module m\n", "c/a.go": 'package a\nimport "C"\nfunc F() {}\n'})
    repo.write({"c/a_test.go": test.format("F()"), "user/a.go": 'package a\nimport _ "m/c"\n'})
    monkeypatch.setenv("PATH", os.path.dirname(go))
    monkeypatch.setenv("CC", "absent-cc")
    monkeypatch.setenv("CGO_ENABLED", "0")  # As Go sets it, where it finds none.

    def result(body):
        return execute(Check("tests", "go test ./..."), repo.write({"a_test.go": test.format(body)}).root, seconds=120)

    assert ((unbuilt := result("")).outcome, unbuilt.reason) == ("unchecked", "it needs cgo and a C compiler")
    assert [case.name for case in result("t.Fail()").failures] == ["TestA"]


def test_pytest_s_reasons_are_whole_without_the_probe(run, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    test = "class TestA:\n  def test_a(self):\n    try: 1 / 0\n    finally: raise OSError('{}' * 90)\n"
    result = run("python -E -B -m pytest -q", {f"test_{name}.py": test.format(name) for name in "ab"})
    assert [case.detail for case in result.failures] == [f"OSError: {name * 90}" for name in "ab"]
