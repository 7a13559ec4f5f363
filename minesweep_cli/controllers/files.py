"""The files that make up a controller: their hash, which is its identity, and a bundle of them for a cluster."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from minesweep_cli.controllers.finding import MAX_DEPTH, own_folders
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError

_BY_PRODUCTS = (".pyc", ".log", ".prof", ".md", ".html")
_REPORT_STARTS = (b'{\n  "format": 1,\n  "complete"', b'{\n  "format": 1,\n  "verdict"', b"name,rank,games,")
_MAX_BYTES = 256 * 1024**2
_LEFT_BEHIND = (".git", "__pycache__")


def identified(controller: ControllerSpec, is_ours: Callable[[Path], bool]) -> ControllerSpec:
    """With its digest. `is_ours` tells the files that the runner writes."""
    return controller._replace(digest=_digest(_files_of(controller, is_ours)))


def _files_of(controller: ControllerSpec, is_ours: Callable[[Path], bool]) -> dict[str, Path]:
    """By relative name. It leaves out hidden files, by-products, and what the runner writes."""
    root = controller.path.parent
    folders = [(root, [controller.path.name])] if controller.shares_folder else own_folders(root)
    found = {
        (folder / name).relative_to(root).as_posix(): folder / name
        for folder, names in folders
        for name in names
        if not name.startswith(".") and not name.lower().endswith(_BY_PRODUCTS)
    }
    return {
        name: path
        for name, path in sorted(found.items())
        if controller.owns(path) and os.access(path, os.R_OK) and not is_ours(path) and not _is_our_output(path)
    }


def _digest(files: dict[str, Path]) -> str:
    whole = hashlib.sha256()
    for name, path in files.items():
        with path.open("rb") as file:
            whole.update(os.fsencode(name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def _is_our_output(path: Path) -> bool:
    """As in `minesweep run --controller . > report.json`."""
    with suppress(OSError), path.open("rb") as file:
        is_report = file.read(40).startswith(_REPORT_STARTS)
        return is_report or any(os.path.samestat(path.stat(), os.fstat(fd)) for fd in (1, 2))
    return False


@dataclass(frozen=True)
class ControllerBundle:
    """A controller's folder, packed for a machine that has no disk in common with ours."""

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


def pack(controller: ControllerSpec, is_result: Callable[[Path], bool]) -> ControllerBundle:
    root, size = controller.path.parent, 0
    items: list[tuple[str, bytes | str, bool]] = []
    for path in [controller.path] if controller.shares_folder else _walk(root, MAX_DEPTH):
        name, real = path.relative_to(root).as_posix(), Path(os.path.realpath(path))
        if os.path.islink(path) and real.is_relative_to(os.path.realpath(root)):
            items.append((name, os.path.relpath(real, os.path.realpath(path.parent)), False))
        elif controller.owns(path) and os.access(path, os.R_OK) and not is_result(path):
            if (size := size + path.stat().st_size) > _MAX_BYTES:
                raise InputError(
                    f"{controller.home}: holds over {_MAX_BYTES >> 20} MiB, too much to send to a cluster; "
                    "put large tables on the workers, and name them with --allow-read"
                )
            items.append((name, path.read_bytes(), os.access(path, os.X_OK)))
    packed = pickle.dumps(items)
    return ControllerBundle(hashlib.sha256(packed).hexdigest(), packed)


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    for name in sorted(os.listdir(folder)) if depth and os.access(folder, os.R_OK) else ():
        path = folder / name
        if os.path.islink(path) or not os.path.isdir(path):
            yield path
        elif name not in _LEFT_BEHIND and not os.path.exists(path / "pyvenv.cfg"):
            yield from _walk(path, depth - 1)
