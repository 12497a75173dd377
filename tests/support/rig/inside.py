"""The process in the namespace: reads a job, serves its script, runs the CLI and writes the result. Linux only."""

import fcntl
import os
import pickle
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time

from support.rig.model import Job, Model
from support.rig.result import Result


def _raise_loopback() -> None:
    set_flags, up_loopback_running = 0x8914, 0x1 | 0x8 | 0x40
    with socket.socket() as sock:
        fcntl.ioctl(sock, set_flags, struct.pack("16sH22x", b"lo", up_loopback_running))


def main() -> None:
    job: Job = pickle.load(sys.stdin.buffer)
    _raise_loopback()
    threading.Thread(target=Model(job).serve_forever, daemon=True).start()
    started = time.monotonic()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        agent = subprocess.Popen(
            job.argv,
            cwd=job.repo,
            env={**job.env, "PWD": str(job.repo)},
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )
        status: int | None = None
        try:
            status = agent.wait(job.timeout)
        except subprocess.TimeoutExpired:
            os.killpg(agent.pid, signal.SIGKILL)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
    unplayed = [step for script in (job.script, *job.subagents.values()) for step in script]
    result = Result(status, stdout, stderr, job.requests, unplayed, job.overran, time.monotonic() - started)
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    main()
