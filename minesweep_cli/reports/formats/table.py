"""Writes leaderboards and comparisons as tables that fit a terminal of 80 columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from rich.cells import cell_len
from rich.table import Table

from minesweep_cli.game.rules import game_after
from minesweep_cli.reports import grade_wording, layout_times, wording
from minesweep_cli.reports.terminal.screen import LEGEND, Screen, draw_game, grid
from minesweep_cli.results.store import reading
from minesweep_cli.text import command_line, one_line
from minesweep_cli.verdicts.ranking import Standing
from minesweep_cli.verdicts.report import Report

if TYPE_CHECKING:
    from minesweep_cli.verdicts.comparison import Comparison


def leaderboard(report: Report, out: TextIO, per_game: bool) -> None:
    screen = Screen(out)
    screen.show(wording.title(report), "bold")
    screen.show(_scores(report.standings))
    screen.show()
    for note in wording.notes(report):
        screen.show(note, "dim")
    for heading, *lines in grade_wording.paragraphs(report):
        screen.show(f"\n{heading}", "bold")
        screen.show("\n".join(lines))
    for suite, standings in report.suite_standings.items():
        screen.show(f"\n{one_line(suite)}", "bold")
        screen.show(_scores(standings))
        for note in wording.leader_notes(report, standings):
            screen.show(note, "dim")
    _layout_times(report, screen)
    if report.alone_among:
        for fault in wording.own_faults(report.standings[0]):
            screen.line(f"\n{fault}")
    if len(report.standings) == 1:
        _board_of_a_single_layout(report, screen)
        _first_losses(report, screen)
    if per_game:
        _games(report, screen)


def _scores(standings: Sequence[Standing]) -> Table:
    """Return the table of ranks and scores. To save width, its headings and its lists of losses take several lines."""
    headings = [heading.replace("/", "/\n").replace(" ", "\n") for heading in wording.columns(standings[0])]
    rows = []
    for standing in standings:
        *cells, losses = wording.cells(standing)
        rows.append([*cells, losses.replace(", ", "\n")])
    table = grid(headings, rows, left=(1, 8))
    table.padding = 0, 0
    table.columns[0].justify = "left"
    table.columns[1].style = "bold"
    table.columns[3].style = "green"
    return table


def _layout_times(report: Report, screen: Screen) -> None:
    """Show each controller's time on each layout. Columns that do not fit the screen go into further tables."""
    layouts = layout_times.shown_layouts(report)
    if not layouts:
        return
    names, *columns = zip(layout_times.headings(layouts), *layout_times.rows(report, layouts), strict=True)
    room = screen.console.width - min(_width(names), screen.console.width // 2)
    groups: list[list[Sequence[str]]] = []
    for column in columns:
        if not groups or sum(map(_width, [*groups[-1], column])) > room:
            groups.append([])
        groups[-1].append(column)
    screen.show(f"\n{layout_times.TITLE}", "bold")
    for group in groups:
        if group is not groups[0]:
            screen.show()
        headings, *rows = zip(names, *group, strict=True)
        screen.show(grid(headings, rows))


def _width(column: Sequence[str]) -> int:
    """Return how many characters a table's column takes, with the gap beside it."""
    return max(map(cell_len, column)) + 2


def _board_of_a_single_layout(report: Report, screen: Screen) -> None:
    """Draw a game's final board, if the run has only one layout. The report must have exactly one controller.

    The game is the controller's first loss, or its last game if it lost none.
    """
    [row] = report.standings
    record = row.tally.game_to_draw
    if not record:
        return
    screen.show(f'\nLayout "{one_line(record.layout_name)}": {wording.ending(record)}', "bold")
    with reading(report.source.path):
        screen.show(draw_game(game_after(record), screen.console.width, show_mines=True))
    screen.show(LEGEND, "dim")


def _first_losses(report: Report, screen: Screen) -> None:
    """List the first few layouts on which the report's one controller lost, each with a command to play it again."""
    [row] = report.standings
    if not row.tally.first_losses:
        return
    screen.show("\nFirst lost layouts, and how to play each again", "bold")
    for record in row.tally.first_losses:
        screen.show(f"{one_line(record.layout_name)}: {wording.ending(record)}")
        if command := wording.rerun_command(report, row, record):
            screen.line(f"  {command}")
    if report.source.path and not report.alone_among:
        screen.line(one_line(f"To see why: {command_line(['minesweep', 'explain', str(report.source.path)])}"))


def _games(report: Report, screen: Screen) -> None:
    """List every game in plain lines, because a Rich table would hold all its rows in memory."""
    line = "{:<18} {:<18} {:>6} {:<11} {:>6} {:>7} {:>8}".format
    screen.show()
    screen.line(line("controller", "layout", "repeat", "outcome", "moves", "ignored", "ms"))
    for name, game in report.games():
        time = wording.milliseconds(game.seconds)
        screen.line(
            line(one_line(name), one_line(game.layout_name), game.repeat, game.outcome, game.moves, game.ignored, time)
        )


def comparison(result: "Comparison", out: TextIO) -> None:
    from minesweep_cli.reports import comparison_wording, differences  # A leaderboard is spared these imports.

    screen = Screen(out)
    screen.show(comparison_wording.verdict(result), "bold" if result.passed else "bold red")
    for line in comparison_wording.gates(result) + comparison_wording.notes(result):
        screen.show(line)
    screen.show()
    screen.show(grid(comparison_wording.figure_headings(result), comparison_wording.figures(result), left=(0, 1, 2)))
    groups = differences.groups(result)
    for group in groups:
        screen.show(f"\n{group.heading}", "bold")
        for example in group.examples:
            screen.show(example.text)
            if example.command:
                screen.line(f"  {example.command}")
        if group.rest:
            screen.show(group.rest)
    for line in differences.advice(result, groups):
        screen.show(f"\n{line}", "dim")
