"""The interfaces that a controller may have: the file that marks each, and the manifest that names a command."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.spec import COURSE_INTERFACES, PROTOCOL_VERSION
from minesweep_cli.errors import InputError
from minesweep_cli.parsing.decoding import decode, read_bytes
from minesweep_cli.parsing.yaml_tree import Node, Scalar, parse
from minesweep_cli.parsing.yaml_values import Reader
from minesweep_cli.text import quoted

NATIVE_FILE = "minesweeper_controller.py"
MANIFEST_FILE = "minesweeper_controller.yaml"
_CSHARP = "minesweepercontroller.cs"
# By file name, in lower case. Where a folder holds several, the first is its controller.
# An interface that `programs.py` does not build or run is the module of that name in `worker/adapters`.
_INTERFACES = {
    NATIVE_FILE: "native",
    MANIFEST_FILE: "command",
    "minesweeper_controller.yml": "command",
    "minesweepercontroller.dll": "dotnet",
    _CSHARP: "dotnet",
    "myai.py": "uci",
    "myai.java": "uci_java",
    "myai.cpp": "uci_cpp",
    "minesweeper.py": "cs50",
}


def interface_of(file: Path) -> str | None:
    interface = _INTERFACES.get(_kind(file.name))
    if interface == "native" and file.name != NATIVE_FILE:
        return None
    return None if interface == "cs50" and not _mentions(file, b"MinesweeperAI") else interface


def could_be_a_controller(name: str) -> bool:
    return _kind(name) in _INTERFACES


def controllers_among(folder: Path, names: Sequence[str]) -> list[Path]:
    """One, unless the folder holds a contest's entries, or course bots of which all but one may be skeletons."""
    files = [folder / name for name in names if could_be_a_controller(name) and interface_of(folder / name)]
    if pointer := next(filter(speaks_for_its_folder, files), None):
        return [pointer]
    loose = [file for file in files if owner_of(file, names)]
    order = list(_INTERFACES)
    ranked = sorted((file for file in files if file not in loose), key=lambda file: order.index(_kind(file.name)))
    return (ranked if ranked and interface_of(ranked[0]) in COURSE_INTERFACES else ranked[:1]) + loose


def speaks_for_its_folder(file: Path) -> bool:
    """Whether it is a manifest with no command of its own. Nothing else in or below its folder then plays."""
    with suppress(InputError):
        return interface_of(file) == "command" and os.path.isfile(file) and not read_manifest(file).command
    return False


def owner_of(file: Path, names: Sequence[str] | None = None) -> str:
    """The contest's entries lie side by side, as NAME_MineSweeperController.cs. This gives such a file's NAME."""
    if _kind(file.name) != _CSHARP:
        return ""
    entries = [name for name in names or os.listdir(file.parent) if _kind(name) == _CSHARP]
    return (file.name[: -len(_CSHARP)].rstrip("_-. ") or file.stem) if len(entries) > 1 else ""


def _kind(name: str) -> str:
    return _CSHARP if name.lower().endswith(_CSHARP) and not name.startswith(".") else name.lower()


def _mentions(file: Path, word: bytes) -> bool:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return word in opened.read(1 << 22).replace(b"\0", b"")  # UTF-16 too
    return False


class Manifest(NamedTuple):
    command: tuple[str, ...] = ()
    parameters: list[str] | None = None  # their names, if it lists them
    name: str = ""
    file: Path | None = None  # of the controller that plays in its place
    problem: str = ""  # why there is nothing to play


def read_manifest(path: Path) -> Manifest:
    reader = Reader(path.name)
    root = parse(decode(read_bytes(path), reader.where), reader.where)
    fields = reader.mapping(root, "the file", ("command", "protocol", "parameters", "name", "file", "problem"))
    if "protocol" in fields and (wanted := reader.integer(fields["protocol"], "protocol", 1, 10**6)) > PROTOCOL_VERSION:
        problem = f"it asks for protocol {wanted}, and this minesweep speaks {PROTOCOL_VERSION}; upgrade minesweep"
        raise reader.error(fields["protocol"].line, problem)
    name, problem = (
        reader.text(fields[key], key).strip()[:1000] if key in fields else "" for key in ("name", "problem")
    )
    if "file" in fields and "command" in fields:
        raise reader.error(fields["file"].line, "file and command each say what plays; keep one")
    if problem or "file" in fields:
        return Manifest(name=name, problem=problem, file=None if problem else _own_file(path, fields["file"], reader))
    if name and "command" not in fields:
        beside = controllers_among(
            path.parent, [each for each in os.listdir(path.parent) if _INTERFACES.get(_kind(each)) != "command"]
        )
        if beside:
            return Manifest(name=name, file=beside[0])
    listed = reader.sequence(fields["parameters"], "parameters") if "parameters" in fields else None
    return Manifest(
        command=_command(fields.get("command", Scalar(root.line, "")), reader),
        parameters=None if listed is None else [reader.text(each, "a parameter") for each in listed],
        name=name,
    )


def _own_file(manifest: Path, node: Node, reader: Reader) -> Path:
    typed = reader.text(node, "file").replace("\\", "/").replace("\0", "")
    file, home = Path(os.path.abspath(manifest.parent / typed)), Path(os.path.realpath(manifest.parent))
    # Its folder becomes readable in the sandbox, so it must not be a rival's.
    if not all(Path(os.path.realpath(each)).is_relative_to(home) for each in (file, file.parent)):
        raise reader.error(node.line, f"the file {quoted(typed)} is outside this folder; name one in it")
    if not os.path.isfile(file) or not interface_of(file) or file == manifest:
        raise reader.error(node.line, f"{quoted(typed)} is no controller's file; name one such as src/MyAI.py")
    return file


def _command(node: Node, reader: Reader) -> tuple[str, ...]:
    if isinstance(node, Scalar):
        try:
            words = shlex.split(node.text.replace("\\", "/"))  # a path typed on Windows
        except ValueError:
            raise reader.error(node.line, "the command has an unclosed quote; close it") from None
    else:
        words = [reader.text(item, "a word of the command") for item in reader.sequence(node, "command")]
    if not words or not words[0] or any("\0" in word for word in words):
        raise reader.error(node.line, 'there is no command; add one, such as "command: node bot.js"')
    return tuple(words)


def followed(file: Path) -> tuple[Path, Manifest]:
    """The file that plays for `file`, and what the manifests on the way say. One that is wrong gives a `problem`."""
    name = ""
    for _ in range(4):  # ours, a submission's own, and no endless ring
        if not os.path.isfile(file):
            return file, Manifest(name=name, problem="it is not an ordinary file; replace it with the file itself")
        try:
            manifest = read_manifest(file) if interface_of(file) == "command" else Manifest()
        except InputError as error:  # one broken submission must not stop a tournament
            return file, Manifest(name=name, problem=str(error))
        name = name or manifest.name
        if not manifest.file:
            return file, manifest._replace(name=name)
        file = manifest.file
    return file, Manifest(name=name, problem="its manifests name one another; let one name the controller's file")
