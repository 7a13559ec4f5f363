"""The leaderboard for a terminal of 80 columns."""

from typing import TextIO

from rich.table import Table

from minesweep_cli.game.rules import game_after
from minesweep_cli.reports import wording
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
        _one_controller(results, screen)
    if per_game:
        _games(results, screen)


def _scores(standings: list[Standing]) -> Table:
    rows = list(map(wording.cells, standings))
    headings = [heading.replace("/", "/\n").replace(" ", "\n") for heading in wording.columns(standings[0].tally.total)]
    table = grid(headings, ([*row[:-1], row[-1].replace(", ", "\n")] for row in rows), left=(1, 8))
    table.padding = 0, 0
    table.columns[0].justify = "left"
    table.columns[1].style = "bold"
    table.columns[3].style = "green"
    return table


def _layout_times(playing: list[Standing]) -> Table:
    rows = []
    for key in sorted({key for row in playing for key in row.tally.by_layout}):
        label = one_line(key[1])
        for row in playing:
            if score := row.tally.by_layout.get(key):
                time = wording.milliseconds(score.mean_seconds)
                rows.append([label, one_line(row.controller.label), f"{score.wins}/{score.games}", time])
                label = ""
    return grid(["layout", "controller", "wins/games", "mean ms"], rows, left=(0, 1))


def _one_controller(results: Results, screen: Screen) -> None:
    [row] = results.standings
    if results.setup.games == results.setup.repeat and (record := row.tally.last):
        record = next(iter(row.tally.first_losses), record)
        screen.show(f'\nLayout "{one_line(record.layout_name)}": {wording.ending(record)}', "bold")
        with reading(results.store.path if results.store else None):
            screen.show(draw_game(game_after(record), screen.console.width, show_mines=True))
        screen.show(LEGEND, "dim")
    if row.tally.first_losses:
        screen.show("\nFirst lost layouts, and how to play each again", "bold")
    for record in row.tally.first_losses:
        screen.show(f"{one_line(record.layout_name)}: {wording.ending(record)}")
        if command := wording.rerun_command(results, row, record):
            screen.line(f"  {command}")
    if row.tally.first_losses and results.store and results.store.path and not results.alone_among:
        screen.line(one_line(f"To see why: {command_line(['minesweep', 'explain', str(results.store.path)])}"))


def _games(results: Results, screen: Screen) -> None:
    """Plain lines: a Rich table would hold every row in memory."""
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
    screen.show(wording.verdict(result), "bold" if result.passed else "bold red")
    for line in wording.verdict_notes(result):
        screen.show(line)
    screen.show()
    screen.show(grid(wording.figure_headings(result), wording.figures(result), left=(0, 1, 2)))
    for heading, layouts in wording.differing(result):
        screen.show(f"\n{heading}", "bold")
        screen.show(layouts)
