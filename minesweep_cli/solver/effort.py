"""This module holds the settings that say how hard the solver looks for the best guess."""

from typing import NamedTuple


class Effort(NamedTuple):
    """Holds the settings of the search for the best guess. The kernel reads the fields in this order."""

    # The whole game tree is searched once no more than this many arrangements of mines remain.
    endgame_arrangements: int = 1000
    # That search may take this many steps.
    endgame_steps: int = 30_000
    # The look-ahead rates at most this many guesses.
    candidates: int = 8
    # At most this many kinds of cell that touch no clue are considered, besides a corner.
    interior_kinds: int = 4
    # A guess is considered if its chance to be safe is at least this share of the safest guess's.
    shortlist: float = 0.9
    # The best guesses are searched several clicks deep, with this breadth. With 0, none is.
    breadth: int = 0


EFFORTS = {
    "normal": Effort(),
    "high": Effort(
        endgame_arrangements=20_000,
        endgame_steps=3_000_000,
        candidates=20,
        interior_kinds=10,
        shortlist=0.85,
        breadth=12,
    ),
}
