"""Holds the code that is shared by the adapters for bots from university courses.

In those courses, opening a 0 does not open its neighbours, and a bot is told the count of only the cell that it chose.
Our referee does open the neighbours of a 0. So an adapter stores the counts of those cells, and tells the bot each
count when the bot chooses that cell.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import index
from typing import Any

from minesweep_cli.game.layout import Briefing
from minesweep_cli.game.outcome import Fault
from minesweep_cli.game.packing import ALL_UNCOVERED, LargeTurn, opened_cells, pack_move
from minesweep_cli.worker.adapters.native import not_a_move
from minesweep_cli.worker.loading import Source, refuse_unknown

HIDDEN = 255  # This stands in `counts` for a cell that the referee has not opened.


def load_class(path: str, name: str, parameters: dict[str, Any], given: int) -> Callable[..., Any]:
    """Run a bot's file, and return the constructor of the named class with the user's parameters bound to it.

    `given` is the number of leading arguments that the course's interface passes to the constructor. The user's
    parameters may not name those arguments.
    """
    found = getattr(Source(path).run(), name, None)
    if not callable(found):
        raise Fault("crash", f"no class {name} found; define it in this file")
    refuse_unknown(parameters, found, given)
    return partial(found, **parameters)


class CourseAdapter:
    """Keeps track of the board for a course's bot. A subclass plays a whole game in its generator `turns`."""

    def new_game(self, briefing: Briefing) -> None:
        self.rows, self.cols = briefing.rows, briefing.cols
        self.mines = briefing.mine_count
        self.start = briefing.start
        self.counts = bytearray([HIDDEN]) * (self.rows * self.cols)
        self.uncovered: set[int] = set()  # The bot has chosen these safe cells, or was given them.
        self._turns = self.turns()
        next(self._turns, None)  # This constructs the bot, which counts as start-up and not as a move.

    def answer(self, changes: Sequence[int]) -> list[int]:
        self.see(changes)
        return self.next_moves()

    def answer_large(self, turn: LargeTurn) -> list[int]:
        counts = self.counts
        for start, end in zip(turn.span_starts, turn.span_ends, strict=True):
            counts[start:end] = bytearray(end - start)
        for cell, count in zip(turn.numbered, turn.counts, strict=True):
            counts[cell] = count
        return self.next_moves()

    def see(self, changes: Sequence[int]) -> None:
        """Store the counts of the cells that the referee has opened, without telling the bot about them yet."""
        for cell, count in opened_cells(changes):
            self.counts[cell] = count

    def next_moves(self) -> list[int]:
        """Let the bot play until it makes moves that the referee must see, and return those moves."""
        return next(self._turns)

    def turns(self) -> Iterator[list[int]]:
        """Play one game. Yield an empty list once the bot is constructed, and then each list of packed moves.

        When the generator is resumed after a move, `self.counts` includes the counts of the cells that the move opened.
        """
        raise NotImplementedError

    def win_if_cleared(self) -> Iterator[list[int]]:
        """Yield the move that claims the win, if the bot has chosen every safe cell.

        A cell does not count if our referee opened it only as the neighbour of a 0. Under the course's rules, the bot
        would have to choose that cell itself.
        """
        if len(self.uncovered) == self.rows * self.cols - self.mines:
            yield [ALL_UNCOVERED]

    def move(self, use_flag: bool, cell: Any, wanted: str) -> int:
        """Return the packed move for the `(row, column)` that a bot chose.

        Raise Fault if `cell` is not a pair of integers. `wanted` describes the expected form, for the fault's message.
        """
        try:
            y, x = cell
            return pack_move(use_flag, index(y), index(x), self.rows, self.cols)
        except (TypeError, ValueError):
            raise not_a_move(cell, wanted=wanted) from None
