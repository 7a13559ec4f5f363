"""What a confined controller gets: the paths that it may read, its environment, and a scratch folder to write in."""

import os
import shutil
import site
import stat
import sys
import tempfile
from contextlib import suppress
from functools import cache
from glob import glob
from pathlib import Path
from time import monotonic

from minesweep_cli.controllers.programs import runtime_of
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.referee.settings import Settings

_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib /bin /usr/bin /usr/local/bin
    /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/mono /etc/java*
    /dev/zero /dev/random /dev/urandom /proc/self /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
# One core for each game, as for every other controller.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE")
MAX_SCRATCH_BYTES = 256 * 1024**2
_ENTRY_BYTES = 32 * 1024  # what an entry counts for at least, which bounds their number too
_MAX_LINKS = 500
_MAX_COPY = 256 * 1024


@cache
def readable_by_all() -> list[str]:
    """The system's programs and libraries, this Python, and its installed packages."""
    package = Path(__file__).resolve().parents[1]  # of an editable install too, but not the checkout around it
    python = [*runtime_of(sys.executable), os.path.dirname(os.__file__), os.path.join(sys.prefix, "pyvenv.cfg")]
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    system = [path for pattern in _SYSTEM.split() for path in glob(pattern)]
    return [*system, *python, *site.getsitepackages(), *user, str(package)]


def readable_by(controller: ControllerSpec, settings: Settings) -> list[str]:
    return [str(controller.home), *settings.allow_read, *readable_by_all()]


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
        f"{detail}\nThe sandbox may be the cause. --allow-read PATH and --env NAME widen it; "
        "--isolation process lifts it, for code that you trust."
    )


class Scratch:
    """The one folder in which a confined controller may write.

    It is also the working folder. The controller's own files appear in it, so that relative paths work.
    """

    def __init__(self, home: Path) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="minesweep-"))
        self._next_look = 0.0
        with suppress(OSError):
            for name in os.listdir(home)[:_MAX_LINKS]:
                found = os.lstat(home / name)
                if stat.S_ISREG(found.st_mode) and found.st_size < _MAX_COPY and not name.endswith(".py"):
                    shutil.copyfile(home / name, self.path / name)  # an old log, say, that it will write anew
                else:
                    (self.path / name).symlink_to(home / name)

    def is_overfull(self) -> bool:
        """Looks a few times a second at most: it shares a core with the referee."""
        if monotonic() < self._next_look:
            return False
        self._next_look = monotonic() + 0.25
        size, folders = 0, [str(self.path)]
        for folder in folders:  # it grows as we go
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    size += max(_ENTRY_BYTES, entry.stat(follow_symlinks=False).st_size)
                    if size > MAX_SCRATCH_BYTES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        return False

    def remove(self) -> None:
        with suppress(RecursionError):
            shutil.rmtree(self.path, ignore_errors=True)
