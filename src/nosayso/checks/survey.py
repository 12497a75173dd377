"""Finds which of many files have changed, by `stat` alone.

Threads would only queue for the interpreter, so this file is also the program that takes a share of a large tree.
"""

from __future__ import annotations

import marshal
import os
import sys

UNSURE = 0
"""A stamp that no file has."""
SHARE = 5000
"""Fewer files than this are not worth starting a process."""


def stamp(info: os.stat_result) -> int:
    return hash((info.st_size, info.st_mtime_ns, info.st_ctime_ns))


def survey(top: str, stamps: dict[str, int]) -> tuple[list[str], int]:
    """The paths whose stamps no longer hold, and the size of them all."""
    if (count := min(os.cpu_count() or 1, len(stamps) // SHARE)) < 2:
        return _compare(top + os.sep, list(stamps), list(stamps.values()))
    import subprocess
    from concurrent.futures import ThreadPoolExecutor

    from nosayso.kernel.process import NO_WINDOW

    paths, known = list(stamps), list(stamps.values())

    def share(number: int) -> bytes:
        given = marshal.dumps((paths[number::count], known[number::count]))
        command = [sys.executable, "-I", "-S", __file__]
        done = subprocess.run(command, cwd=top, input=given, stdout=subprocess.PIPE, creationflags=NO_WINDOW)
        if done.returncode:
            raise OSError(f"the files in {top} could not be compared")
        return done.stdout

    with ThreadPoolExecutor(count) as pool:
        shares = list(map(marshal.loads, pool.map(share, range(count))))
    return [path for changed, _ in shares for path in changed], sum(size for _, size in shares)


def _compare(prefix: str, paths: list[str], stamps: list[int]) -> tuple[list[str], int]:
    changed, size = [], 0
    for path, known in zip(paths, stamps, strict=True):
        try:
            info = os.lstat(prefix + path)
        except OSError:
            changed.append(path)
            continue
        size += info.st_size
        if stamp(info) != known:
            changed.append(path)
    return changed, size


if __name__ == "__main__":
    sys.stdout.buffer.write(marshal.dumps(_compare("", *marshal.loads(sys.stdin.buffer.read()))))
