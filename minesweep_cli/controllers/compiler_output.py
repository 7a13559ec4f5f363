"""Finds the first real message in the output of a build that failed."""

import re

_LINES_SHOWN = 20
_LONGEST_LINE = 300
# This matches a line that reports an error, and not a warning, a quoted source line or a command that `make` echoes.
_ERROR = re.compile(
    r"""(?ix)
      ^(?!\s*\d*\s*\|) (\S.*[:)]\s+|) (fatal\s|cmake\s)? \w*error (\[\w+\]|\s\w+\d)? (:|\sat\s)
    | undefined\sreference | multiple\sdefinition | cannot\sfind\s-l
    """
)
# `make` adds such a line after each failed command, whose own message has come before it.
_SUMMARY_OF_MAKE = re.compile(r"g?make(\[\d+\])?: (\*\*\* .*Error \d+|(Entering|Leaving) directory)")
_UNDEFINED = re.compile(r"undefined (?:reference to \W(?P<gnu>.+)\W|symbol: (?P<llvm>.+))$")
# This matches what a shell or `make` prints when a program is not on the PATH. `make` uses the same words for a missing
# Makefile, so its line counts only together with "Error 127".
_NOT_FOUND = re.compile(
    r"""(?mx)
      ^\S+:\ (?:(?:line\ )?\d+:\ )? (?P<by_shell>[\w.+-]+):\ (?:command\ )?not\ found$
    | ^g?make\S*:\ (?P<by_make>[\w.+-]+):\ (?:No\ such\ file|Command\ not\ found).*\n.*Error\ 127
    """
)


def describe_failure(output: str, ending: str) -> str:
    """Return the load error for a build that printed `output`. It begins with the first error that was printed.

    `ending` says how the build ended, as in "`make` exited with status 2". It is used if the build printed nothing.
    """
    lines = [line[:_LONGEST_LINE] for line in output.strip().splitlines() if not _SUMMARY_OF_MAKE.match(line)]
    if not lines:
        return f"does not build: {ending}"
    first = next((index for index, line in enumerate(lines) if _ERROR.search(line)), None)
    if first is None:  # A program that stops at its error prints that error last.
        earlier = lines[-_LINES_SHOWN:-1]
        return "\n".join([f"does not build: {lines[-1]}", *(["Before that:", *earlier] if earlier else [])])
    shown = "\n".join(lines[first : first + _LINES_SHOWN])
    if undefined := _UNDEFINED.search(lines[first]):
        name = undefined["gnu"] or undefined["llvm"]
        what = f"`{name}`"
        if name.startswith("vtable for "):
            what = f"a virtual function of `{name.removeprefix('vtable for ')}`"
        return f"does not link: {what} is used but never defined; write it, or link its library\n{shown}"
    return f"does not compile: {shown}"


def program_not_found(output: str) -> str:
    """Return the name of the missing program that made a build fail, or "" if it failed for another reason."""
    if any(_ERROR.search(line[:_LONGEST_LINE]) for line in output.splitlines()):
        return ""  # The build got as far as a compiler, so it could do without the missing program.
    found = _NOT_FOUND.search(output)
    return (found["by_shell"] or found["by_make"]) if found else ""
