"""Harvard CS50 AI's interface: `minesweeper.py` with `MinesweeperAI`."""

from collections.abc import Iterator
from typing import Any

from minesweep_cli.game.layout import neighbours
from minesweep_cli.game.packing import OFF_BOARD, cell_of
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.adapters.course import CourseAdapter, load_class

_WANTED = "(row, column)"


class Adapter(CourseAdapter):
    def __init__(self, path: str, parameters: dict[str, Any]) -> None:
        self._new_bot = load_class(path, "MinesweeperAI", parameters, given=2)

    def turns(self) -> Iterator[list[int]]:
        bot = self._new_bot(height=self.rows, width=self.cols)
        yield []
        for cell in self._given():
            yield from self._tell(bot, cell)
        while (choice := bot.make_safe_move()) is not None or (choice := bot.make_random_move()) is not None:
            move = self.move(False, choice, _WANTED)
            cell = cell_of(move)
            # The referee counts a repeated choice as ignored, so that a loop ends as `stalled`.
            if cell in self.uncovered or cell not in self.counts:
                yield [move]
            if move != OFF_BOARD:
                yield from self._tell(bot, cell)
        flags = sorted({self.move(True, mine, _WANTED) for mine in getattr(bot, "mines", ())})
        if len(flags) > self.mines:  # the referee would stop at the last flag that it has, and miss the rest
            raise Fault("wrong_flags", "")
        if flags:
            yield flags
        raise Fault("resigned", "")

    def _given(self) -> list[int]:
        """The cells that the referee opened, but for those of their floods, which the bot finds by itself."""
        given, flooded = [], set[int]()
        for cell, count in self.counts.items():
            if cell not in flooded:
                given.append(cell)
            if not count:
                flooded.update(neighbours(self.rows, self.cols, cell))
        return given

    def _tell(self, bot: Any, cell: int) -> Iterator[list[int]]:
        self.uncovered.add(cell)
        yield from self.win_if_cleared()
        bot.add_knowledge(divmod(cell, self.cols), self.counts[cell])
