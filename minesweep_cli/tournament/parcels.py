"""A controller's folder, packed for a machine that has no disk in common with ours."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from minesweep_cli.errors import InputError
from minesweep_cli.referee.settings import Entrant
from minesweep_cli.tournament.finding import MAX_DEPTH

_MAX_BYTES = 256 * 1024**2
_LEFT_BEHIND = (".git", "__pycache__")


@dataclass(frozen=True)
class Parcel:
    digest: str
    packed: bytes

    def unpack(self, folder: Path) -> None:
        folder.mkdir()
        for name, content, executable in pickle.loads(self.packed):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                (folder / name).symlink_to(content)
            else:
                (folder / name).write_bytes(content)
                (folder / name).chmod(0o700 if executable else 0o600)


def pack(entrant: Entrant, is_result: Callable[[Path], bool]) -> Parcel:
    root, size = entrant.path.parent, 0
    items: list[tuple[str, bytes | str, bool]] = []
    for path in [entrant.path] if entrant.shares_folder else _walk(root, MAX_DEPTH):
        name, real = path.relative_to(root).as_posix(), Path(os.path.realpath(path))
        if os.path.islink(path) and real.is_relative_to(os.path.realpath(root)):
            items.append((name, os.path.relpath(real, os.path.realpath(path.parent)), False))
        elif entrant.owns(path) and os.access(path, os.R_OK) and not is_result(path):
            if (size := size + path.stat().st_size) > _MAX_BYTES:
                raise InputError(
                    f"{entrant.home}: holds over {_MAX_BYTES >> 20} MiB, too much to send to a cluster; "
                    "put large tables on the workers, and name them with --allow-read"
                )
            items.append((name, path.read_bytes(), os.access(path, os.X_OK)))
    packed = pickle.dumps(items)
    return Parcel(hashlib.sha256(packed).hexdigest(), packed)


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    for name in sorted(os.listdir(folder)) if depth and os.access(folder, os.R_OK) else ():
        path = folder / name
        if os.path.islink(path) or not os.path.isdir(path):
            yield path
        elif name not in _LEFT_BEHIND and not os.path.exists(path / "pyvenv.cfg"):
            yield from _walk(path, depth - 1)
