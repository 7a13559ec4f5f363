"""The solver's two refusals, and the budget behind one of them."""

DEFAULT_BUDGET = 3_000_000  # a few seconds


class ImpossiblePosition(ValueError):
    """No layout fits. `clue` is the `(y, x)` of a clashing clue, or None if the mine total is what clashes."""

    def __init__(self, message: str, clue: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.clue = clue


class BudgetExceeded(Exception):
    """The exact answer needs more steps than were allowed."""


class Budget:
    """Counts steps, not seconds, so that an answer is the same on every machine."""

    def __init__(self, steps: int = DEFAULT_BUDGET) -> None:
        self.steps = self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise BudgetExceeded(f"this position needs more than {self.steps:,} steps to solve exactly")
