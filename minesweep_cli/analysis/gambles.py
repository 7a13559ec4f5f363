"""Reduces a game to its guesses, and scores such games with their luck taken out. `stats/luck.py` has the method."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.solver.risks import Guess, guesses_in
from minesweep_cli.stats.luck import Chances, FoldedChances, Situation, situation


class Gamble(NamedTuple):
    """Holds the guesses that a controller made in one game, and how the game ended."""

    won: bool
    died: bool  # The last guess hit a mine.
    guesses: list[Guess]
    situations: list[Situation]  # There is one for each guess.

    @classmethod
    def of(cls, record: GameRecord) -> "Gamble":
        guesses, died = guesses_in(record)
        board = record.rows, record.cols, len(record.mines)
        situations = [situation(board, guess.risk, guess.bits) for guess in guesses]
        return cls(record.outcome == "won", died, guesses, situations)

    @property
    def risks(self) -> list[float]:
        return [guess.risk for guess in self.guesses]

    def surprises(self) -> Iterator[tuple[Situation, float]]:
        """Yield each guess's situation and its surprise, which is the number of mines hit (1 or 0) minus the risk."""
        for number, (where, guess) in enumerate(zip(self.situations, self.guesses, strict=True), 1):
            was_fatal = self.died and number == len(self.guesses)
            yield where, 1 - guess.risk if was_fatal else -guess.risk

    def teach(self, *all_chances: Chances) -> None:
        """Record, for each guess that the controller survived, whether the controller then won the game."""
        survived = self.situations[:-1] if self.died else self.situations
        for chances in all_chances:
            for where in survived:
                chances.add(where, self.won)


class Scores:
    """Adds up games for each layout, and takes their luck out once the chances of winning have been learned."""

    def __init__(self) -> None:
        self._wins: dict[int, float] = {}
        # Each guess waits in these three arrays. There may be millions of guesses.
        self._layouts, self._situations, self._surprises = array("l"), array("l"), array("d")
        self._situation_numbers: dict[tuple[int, Situation], int] = {}  # A key is a fold and a situation.

    def add(self, index: int, fold: int, game: Gamble, weight: float = 1.0) -> None:
        """Add a game's score, multiplied by `weight`, to the layout with this index, which lies in this fold."""
        self._wins[index] = self._wins.get(index, 0.0) + weight * game.won
        numbers = self._situation_numbers
        for where, surprise in game.surprises():
            self._layouts.append(index)
            self._situations.append(numbers.setdefault((fold, where), len(numbers)))
            self._surprises.append(weight * surprise)

    def adjusted(self, chances: FoldedChances) -> dict[int, float]:
        """Return each layout's score, by its index. Chances that have learned nothing leave the luck in."""
        scores = dict(self._wins)
        chance_of = [chances.after(where, fold) for fold, where in self._situation_numbers]
        for index, situation_number, surprise in zip(self._layouts, self._situations, self._surprises, strict=True):
            scores[index] += chance_of[situation_number] * surprise
        return scores
