"""GitHub's Markdown, for job summaries and pull requests."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import TextIO

from minesweep_cli.reports import wording
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.text import one_line

# GitHub finds mentions, references and emoji after it has undone backslashes. Only a code span stops it.
_ACTIVE = re.compile(
    r"""
      [\\`*\[\]~$@&|>] | <. | \#. | .\#
    | (?<![^\W_])_ | _(?![^\W_])            # an underscore, but for one inside a word
    | :. | www\. | gh-\d                    # addresses, emoji and references
    | \b(?=\d*[a-f])[0-9a-f]{7,40}\b        # commits
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+#]))")
_GAME_COLUMNS = ("controller", "layout", "repeat", "outcome", "moves", "ignored", "ms", "reason")


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    out.write(f"## {_text(wording.title(results))}\n")
    _scores(results.standings, out)
    for row in results.standings:
        _alarm(results.failure(row), out)
    _paragraphs(wording.notes(results), out)
    for suite, standings in results.by_suite().items():
        _heading(suite, out)
        _scores(standings, out)
    for fault in wording.own_faults(results.standings[0]) if results.alone_among else ():
        out.write("\n" + "".join(f"    {line}\n" for line in fault.split("\n")))
    if len(results.standings) == 1 and not results.hides_boards:
        _first_losses(results, out)
    if per_game:
        _games(results, out)


def comparison(result: Comparison, out: TextIO) -> None:
    state = "failed" if not result.passed else "unfinished" if result.unfinished else "passed"
    out.write(f"## Comparison {state}\n")
    _alarm(wording.verdict(result), out)
    for line in wording.verdict_notes(result):
        if line in result.failures.values():
            _alarm(line, out)
        else:
            _paragraphs([line], out)
    _table(wording.figure_headings(result), wording.figures(result), out, left=(0,))
    for heading, layouts in wording.differing(result):
        _heading(heading, out)
        _paragraphs([layouts], out)


def _scores(standings: list[Standing], out: TextIO) -> None:
    _table(wording.columns(standings[0].tally.total), map(wording.cells, standings), out, left=(0, 1, 8))


def _first_losses(results: Results, out: TextIO) -> None:
    [row] = results.standings
    if row.tally.first_losses:
        _heading("First lost layouts, and how to play each again", out)
    for game in row.tally.first_losses:
        reason = f": {game.reason}" if game.reason else ""
        _paragraphs([f"{game.layout_name}: {wording.ending(game)}{reason}"], out)
        if command := wording.rerun_command(results, row, game):
            out.write(f"\n    {command}\n")


def _games(results: Results, out: TextIO) -> None:
    _heading("Games", out)
    rows = (
        (name, g.layout_name, g.repeat, g.outcome, g.moves, g.ignored, wording.milliseconds(g.seconds), g.reason)
        for name, g in results.games()
    )
    _table(_GAME_COLUMNS, rows, out, left=(0, 1, 3, 7))


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]], out: TextIO, left: Container[int]) -> None:
    def line(cells: Sequence[object]) -> str:
        # A table is cut into cells first, so a pipe needs its backslash even in a code span.
        return "| " + " | ".join(_text(str(cell)).replace("|", "\\|") for cell in cells) + " |\n"

    rule = "|".join(":--" if index in left else "--:" for index in range(len(headings)))
    out.write(f"\n{line(headings)}|{rule}|\n")
    out.writelines(map(line, rows))


def _heading(text: str, out: TextIO) -> None:
    closed = " ###" if text.rstrip().endswith("#") else ""  # or the name's own # would close the heading
    out.write(f"\n### {_text(text)}{closed}\n")


def _alarm(text: str, out: TextIO) -> None:
    if text:
        out.write(f"\n**{_text(text)}**\n")


def _paragraphs(lines: Iterable[str], out: TextIO) -> None:
    for line in lines:
        out.write("\n" + _BLOCK_START.sub(r"\1\\", _text(line)) + "\n")


def _text(text: str) -> str:
    """Word by word, because names come inside finished sentences."""
    return re.sub(r"\S+", _word, one_line(text).strip())


def _word(found: re.Match[str]) -> str:
    word = found[0]
    if not _ACTIVE.search(word):
        return word
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word} {fence}" if "`" in word else f"`{word}`"
