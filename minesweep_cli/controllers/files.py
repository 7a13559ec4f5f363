"""The files that make up a controller: their hash, which is its identity, and a bundle of them for a cluster."""

import hashlib
import os
import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.text import natural_order, short_path

MAX_DEPTH = 20
# Part of the identity of every controller that imports our solver. Raise it whenever the solver's choices change.
SOLVER_VERSION = 1

_CODE = (
    ".py",
    ".java",
    ".cpp",
    ".hpp",
    ".h",
    ".cs",
    ".dll",
    ".js",
    ".mjs",
    ".so",
    ".exe",
    ".jar",
    ".sh",
    ".rb",
    ".pl",
    ".lua",
)
_IMPORT = re.compile(r"""(?:\bfrom +(?=\w[\w.]* +import)|\bimport +|import(?:_module|__)\( *["'])([\w., ]+)""")
_BY_PRODUCTS = (".pyc", ".log", ".prof", ".md", ".html")
_VERSION_1_REPORTS = (b'{\n  "format": 1,\n  "complete"', b'{\n  "format": 1,\n  "verdict"', b"name,rank,games,")
_MAX_BYTES = 256 * 1024**2
_LEFT_BEHIND = (".git", "__pycache__")


def own_folders(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder under `root` with its files' names, but no hidden folders, packages or .NET build output."""
    for folder, folders, files in os.walk(root):
        if "pyvenv.cfg" in files and folder != str(root):
            folders.clear()
            continue
        skipped = {"node_modules", *(("bin", "obj") if any(name.endswith(".cs") for name in files) else ())}
        kept = (name for name in folders if not name.startswith((".", "__")) and name not in skipped)
        too_deep = len(Path(folder).parts) - len(root.parts) >= MAX_DEPTH
        folders[:] = [] if too_deep else sorted(kept, key=natural_order)
        yield Path(folder), sorted(files, key=natural_order)


class ControllerFiles:
    """A controller's files as they are when a run starts."""

    def __init__(self, controller: ControllerSpec, is_ours: Callable[[Path], bool]) -> None:
        """`is_ours` tells the results files and reports that minesweep has written."""
        self._controller = controller
        root = controller.path.parent
        folders = [(root, [controller.path.name])] if controller.shares_folder else own_folders(root)
        found = {
            (folder / name).relative_to(root).as_posix(): folder / name
            for folder, names in folders
            for name in names
            if not name.startswith(".") and not name.lower().endswith(_BY_PRODUCTS)
        }
        self._found = {
            name: path
            for name, path in sorted(found.items())
            if controller.owns(path) and os.access(path, os.R_OK) and not _is_our_stream(path)
        }
        self._files = {name: path for name, path in self._found.items() if self._is_code(path) or not is_ours(path)}
        self._stamps = {path: _stamp(path) for path in self._files.values()}

    def identified(self, is_result: Callable[[Path], bool]) -> ControllerSpec:
        """The controller with its digests. Version 1 of results files took most reports for its files."""
        counted = {name: path for name, path in self._found.items() if not is_result(path)}
        hashes = {name: _hash(path) for name, path in (counted | self._files).items()}

        def digest(names: Iterable[str], more: object = None) -> str:
            parts = [os.fsencode(name) + b"\0" + hashes[name] for name in names]
            return hashlib.sha256(b"".join(parts) + (ascii(more).encode() if more else b"")).hexdigest()

        solver = SOLVER_VERSION if any(map(_imports_our_solver, self._files.values())) else 0
        then = [name for name, path in counted.items() if not _head(path).startswith(_VERSION_1_REPORTS)]
        without_reports = [name for name in then if name in self._files or not _head(counted[name])]
        could_be_older = solver <= 1 and not self._controller.parameters
        return self._controller._replace(
            digest=digest(self._files, (self._controller.parameters, solver)),
            version_1_digests=(digest(then), digest(without_reports)) if could_be_older else (),
        )

    def refuse_edits(self, *, it_may_write: bool) -> None:
        """Where a controller may write to its own folder, only its code is watched."""
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp and (self._is_code(path) or not it_may_write):
                raise InputError(
                    f"{short_path(path)}: changed during the run, which stops here so as not to mix two versions of "
                    f"{self._controller.name}; run it again, or with --out go on with --update"
                )

    def _is_code(self, path: Path) -> bool:
        named = {os.path.basename(word) for word in self._controller.command}
        return path == self._controller.path or path.suffix.lower() in _CODE or path.name in named


def imported_names(files: Iterable[Path]) -> list[str]:
    """The top-level modules that Python files seem to import, found without running or parsing them."""
    lists = (found for file in files for found in _IMPORT.findall(source_text(file)))
    names = (re.split(r"[. ]", item.strip())[0] for found in lists for item in found.split(","))
    return [name for name in dict.fromkeys(names) if name.isidentifier()]


def _imports_our_solver(path: Path) -> bool:
    return path.suffix == ".py" and bool(
        re.search(r"minesweep_cli(\.solver| +import\b[\w\s,(]*\bsolver\b)", source_text(path))
    )


def source_text(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes().replace(b"\0", b"").decode(errors="replace")  # UTF-16 too
    return ""


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(40)


def _hash(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _stamp(path: Path) -> tuple[int, ...]:
    with suppress(OSError):
        found = os.stat(path)
        return found.st_mtime_ns, found.st_size, found.st_ino
    return ()


def _is_our_stream(path: Path) -> bool:
    """As in `minesweep run --controller . > report.json`."""
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(fd)) for fd in (1, 2))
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
