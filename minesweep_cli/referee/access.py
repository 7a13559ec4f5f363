"""What a confined controller may read, and the environment that it gets."""

import os
import site
import sys
from functools import cache
from glob import glob
from pathlib import Path

from minesweep_cli.referee.settings import Entrant, Settings

_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib /bin /usr/bin /usr/local/bin
    /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/mono /etc/java*
    /dev/zero /dev/random /dev/urandom /proc/self /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
# One core for each game, as for every other controller.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "OPENBLAS_CORETYPE")


@cache
def readable_by_all() -> list[str]:
    """The system's programs and libraries, this Python, and its installed packages."""
    package = Path(__file__).resolve().parents[1]  # of an editable install too, but not the checkout around it
    python = [*runtime_of(sys.executable), os.path.dirname(os.__file__), os.path.join(sys.prefix, "pyvenv.cfg")]
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    system = [path for pattern in _SYSTEM.split() for path in glob(pattern)]
    return [*system, *python, *site.getsitepackages(), *user, str(package)]


def runtime_of(program: str) -> list[str]:
    """An interpreter, and the libraries of its installation."""
    real = Path(program).resolve()
    beside = ("lib", "lib64", "libexec", "conf", "etc/mono") if real.parent.name == "bin" else ()
    return [str(real), *(str(real.parents[1] / name) for name in beside)]


def readable_by(entrant: Entrant, settings: Settings) -> list[str]:
    return [str(entrant.home), *settings.allow_read, *readable_by_all()]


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
