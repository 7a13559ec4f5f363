"""Chooses the bot that plays for one person: the best bot of the latest attempt that holds one."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from minesweep_cli.controllers.choosing import choose, is_skeleton
from minesweep_cli.controllers.finding import controllers_in
from minesweep_cli.controllers.interfaces import MAIN_SUFFIXES, MANIFEST_FILE, NATIVE, NATIVE_FILE, interface_of
from minesweep_cli.controllers.manifests import followed
from minesweep_cli.controllers.sources import imported_names, source_text
from minesweep_cli.submissions.unpacking import Attempt, Files, all_files
from minesweep_cli.temporary import TemporaryFolder
from minesweep_cli.text import one_line, quoted

_REVEAL = re.compile(r"^([ \t]*)def[ \t]+reveal[ \t]*\(([^)]{0,1000})(\))?", re.MULTILINE)
_TEST_FILE = re.compile(r"tests?(_.*)?\.py|.*_tests?\.py", re.IGNORECASE)
_MAX_NAMES_IN_A_PROBLEM = 5


class OtherBot(NamedTuple):
    """A bot in a submission that was not chosen to play. `kind` gives the reason, such as that it is a backup."""

    file: str
    kind: str


class Chosen(NamedTuple):
    """The bot that plays for a person, or the reason why none does. Each file is a path within the submission."""

    file: str | None = None
    interface: str | None = None
    problem: str | None = None
    passed_over: Sequence[OtherBot] = ()
    notes: Sequence[str] = ()


def choose_bot(attempts: Sequence[Attempt]) -> Chosen:
    """Choose among the bots of one person's attempts, which are in order from the latest to the earliest.

    If an attempt cannot be read, no earlier attempt plays in its place, since that might be the person's older work.
    The choice is made in a temporary copy, so that a bot that the user added to the person's folder is never chosen.
    """
    files = all_files(attempts)
    with _copy_of(files) as root:
        bots = _bots_of_each(attempts, root)
        playing = _playing_attempt(bots, root)
        notes = [note for attempt in attempts for note in attempt.notes]
        if playing is None:
            return Chosen(problem=_first_problem(attempts) or _why_no_bot(files), notes=notes)
        chosen = _choose_within(playing, bots, files, root)
        notes += _on_later_uploads(attempts[:playing], chosen, root)
    notes += attempts[playing].problems
    for earlier in attempts[playing + 1 :]:
        notes += [f"an earlier upload was not unpacked: {problem}" for problem in earlier.problems]
    notes += map(_on_letter_case, filter(_has_wrong_letter_case, files))
    return chosen._replace(problem=_first_problem(attempts[:playing]) or chosen.problem, notes=notes)


def _on_later_uploads(later: Sequence[Attempt], chosen: Chosen, root: Path) -> list[str]:
    """Return a note on each upload that came after the chosen bot, and may have been meant to replace it.

    Such an upload is an archive, a Python file that the bot does not use, or a file that the bot expects in another
    folder.
    """
    used = _files_used_by(root / (chosen.file or ""))
    used_names = {file.name for file in used}
    notes = []
    for attempt in later:
        unused = [name for name in attempt.files if root / name not in used]
        names = [name for name in unused if "/" in name or ".py" in name or name in used_names]
        if names or attempt.is_empty:
            what = quoted(names[0]) if names else "an empty archive"
            notes.append(f"no bot was found in a later upload, {what}, so the earlier {chosen.file} plays")
    return notes


def _first_problem(attempts: Sequence[Attempt]) -> str | None:
    return next((problem for attempt in attempts for problem in attempt.problems), None)


def defines_reveal(source: str) -> bool:
    """Tell whether Python source defines a function or a method `reveal` that can be called with just the grid.

    The source is searched and not parsed, so that a bot with a syntax error is still found, and gets that error.
    """
    for indent, parameters, closing_bracket in _REVEAL.findall(source):
        if not closing_bracket:
            return True
        without_subscripts = re.sub(r"\[[^:=]*\]", "", parameters)  # A type such as dict[int, int] holds a comma.
        names = [each.strip() for each in without_subscripts.split(",")]
        required = [name for name in names if name not in ("", "self", "cls", "/") and not re.search("[=*]", name)]
        names_its_instance_otherwise = indent and names[0] not in ("self", "cls") and len(required) == 2
        if len(required) == 1 or names_its_instance_otherwise:
            return True
    return False


def _matters(name: str) -> bool:
    """Tell whether the choice of a bot can depend on a file of this name."""
    return name.lower().endswith(MAIN_SUFFIXES)


@contextmanager
def _copy_of(files: Files) -> Iterator[Path]:
    """Yield a temporary folder that holds those of the files on which the choice of a bot depends."""
    with closing(TemporaryFolder()) as copy:
        for name, file in files.items():
            if _matters(name):
                (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
                (copy.path / name).write_bytes(file.content)
        yield copy.path


def _bots_of_each(attempts: Sequence[Attempt], root: Path) -> list[list[str]]:
    """Return the main files of the bots of each attempt. `root` holds a copy of the files of all the attempts."""
    with_code = [attempt for attempt in attempts if any(map(_matters, attempt.files))]
    bots: list[list[str]] = []
    for attempt in attempts:
        if not any(map(_matters, attempt.files)):
            bots.append([])
        elif len(with_code) == 1:
            bots.append(_bots_in(root, attempt.files))
        else:
            # Each attempt is searched alone, since a search takes only one kind of bot from a folder.
            with _copy_of(attempt.files) as own_root:
                bots.append(_bots_in(own_root, attempt.files))
    every_bot = [root / name for names in bots for name in names]
    helpers = _helpers_among(every_bot)
    if helpers == set(every_bot):
        return bots
    return [[name for name in names if root / name not in helpers] for names in bots]


def _bots_in(root: Path, files: Files) -> list[str]:
    """Return the main files of the bots among the files of one attempt, of which `root` holds a copy.

    A Python file that defines `reveal` counts under any name, but only if no real bot has a standard name.
    """
    standard = controllers_in(root, deep=True)
    names = [file.relative_to(root).as_posix() for file in standard]
    if not all(map(is_skeleton, standard)):
        return names
    freely_named = [name for name in files if _is_a_freely_named_bot(root, name)]
    if nearly_standard := list(filter(_has_wrong_letter_case, freely_named)):
        return names + nearly_standard
    return names + sorted(freely_named, key=lambda name: -len(files[name].content))


def _is_a_freely_named_bot(root: Path, name: str) -> bool:
    path = PurePosixPath(name)
    if path.suffix.lower() != ".py" or _TEST_FILE.fullmatch(path.name) or interface_of(root / name):
        return False
    if any(part.startswith((".", "__")) or part == "node_modules" for part in path.parts):
        return False
    if _has_wrong_letter_case(name):
        return "reveal" in source_text(root / name)
    return defines_reveal(source_text(root / name))


def _helpers_among(bots: Sequence[Path]) -> set[Path]:
    """Return the files that look like bots, but only serve another of these bots.

    Such a file is used by another bot. Or it has a free name and uses a bot of a standard name, as a test harness does.
    """
    helpers: set[Path] = set()
    if len(bots) < 2:
        return helpers
    for bot in bots:
        used = _files_used_by(bot).intersection(bots) - {bot}
        if not interface_of(bot) and any(map(interface_of, used)):
            helpers.add(bot)
        else:
            helpers |= used
    return helpers


def _files_used_by(bot: Path) -> set[Path]:
    """Return the files beside a bot that it imports, directly or not, or that the command in its manifest names."""
    if bot.suffix.lower() != ".py":
        return {bot.parent / word for word in followed(bot).manifest.command}
    used: set[Path] = set()
    pending = {bot}
    while pending:
        pending = {bot.parent / f"{module}.py" for module in imported_names(pending)} - used
        used |= pending
    return used


def _playing_attempt(bots: Sequence[Sequence[str]], root: Path) -> int | None:
    """Return the index of the latest attempt with a real bot, or else with a skeleton, or None if there is neither."""
    with_a_bot = [index for index, names in enumerate(bots) if names]
    for index in with_a_bot:
        if not all(is_skeleton(root / name) for name in bots[index]):
            return index
    return with_a_bot[0] if with_a_bot else None


def _choose_within(playing: int, bots: Sequence[Sequence[str]], files: Files, root: Path) -> Chosen:
    """Choose among the bots of the attempt with the index `playing`, and list all other bots as passed over."""
    depths = {root / name: files[name].archive_depth for name in bots[playing]}
    [main_file], others = choose(list(depths), root, only_one=True, archive_depths=depths)
    passed_over = [OtherBot(other.relative_to(root).as_posix(), kind) for other, kind in others.items()]
    passed_over += [OtherBot(name, "an untouched skeleton") for names in bots[:playing] for name in names]
    passed_over += [OtherBot(name, "an earlier upload") for names in bots[playing + 1 :] for name in names]
    file, manifest = followed(main_file)
    problem = manifest.problem or None
    if not problem and is_skeleton(file):
        problem = "it is the course's untouched skeleton"
    interface = interface_of(file) or NATIVE
    return Chosen(main_file.relative_to(root).as_posix(), interface.name, problem, passed_over)


def _why_no_bot(files: Files) -> str:
    if not files:
        return "it is empty"
    if near_misses := list(filter(_has_wrong_letter_case, files)):
        return f"{_on_letter_case(near_misses[0])}, and has no `reveal`; rename it, and define that"
    listed = ", ".join(list(files)[:_MAX_NAMES_IN_A_PROBLEM])
    if len(files) > _MAX_NAMES_IN_A_PROBLEM:
        listed += ", …"
    if any(name.lower().endswith((".c", ".cpp", ".rs", ".js", ".mjs")) for name in files):
        return one_line(f"no bot was found in {listed}; it needs a {MANIFEST_FILE}, or a file such as MyAI.cpp")
    return one_line(f"no bot was found in {listed}; a Python bot must define `reveal(mines)`, or be a course's MyAI.py")


def _has_wrong_letter_case(name: str) -> bool:
    """Tell whether a file's name is minesweeper_controller.py but for its letter case. No other name's case matters."""
    base_name = name.rpartition("/")[2]
    return base_name != NATIVE_FILE and base_name.lower() == NATIVE_FILE


def _on_letter_case(name: str) -> str:
    return f"{quoted(name.rpartition('/')[2])} differs from {NATIVE_FILE} in its letter case"
