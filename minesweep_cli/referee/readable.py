"""Decides which paths a controller in the sandbox may read, apart from its own files.

A secret is a path that it must never read, such as a layout file or a rival's folder. Linux's Landlock can grant a
folder only as a whole. So a folder with a secret in it is granted entry by entry, without the secret.
"""

import os
import site
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from glob import glob
from pathlib import Path
from typing import NamedTuple

from minesweep_cli import signatures
from minesweep_cli.controllers.building import runtime_of
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.referee.settings import Settings
from minesweep_cli.temporary import our_folders

COMPILERS_READ = ["/usr/include", "/usr/local/include"]
# With --allow-network, a controller needs these paths to look up names and to check certificates.
_NETWORK_READS = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/nsswitch.conf", "/etc/gai.conf", "/etc/services"),
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates"),
    os.path.join(sys.base_prefix, "ssl"),
)
_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/libexec /usr/share /usr/local/lib /bin /usr/bin /usr/local/bin
    /etc/ld.so.cache /etc/localtime /etc/ssl/openssl.cnf /etc/mono /etc/java*
    /dev/zero /dev/random /dev/urandom /proc/self /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""


class Grants(NamedTuple):
    """Lists the paths that the sandbox lets a controller read."""

    readable: list[str]  # These files, and all that is in these folders, may be read.
    listable: list[str]  # In these folders and below them, only the names may be read.


def grants(controller: ControllerSpec, settings: Settings, needed: Iterable[str]) -> Grants:
    """Return the paths that a controller in the sandbox may read, apart from its own files.

    They are the system's programs and libraries, the paths in `needed`, which the controller's runtime requires, and
    the paths of --allow-read. Secret paths, such as layout files and rivals' folders, are left out.
    """
    files = controller.files
    granted = Grants([], [])
    network = _NETWORK_READS if settings.allow_network else ()
    _grant([*_readable_by_all(), *needed, *network], set(files.secrets), granted)
    if settings.allow_read:
        home = os.path.realpath(controller.path.parent)
        # Our temporary folders and our cache hold copies of rivals.
        hidden = {*files.secrets, *our_folders(), *(os.path.join(home, name) for name, _ in files.left_out)}
        for path in settings.allow_read:
            hidden.update(_files_with_mines(os.path.realpath(path), files.layout_prints))
        _grant(settings.allow_read, hidden, granted)
    return granted


def _grant(paths: Iterable[str], hidden: set[str], granted: Grants) -> None:
    """Add the paths to `granted`. If a path is in `hidden` or contains a hidden path, leave the hidden part out."""
    above_hidden = set()
    for folder in {os.path.dirname(path) for path in hidden}:
        above_hidden.update([folder, *map(str, Path(folder).parents)])
    for path in paths:
        real = os.path.realpath(path)
        if real in hidden or real in above_hidden:
            _grant_around(real, hidden, above_hidden, granted)
        else:
            granted.readable.append(path)  # It stays as it is written, since /proc/self must mean the worker.


def _grant_around(path: str, hidden: Collection[str], above_hidden: Collection[str], granted: Grants) -> None:
    """Grant `path` and everything below it, except for the hidden paths.

    `above_hidden` holds every folder that has a hidden path somewhere below it.
    """
    if path in hidden or os.path.islink(path):  # To grant a link is to grant its target, which may be a secret.
        return
    if path not in above_hidden:
        granted.readable.append(path)
        return
    granted.listable.append(path)
    with suppress(OSError):
        for name in os.listdir(path):
            _grant_around(os.path.join(path, name), hidden, above_hidden, granted)


@cache
def _files_with_mines(allowed: str, layout_prints: frozenset[str]) -> list[str]:
    """Return the files at or below the path `allowed` that reveal where the mines are.

    These are results files, reports that include mines, and copies of the run's layout files. A copy is recognised by
    having one of the fingerprints in `layout_prints`.
    """
    found = []
    for path in filter(os.path.isfile, _files_at(allowed)):
        is_ours = signatures.belongs_to_results(path) or signatures.is_report(path, signatures.REPORTS_WITH_MINES)
        if is_ours or signatures.has_fingerprint(path, layout_prints):
            found.append(str(path))
    return found


def _files_at(path: str) -> Iterator[Path]:
    """Yield the path itself and, if it is a folder, every file below it."""
    yield Path(path)
    for folder, folders, names in os.walk(path):
        if folder in ("/proc", "/sys", "/dev"):  # Reading the kernel's files may block, or may change something.
            folders.clear()
        else:
            yield from (Path(folder, name) for name in names)


@cache
def _readable_by_all() -> list[str]:
    """Return the paths of the system's programs and libraries, this Python, and its installed packages."""
    # An editable install lies outside site-packages. Only the package is granted, and not the checkout around it.
    package = Path(__file__).resolve().parents[1]
    python = [*runtime_of(sys.executable), os.path.dirname(os.__file__), os.path.join(sys.prefix, "pyvenv.cfg")]
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    system = [path for pattern in _SYSTEM.split() for path in glob(pattern)]
    return [*system, *python, *site.getsitepackages(), *user, str(package)]
