"""Formats text that people read: names, counts, paths and command lines."""

import os
import re
import shlex
import sys
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from unicodedata import east_asian_width, normalize

# This matches control characters, text direction overrides, lone surrogates, and the characters that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SPACE_IN_A_CELL = re.compile(r"(?<=\d,) (?=\d+\))")


def printable(text: str) -> str:
    r"""Return the text with each control character written as an escape, such as \x1b. Line breaks and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Return the text with control characters, line breaks and tabs written as escapes, so that it fits one line."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def quoted(text: str) -> str:
    """Return a user's text in double quotes, on one line, and cut to 60 characters, for use in a message."""
    ellipsis = "…" if len(text) > 60 else ""
    return f'"{one_line(text[:60])}{ellipsis}"'


def short_path(path: Path) -> str:
    """Return the path relative to the working folder if it lies below that folder, and otherwise unchanged."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def as_an_argument(path: str) -> str:
    """Return a path in a form that a command cannot take for an option."""
    return f"./{path}" if path.startswith("-") else path


def command_line(words: Iterable[str]) -> str:
    """Join the words into a command that can be pasted into this platform's shell."""
    if sys.platform != "win32":
        return " ".join(map(_quoted_for_posix, words))
    return one_line(" ".join(map(_quoted_for_windows, words)))


def _quoted_for_posix(word: str) -> str:
    """Quote a word for the shell. A word that cannot be shown as it is, as with a tab, is written by `printf`."""
    if word == one_line(word):
        return shlex.quote(word)
    if word.endswith("\n"):  # A shell drops the line breaks that end the output of `printf`.
        return _quoted_for_posix(word[:-1]) + r"$'\n'"
    escaped = "".join(map(_escaped_for_printf, word))
    return f'"$(printf %b {shlex.quote(escaped)})"'


def _escaped_for_printf(character: str) -> str:
    if character == "\\":
        return r"\\"
    if character in "\t\n" or character == printable(character):
        return one_line(character)
    return "".join(f"\\0{byte:03o}" for byte in os.fsencode(character))


def _quoted_for_windows(word: str) -> str:
    """Put a word in double quotes if it has special characters. The Windows shell does not accept single quotes."""
    if re.fullmatch(r"[\w.:/\\~-]+", word):
        return word
    return '"' + word.replace('"', '""') + '"'


def file_name(name: str, taken: set[str]) -> str:
    """Return a file name that is close to `name`, valid on every platform, not hidden, and not yet taken.

    `taken` holds the names in use, in casefolded form. The new name is added to it.
    """
    safe = " ".join(normalize("NFC", name).split())
    safe = _UNPRINTABLE.sub("_", safe)
    safe = re.sub(r'[<>:"/\\|?*]', "_", safe)
    safe = safe.encode()[:120].decode(errors="ignore")  # File systems limit a name's bytes, not its characters.
    safe = safe.strip("._ ") or "unnamed"
    # Windows reserves the names of its devices, and the search for controllers never enters node_modules.
    if re.fullmatch(r"(con|prn|aux|nul|com\d|lpt\d|node_modules)(\..*)?", safe, re.IGNORECASE):
        safe = f"_{safe}"
    chosen = safe
    number = 1
    while chosen.casefold() in taken:
        number += 1
        chosen = f"{safe}-{number}"
    taken.add(chosen.casefold())
    return chosen


def flag(name: str) -> str:
    """Return the command-line spelling of an option, such as --board-format for board_format."""
    return "--" + name.replace("_", "-")


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, as in "1 mine" or "1,200 mines". Give `plural` if adding an s is wrong."""
    if number == 1:
        return f"{number} {noun}"
    return f"{number:,} {plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    """Join the first few names with commas, and count the rest, as in "ann, bob and 3 more"."""
    text = ", ".join(names[:most])
    if len(names) > most:
        text += f" and {len(names) - most:,} more"
    return text


def wrapped(text: str, width: int, indent: str = "") -> str:
    """Break long lines at spaces, and begin each continued line with `indent`.

    No word is broken, and no cell such as (3, 4). A line that begins with a space stays as it is, since it holds a
    command or a traceback.
    """
    wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    lines = []
    for line in text.split("\n"):
        # Two control characters, which no printed text holds, stand for a space that must not break and for the
        # second column of a wide character.
        marked = _SPACE_IN_A_CELL.sub("\0", line)
        if not marked.isascii():
            marked = "".join(each + "\1" if east_asian_width(each) in ("W", "F") else each for each in marked)
        if len(marked) <= width or line.startswith(" "):
            lines.append(marked)
        else:
            lines += wrapper.wrap(marked)
    return "\n".join(lines).replace("\0", " ").replace("\1", "")


def natural_order(name: str) -> list[tuple[int, str]]:
    """Return a sort key that compares the numbers in a name by value, and so puts world2 before world10."""
    pieces = re.findall(r"([0-9]{1,30})|([^0-9]+)", name)
    return [(int(digits), digits) if digits else (-1, word) for digits, word in pieces]
