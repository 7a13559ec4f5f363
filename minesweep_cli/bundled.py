"""The controllers and suites that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent

DEFAULT_SUITE = "standard"


def controllers() -> dict[str, Path]:
    files = sorted(_ROOT.glob("controllers/*/minesweeper_controller.py"))
    return {file.parent.name: file for file in files}


def suites() -> dict[str, Path]:
    return {file.stem: file for file in sorted(_ROOT.glob("layouts/*.yaml"))}
