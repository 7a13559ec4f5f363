"""Turns PyYAML's errors into messages that name the line and say how to mend it."""

import re

import yaml

from minesweep_cli.errors import InputError
from minesweep_cli.text import one_line

STAR_HINT = 'YAML takes a leading * for an alias: put the row in quotes, or the rows under "grid: |"'

_FORBIDDEN_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")


def explained(error: Exception, text: str, where: str) -> InputError:
    """Return the error to show the user when PyYAML fails on `text`, which is the content of the file `where`."""
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return _syntax_error(error, error.problem_mark.line, text, where)
    if found := _FORBIDDEN_CHARACTER.search(text):
        line = text.count("\n", 0, found.start()) + 1
        return InputError(f"{where}:{line}: YAML forbids the character U+{ord(found[0]):04X}; delete it")
    return InputError(f"{where}: not valid YAML: {one_line(str(error)[:200])}; check the escapes in quotes")


def _syntax_error(error: yaml.MarkedYAMLError, line_index: int, text: str, where: str) -> InputError:
    """Choose a hint by the words of PyYAML's message. `line_index` is where the parser stopped, counted from 0."""
    lines = text.rstrip("\n").split("\n", line_index + 1)
    line_index = min(line_index, len(lines) - 1)
    problem = error.problem or ""
    context = error.context or ""
    # An unclosed bracket or quote is noticed late, so the message points to the line on which it opens.
    opening_index = min(error.context_mark.line, line_index) if error.context_mark else line_index
    if "nesting" in problem:  # Recent versions of libyaml read ahead, and so meet their own limit before ours.
        return InputError(f"{where}:{line_index + 1}: nested too deep; check brackets and indentation")
    if "alias" in context:
        hint = STAR_HINT
    elif re.match(r"[ -]*\t", lines[line_index]) or "'\\t'" in problem:
        hint = "use spaces, not tabs"
    elif "flow" in context:
        line_index = opening_index
        hint = "close the bracket that opens here, and put commas between its items"
    elif "escape" in problem:
        hint = "put text that holds a backslash in single quotes"
    elif "quoted" in context:
        line_index = opening_index
        hint = "close the quote that opens here"
    elif "simple key" in context:
        line_index = opening_index
        hint = 'write "key: value" with a space after the colon, and indent a grid\'s rows alike'
    elif "block scalar" in context:
        hint = 'begin the rows on the line after "|", and indent them alike'
    elif "mapping values" in problem:
        hint = 'check the indentation and the space after each colon, and quote text that holds ": "'
    else:
        hint = "check the indentation, and quote text that begins with a sign"
    return InputError(f"{where}:{line_index + 1}: not valid YAML: {one_line(problem or context)}; {hint}")
