"""The interfaces that a controller may have: the file that marks each, and the manifest that names a command."""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from minesweep_cli.controllers.spec import PROTOCOL_VERSION
from minesweep_cli.parsing.decoding import decode, read_bytes
from minesweep_cli.parsing.yaml_tree import Scalar, parse
from minesweep_cli.parsing.yaml_values import Reader

NATIVE_FILE = "minesweeper_controller.py"
_CSHARP = "minesweepercontroller.cs"
# By file name, in lower case. Where a folder holds several, the first is its controller.
# An interface that `programs.py` does not build or run is the module of that name in `worker/adapters`.
_INTERFACES = {
    NATIVE_FILE: "native",
    "minesweeper_controller.yaml": "command",
    "minesweeper_controller.yml": "command",
    "minesweepercontroller.dll": "dotnet",
    _CSHARP: "dotnet",
    "myai.py": "uci",
    "minesweeper.py": "cs50",
}


def interface_of(file: Path) -> str | None:
    interface = _INTERFACES.get(_kind(file.name))
    if interface == "native" and file.name != NATIVE_FILE:
        return None
    return None if interface == "cs50" and not _mentions(file, b"MinesweeperAI") else interface


def controllers_among(folder: Path, names: Sequence[str]) -> list[Path]:
    files = [folder / name for name in names if _kind(name) in _INTERFACES and interface_of(folder / name)]
    loose = [file for file in files if owner_of(file, names)]
    order = list(_INTERFACES)
    return sorted((file for file in files if file not in loose), key=lambda f: order.index(_kind(f.name)))[:1] + loose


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


def read_manifest(path: Path) -> tuple[tuple[str, ...], list[str] | None]:
    """Its command, and the names of its parameters if it lists them."""
    reader = Reader(path.name)
    root = parse(decode(read_bytes(path), reader.where), reader.where)
    fields = reader.mapping(root, "the file", ("command", "protocol", "parameters"))
    if "protocol" in fields and (wanted := reader.integer(fields["protocol"], "protocol", 1, 10**6)) > PROTOCOL_VERSION:
        problem = f"it asks for protocol {wanted}, and this minesweep speaks {PROTOCOL_VERSION}; upgrade minesweep"
        raise reader.error(fields["protocol"].line, problem)
    node = fields.get("command", Scalar(root.line, ""))
    if isinstance(node, Scalar):
        try:
            words = shlex.split(node.text.replace("\\", "/"))  # a path typed on Windows
        except ValueError:
            raise reader.error(node.line, "the command has an unclosed quote; close it") from None
    else:
        words = [reader.text(item, "a word of the command") for item in reader.sequence(node, "command")]
    if not words or not words[0] or any("\0" in word for word in words):
        raise reader.error(node.line, 'there is no command; add one, such as "command: node bot.js"')
    if "parameters" not in fields:
        return tuple(words), None
    return tuple(words), [
        reader.text(each, "a parameter") for each in reader.sequence(fields["parameters"], "parameters")
    ]
