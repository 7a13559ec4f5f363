"""Tells a controller's interface from its file's name."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

NATIVE_FILE = "minesweeper_controller.py"
_CSHARP = "minesweepercontroller.cs"
# Where a folder holds several, the first is its controller.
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
