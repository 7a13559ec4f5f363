"""Finds the controllers and suites that ship with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the bundled files inside the package. In a checkout, they lie beside the package.
_ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent
_SUITE_FOLDER = _ROOT / "layouts"

DEFAULT_SUITE = "standard"
# A comparison plays this suite. On `standard` a good controller never guesses, so worse guessing would not show.
DEFAULT_COMPARED_SUITE = "beginner"


def controllers() -> dict[str, Path]:
    """Return the file of each bundled controller, by the controller's name."""
    files = sorted(_ROOT.glob("controllers/*/minesweeper_controller.py"))
    return {file.parent.name: file for file in files}


def suites() -> dict[str, Path]:
    """Return the file of each bundled suite, by the suite's name."""
    return {file.stem: file for file in sorted(_SUITE_FOLDER.glob("*.yaml"))}


def is_suite(path: Path) -> bool:
    """Tell whether this is one of the paths that `suites` returns."""
    return path.parent == _SUITE_FOLDER and path in suites().values()
