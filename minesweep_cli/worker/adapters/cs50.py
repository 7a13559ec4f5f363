"""Harvard CS50 AI's interface: `minesweeper.py` with `MinesweeperAI`."""

from collections.abc import Iterator, Sequence
from typing import Any

from minesweep_cli.game.layout import steps
from minesweep_cli.game.packing import OFF_BOARD, LargeTurn, cell_of, chosen_cells
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.adapters.course import HIDDEN, CourseAdapter, load_class

_WANTED = "(row, column)"


class Adapter(CourseAdapter):
    def __init__(self, path: str, parameters: dict[str, Any]) -> None:
        self._new_bot = load_class(path, "MinesweeperAI", parameters, given=2)

    def new_game(self, rows: int, cols: int, mines: int, start: int | None) -> None:
        # The first turn tells which cells the referee chose to open. The bot finds those of their floods by itself.
        self._given: Sequence[int] | None = None
        steps(rows, cols)  # `chosen_cells` needs this cached table, which is made here to keep it off the clock.
        super().new_game(rows, cols, mines, start)

    def answer(self, changes: Sequence[int]) -> list[int]:
        if self._given is None:
            self._given = chosen_cells(changes, self.rows, self.cols)
        return super().answer(changes)

    def answer_large(self, turn: LargeTurn) -> list[int]:
        if self._given is None:
            self._given = turn.listed
        return super().answer_large(turn)

    def turns(self) -> Iterator[list[int]]:
        bot = self._new_bot(height=self.rows, width=self.cols)
        yield []
        for cell in self._given or ():
            yield from self._tell(bot, cell)
        while (choice := bot.make_safe_move()) is not None or (choice := bot.make_random_move()) is not None:
            move = self.move(False, choice, _WANTED)
            cell = cell_of(move)
            # The referee counts a repeated choice as ignored, so that a loop ends as `stalled`.
            if move == OFF_BOARD or cell in self.uncovered or self.counts[cell] == HIDDEN:
                yield [move]
            if move != OFF_BOARD:
                yield from self._tell(bot, cell)
        flags = sorted({self.move(True, mine, _WANTED) for mine in getattr(bot, "mines", ())})
        if len(flags) > self.mines:  # the referee would stop at the last flag that it has, and miss the rest
            raise Fault("wrong_flags", "")
        if flags:
            yield flags
        raise Fault("resigned", "")

    def _tell(self, bot: Any, cell: int) -> Iterator[list[int]]:
        self.uncovered.add(cell)
        yield from self.win_if_cleared()
        bot.add_knowledge(divmod(cell, self.cols), self.counts[cell])
