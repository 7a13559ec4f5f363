"""Uses Windows's Job Objects to limit a controller's memory, and to end it along with all that it has started."""

import ctypes
import struct
import sys
from ctypes import c_void_p

assert sys.platform == "win32"

# A process is created with this flag, as it must be in its Job Object before it can start another process.
SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_LIMIT_MEMORY = 0x200
_NO_ERROR_DIALOG = 0x400
_KILL_ON_CLOSE = 0x2000
_QUERY_AND_READ = 0x410
_ALL_ACCESS = 0x1FFFFF

# These are the C structures JOBOBJECT_EXTENDED_LIMIT_INFORMATION and PROCESS_MEMORY_COUNTERS.
_LIMITS = struct.Struct("qqINNINII6QNNNN")
_MEMORY_COUNTERS = struct.Struct("II8N")
_WORKING_SET_SIZE = 3  # This is the index of that field among the memory counters.

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel32.CreateJobObjectW.restype = c_void_p
_kernel32.OpenProcess.restype = c_void_p


class ProcessGroup:
    """Holds a process and its descendants in a Windows Job Object.

    Windows kills them all if our own process ends, since our handle to the Job Object is then closed.
    """

    def __init__(self, pid: int, memory: int) -> None:
        """Put a suspended process into a new group that may use `memory` bytes in all, and let the process run."""
        self._job = c_void_p(_kernel32.CreateJobObjectW(None, None))
        process = c_void_p(_kernel32.OpenProcess(_ALL_ACCESS, 0, pid))
        # Only two fields are set: LimitFlags, and JobMemoryLimit.
        flags = _LIMIT_MEMORY | _NO_ERROR_DIALOG | _KILL_ON_CLOSE
        fields_between = [0] * 13
        limits = _LIMITS.pack(0, 0, flags, *fields_between, memory, 0, 0)
        try:
            is_limited = _kernel32.SetInformationJobObject(self._job, _EXTENDED_LIMIT_INFORMATION, limits, len(limits))
            if not is_limited or not _kernel32.AssignProcessToJobObject(self._job, process):
                error = ctypes.WinError(ctypes.get_last_error())
                _kernel32.TerminateProcess(process, 1)
                raise error
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
        finally:
            _kernel32.CloseHandle(process)

    def end(self) -> None:
        """Kill every process in the group."""
        if self._job:
            _kernel32.TerminateJobObject(self._job, 1)
            _kernel32.CloseHandle(self._job)
            self._job = c_void_p()


def resident_bytes(pid: int) -> int:
    """Return how much of a process's memory is in RAM, or 0 if Windows will not say."""
    process = c_void_p(_kernel32.OpenProcess(_QUERY_AND_READ, 0, pid))
    counters = ctypes.create_string_buffer(_MEMORY_COUNTERS.size)
    is_known = _kernel32.K32GetProcessMemoryInfo(process, counters, _MEMORY_COUNTERS.size)
    _kernel32.CloseHandle(process)
    return int(_MEMORY_COUNTERS.unpack(counters.raw)[_WORKING_SET_SIZE]) if is_known else 0
