"""Takes long lists of `[y, x]` out of YAML text before it is parsed, and leaves a placeholder for each list.

A file may list millions of mines. Parsing them as YAML nodes would take far too much time and memory.
"""

import re

_PAIR = r"\[[ ]*[0-9]{1,4}[ ]*,[ ]*[0-9]{1,4}[ ]*\]"
_WRAPPED_PAIR = _PAIR.replace("[ ]", r"[ \n]")
_LONG_LIST = rf"""(?mx)
    # The value of a key is eight pairs or more. They are all within one pair of brackets,
    (?<=:[ ])\[[ \n]*+{_WRAPPED_PAIR}(?:[ \n]*+,[ \n]*+{_WRAPPED_PAIR}){{7,}}+[ \n,]*+\]
    # or each pair is on a line of its own, after a dash,
    |(?<=:\n)(?P<indent>[ ]*+)-[ ]{_PAIR}(?:\n(?P=indent)-[ ]{_PAIR}){{7,}}+$
    # or each pair takes two lines, as yaml.dump writes it.
    |(?<=:\n)(?P<dumped>[ ]*+)-[ ]-[ ][0-9]{{1,4}}\n(?P=dumped)[ ][ ]-[ ][0-9]{{1,4}}
        (?:\n(?P=dumped)-[ ]-[ ][0-9]{{1,4}}\n(?P=dumped)[ ][ ]-[ ][0-9]{{1,4}}){{7,}}+$"""
_PUNCTUATION_TO_SPACES = str.maketrans("[],-", "    ")
# Each placeholder begins with this character, which Unicode reserves for private use.
_PLACEHOLDER_SIGN = "\ue000"


def set_aside(text: str) -> tuple[str, dict[str, str]]:
    """Replace each long list of pairs with a list of one placeholder, without changing any line numbers.

    Return the shortened text, and a dict from each placeholder to the text of the list that it stands for.
    """
    lists: dict[str, str] = {}

    def replacement(found: re.Match[str]) -> str:
        typed = found[0]
        line_before_list = text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]
        if "#" in line_before_list:
            return typed  # The list begins in a comment, but may run on past the comment's end.
        placeholder = f"{_PLACEHOLDER_SIGN}{len(lists)}"
        lists[placeholder] = typed
        line_breaks = "\n" * typed.count("\n")
        if typed.startswith("["):
            last_line = typed.rpartition("\n")[2]
            indent = " " * (len(last_line) - len(last_line.lstrip()))
            return f"[{placeholder}{line_breaks}{indent}]"
        indent = found["indent"] or found["dumped"] or ""
        return f"{indent}- {placeholder}{line_breaks}"

    # This quick test spares most files the cost of compiling and running the pattern.
    may_hold_a_list = text.count("[") >= 8 or "- -" in text
    if not may_hold_a_list or _PLACEHOLDER_SIGN in text:
        return text, lists
    return re.sub(_LONG_LIST, replacement, text), lists


def count_pairs(typed: str) -> int:
    """Return the number of pairs in the text of a list that `set_aside` took out."""
    if typed.startswith("["):
        return typed.count("[") - 1
    if "[" in typed:
        return typed.count("[")
    return typed.count("- -")


def only_numbers(typed: str) -> str:
    """Return the text of a list with spaces in place of its brackets, commas and dashes. Line breaks stay."""
    return typed.translate(_PUNCTUATION_TO_SPACES)
