"""The few calls of Windows's own that the standard library lacks."""

from __future__ import annotations

import ctypes
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_int64, c_size_t, c_uint32, c_void_p, sizeof

SUSPENDED = 0x4
"""Creates a process that waits, so that it can start no other before it is in a job."""
_KILL_ON_JOB_CLOSE = 0x2000
_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_TERMINATE, _SET_QUOTA, _SUSPEND_RESUME = 0x1, 0x100, 0x800


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("times", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
    )


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (("basic", _BasicLimits), ("io", c_int64 * 6), ("memory", c_size_t * 4))


class _Accounts(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (("times", c_int64 * 4), ("totals", c_uint32 * 2), ("active", c_uint32), ("ended", c_uint32))


if sys.platform == "win32":
    import msvcrt

    _kernel, _nt = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.WinDLL("ntdll")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p

    def is_console(descriptor: int) -> bool:
        return bool(_kernel.GetConsoleMode(c_void_p(msvcrt.get_osfhandle(descriptor)), byref(c_uint32())))

    @contextmanager
    def job(patience: float) -> Iterator[Callable[[int], None]]:
        """Takes in a `SUSPENDED` process and lets it run. It and all that it starts end with the block, or with us."""

        def take(pid: int) -> None:
            with _closing(_kernel.OpenProcess(_TERMINATE | _SET_QUOTA | _SUSPEND_RESUME, False, pid)) as process:
                _kernel.AssignProcessToJobObject(held, process)  # A job that we are in may forbid it. The check runs.
                _nt.NtResumeProcess(process)  # `Popen` has closed the handle that ResumeThread would need.

        with _closing(_kernel.CreateJobObjectW(None, None)) as held:
            limits = _Limits(_BasicLimits(flags=_KILL_ON_JOB_CLOSE))
            _kernel.SetInformationJobObject(held, _EXTENDED_LIMITS, byref(limits), sizeof(limits))
            try:
                yield take
            finally:
                _kernel.TerminateJobObject(held, 1)
                deadline = time.monotonic() + patience
                while _is_busy(held) and time.monotonic() < deadline:  # Till they are gone, their files stay in use.
                    time.sleep(0.005)

    def _is_busy(job: c_void_p) -> bool:
        accounts = _Accounts()
        _kernel.QueryInformationJobObject(job, _ACCOUNTING, byref(accounts), sizeof(accounts), None)
        return bool(accounts.active)

    @contextmanager
    def _closing(handle: int | None) -> Iterator[c_void_p]:
        if not handle:
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            yield c_void_p(handle)
        finally:
            _kernel.CloseHandle(c_void_p(handle))
