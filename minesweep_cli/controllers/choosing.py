"""Which of the bots in one submission is the one that its author means."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.interfaces import interface_of
from minesweep_cli.controllers.sources import source_text
from minesweep_cli.controllers.spec import COURSE_INTERFACES

SKELETON, BACKUP, STRAY, SECOND = (
    "an untouched skeleton",
    "a backup",
    "a copy outside the course's shell",
    "another bot",
)
_COMMENTS = re.compile(r'""".*?"""|/\*.*?\*/|(?://|#)[^\n]*', re.DOTALL)
_DOES_NOTHING = re.compile(
    r"getAction\s*\([^)]*\)[^:{;]*[:{]\s*return\b[^;\n]*\bLEAVE\b(?![^;\n]*\belse\b)"
    r"|def make_safe_move\(self\):\s*raise NotImplementedError"
)
_BACKUP = re.compile(
    r"(?<![a-z])(back[ _-]?ups?|bak|old|older|copy|archived?|previous|orig|original|drafts?|v\d+)(?![a-z])"
)
_SHELL_FOLDER = re.compile(r"minesweeper_(python|cpp|java)", re.IGNORECASE)


class Choice(NamedTuple):
    files: list[Path]  # the best first
    passed_over: dict[Path, str]  # each with what it is

    def notice(self, root: Path) -> str:
        def shown(file: Path) -> str:
            return file.relative_to(root).as_posix()

        others = ", ".join(f"{shown(file)} ({kind})" for file, kind in self.passed_over.items())
        return f"chose {', '.join(map(shown, self.files))}; passed over {others}" if others else ""


def choose(files: Sequence[Path], root: Path, *, only_one: bool = False) -> Choice:
    """Among the `files` below `root`. It never passes over all of them."""
    kept, passed_over = list(files), {}

    def pass_over(kind: str, unwanted: Sequence[Path]) -> None:
        if len(unwanted) < len(kept):
            passed_over.update(dict.fromkeys(unwanted, kind))
            kept[:] = [file for file in kept if file not in passed_over]

    if len(kept) > 1:
        pass_over(SKELETON, [file for file in kept if is_skeleton(file)])
        pass_over(BACKUP, [file for file in kept if _BACKUP.search(_words(file.parent.relative_to(root)))])
        if any(map(_is_in_a_shell, kept)):
            pass_over(STRAY, [file for file in kept if is_course_bot(file) and not _is_in_a_shell(file)])
        # Of several course bots, the one with the most work in it. The sort keeps the order of the others.
        kept.sort(key=lambda file: (is_course_bot(file), -_size(file) if is_course_bot(file) else len(file.parts)))
        first_in = {file.parent: file for file in reversed(kept)}
        pass_over(SECOND, kept[1:] if only_one else [f for f in kept if is_course_bot(f) and first_in[f.parent] != f])
    return Choice(kept, passed_over)


def is_course_bot(file: Path) -> bool:
    return interface_of(file) in COURSE_INTERFACES


def is_skeleton(file: Path) -> bool:
    code = _COMMENTS.sub("", source_text(file)) if is_course_bot(file) else ""
    return bool((found := _DOES_NOTHING.search(code)) and "?" not in found[0])


def is_a_courses_repository(folder: Path, files: Sequence[Path]) -> bool:
    """As opposed to a folder of submissions."""
    tops = [file.relative_to(folder).parts for file in files if is_course_bot(file)]
    return any(len(parts) == 1 or parts[0] == "src" or _SHELL_FOLDER.fullmatch(parts[0]) for parts in tops)


def _is_in_a_shell(file: Path) -> bool:
    by_name = file.parent.name == "src" and _SHELL_FOLDER.fullmatch(file.parent.parent.name)
    return is_course_bot(file) and bool(by_name or os.path.exists(file.with_stem("World")))


def _words(folder: Path) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", folder.as_posix()).lower()


def _size(file: Path) -> int:
    return len(_COMMENTS.sub("", source_text(file)))
