"""The system calls that a confined controller may make, through the system's libseccomp.

Anything not listed fails, so a call that a later kernel adds is closed too. `timer_create` is left out on purpose:
its signal could wake a controller that the referee has stopped.
"""

import ctypes
import errno
import fcntl
import os
import struct
import termios

from minesweep_cli.worker.limits import PR_SET_PDEATHSIG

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
# These fail as "not permitted", which reads well. The rest fail as "not implemented", so libraries fall back.
_REFUSED = """
    bind ptrace setsid setpgid truncate link linkat
    chown fchown lchown fchownat utime utimes utimensat setpriority
"""
_FCNTL = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL", "F_GETLK", "F_SETLK", "F_SETLKW")
_IOCTL = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")

_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_NOT_EQUAL, _EQUAL, _MASKED = 1, 4, 7
_CLONE_THREAD, _SOCK_STREAM = 0x10000, 1
_IP, _FAMILIES = (2, 10), 18  # later families fail as "not implemented"


def library() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return None


class Filter:
    def __init__(self, *, may_exec: bool, may_fork: bool, may_connect: bool) -> None:
        if not (lib := library()):
            raise OSError("libseccomp is missing")
        self._lib = lib
        lib.seccomp_init.restype = ctypes.c_void_p
        self._context = ctypes.c_void_p(lib.seccomp_init(_ERRNO | errno.ENOSYS))
        refuse = _ERRNO | errno.EPERM
        for name in _FREE.split():
            self._rule(_ALLOW, name)
        for name in _REFUSED.split():
            self._rule(refuse, name)
        self._network(_ALLOW if may_connect else refuse)
        self._rule(_ERRNO | 0, "sched_setscheduler")  # does nothing, and succeeds: Mono insists on it
        self._rule(_ALLOW if may_exec else refuse, "execve")
        for name in ("fork", "vfork"):
            self._rule(_ALLOW if may_fork else refuse, name)
        for name in ("chmod", "fchmod", "fchmodat"):  # for a linker, this does nothing and succeeds
            self._rule(_ERRNO | 0 if may_fork else refuse, name)
        for name in ("listxattr", "llistxattr", "flistxattr"):  # as on a disk without them, which `shutil` expects
            self._rule(_ERRNO | errno.ENOTSUP, name)
        self._rule(_ALLOW, "clone", 0, _MASKED, _CLONE_THREAD, _CLONE_THREAD)  # threads
        self._rule(_ALLOW if may_fork else refuse, "clone", 0, _MASKED, _CLONE_THREAD, 0)
        itself = {"kill": os.getpid(), "tgkill": os.getpid(), "prlimit64": 0, "sched_setaffinity": 0}
        for name, target in itself.items():
            self._rule(_ALLOW, name, 0, _EQUAL, target)
            self._rule(refuse, name, 0, _NOT_EQUAL, target)
        for option in (3, 4, 15, 16, 23, 39, 0x53564D41):  # dumpable, thread names, queries, naming memory
            self._rule(_ALLOW, "prctl", 0, _EQUAL, option)
        self._rule(refuse, "prctl", 0, _EQUAL, PR_SET_PDEATHSIG)
        for name in _FCNTL:  # not F_SETOWN, which could aim a signal
            self._rule(_ALLOW, "fcntl", 1, _EQUAL, getattr(fcntl, name))
        for name in _IOCTL:
            self._rule(_ALLOW, "ioctl", 1, _EQUAL, getattr(termios, name))
        self._rule(_ALLOW, "socketpair", 1, _MASKED, 0xF, _SOCK_STREAM)  # asyncio's; it reaches nobody else
        # A folder that its owner cannot list would escape the scratch folder's limit, and its removal.
        for name, mode in (("mkdir", 1), ("mkdirat", 2)):
            self._rule(_ALLOW, name, mode, _MASKED, 0o700, 0o700)
        self._rule(_ALLOW, "umask", 0, _MASKED, 0o700, 0)
        for name, flags in (("open", 1), ("openat", 2)):  # before ABI 3, Landlock lets a reader truncate
            self._rule(_ALLOW, name, flags, _MASKED, os.O_TRUNC, 0)
            for mode in (os.O_WRONLY, os.O_RDWR):
                self._rule(_ALLOW, name, flags, _MASKED, os.O_ACCMODE, mode)

    def load(self) -> None:
        _check(self._lib.seccomp_load(self._context))

    def _network(self, action: int) -> None:
        for name in ("connect", "setsockopt", "getpeername", "sendmmsg", "recvmmsg"):
            self._rule(action, name)
        for family in range(_FAMILIES):  # never a Unix socket, by which it could reach this machine's services
            self._rule(action if family in _IP else _ERRNO | errno.EPERM, "socket", 0, _EQUAL, family)

    def _rule(self, action: int, name: str, index: int = 0, test: int = 0, first: int = 0, second: int = 0) -> None:
        number = self._lib.seccomp_syscall_resolve_name(name.encode())
        if number >= 0:  # else this architecture, or this libseccomp, has no such call
            condition = struct.pack("IIQQ", index, test, first, second)
            _check(self._lib.seccomp_rule_add_array(self._context, action, number, int(bool(test)), condition))


def _check(status: int) -> None:
    if status < 0:
        raise OSError(-status, f"seccomp: {os.strerror(-status)}")
