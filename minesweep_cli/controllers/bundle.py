"""Packs a controller's files, so that they can be sent to a cluster's machine that shares no disk with ours."""

import hashlib
import os
import pickle
from dataclasses import dataclass
from pathlib import Path

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError

_MAX_BYTES = 256 * 1024**2


@dataclass(frozen=True)
class ControllerBundle:
    """A controller's files, folders and links, packed into one string of bytes."""

    digest: str  # This is the SHA-256 of `packed`.
    packed: bytes

    def unpack(self, home: Path) -> None:
        """Make the folder `home`, and write the controller's files into it."""
        folders, files, links = pickle.loads(self.packed)
        for name in ("", *folders):
            (home / name).mkdir()
        for name, content, is_executable in files:
            (home / name).write_bytes(content)
            (home / name).chmod(0o700 if is_executable else 0o600)
        for name, target in links:
            (home / name).symlink_to(home / target, target_is_directory=True)


def pack(controller: ControllerSpec) -> ControllerBundle:
    """Pack the controller's files into a bundle. Raise InputError if they are too large to send."""
    paths = {name: controller.path.parent / name for name in controller.files.names}
    if sum(path.stat().st_size for path in paths.values()) > _MAX_BYTES:
        raise InputError(
            f"{controller.home}: holds over {_MAX_BYTES >> 20} MiB, too much to send to a cluster; "
            "put large tables on the workers, and name them with --allow-read"
        )
    files = [(name, path.read_bytes(), os.access(path, os.X_OK)) for name, path in paths.items()]
    packed = pickle.dumps((controller.files.folders, files, controller.files.links))
    return ControllerBundle(hashlib.sha256(packed).hexdigest(), packed)
