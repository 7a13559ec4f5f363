"""Sets long lists of `[y, x]` aside before YAML is parsed. Millions of them would take long, and much room as nodes."""

import re

_PAIR = r"\[[ ]*[0-9]{1,4}[ ]*,[ ]*[0-9]{1,4}[ ]*\]"
_WRAPPED = _PAIR.replace("[ ]", r"[ \n]")
# Eight pairs or more: in brackets, a line each, or two lines each as `yaml.dump` writes them.
_LIST = rf"""(?mx)
    (?<=:[ ])\[[ \n]*+{_WRAPPED}(?:[ \n]*+,[ \n]*+{_WRAPPED}){{7,}}+[ \n,]*+\]
    |(?<=:\n)(?P<indent>[ ]*+)-[ ]{_PAIR}(?:\n(?P=indent)-[ ]{_PAIR}){{7,}}+$
    |(?<=:\n)(?P<dumped>[ ]*+)-[ ]-[ ][0-9]{{1,4}}\n(?P=dumped)[ ][ ]-[ ][0-9]{{1,4}}
        (?:\n(?P=dumped)-[ ]-[ ][0-9]{{1,4}}\n(?P=dumped)[ ][ ]-[ ][0-9]{{1,4}}){{7,}}+$"""
_ONLY_NUMBERS = str.maketrans("[],-", "    ")
_MARK = "\ue000"  # a character for private use


def set_aside(text: str) -> tuple[str, dict[str, str]]:
    """Puts a list of one mark in the place of each list of pairs, and keeps the lines. Gives those lists by mark."""
    lists: dict[str, str] = {}

    def marked(found: re.Match[str]) -> str:
        typed, mark = found[0], f"{_MARK}{len(lists)}"
        if "#" in text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]:
            return typed  # a comment ends with its line, and the list might not
        lists[mark] = typed
        lines, last = "\n" * typed.count("\n"), typed.rpartition("\n")[2]
        if typed.startswith("["):
            return f"[{mark}{lines}{' ' * (len(last) - len(last.lstrip()))}]"
        return f"{found['indent'] or found['dumped'] or ''}- {mark}{lines}"

    may_hold_one = _MARK not in text and (text.count("[") >= 8 or "- -" in text)  # most files spare us the pattern
    return (re.sub(_LIST, marked, text) if may_hold_one else text), lists


def count_pairs(typed: str) -> int:
    return typed.count("[") - typed.startswith("[") or typed.count("- -")


def only_numbers(typed: str) -> str:
    """With spaces for its other signs, and its lines as they were."""
    return typed.translate(_ONLY_NUMBERS)
