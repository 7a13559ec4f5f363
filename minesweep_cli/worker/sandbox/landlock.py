"""Landlock's three system calls, which the C library does not wrap. See landlock(7)."""

import ctypes
import os
import stat
import struct

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # one numbering for all common architectures
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_MAKE_SPECIAL = 1 << 6 | 1 << 9 | 1 << 10 | 1 << 11  # devices, sockets, FIFOs
_BIND, _CONNECT = 1, 2
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}  # by ABI; 16 from then on

_libc = ctypes.CDLL(None, use_errno=True)


def abi() -> int:
    """0 without Landlock."""
    try:
        return _call(_CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


def restrict(readable: list[str], listable: list[str], scratch: str, *, may_exec: bool, may_connect: bool) -> None:
    version = abi()
    files = (1 << _RIGHTS_KNOWN.get(version, 16)) - 1
    tcp = 0 if version < 4 else _BIND if may_connect else _BIND | _CONNECT
    signals_and_sockets = 3 if version >= 6 else 0
    handled = struct.pack("=3Q", files, tcp, signals_and_sockets)
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    for path in readable:
        _allow(ruleset, path, _READ_FILE | _READ_DIR | (_EXECUTE if may_exec else 0))
    for path in listable:
        _allow(ruleset, path, _READ_DIR)
    _allow(ruleset, scratch, files & ~(_EXECUTE | _MAKE_SPECIAL))
    _allow(ruleset, os.devnull, files & ~_EXECUTE)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        fd = os.open(path, os.O_PATH)
    except OSError:
        return  # not on this machine
    if not stat.S_ISDIR(os.fstat(fd).st_mode):
        rights &= _FILE_RIGHTS
    if rights:
        _call(_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, fd), 0)
    os.close(fd)


def _call(*arguments: int | bytes) -> int:
    result: int = _libc.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result
