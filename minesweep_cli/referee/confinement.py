"""What a confined controller gets: the paths that it may read, its environment, and a scratch folder to write in."""

import os
import shutil
import site
import stat
import sys
from contextlib import suppress
from functools import cache
from glob import glob
from pathlib import Path
from time import monotonic

from minesweep_cli.controllers.building import runtime_of
from minesweep_cli.referee.settings import Settings
from minesweep_cli.temporary import TemporaryFolder

COMPILERS_READ = ["/usr/include", "/usr/local/include"]
NETWORK_READS = (  # to look up names, and to check certificates
    *("/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/nsswitch.conf", "/etc/gai.conf", "/etc/services"),
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates"),
    os.path.join(sys.base_prefix, "ssl"),
)
_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib /bin /usr/bin /usr/local/bin
    /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/mono /etc/java*
    /dev/zero /dev/random /dev/urandom /proc/self /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
# One core for each game, as for every other controller.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE", "MINESWEEP_SOLVER")
MAX_SCRATCH_BYTES = 256 * 1024**2
_ENTRY_BYTES = 32 * 1024  # what an entry counts for at least, which bounds their number too
_MAX_ENTRIES = 5000  # beyond these, a subfolder is linked whole, and can only be read
_MAX_COPIED = 32 * 1024**2
_NEVER_WRITTEN = (".git", "node_modules", "__pycache__")


@cache
def readable_by_all() -> list[str]:
    """The system's programs and libraries, this Python, and its installed packages."""
    package = Path(__file__).resolve().parents[1]  # of an editable install too, but not the checkout around it
    python = [*runtime_of(sys.executable), os.path.dirname(os.__file__), os.path.join(sys.prefix, "pyvenv.cfg")]
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    system = [path for pattern in _SYSTEM.split() for path in glob(pattern)]
    return [*system, *python, *site.getsitepackages(), *user, str(package)]


def environment(settings: Settings, scratch: Path | None) -> dict[str, str]:
    if scratch is None:
        return {**_ONE_THREAD, **os.environ, **dict(settings.env), "PYTHONHASHSEED": "0"}
    env = {name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ}
    env |= {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(scratch), "TMPDIR": str(scratch)}
    if site.ENABLE_USER_SITE:
        env["PYTHONUSERBASE"] = site.getuserbase()
    return {**_ONE_THREAD, **env, **dict(settings.env), "PYTHONHASHSEED": "0"}


def with_advice(detail: str) -> str:
    """Adds the way out to a crash that looks like the sandbox's doing."""
    signs = ("Permission", "not permitted", "EACCES", "UnauthorizedAccess", "<frozen os>", "No module named")
    if not any(sign in detail for sign in signs):
        return detail
    return (
        f"{detail}\nThe sandbox may be the cause. --allow-read PATH and --env NAME widen it, as does --allow-network; "
        "--isolation process lifts it, for code that you trust."
    )


class Scratch(TemporaryFolder):
    """The one folder in which a confined controller may write.

    It is also the working folder. The controller's own files appear in it, so that relative paths work.
    """

    def __init__(self, home: Path) -> None:
        super().__init__()
        self._next_look = 0.0
        self._most = MAX_SCRATCH_BYTES + self._mirror(home)

    def is_overfull(self) -> bool:
        """Looks a few times a second at most: it shares a core with the referee."""
        if (began := monotonic()) < self._next_look:
            return False
        size, folders = 0, [str(self.path)]
        for folder in folders:  # it grows as we go
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    size += max(_ENTRY_BYTES, entry.stat(follow_symlinks=False).st_size)
                    if size > self._most:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        self._next_look = began + max(0.25, min(1.0, 10 * (monotonic() - began)))
        return False

    def _mirror(self, home: Path) -> int:
        """Makes its folders, copies the data files that it may want to write, and links the rest. Gives their size."""
        files: list[tuple[int, Path]] = []
        folders, entries = [Path()], 0
        for folder in folders:  # it grows as we go
            with suppress(OSError):
                names = os.listdir(home / folder)
                if folder.parts and (entries + len(names) > _MAX_ENTRIES or "pyvenv.cfg" in names):
                    (self.path / folder).symlink_to(home / folder)
                    continue
                (self.path / folder).mkdir(exist_ok=True)
                for name in names[: 4 * _MAX_ENTRIES]:
                    entries, found = entries + 1, os.lstat(home / folder / name)
                    if stat.S_ISDIR(found.st_mode) and name not in _NEVER_WRITTEN:
                        folders.append(folder / name)
                    elif stat.S_ISREG(found.st_mode) and not name.endswith(".py"):
                        files.append((found.st_size, folder / name))
                    else:
                        (self.path / folder / name).symlink_to(home / folder / name)
        copied = 0
        for size, file in sorted(files):
            with suppress(OSError):
                if copied + size <= _MAX_COPIED:
                    copied += size
                    shutil.copyfile(home / file, self.path / file)
                else:
                    (self.path / file).symlink_to(home / file)
        return copied + entries * _ENTRY_BYTES
