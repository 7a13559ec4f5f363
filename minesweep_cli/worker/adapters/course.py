"""What the adapters for course bots share. Those bots know no flood fill, and hear of one cell at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import index
from typing import Any

from minesweep_cli.game.packing import ALL_UNCOVERED, LargeTurn, opened_cells, pack_move
from minesweep_cli.game.record import Fault
from minesweep_cli.worker.adapters.native import not_a_move
from minesweep_cli.worker.loading import Source, refuse_unknown

HIDDEN = 255  # This stands in `counts` for a cell that the referee has not opened.


def load_class(path: str, name: str, parameters: dict[str, Any], given: int) -> Callable[..., Any]:
    """With its parameters bound. The course itself passes `given` arguments to the constructor."""
    found = getattr(Source(path).run(), name, None)
    if not callable(found):
        raise Fault("crash", f"no class {name} found; define it in this file")
    refuse_unknown(parameters, found, given)
    return partial(found, **parameters)


class CourseAdapter:
    """A subclass plays a whole game in `turns`, and yields whenever it needs the referee."""

    def new_game(self, rows: int, cols: int, mines: int, start: int | None) -> None:
        self.rows, self.cols, self.mines, self.start = rows, cols, mines, start
        self.counts = bytearray([HIDDEN]) * (rows * cols)
        self.uncovered: set[int] = set()  # the safe cells that the bot has chosen or was given
        self._turns = self.turns()
        next(self._turns, None)  # as far as making the bot, which is start-up and no move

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
        """Note the counts of the cells that were opened. The bot hears nothing yet."""
        for cell, count in opened_cells(changes):
            self.counts[cell] = count

    def next_moves(self) -> list[int]:
        return next(self._turns)

    def turns(self) -> Iterator[list[int]]:
        """Yields once when the bot is made, and then packed moves."""
        raise NotImplementedError

    def win_if_cleared(self) -> Iterator[list[int]]:
        """A cell that only our flood has opened does not count: in its course the bot would still have to choose it."""
        if len(self.uncovered) == self.rows * self.cols - self.mines:
            yield [ALL_UNCOVERED]

    def move(self, use_flag: bool, cell: Any, wanted: str) -> int:
        try:
            y, x = cell
            return pack_move(use_flag, index(y), index(x), self.rows, self.cols)
        except (TypeError, ValueError):
            raise not_a_move(cell, wanted=wanted) from None
