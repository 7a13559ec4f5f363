"""This module holds the solver's two exceptions, and the budget that limits its work."""

DEFAULT_BUDGET = 3_000_000  # The Python solver takes a few seconds for this many steps.


class ImpossiblePosition(ValueError):
    """Raised when no arrangement of mines fits the position.

    `clue` is the `(y, x)` of a clue that contradicts the cells around it. It is None if the clues contradict the
    board's total number of mines instead.
    """

    def __init__(self, message: str, clue: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.clue = clue


class BudgetExceeded(Exception):
    """The exact answer needs more steps than were allowed."""


class Budget:
    """Limits the work on one question. It counts steps, not seconds, so that an answer is the same on every machine."""

    def __init__(self, steps: int = DEFAULT_BUDGET) -> None:
        self.steps = self.left = steps

    def spend(self, steps: int) -> None:
        """Take steps from the budget, and raise BudgetExceeded if too few were left."""
        self.left -= steps
        if self.left < 0:
            raise BudgetExceeded(f"this position needs more than {self.steps:,} steps to solve exactly")
