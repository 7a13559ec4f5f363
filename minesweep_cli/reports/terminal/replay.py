"""This module draws a stored game in a terminal, either whole or one move at a time."""

from functools import cached_property
from typing import TextIO

from minesweep_cli.analysis.blunders import proven_clicks
from minesweep_cli.analysis.clicks import Click
from minesweep_cli.analysis.positions import analyze
from minesweep_cli.game.packing import cell_of, unpack, unpack_move
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import game_after
from minesweep_cli.reports.lessons import describe
from minesweep_cli.reports.terminal import heat_map
from minesweep_cli.reports.terminal.screen import LEGEND, MAX_ROWS, Screen, draw_game
from minesweep_cli.reports.wording import ending
from minesweep_cli.solver import BudgetExceeded
from minesweep_cli.text import one_line

_LINES_AROUND = 8  # A step needs this many lines besides the board, for headings, column numbers, legends and keys.


class Replay:
    """Writes one stored game to a terminal. With `probabilities`, its methods also show the chances of mines."""

    def __init__(self, controller: str, record: GameRecord, out: TextIO) -> None:
        self._record = record
        self._moves = unpack(record.played)
        self._end = game_after(record)
        self._screen = Screen(out)
        repeat = f", repeat {record.repeat}" if record.repeat > 1 else ""
        self._title = one_line(f'{controller} on layout "{record.layout_name}"{repeat}')

    def write_whole(self, probabilities: bool, first_move: int | None) -> None:
        """Write the list of moves and the final board.

        If `first_move` is given, the list starts at that move, and the position before that move is drawn above the
        list. Moves are numbered from 1.
        """
        self._screen.show(self._title, "bold")
        layout = self._end.layout
        if layout.start is not None:
            self._screen.line(f"start {divmod(layout.start, layout.cols)}")
        if layout.opened:
            self._screen.show(f"opened {' '.join(str(divmod(cell, layout.cols)) for cell in layout.opened)}")
        if first_move and first_move <= len(self._moves):
            self._screen.show(f"Before move {first_move}", "bold")
            self._write_position(first_move - 1, probabilities, MAX_ROWS)
        for index in range((first_move or 1) - 1, len(self._moves)):
            self._screen.line(f"{index + 1:>4}  {self._move(index, probabilities)}")
        if probabilities and self._moves and first_move != len(self._moves):
            self._screen.show("\nBefore the last move", "bold")
            self._write_chances(len(self._moves) - 1, MAX_ROWS)
        self._screen.line("")
        self._write_end(MAX_ROWS)

    def write_step(self, moves: int, probabilities: bool) -> None:
        """Write one screen, which shows the game after its first `moves` moves and names the next move."""
        self._screen.show(f"{self._title}: move {moves} of {len(self._moves)}", "bold")
        height = max(5, self._screen.console.height - _LINES_AROUND)
        if moves == len(self._moves):
            self._write_end(height)
            return
        self._screen.show(f"Next: {self._move(moves, probabilities)} (move {moves + 1})")
        self._write_position(moves, probabilities, height)

    def _write_position(self, moves: int, probabilities: bool, height: int) -> None:
        if probabilities:
            self._write_chances(moves, height)
        else:
            game = game_after(self._record, moves)
            self._screen.show(draw_game(game, self._screen.console.width, height, show_mines=False))

    @cached_property
    def _clicks(self) -> list[Click | None]:
        return list(proven_clicks(self._record))

    def _move(self, index: int, probabilities: bool) -> str:
        """Return a move in words, such as "open (3, 4)". With `probabilities`, add what the solver thinks of it."""
        use_flag, y, x = unpack_move(self._moves[index], self._record.cols)
        click = self._clicks[index] if probabilities else None
        text = f"{'flag' if use_flag else 'open'} ({y}, {x})"
        if click:
            text += f": {describe(click, self._record.cols)}"
        return text

    def _write_chances(self, moves: int, height: int) -> None:
        """Write the map of the chances of mines, for the position after the game's first `moves` moves."""
        try:
            position = game_after(self._record, moves).view()
            analysis = analyze(position, len(self._end.mines), trusts_flags=self._record.checks_flags)
        except BudgetExceeded as error:
            self._screen.show(f"No probabilities: {error}.")
        else:
            focus = divmod(cell_of(self._moves[moves]), self._record.cols)
            drawing, scale = heat_map.draw(analysis, self._screen, focus, height)
            self._screen.show(drawing)
            self._screen.show(f"{heat_map.LEGEND}\n{scale}", "dim")

    def _write_end(self, height: int) -> None:
        record = self._record
        summary = f"{ending(record)}, {record.ignored:,} ignored"
        if record.reason:
            summary += f": {record.reason}"
        self._screen.show(one_line(summary))
        self._screen.show(draw_game(self._end, self._screen.console.width, height, show_mines=True))
        self._screen.show(LEGEND, "dim")
