"""Harvard CS50 AI's interface: `minesweeper.py` with `MinesweeperAI`."""

from collections.abc import Iterator

from minesweep_cli.game.packing import OFF_BOARD, cell_of
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.adapters.course import CourseAdapter

_WANTED = "(row, column)"


class Adapter(CourseAdapter):
    class_name = "MinesweeperAI"

    def turns(self) -> Iterator[list[int]]:
        bot = self.bot_class(height=self.rows, width=self.cols)
        yield []
        told = set()
        if self.start is not None:
            told.add(self.start)
            bot.add_knowledge(divmod(self.start, self.cols), self.counts[self.start])
        while (choice := bot.make_safe_move()) is not None or (choice := bot.make_random_move()) is not None:
            move = self.move(False, choice, _WANTED)
            cell = cell_of(move)
            if cell in told or cell not in self.counts:  # the referee counts a repeat, so a loop ends as `stalled`
                yield [move]
            if move != OFF_BOARD:
                told.add(cell)
                bot.add_knowledge(divmod(cell, self.cols), self.counts[cell])
        if flags := sorted(self.move(True, mine, _WANTED) for mine in getattr(bot, "mines", ())):
            yield flags
        raise Fault("resigned", "")
