"""Plays bots that were written for Harvard's course CS50 AI, as a class `MinesweeperAI` in `minesweeper.py`."""

from collections.abc import Iterator, Sequence
from typing import Any

from minesweep_cli.game.layout import Briefing, steps
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import OFF_BOARD, LargeTurn, cell_of, chosen_cells
from minesweep_cli.worker.adapters.course import HIDDEN, CourseAdapter, load_class

_WANTED = "(row, column)"


class Adapter(CourseAdapter):
    """Runs the games of a bot for the course CS50 AI.

    On each turn, the adapter asks the bot for a safe move, and for a random move if the bot has no safe one. It then
    tells the bot the count of the chosen cell.
    """

    def __init__(self, path: str, parameters: dict[str, Any]) -> None:
        self._new_bot = load_class(path, "MinesweeperAI", parameters, given=2)

    def new_game(self, briefing: Briefing) -> None:
        # The first turn shows which cells were opened for the bot. It is told of these, but not of what they flooded.
        self._given: Sequence[int] | None = None
        # `chosen_cells` needs this cached table, which is made here to keep it off the clock.
        steps(briefing.rows, briefing.cols)
        super().new_game(briefing)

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
        while (choice := _choice_of(bot)) is not None:
            move = self.move(False, choice, _WANTED)
            cell = cell_of(move)
            # A repeated choice goes to the referee too, which ignores it, so that a bot in a loop ends as stalled.
            if move == OFF_BOARD or cell in self.uncovered or self.counts[cell] == HIDDEN:
                yield [move]
            if move != OFF_BOARD:
                yield from self._tell(bot, cell)
        # The bot has no move left. As in the course, it wins if the mines that it has noted are the right ones.
        flags = sorted({self.move(True, mine, _WANTED) for mine in getattr(bot, "mines", ())})
        if len(flags) > self.mines:  # The referee would end the game when its flags ran out, and miss the extra ones.
            raise Fault("wrong_flags")
        if flags:
            yield flags
        raise Fault("resigned")

    def _tell(self, bot: Any, cell: int) -> Iterator[list[int]]:
        """Tell the bot the count of a cell that it has uncovered.

        If that cell was the last safe one, first yield the move that claims the win.
        """
        self.uncovered.add(cell)
        yield from self.win_if_cleared()
        bot.add_knowledge(divmod(cell, self.cols), self.counts[cell])


def _choice_of(bot: Any) -> Any:
    """Return the cell that the bot wants to open next, or None if it has no move left."""
    choice = bot.make_safe_move()
    return bot.make_random_move() if choice is None else choice
