"""Chooses which bot should play when one person's submission holds several bots.

A course bot is a bot that was written for a university course. The course hands out a shell, which is the program that
runs the game, and a skeleton, which is a bot that does nothing yet. Both often remain in a submission.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.controllers.interfaces import CS171_SHELL, course_of, interface_of
from minesweep_cli.controllers.sources import source_text, without_comments

# A notice describes a bot that was passed over in one of these ways.
_SKELETON = "an untouched skeleton"
_BACKUP = "a backup"
_PACKED = "a copy in an archive"
_STRAY = "a copy outside the course's shell"
_ANOTHER = "another bot"

_BACKUP_WORD = re.compile(
    r"(?<![a-z])(back[ _-]?ups?|bak|old|older|copy|archived?|previous|orig|original|drafts?|v\d+)(?![a-z])"
)


class Choice(NamedTuple):
    """The main files of the bots that were chosen in a submission, and of the bots that were not."""

    files: list[Path]  # The likeliest bot comes first.
    passed_over: dict[Path, str]  # Each file has a description, such as "a backup".

    def notice(self, root: Path) -> str:
        """Return a message that tells the user which bots were chosen and which were not.

        The paths in the message are relative to `root`.
        """

        def shown(file: Path) -> str:
            return file.relative_to(root).as_posix()

        others = ", ".join(f"{shown(file)} ({kind})" for file, kind in self.passed_over.items())
        return f"chose {', '.join(map(shown, self.files))}; passed over {others}"


def choose(
    files: Sequence[Path], root: Path, *, only_one: bool = False, archive_depths: Mapping[Path, int] | None = None
) -> Choice:
    """Choose among the main files of the bots in the submission at `root`. At least one bot is always chosen.

    `archive_depths` gives the number of nested archives, such as zips, out of which each file was unpacked.
    """
    choice = Choice(list(files), {})
    if len(files) < 2:
        return choice
    choice = _passing_over(choice, [file for file in choice.files if is_skeleton(file)], _SKELETON)
    # A folder that holds all the bots, such as `bot_v2`, does not tell which of them is a backup.
    shared = Path(os.path.commonpath([file.parent for file in choice.files]))
    top = shared if shared.is_relative_to(root) else root
    choice = _passing_over(choice, [file for file in choice.files if _is_backup(file, top)], _BACKUP)
    if archive_depths:
        least_depth = min(archive_depths[file] for file in choice.files)
        choice = _passing_over(choice, [file for file in choice.files if archive_depths[file] > least_depth], _PACKED)
    if any(map(_is_in_a_shell, choice.files)):
        strays = [file for file in choice.files if is_course_bot(file) and not _is_in_a_shell(file)]
        choice = _passing_over(choice, strays, _STRAY)
    choice.files.sort(key=_preference)
    others = choice.files[1:] if only_one else _later_course_bots_of_each_folder(choice.files)
    return _passing_over(choice, others, _ANOTHER)


def _passing_over(choice: Choice, unwanted: Sequence[Path], description: str) -> Choice:
    """Return the choice with the unwanted bots moved to its `passed_over`, each with this description.

    If no chosen bot would remain, return the choice unchanged.
    """
    kept = [file for file in choice.files if file not in unwanted]
    if not kept:
        return choice
    return Choice(kept, choice.passed_over | dict.fromkeys(unwanted, description))


def _preference(file: Path) -> tuple[int, int]:
    """Return a sort key for the bots of one submission, so that the likeliest choice comes first.

    Bots for a university course come last, and among them a longer source comes before a shorter one. Among all other
    bots, a shallower folder comes before a deeper one.
    """
    if is_course_bot(file):
        return 1, -len(_code_of(file))
    return 0, len(file.parts)


def _later_course_bots_of_each_folder(files: Sequence[Path]) -> list[Path]:
    """Return each bot for a university course whose folder also holds a bot that is listed earlier in `files`."""
    later = []
    folders_seen = set()
    for file in files:
        if file.parent in folders_seen and is_course_bot(file):
            later.append(file)
        folders_seen.add(file.parent)
    return later


def is_course_bot(file: Path) -> bool:
    """Tell whether a file is the main file of a bot for a university course."""
    return course_of(file) is not None


def is_skeleton(file: Path) -> bool:
    """Tell whether a file is a course bot as the course hands it out, which makes no move."""
    course = course_of(file)
    if not course:
        return False
    code = _code_of(file)
    bodies = [code[head.end() :] for head in re.finditer(course.decides, code)]
    return bool(bodies) and all(re.match(course.skeleton, body) for body in bodies)


def is_a_courses_repository(folder: Path, files: Sequence[Path]) -> bool:
    """Tell whether `folder` is one student's copy of a course's code, as opposed to a whole class's submissions.

    `files` are the main files of the bots that were found in the folder.
    """
    for file in filter(is_course_bot, files):
        top = file.relative_to(folder).parts[0]
        if file.parent == folder or top == "src" or re.fullmatch(CS171_SHELL, top):
            return True
    return False


def _is_in_a_shell(file: Path) -> bool:
    """Tell whether a bot for a university course lies where the course's own game program, its shell, expects it.

    That place is either the folder that the course prescribes, or beside the shell's source file named `World`.
    """
    course = course_of(file)
    if not course:
        return False
    if course.home and re.search(f"/{course.home}$", file.parent.as_posix()):
        return True
    return os.path.exists(file.with_stem("World"))


def _is_backup(file: Path, root: Path) -> bool:
    """Tell whether a folder between `root` and a file is named like a backup, as `old` and `MyBotBackup` are.

    The file's own name counts too if its author was free to choose it, as in `my_bot_old.py`.
    """
    named = file.parent if interface_of(file) else file
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", named.relative_to(root).as_posix()).lower()
    return _BACKUP_WORD.search(words) is not None


def _code_of(file: Path) -> str:
    """Return the text of a source file without its comments."""
    return without_comments(source_text(file))
