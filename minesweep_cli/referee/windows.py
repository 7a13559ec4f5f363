"""Windows's Job Objects: they end all that a controller has started, and limit its memory."""

import ctypes
import struct
import sys
from ctypes import c_void_p

assert sys.platform == "win32"

SUSPENDED = 0x4  # a creation flag: the process must be in its job before it can start another
_LIMIT_INFORMATION = 9
_LIMIT_MEMORY, _NO_ERROR_DIALOG, _KILL_ON_CLOSE = 0x200, 0x400, 0x2000
_QUERY_AND_READ, _ALL_ACCESS = 0x410, 0x1FFFFF

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = c_void_p


class ProcessGroup:
    """It ends with our own process too, since that closes its handle."""

    def __init__(self, pid: int, memory: int) -> None:
        """Takes a suspended process, and lets it run."""
        self._job, process = (
            c_void_p(_kernel.CreateJobObjectW(None, None)),
            c_void_p(_kernel.OpenProcess(_ALL_ACCESS, 0, pid)),
        )
        flags = _LIMIT_MEMORY | _NO_ERROR_DIALOG | _KILL_ON_CLOSE
        limits = struct.pack(
            "qqINNINII6QNNNN", 0, 0, flags, *[0] * 13, memory, 0, 0
        )  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        try:
            if not (
                _kernel.SetInformationJobObject(self._job, _LIMIT_INFORMATION, limits, len(limits))
                and _kernel.AssignProcessToJobObject(self._job, process)
            ):
                error = ctypes.WinError(ctypes.get_last_error())
                _kernel.TerminateProcess(process, 1)
                raise error
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
        finally:
            _kernel.CloseHandle(process)

    def end(self) -> None:
        if self._job:
            _kernel.TerminateJobObject(self._job, 1)
            _kernel.CloseHandle(self._job)
            self._job = c_void_p()


def resident_bytes(pid: int) -> int:
    process, size = c_void_p(_kernel.OpenProcess(_QUERY_AND_READ, 0, pid)), struct.calcsize("II8N")
    counters = ctypes.create_string_buffer(size)  # PROCESS_MEMORY_COUNTERS
    known = _kernel.K32GetProcessMemoryInfo(process, counters, size)
    _kernel.CloseHandle(process)
    return int(struct.unpack("II8N", counters.raw)[3]) if known else 0
