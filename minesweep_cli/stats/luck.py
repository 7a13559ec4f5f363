"""Adjusts win rates to remove the effect of lucky and unlucky guesses.

A game's adjusted score is `won + Σ chance·(died − risk)`, summed over its guesses. Here `won` is 1 for a won game,
`risk` is the probability that the guess hits a mine, and `died` is 1 if the guess did hit one.

`chance` is a weight. Each term has mean zero for any weight that does not depend on the game's own mines. The score has
the least variance if the weight is the probability of winning the game after surviving the guess.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil, erfc, inf, log2, sqrt

from minesweep_cli.stats.paired import Z80, Z95, PairedTest, rounded_up

# A situation describes a guess. Its first item is the kind of board, and each further item narrows it down.
Situation = tuple[Hashable, ...]

# Adjusted scores have rare large values, which a sample may miss. So every sum of squares is increased as if this many
# more scores had each been off by a whole game.
UNSEEN = 2.0
# A chance is estimated for the widest situation first, and then for each narrower one. At each step, the previous
# estimate serves as a prior that is worth this many guesses.
_PRIOR_WEIGHTS = (1, 4, 10, 20)
FOLDS = 10  # Layouts are dealt into this many folds. Each is scored with the chances learned from the other folds.
_TOO_LUCKY = 5  # Luck of more than this many standard deviations is taken to be no accident.


def situation(board: Hashable, risk: float, bits: float) -> Situation:
    """Return a key that is equal for guesses after which a controller has about the same chance of winning.

    `board` stands for the board's size and number of mines, and `risk` is the probability that the guess hits a mine.
    `bits` is the base-2 logarithm of the number of arrangements of mines that were possible before the guess.
    """
    bits_left = max(0.0, bits + log2(1 - risk))
    coarse_progress = int(log2(1 + bits_left))
    fine_progress = int(4 * sqrt(bits_left) + 0.5)
    return board, coarse_progress, fine_progress, int(risk * 8)


@dataclass(slots=True)
class _Guesses:
    """Counts the guesses of one kind that a controller survived, and how many of them were in games that it won."""

    survived: int = 0
    won: int = 0


_NO_GUESSES = _Guesses()


class Chances:
    """Estimates how likely one controller is to win a game after it has survived a guess in a given situation."""

    def __init__(self) -> None:
        self._seen: dict[Situation, _Guesses] = {}

    def add(self, where: Situation, won: bool) -> None:
        """Record a guess that the controller survived, and whether the controller then won the game.

        `where` is a tuple that describes the guess in ever finer detail. The guess is counted under each prefix of it.
        """
        for depth in range(1, len(where) + 1):
            wider = where[:depth]
            seen = self._seen.get(wider)
            if seen is None:
                seen = self._seen[wider] = _Guesses()
            seen.survived += 1
            if won:
                seen.won += 1

    def after(self, where: Situation, without: "Chances | None" = None) -> float:
        """Estimate the chance that the controller wins a game after surviving a guess in the situation `where`.

        The guesses that `without` has recorded are left out of the estimate. The estimate's prior is 0, and a chance of
        0 leaves a game's score unadjusted. So the adjustment adds no noise to the scores of a controller that never
        wins.
        """
        chance = 0.0
        for depth, weight in enumerate(_PRIOR_WEIGHTS, 1):
            wider = where[:depth]
            seen = self._seen.get(wider, _NO_GUESSES)
            ignored = without._seen.get(wider, _NO_GUESSES) if without else _NO_GUESSES
            chance = (seen.won - ignored.won + weight * chance) / (seen.survived - ignored.survived + weight)
        return chance


class FoldedChances:
    """Estimates the chances for each fold of the layouts from the other folds, so that no game weighs its own luck."""

    def __init__(self) -> None:
        self._in_all = Chances()
        self._in_fold = [Chances() for _ in range(FOLDS)]

    def learners(self, fold: int) -> tuple[Chances, Chances]:
        """Return the two tables in which each game of this fold must be recorded."""
        return self._in_all, self._in_fold[fold]

    def after(self, where: Situation, fold: int) -> float:
        """Estimate the chance of winning a game of this fold after surviving a guess in the situation `where`."""
        return self._in_all.after(where, without=self._in_fold[fold])


@dataclass(slots=True)
class Mean:
    """Accumulates scores, one for each layout, and computes their mean and its confidence interval."""

    layout_count: int = 0  # This is the number of scores.
    total: float = 0.0
    squares: float = 0.0  # This is the sum of the squares of the scores.

    @classmethod
    def of(cls, values: Iterable[float]) -> "Mean":
        """Return a new Mean to which all these scores have been added."""
        mean = cls()
        for value in values:
            mean.add(value)
        return mean

    def add(self, value: float) -> None:
        """Count the score of one more layout."""
        self.layout_count += 1
        self.total += value
        self.squares += value * value

    def shifted(self, shift: float) -> "Mean":
        """Return the Mean that results if `shift` is added to every score."""
        squares = self.squares + 2 * shift * self.total + self.layout_count * shift**2
        return Mean(self.layout_count, self.total + self.layout_count * shift, squares)

    @property
    def value(self) -> float:
        """Return the mean score, or 0 without any scores. It is rounded, to hide the errors of adding floats."""
        return round(self.total / max(1, self.layout_count), 12)

    @property
    def scatter(self) -> float:
        """Return the sum of the scores' squared deviations from their mean, plus the constant UNSEEN.

        The constant allows for rare, extreme scores that the sample may have missed.
        """
        return max(0.0, self.squares - self.total * self.value) + UNSEEN

    @property
    def p_value(self) -> float:
        """Return the two-sided p-value of the hypothesis that the true mean is zero, by the score test."""
        return erfc(abs(self.total) / sqrt(2 * (self.squares + UNSEEN)))

    def interval(self, least: float) -> tuple[float, float]:
        """Return the 95% confidence interval of the mean by the score test, cut to the range from `least` to 1."""
        divisor = self.layout_count * (self.layout_count - Z95**2)
        half_width = Z95 * sqrt(self.scatter / divisor) if divisor > 0 else inf
        centre = max(least, min(1.0, self.value))
        return max(least, centre - half_width), min(1.0, centre + half_width)


class AdjustedPair(PairedTest):
    """Compares two controllers by their luck-adjusted scores.

    The numbers of layouts on which each controller did better are not adjusted: they come from the actual wins.
    """

    def __init__(self, played: PairedTest, gains: Mean) -> None:
        """Build the adjusted comparison from `played`, which compares the same controllers by their actual wins.

        `gains` has a value for each layout: the second controller's adjusted score minus the first controller's.
        """
        super().__init__(played.layout_count, played.only_first, played.only_second)
        self._gains = gains

    @property
    def difference(self) -> float:
        return max(-1.0, min(1.0, self._gains.value))

    @property
    def p_value(self) -> float:
        return self._gains.p_value

    @property
    def interval(self) -> tuple[float, float]:
        return self._gains.interval(-1.0)

    @property
    def layouts_to_settle(self) -> int | None:
        if abs(self.difference) < 1e-9:
            return None
        needed = (Z95 + Z80) ** 2 * self._gains.scatter / self.layout_count / self.difference**2
        return rounded_up(max(ceil(needed), self.layout_count + 1))


@dataclass(slots=True)
class Luck:
    """Measures how lucky a controller's guesses were."""

    mines: float = 0.0  # This is the number of mines that the guesses were expected to hit, minus the number they hit.
    variance: float = 0.0  # This is the variance of `mines`, if the controller cannot see where the mines are.

    def add(self, risks: Sequence[float], died: bool, repeat: int) -> None:
        """Record a game whose guesses had these risks. `died` says whether the last guess hit a mine.

        `repeat` is the number of times that the game's board is played. Those games may all have the same luck, so this
        game's variance is multiplied by `repeat`.
        """
        self.mines += sum(risks) - int(died)
        self.variance += repeat * sum([risk * (1 - risk) for risk in risks])

    @property
    def is_beyond_chance(self) -> bool:
        """Tell whether the controller avoided far more mines than luck can explain."""
        return self.mines > _TOO_LUCKY * sqrt(self.variance + 1)
