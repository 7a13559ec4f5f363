"""Limits the system calls that a controller in the sandbox may make, through the system's libseccomp.

A system call that this module does not list fails, so calls that future versions of Linux add will fail too.
`timer_create` is left out on purpose: its signal could wake a controller that the referee has stopped.
"""

import ctypes
import errno
import fcntl
import os
import struct
import termios

from minesweep_cli.worker.limits import PR_SET_PDEATHSIG

# These calls are allowed with any arguments.
_FREE = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 sendfile copy_file_range
    creat close close_range lseek _llseek ftruncate fsync fdatasync flock fadvise64 dup dup2 dup3 pipe pipe2
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir rmdir unlink unlinkat rename renameat renameat2
    symlink symlinkat
    mmap munmap mprotect mremap madvise brk msync mincore membarrier mbind get_mempolicy set_mempolicy
    futex set_robust_list set_tid_address rseq arch_prctl exit exit_group restart_syscall wait4 waitid
    sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_min sched_get_priority_max
    getcpu getpid gettid getppid getuid geteuid getgid getegid getgroups getresuid getresgid getpgrp capget
    getrlimit setrlimit getrusage times uname sysinfo getrandom
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack pause
    time gettimeofday clock_gettime clock_getres clock_nanosleep nanosleep alarm getitimer setitimer
    timerfd_create timerfd_settime timerfd_gettime
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    eventfd eventfd2 sendto recvfrom sendmsg recvmsg getsockname getsockopt shutdown
"""
# These calls fail as "not permitted", which makes a clear message. A call that is listed nowhere fails as "not
# implemented", so that a library falls back on an older call.
_REFUSED = "bind ptrace setsid setpgid truncate link linkat setpriority"
# These calls change a file's mode, owner or times, which Landlock cannot limit to a folder. They are refused too. In a
# build they do nothing and report success, as linkers, `cp -p` and `tar` insist on that.
_CHANGING_METADATA = "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat"
# Only these commands of `fcntl` and `ioctl` are allowed. F_SETOWN is left out, as it could aim a signal at a process.
_FCNTL = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL", "F_GETLK", "F_SETLK", "F_SETLKW")
_IOCTL = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
_FICLONE = 0x40049409
# Only these options of `prctl` are allowed.
_PRCTL = {
    "PR_GET_DUMPABLE": 3,
    "PR_SET_DUMPABLE": 4,
    "PR_SET_NAME": 15,
    "PR_GET_NAME": 16,
    "PR_CAPBSET_READ": 23,
    "PR_GET_NO_NEW_PRIVS": 39,
    "PR_SET_VMA": 0x53564D41,
}

# A rule has one of these actions. _FAIL is combined with the number of an error.
_ALLOW = 0x7FFF0000
_FAIL = 0x00050000
_REFUSE = _FAIL | errno.EPERM
_PRETEND = _FAIL | 0  # With error number 0, the call does nothing and reports success.

# These are libseccomp's numbers for the ways to compare an argument.
_NOT_EQUAL = 1
_EQUAL = 4
_MASKED_EQUAL = 7
_CONDITION = struct.Struct("IIQQ")  # This is libseccomp's `scmp_arg_cmp`: an argument's index, a way, and two values.

_CLONE_THREAD = 0x10000
_SOCK_TYPE_MASK = 0xF
_SOCK_STREAM = 1
_SOCK_SEQPACKET = 5
_IP_FAMILIES = (2, 10)  # These are AF_INET and AF_INET6.
_FAMILY_COUNT = 18  # Socket families from this number on fail as "not implemented".


def library() -> ctypes.CDLL | None:
    """Return the system's libseccomp, or None if it is not installed."""
    try:
        return ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None


class Filter:
    """Holds the rules that say which system calls are allowed. The rules take effect when `load` is called.

    The constructor's arguments allow the process to run another program, to work as a build, and to connect to IP
    addresses. They are the fields of `sandbox.Rights`.
    """

    def __init__(self, *, may_exec: bool, is_build: bool, may_connect: bool) -> None:
        lib = library()
        if lib is None:
            raise OSError("libseccomp is missing")
        self._lib = lib
        lib.seccomp_init.restype = ctypes.c_void_p
        self._context = ctypes.c_void_p(lib.seccomp_init(_FAIL | errno.ENOSYS))
        for name in _FREE.split():
            self._rule(_ALLOW, name)
        for name in _REFUSED.split():
            self._rule(_REFUSE, name)
        self._add_network_rules(may_connect)
        self._add_process_rules(may_exec, is_build)
        self._add_file_rules(is_build)

    def load(self) -> None:
        """Apply the rules permanently to this thread, and to every thread and process that it starts."""
        _check(self._lib.seccomp_load(self._context))

    def _add_network_rules(self, may_connect: bool) -> None:
        action = _ALLOW if may_connect else _REFUSE
        for name in ("connect", "setsockopt", "getpeername", "sendmmsg", "recvmmsg"):
            self._rule(action, name)
        # A Unix socket is always refused, since a controller could reach this machine's services through one.
        for family in range(_FAMILY_COUNT):
            self._rule(action if family in _IP_FAMILIES else _REFUSE, "socket", _argument_is(0, family))
        # `asyncio` needs a connected pair of stream sockets, which cannot reach anybody else.
        self._rule(_ALLOW, "socketpair", _bits_are(1, _SOCK_TYPE_MASK, _SOCK_STREAM))

    def _add_process_rules(self, may_exec: bool, is_build: bool) -> None:
        self._rule(_ALLOW if may_exec else _REFUSE, "execve")
        forking = _ALLOW if is_build else _REFUSE
        self._rule(forking, "fork")
        self._rule(forking, "vfork")
        # `clone` starts a thread if it is given this flag, and a process otherwise.
        self._rule(_ALLOW, "clone", _bits_are(0, _CLONE_THREAD, _CLONE_THREAD))
        self._rule(forking, "clone", _bits_are(0, _CLONE_THREAD, 0))
        self._rule(_PRETEND, "sched_setscheduler")  # Mono insists that this call succeeds.
        if is_build:
            for name in ("setresuid", "setresgid"):  # `make` resets its ids, which are unchanged, in each child.
                self._rule(_PRETEND, name)
            # Rust hears through such a pair of sockets whether a child has started.
            self._rule(_ALLOW, "socketpair", _bits_are(1, _SOCK_TYPE_MASK, _SOCK_SEQPACKET))
        # A process may aim these calls only at itself. The last two take 0 to mean the caller.
        itself = {"kill": os.getpid(), "tgkill": os.getpid(), "prlimit64": 0, "sched_setaffinity": 0}
        for name, target in itself.items():
            self._rule(_ALLOW, name, _argument_is(0, target))
            self._rule(_REFUSE, name, _argument_is_not(0, target))
        for option in _PRCTL.values():
            self._rule(_ALLOW, "prctl", _argument_is(0, option))
        self._rule(_REFUSE, "prctl", _argument_is(0, PR_SET_PDEATHSIG))  # A worker must die with its referee.

    def _add_file_rules(self, is_build: bool) -> None:
        for name in _CHANGING_METADATA.split():
            self._rule(_PRETEND if is_build else _REFUSE, name)
        # These calls fail as they would on a disk without extended attributes, which `shutil` is prepared for.
        for name in ("listxattr", "llistxattr", "flistxattr"):
            self._rule(_FAIL | errno.ENOTSUP, name)
        for name in _FCNTL:
            self._rule(_ALLOW, "fcntl", _argument_is(1, getattr(fcntl, name)))
        for name in _IOCTL:
            self._rule(_ALLOW, "ioctl", _argument_is(1, getattr(termios, name)))
        # This fails as on a disk that cannot clone a file. Only then does `Path.copy` go on to copy the bytes.
        self._rule(_FAIL | errno.EOPNOTSUPP, "ioctl", _argument_is(1, _FICLONE))
        # A folder that its owner cannot list would escape the scratch folder's limit, and its removal.
        for name, index_of_mode in (("mkdir", 1), ("mkdirat", 2)):
            self._rule(_ALLOW, name, _bits_are(index_of_mode, 0o700, 0o700))
        self._rule(_ALLOW, "umask", _bits_are(0, 0o700, 0))
        # Before its version 3, Landlock lets a reader truncate a file. So O_TRUNC is allowed only when writing.
        for name, index_of_flags in (("open", 1), ("openat", 2)):
            self._rule(_ALLOW, name, _bits_are(index_of_flags, os.O_TRUNC, 0))
            for mode in (os.O_WRONLY, os.O_RDWR):
                self._rule(_ALLOW, name, _bits_are(index_of_flags, os.O_ACCMODE, mode))

    def _rule(self, action: int, name: str, condition: bytes | None = None) -> None:
        """Add a rule that applies the action to the named call, always or only if its arguments meet the condition."""
        number = self._lib.seccomp_syscall_resolve_name(name.encode())
        if number < 0:  # This architecture, or this version of libseccomp, has no such call.
            return
        condition_count = 0 if condition is None else 1
        _check(self._lib.seccomp_rule_add_array(self._context, action, number, condition_count, condition))


def _argument_is(index: int, value: int) -> bytes:
    """Return the condition that a call's argument at this index has this value."""
    return _CONDITION.pack(index, _EQUAL, value, 0)


def _argument_is_not(index: int, value: int) -> bytes:
    """Return the condition that a system call's argument at this index differs from `value`."""
    return _CONDITION.pack(index, _NOT_EQUAL, value, 0)


def _bits_are(index: int, mask: int, value: int) -> bytes:
    """Return the condition that `argument & mask == value`, for a call's argument at this index."""
    return _CONDITION.pack(index, _MASKED_EQUAL, mask, value)


def _check(status: int) -> None:
    if status < 0:
        raise OSError(-status, f"seccomp: {os.strerror(-status)}")
