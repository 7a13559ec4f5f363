"""Limits the files that a process may open, through Linux's Landlock. See the manual page landlock(7).

The C library does not wrap Landlock's three system calls, so they are made by number.
"""

import ctypes
import os
import stat
import struct

# The system calls have these numbers on all common architectures.
_CREATE_RULESET = 444
_ADD_RULE = 445
_RESTRICT_SELF = 446
_ASK_FOR_VERSION = 1  # With this flag, _CREATE_RULESET only returns Landlock's version.
_PATH_BENEATH = 1  # A rule of this type grants rights to a path and to all that is below it.

# Each of these bits is a right in the file system.
_EXECUTE = 1 << 0
_WRITE_FILE = 1 << 1
_READ_FILE = 1 << 2
_READ_DIR = 1 << 3
_MAKE_SPECIAL = 1 << 6 | 1 << 9 | 1 << 10 | 1 << 11  # These bits allow making devices, sockets and named pipes.
_TRUNCATE = 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE  # Only these rights can be granted to a single file.
# This maps each early version of Landlock to the number of rights in the file system that it knows.
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}
_RIGHTS_KNOWN_LATER = 16

# From version 4, Landlock can forbid these uses of TCP.
_BIND = 1
_CONNECT = 2
# From version 6, Landlock can keep a process from reaching other processes by these means.
_ABSTRACT_SOCKETS = 1
_SIGNALS = 2

_libc = ctypes.CDLL(None, use_errno=True)


def abi() -> int:
    """Return the version of Landlock that this kernel offers, or 0 if it offers none."""
    try:
        return _call(_CREATE_RULESET, 0, 0, _ASK_FOR_VERSION)
    except OSError:
        return 0


def restrict(
    readable: list[str], listable: list[str], scratch: str, *, may_exec: bool, is_build: bool, may_connect: bool
) -> None:
    """Restrict this thread's access to files and to the network.

    Afterwards the thread may read the `readable` paths, list the `listable` folders, and read and write in `scratch`
    and /dev/null. It may open nothing else. `may_exec` lets it also execute the readable files, and `is_build`
    those in `scratch`. Where Landlock can restrict TCP, the thread may not bind a port, and may connect only
    if `may_connect` is true.
    """
    version = abi()
    all_rights = (1 << _RIGHTS_KNOWN.get(version, _RIGHTS_KNOWN_LATER)) - 1
    forbidden_tcp = 0
    if version >= 4:
        forbidden_tcp = _BIND if may_connect else _BIND | _CONNECT
    forbidden_contact = _ABSTRACT_SOCKETS | _SIGNALS if version >= 6 else 0
    # A ruleset names all that is forbidden, and its rules then make exceptions.
    forbidden = struct.pack("=3Q", all_rights, forbidden_tcp, forbidden_contact)
    ruleset = _call(_CREATE_RULESET, forbidden, len(forbidden), 0)
    reading = _READ_FILE | _READ_DIR
    if may_exec:
        reading |= _EXECUTE
    for path in readable:
        _allow(ruleset, path, reading)
    for path in listable:
        _allow(ruleset, path, _READ_DIR)
    forbidden_in_scratch = _MAKE_SPECIAL if is_build else _MAKE_SPECIAL | _EXECUTE
    _allow(ruleset, scratch, all_rights & ~forbidden_in_scratch)
    _allow(ruleset, os.devnull, all_rights & ~_EXECUTE)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    """Add a rule that grants rights to a path and all below it. A path that this machine lacks is skipped."""
    try:
        fd = os.open(path, os.O_PATH)
    except OSError:
        return
    if not stat.S_ISDIR(os.fstat(fd).st_mode):
        rights &= _FILE_RIGHTS
    if rights:
        _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, fd), 0)
    os.close(fd)


def _call(*arguments: int | bytes) -> int:
    """Make the system call whose number is the first argument. Return its result, or raise OSError."""
    result: int = _libc.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result
