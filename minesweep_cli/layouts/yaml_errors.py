"""YAML's syntax errors, with a hint on how to mend them."""

import re

import yaml

from minesweep_cli.errors import InputError
from minesweep_cli.text import one_line

STAR_HINT = 'YAML takes a leading * for an alias: put the row in quotes, or the rows under "grid: |"'

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")


def explain(error: Exception, text: str, where: str) -> InputError:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return _syntax_error(error, error.problem_mark.line, text, where)
    if found := _FORBIDDEN.search(text):
        line = text.count("\n", 0, found.start()) + 1
        return InputError(f"{where}:{line}: YAML forbids the character U+{ord(found[0]):04X}; delete it")
    return InputError(f"{where}: not valid YAML: {one_line(str(error)[:200])}; check the escapes in quotes")


def _syntax_error(error: yaml.MarkedYAMLError, index: int, text: str, where: str) -> InputError:
    lines = text.rstrip("\n").split("\n", index + 1)
    index = min(index, len(lines) - 1)
    context = error.context or ""
    began = min(error.context_mark.line, index) if error.context_mark else index
    if "nesting" in (error.problem or ""):  # newer libyaml reads ahead, and meets its own limit first
        return InputError(f"{where}:{index + 1}: nested too deep; check brackets and indentation")
    if "alias" in context:
        hint = STAR_HINT
    elif re.match(r"[ -]*\t", lines[index]) or "'\\t'" in (error.problem or ""):
        hint = "use spaces, not tabs"
    elif "flow" in context:
        index, hint = began, "close the bracket that opens here, and put commas between its items"
    elif "escape" in (error.problem or ""):
        hint = "put text that holds a backslash in single quotes"
    elif "quoted" in context:
        index, hint = began, "close the quote that opens here"
    elif "simple key" in context:
        index, hint = (
            began,
            'write "key: value" with a space after the colon, and indent a grid\'s rows alike',
        )
    elif "block scalar" in context:
        hint = 'begin the rows on the line after "|", and indent them alike'
    elif "mapping values" in (error.problem or ""):
        hint = 'check the indentation and the space after each colon, and quote text that holds ": "'
    else:
        hint = "check the indentation, and quote text that begins with a sign"
    return InputError(f"{where}:{index + 1}: not valid YAML: {one_line(error.problem or context)}; {hint}")
