"""Writes results as GitHub's Markdown, for job summaries and pull requests."""

import re
from collections.abc import Container, Iterable, Sequence
from typing import TextIO

from minesweep_cli.game.record import GameRecord
from minesweep_cli.reports import (
    comparison_wording,
    differences,
    fault_wording,
    grade_wording,
    history_wording,
    layout_times,
    wording,
)
from minesweep_cli.reports.commands import rerun_command
from minesweep_cli.text import one_line
from minesweep_cli.verdicts.comparison import Comparison
from minesweep_cli.verdicts.edits import histories_of
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report, in_order_of_versions

# This matches anything in a word that GitHub would take for markup. Such a word goes into a code span. A backslash
# would not do, because GitHub looks for mentions, references and emoji after it has removed backslashes.
_MARKUP = re.compile(
    r"""
      [\\`*\[\]~$@&|>] | <. | \#. | .\#
    | (?<![^\W_])_ | _(?![^\W_])            # an underscore, unless it is inside a word
    | :. | www\. | gh-\d                    # addresses, emoji and references
    | \b(?=\d*[a-f])[0-9a-f]{7,40}\b        # commit hashes
    """,
    re.VERBOSE | re.IGNORECASE,
)
# This matches the start of a line that would begin a list or a heading, up to where a backslash must go.
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+#]))")
_GAME_COLUMNS = ("controller", "layout", "repeat", "outcome", "moves", "ignored", "ms", "reason")


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    report = in_order_of_versions(report)
    out.write(f"## {_text(wording.title(report))}\n")
    _scores(report, report.standings, out)
    for row in report.standings:
        _bold_paragraph(report.failure(row), out)
    _paragraphs(wording.passed_gates(report.passes()), out)
    _paragraphs(wording.notes(report), out)
    _paragraphs(fault_wording.load_failures(report).lines, out)
    if report.histories:
        _history(report, out)
    for heading, *lines in grade_wording.paragraphs(report):
        _heading(heading, out)
        _paragraphs(lines, out)
    for suite, standings in report.suite_standings.items():
        _heading(suite, out)
        _scores(report, standings, out)
        _paragraphs(wording.leader_notes(report, standings), out)
    if layouts := layout_times.shown_layouts(report):
        _heading(layout_times.TITLE, out)
        _table(layout_times.headings(layouts), layout_times.rows(report, layouts), out, left=(0,))
    if report.alone_among:
        for fault in fault_wording.for_its_author(report.standings[0]):
            _code_block(fault, out)
    if len(report.standings) == 1:
        _first_losses(report, out)
    if per_game:
        _games(report, out)


def comparison(result: Comparison, out: TextIO) -> None:
    if not result.passed:
        state = "failed"
    elif result.unfinished:
        state = "unfinished"
    else:
        state = "passed"
    out.write(f"## Comparison {state}\n")
    _bold_paragraph(comparison_wording.verdict(result), out)
    for failure in result.failures.values():
        _bold_paragraph(failure, out)
    _paragraphs(wording.passed_gates(result.passes()), out)
    _paragraphs(comparison_wording.notes(result), out)
    _table(comparison_wording.figure_headings(result), comparison_wording.figures(result), out, left=(0,))
    groups = differences.groups(result)
    for group in groups:
        _heading(group.heading, out)
        for example in group.examples:
            _paragraphs([example.text], out)
            if example.command:
                _code_block(example.command, out)
        if group.rest:
            _paragraphs([group.rest], out)
    _paragraphs(differences.advice(result, groups), out)


def _scores(report: Report, standings: Sequence[Standing], out: TextIO) -> None:
    first = 0 if report.has_rivals else 1
    headings = wording.columns(standings[0])[first:]
    left = [index for index, heading in enumerate(headings) if heading in wording.WORD_COLUMNS]
    _table(headings, (wording.cells(row)[first:] for row in standings), out, left)


def _history(report: Report, out: TextIO) -> None:
    histories = histories_of(report)
    _heading("History", out)
    _bold_paragraph(history_wording.lead(histories), out)
    rows = (row for history in histories for row in history_wording.rows(history))
    _table(history_wording.HEADINGS, rows, out, history_wording.WORD_COLUMNS)
    _paragraphs(history_wording.notes(histories), out)


def _first_losses(report: Report, out: TextIO) -> None:
    [row] = report.standings
    if row.tally.first_losses:
        _heading(wording.first_losses_title(report, row), out)
    for game in row.tally.first_losses:
        _paragraphs([f"{game.layout_name}: {wording.ending_with_reason(game)}"], out)
        if command := rerun_command(report, row, game):
            _code_block(command, out)


def _games(report: Report, out: TextIO) -> None:
    _heading("Games", out)
    rows = (_game_row(name, game) for name, game in report.games())
    _table(_GAME_COLUMNS, rows, out, left=(0, 1, 3, 7))


def _game_row(name: str, game: GameRecord) -> list[object]:
    time = wording.milliseconds(game.seconds)
    return [name, game.layout_name, game.repeat, game.outcome, game.moves, game.ignored, time, game.reason]


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]], out: TextIO, left: Container[int]) -> None:
    """Write a table. The columns whose numbers are in `left` are aligned left, and the others right."""

    def line(cells: Sequence[object]) -> str:
        # GitHub splits a row into cells before it reads code spans, so a pipe needs its backslash even inside one.
        return "| " + " | ".join(_text(str(cell)).replace("|", "\\|") for cell in cells) + " |\n"

    rule = "|".join(":--" if index in left else "--:" for index in range(len(headings)))
    out.write(f"\n{line(headings)}|{rule}|\n")
    out.writelines(map(line, rows))


def _heading(text: str, out: TextIO) -> None:
    # Markdown drops the # signs that end a heading. If the text ends in one, it gets some spare ones to drop.
    closing = " ###" if text.rstrip().endswith("#") else ""
    out.write(f"\n### {_text(text)}{closing}\n")


def _code_block(text: str, out: TextIO) -> None:
    out.write("\n")
    for line in text.split("\n"):
        out.write(f"    {line}\n")


def _bold_paragraph(text: str, out: TextIO) -> None:
    if text:
        out.write(f"\n**{_text(text)}**\n")


def _paragraphs(lines: Iterable[str], out: TextIO) -> None:
    for line in lines:
        out.write("\n" + _BLOCK_START.sub(r"\1\\", _text(line)) + "\n")


def _text(text: str) -> str:
    """Escape text for Markdown.

    Each word is escaped separately, because an untrusted name may appear anywhere within one of our own sentences.
    """
    return re.sub(r"\S+", _escaped_word, one_line(text).strip())


def _escaped_word(found: re.Match[str]) -> str:
    """Return the matched word, in a code span if GitHub would take any of it for markup."""
    word = found[0]
    if not _MARKUP.search(word):
        return word
    if word.endswith((":", ",")) and _MARKUP.search(word[:-1]):  # Our own punctuation stays outside the span.
        return _code_span(word[:-1]) + word[-1]
    return _code_span(word)


def _code_span(word: str) -> str:
    if "`" not in word:
        return f"`{word}`"
    longest_run = max(len(backticks) for backticks in re.findall("`+", word))
    fence = "`" * (longest_run + 1)
    return f"{fence} {word} {fence}"
