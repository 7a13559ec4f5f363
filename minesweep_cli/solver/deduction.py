"""This module proves cells safe by the easiest reasoning that works, and grades a layout by the reasoning it needs.

The twins in C are in `kernel/odds.h` and `kernel/games.h`.
"""

from enum import IntEnum
from typing import NamedTuple

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.packing import opened_cells, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.kernel import kernel
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import OPEN, Position
from minesweep_cli.solver.regions import regions_of


class Reasoning(IntEnum):
    """Names what a player must consider to prove a cell safe, from the easiest kind to the hardest."""

    ONE_CELL = 1  # One clue at a time is enough.
    SEVERAL_CELLS = 2  # Several clues must be combined.
    MINE_TOTAL = 3  # The number of mines on the whole board is needed too.


REASONING_NAMES = {kind: kind.name.lower().replace("_", " ") for kind in Reasoning}


def deduce(position: Position, budget: Budget) -> None:
    """Try ever harder reasoning until `position.safe` holds a cell. It stays empty only if no cell is provably safe."""
    if not position.safe:
        settle_regions(position, budget)
    if not position.safe:
        settle(position, budget)


def settle_regions(position: Position, budget: Budget) -> None:
    """Mark every safe cell and mine that follows from the clues alone, without the mine total."""
    for region in list(regions_of(position, budget)):
        position.decide(region.safe, region.mines)


def settle(position: Position, budget: Budget) -> None:
    """Mark every safe cell and mine that follows from the clues and the mine total."""
    odds = Odds(position, budget)
    position.decide(odds.safe, odds.mines)


class Grade(NamedTuple):
    """Describes how far a player gets on a layout without guessing."""

    game: Game  # The game has been played until it was won, or until no cell was provably safe.
    hardest: Reasoning | None  # This is the hardest reasoning that a move needed, or None if no move was made.
    position: Position  # This is the last position that the solver saw.

    @property
    def no_guess(self) -> bool:
        """Tell whether the layout can be won without a guess."""
        return self.game.outcome == "won"

    @property
    def opened(self) -> int:
        """Return how many cells can be opened without a guess."""
        layout = self.game.layout
        return layout.rows * layout.cols - len(layout.mines) if self.no_guess else self.position.state.count(OPEN)


def grade(layout: Layout) -> Grade:
    """Play a layout from its start, and open provably safe cells until none is left. This may raise BudgetExceeded."""
    game = Game(layout)
    position = Position(layout.rows, layout.cols, len(layout.mines))
    hardest = None
    while not game.outcome:
        position.see(opened_cells(game.changes))
        reasoning = _easiest_step(position)
        if reasoning is None:
            break
        if hardest is None or reasoning > hardest:
            hardest = reasoning
        safe = position.safe or position.unknown_cells()  # Once every mine is found, the unknown cells are safe.
        game.play([opening(cell) for cell in safe])
    return Grade(game, hardest, position)


def _easiest_step(position: Position) -> Reasoning | None:
    """Try ever harder kinds of reasoning until a cell is proven safe or every mine is found.

    Return the kind of reasoning that succeeded, or None if none did. Finding the last mine counts as success, because a
    player can win by flagging all the mines, without any use of the mine total.
    """
    if position.safe or not position.mines_left:
        return Reasoning.ONE_CELL
    budget = Budget()
    settle_regions(position, budget)
    if position.safe or not position.mines_left:
        return Reasoning.SEVERAL_CELLS
    settle(position, budget)
    return Reasoning.MINE_TOTAL if position.safe else None


class Verdict(NamedTuple):
    """Summarises an attempt to win a layout without guessing.

    It holds whether the attempt won, the hardest kind of reasoning that it needed, and how many cells it opened.
    """

    no_guess: bool
    hardest: Reasoning | None  # This is None if no move was made.
    opened: int


def verdict_on(layout: Layout) -> Verdict:
    """Find out whether a layout can be won without a guess. The layout must have a start cell.

    This is faster than `grade`, but does not return the game or its final position.
    """
    assert layout.start is not None
    if kernel:
        answer = kernel.grade(layout.rows, layout.cols, layout.mines, layout.start, Budget().steps)
        if answer is not None:
            no_guess, hardest, opened = answer
            return Verdict(no_guess, Reasoning(hardest) if hardest else None, opened)
    graded = grade(layout)
    return Verdict(graded.no_guess, graded.hardest, graded.opened)


def has_coin_toss(layout: Layout) -> bool:
    """Tell quickly whether a layout forces a 50:50 guess between two adjacent cells.

    A result of False does not prove that the layout can be won without a guess.

    Take a mine and a safe cell that lie side by side. If the three cells beyond each end of the pair are all mines or
    off the board, the two could trade places without changing any other cell's count. The layout's start cell must show
    a 0, so that it cannot be part of such a pair.
    """
    # A set of cells is one integer with a bit for each cell, so that one shift moves the whole board by a step.
    stride = layout.cols + 1  # An extra, empty column separates each row from the next.
    digits = bytearray(b"0" * stride * layout.rows)
    for mine in layout.mines:
        digits[mine + mine // layout.cols + 1] = ord("1")
    mines = int(digits, 2)
    board = int((b"0" + b"1" * layout.cols) * layout.rows, 2)
    safe = board ^ mines
    padded_safe = safe << stride  # An empty row is added, so that a shift to the right loses no cell.
    for along, across in ((1, stride), (stride, 1)):
        # A bit is set here if the cell is safe, or if one of its two neighbours across the pair's direction is.
        safe_in_line = padded_safe | (padded_safe << across) | (padded_safe >> across)
        # Each pair of a mine and a safe cell is marked by its lower bit.
        pairs = ((mines & (safe >> along)) | (safe & (mines >> along))) << stride
        seen_from_an_end = (safe_in_line << along) | (safe_in_line >> (2 * along))
        if pairs & ~seen_from_an_end:
            return True
    return False
