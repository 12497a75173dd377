"""A scratch home and project, in which each job runs as a process of its own: a fork of this one, which starts warm."""

import ctypes
import importlib
import io
import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from nosayso import cli, hook
from nosayso.kernel import project
from nosayso.kernel.errors import Problem
from support.agent import HOOK
from support.repo import Repo

WRITES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.truncate", "os.chmod", "fcntl.flock"}
"""Python's audit events."""
REFUSED, CRASHED = 2, 70
PR_CAPBSET_DROP, DAC_OVERRIDE = 24, 1
PATIENCE = 120
MEMORY = 1 << 30


@dataclass
class Outcome:
    status: int
    output: str
    writes: int


class _Tee(io.FileIO):
    written = bytearray()

    def write(self, data):
        self.written += data if self.fileno() == 1 else b""
        return super().write(data)


class Site:
    def __init__(self, folder):
        self.home, self.repo = Repo(folder / "home").path, Repo(folder / "shop")
        self.project = project.Project(self.repo.root, self.repo.root, True)
        self.heard = ""
        """All that the jobs have printed, the killed ones too."""

    def run(self, job, *faults):
        return self.finish(self.start(job, *faults))

    def start(self, job, *faults):
        """Each fault is called in the new process before the job."""
        output, notes = os.pipe(), os.pipe()
        if not (pid := os.fork()):
            try:
                self._enter(output[1])
                os._exit(_attempt(job, faults, notes[1]))
            finally:
                os._exit(CRASHED)
        os.close(output[1])
        os.close(notes[1])
        return pid, output[0], notes[0]

    def finish(self, started):
        pid, *pipes = started
        with open(pipes[0], errors="replace") as output, open(pipes[1]) as notes:
            text, (writes, *modules) = output.read(), notes.read().split() or [0]
        for name in modules:
            with suppress(ImportError):
                importlib.import_module(name)
        self.heard += text
        return Outcome(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), text, int(writes))

    def _enter(self, output):
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        sys.stdout, sys.stderr = (io.TextIOWrapper(io.BufferedWriter(_Tee(number, "w")), "utf-8") for number in (1, 2))
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        os.environ.clear()
        os.environ.update(HOME=str(self.home), PATH=path, GIT_CONFIG_NOSYSTEM="1", CLAUDE_PROJECT_DIR=self.repo.root)
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"})
        os.chdir(self.repo.root)
        sys.dont_write_bytecode = True
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(PATIENCE)


def scratch(folder, files):
    place = Site(folder)
    assert not place.run(lambda: (place.repo.git("init", "-q"), place.repo.commit(files))).status
    return place


def _attempt(job, faults, notes):
    known, writes, status = set(sys.modules), [], 0
    on_write(lambda: writes.append(1))
    try:
        for fault in faults:
            fault()
        job()
    except (Problem, OSError) as error:
        print(error)
        status = REFUSED
    except BaseException:
        traceback.print_exc(-3)
        status = CRASHED
    sys.stdout.flush()
    sys.stderr.flush()
    os.write(notes, " ".join([str(len(writes)), *(name for name in list(sys.modules) if name not in known)]).encode())
    return status


def on_write(call):
    """Calls it just before each step that changes a file or a database."""

    def audit(event, given):
        if event in WRITES or (event == "open" and given[2] & (os.O_WRONLY | os.O_RDWR) and _is_file(given[0])):
            call()

    def connect(*given, real=sqlite3.connect, **options):
        database = real(*given, **options)
        database.set_trace_callback(lambda statement: statement.upper().startswith("COMMIT") and call())
        return database

    sys.addaudithook(audit)
    sqlite3.connect = connect


def _is_file(opened):
    return os.path.isfile(f"/proc/self/fd/{opened}") if isinstance(opened, int) else opened != os.devnull


def kill(write, nanoseconds):
    """Has the system send this process SIGKILL so long after it begins its nth write. Another would come too late."""
    libc, timer, left = ctypes.CDLL(None), ctypes.c_void_p(), [write]
    assert not libc.timer_create(1, (ctypes.c_int * 16)(0, 0, signal.SIGKILL), ctypes.byref(timer))
    delay = (ctypes.c_long * 4)(0, 0, 0, nanoseconds)

    def count():
        if not left[0]:
            libc.timer_settime(timer, 0, delay, None)
        left[0] -= 1

    on_write(count)


def cap_memory():
    """On top of what a fork inherits: a worker that has loaded a model has mapped more than the cap already."""
    most = psutil.Process().memory_info().vms + MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (most, most))


def shift_clock(seconds):
    time.time = lambda real=time.time: real() + seconds


def sparse(name, size):
    Path(name).touch()
    os.truncate(name, size)
    return name


def obey_modes():
    """Root writes anywhere until it gives up its capabilities."""
    ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, DAC_OVERRIDE)  # Or each program that root starts has it back.
    assert not ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())


def nosayso(*words, may_find=False):
    """Runs a command as the person, and gives what it printed."""
    importlib.import_module("nosayso.cli.person")
    for name, module in list(sys.modules.items()):
        if name.startswith("nosayso.") and hasattr(module, "require_person"):
            module.require_person = lambda doing: None
    _Tee.written.clear()
    try:
        status = cli.group.main(list(map(str, words)), "nosayso", standalone_mode=False)
    except SystemExit as end:
        status = end.code
    sys.stdout.flush()
    if status == REFUSED:
        raise Problem("it could not do the job")
    assert may_find or not status, f"`nosayso {words[0]}` exits {status}"
    return _Tee.written.decode()


def spawn_hooks():
    """From here on each event gets a new process, as from an agent."""

    def answer(*arguments):
        done = subprocess.run([*HOOK, "hook", *arguments[:2]], input=arguments[2], stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout or "{}")

    hook.answer = answer


def fire(session, event, **fields):
    """One of Claude Code's events. Gives the reply."""
    payload = {"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), **fields}
    reply = json.dumps(hook.answer("claude", "local", json.dumps(payload).encode()), ensure_ascii=False)
    assert "a bug in" not in reply, reply
    return reply
