"""This module finds the guess with the best chance of winning, by looking at each count that a cell could show.

The chance of each count is exact. The position that it leads to is rated by `network.py`, or is searched further. A
search has a breadth, which is shared out among the counts by their chances. It goes on wherever a breadth of more than
1 is left, so the likely lines are searched deepest.

The twin in C is `kernel/look_ahead.h`.
"""

from contextlib import suppress
from typing import NamedTuple

from minesweep_cli.solver.budget import Budget, BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.candidates import candidate_guesses
from minesweep_cli.solver.effort import Effort
from minesweep_cli.solver.network import rating_of
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position

_RARE = 0.02  # The highest counts are not solved once they have less than this chance in all.
_FINALISTS = 4  # At most this many of the best guesses are searched further.
_CLOSE = 0.98  # A finalist's chance of winning must be at least this share of the best guess's.
_MAX_STEPS_TO_SEARCH = 3000  # A position whose regions take more steps is too slow to solve hundreds of times.
_NEXT_GUESSES = 3  # Where the search has to guess again, it tries this many guesses.
_OWN_WEIGHT = 0.3  # A searched position keeps this much of its own rating, as the mean of two estimates is better.


class Rated(NamedTuple):
    """Holds a cell, and the estimated chance of winning the game by opening it."""

    cell: int
    chance: float
    tells: bool  # The cell can show more than one count.


class LookAhead:
    """Chooses one guess, within a budget."""

    def __init__(self, effort: Effort, budget: Budget) -> None:
        self._effort = effort
        self._budget = budget

    def best_guess(self, position: Position, odds: Odds) -> int:
        """Return the guess with the best chance of winning. If the budget runs out, the guess is a simpler one."""
        try:
            guesses = self._rated_guesses(position, odds, self._effort.candidates, breadth=0)
        except BudgetExceeded:
            return candidate_guesses(position, odds, self._effort)[0]
        finalists = [guess for guess in guesses[:_FINALISTS] if guess.chance >= _CLOSE * guesses[0].chance]
        breadth = self._effort.breadth
        if breadth and len(finalists) > 1 and sum(region.cost for region in odds.regions) <= _MAX_STEPS_TO_SEARCH:
            with suppress(BudgetExceeded):
                guesses = _best_first([self._rated(position, odds, guess.cell, breadth) for guess in finalists])
        return guesses[0].cell

    def _rated_guesses(self, position: Position, odds: Odds, count: int, breadth: float) -> list[Rated]:
        """Rate up to `count` of the safest guesses, and return them with the best first.

        A cell that can show only one count is a risk for no gain, so it is returned only if no other cell is.
        """
        telling: list[Rated] = []
        silent: list[Rated] = []
        for cell in candidate_guesses(position, odds, self._effort):
            if telling and 1 - odds.risk(cell) < self._effort.shortlist * (1 - odds.risk(telling[0].cell)):
                break
            guess = self._rated(position, odds, cell, breadth)
            (telling if guess.tells else silent).append(guess)
            if len(telling) == count:
                break
        return _best_first(telling) or silent[:1]

    def _rated(self, position: Position, odds: Odds, cell: int, breadth: float) -> Rated:
        """Rate a hidden cell by solving the position once for each count that the cell could show."""
        untried = 1.0 if cell in position.safe else 1 - odds.risk(cell)  # This is the chance of the counts to come.
        total = rating = 0.0
        possible_counts = 0
        known_mines = position.mines_around(cell)
        for count in range(known_mines, known_mines + len(position.unknown_around(cell)) + 1):
            if possible_counts and untried < _RARE:
                break
            after = position.copy()
            try:
                after.see([(cell, count)])
                odds_after = Odds(after, self._budget)
            except ImpossiblePosition:
                continue
            chance = odds_after.arrangement_count / odds.arrangement_count
            rating = self._rating(after, odds_after, breadth * chance)
            total += chance * rating
            untried -= chance
            possible_counts += 1
        if untried < 1e-9:
            return Rated(cell, total, tells=possible_counts > 1)
        return Rated(cell, total + untried * rating, tells=True)  # The rare counts are rated like the last one.

    def _rating(self, position: Position, odds: Odds, breadth: float) -> float:
        """Return the chance of winning a position, after a search of this breadth."""
        own = rating_of(position, odds)
        if breadth <= 1 or odds.arrangement_count == 1:
            return own
        if position.safe or odds.safe:
            cell = _most_promising_safe_cell(position, odds)
            if cell is None:
                return own
            searched = self._rated(position, odds, cell, breadth)
        else:
            searched = self._rated_guesses(position, odds, _NEXT_GUESSES, breadth / _NEXT_GUESSES)[0]
        return _OWN_WEIGHT * own + (1 - _OWN_WEIGHT) * searched.chance


def _best_first(guesses: list[Rated]) -> list[Rated]:
    return sorted(guesses, key=lambda guess: -guess.chance)


def _most_promising_safe_cell(position: Position, odds: Odds) -> int | None:
    """Return the safe cell whose neighbours are most likely to hold no new mine, or None if none can tell anything."""
    best, best_chance = None, 0.0
    for cell in sorted([*position.safe, *odds.safe]):
        chance = 1.0
        for neighbour in position.unknown_around(cell):
            if odds.risk(neighbour) < 1:
                chance *= 1 - odds.risk(neighbour)
        if best_chance < chance < 1:
            best, best_chance = cell, chance
    return best
