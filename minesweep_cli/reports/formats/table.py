"""Writes leaderboards and comparisons as tables that fit a terminal of 80 columns."""

from typing import TextIO

from rich.table import Table

from minesweep_cli.game.rules import game_after
from minesweep_cli.reports import comparison_wording, wording
from minesweep_cli.reports.terminal.screen import LEGEND, Screen, draw_game, grid
from minesweep_cli.results.comparison import Comparison
from minesweep_cli.results.leaderboard import Results, Standing
from minesweep_cli.results.store import reading
from minesweep_cli.text import command_line, one_line


def leaderboard(results: Results, out: TextIO, per_game: bool) -> None:
    screen = Screen(out)
    screen.show(wording.title(results), "bold")
    screen.show(_scores(results.standings))
    screen.show()
    for note in wording.notes(results):
        screen.show(note, "dim")
    playing = [row for row in results.standings if row.tally.total.games]
    for suite, standings in results.by_suite().items():
        screen.show(f"\n{one_line(suite)}", "bold")
        screen.show(_scores(standings))
    if results.setup.repeat > 1 and any(row.tally.by_layout for row in playing):
        screen.show("\nBy layout", "bold")
        screen.show(_layout_times(playing))
    if results.alone_among:
        for fault in wording.own_faults(results.standings[0]):
            screen.line(f"\n{fault}")
    if len(results.standings) == 1 and not results.hides_boards:
        _board_of_a_single_layout(results, screen)
        _first_losses(results, screen)
    if per_game:
        _games(results, screen)


def _scores(standings: list[Standing]) -> Table:
    """Return the table of ranks and scores. To save width, its headings and its lists of losses take several lines."""
    headings = [heading.replace("/", "/\n").replace(" ", "\n") for heading in wording.columns(standings[0].tally.total)]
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


def _layout_times(playing: list[Standing]) -> Table:
    """Return a table of each controller's wins and mean time on each layout."""
    rows = []
    layouts = {layout for row in playing for layout in row.tally.by_layout}
    for index, layout_name in sorted(layouts):
        label = one_line(layout_name)
        for row in playing:
            if score := row.tally.by_layout.get((index, layout_name)):
                time = wording.milliseconds(score.mean_seconds)
                rows.append([label, one_line(row.controller.label), f"{score.wins}/{score.games}", time])
                label = ""  # Only the first of a layout's rows names the layout.
    return grid(["layout", "controller", "wins/games", "mean ms"], rows, left=(0, 1))


def _board_of_a_single_layout(results: Results, screen: Screen) -> None:
    """If the only controller played just one layout, draw the final board of its first loss, or of its last game."""
    [row] = results.standings
    plays_one_layout = results.setup.games == results.setup.repeat
    if not plays_one_layout or not row.tally.last:
        return
    record = row.tally.first_losses[0] if row.tally.first_losses else row.tally.last
    screen.show(f'\nLayout "{one_line(record.layout_name)}": {wording.ending(record)}', "bold")
    with reading(results.store.path if results.store else None):
        screen.show(draw_game(game_after(record), screen.console.width, show_mines=True))
    screen.show(LEGEND, "dim")


def _first_losses(results: Results, screen: Screen) -> None:
    """List the first layouts that the only controller lost, each with the command that plays it again."""
    [row] = results.standings
    if not row.tally.first_losses:
        return
    screen.show("\nFirst lost layouts, and how to play each again", "bold")
    for record in row.tally.first_losses:
        screen.show(f"{one_line(record.layout_name)}: {wording.ending(record)}")
        if command := wording.rerun_command(results, row, record):
            screen.line(f"  {command}")
    if results.store and results.store.path and not results.alone_among:
        screen.line(one_line(f"To see why: {command_line(['minesweep', 'explain', str(results.store.path)])}"))


def _games(results: Results, screen: Screen) -> None:
    """List every game in plain lines, because a Rich table would hold all its rows in memory."""
    line = "{:<18} {:<18} {:>6} {:<11} {:>6} {:>7} {:>8}".format
    screen.show()
    screen.line(line("controller", "layout", "repeat", "outcome", "moves", "ignored", "ms"))
    for name, game in results.games():
        time = wording.milliseconds(game.seconds)
        screen.line(
            line(one_line(name), one_line(game.layout_name), game.repeat, game.outcome, game.moves, game.ignored, time)
        )


def comparison(result: Comparison, out: TextIO) -> None:
    screen = Screen(out)
    screen.show(comparison_wording.verdict(result), "bold" if result.passed else "bold red")
    for line in comparison_wording.notes(result):
        screen.show(line)
    screen.show()
    screen.show(grid(comparison_wording.figure_headings(result), comparison_wording.figures(result), left=(0, 1, 2)))
    for heading, layouts in comparison_wording.differing(result):
        screen.show(f"\n{heading}", "bold")
        screen.show(layouts)
