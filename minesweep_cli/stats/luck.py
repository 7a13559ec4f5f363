"""Takes the luck of guesses out of win rates.

A game scores `won + Σ chance·(died − risk)` over its guesses. Each term has mean zero, whatever `chance` is, as long as
that knows nothing of the game's own board. The variance is least if it is the chance to win after surviving the guess.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import ceil, erfc, inf, log2, sqrt

from minesweep_cli.stats.paired import Z80, Z95, PairedTest, rounded_up

Situation = tuple[Hashable, ...]  # of a guess; each further item narrows it down

# Scores are heavy-tailed, so every variance allows for this many surprises of a whole game that have not been seen.
UNSEEN = 2.0
_WEIGHTS = (1, 4, 10, 20)  # how many games the wider situation's chance counts for, at each depth
_TOO_LUCKY = 5  # deviations


def situation(board: Hashable, risk: float, bits: float) -> Situation:
    """`bits` is the logarithm of the layouts that fitted before the guess."""
    left = max(0.0, bits + log2(1 - risk))
    return board, int(log2(1 + left)), int(4 * sqrt(left) + 0.5), int(risk * 8)


class Chances:
    """How often one controller won after it survived a guess in each situation."""

    def __init__(self) -> None:
        self._seen: dict[Situation, list[int]] = {}

    def add(self, where: Situation, won: bool) -> None:
        for depth in range(1, len(where) + 1):
            seen = self._seen.setdefault(where[:depth], [0, 0])
            seen[0] += 1
            seen[1] += won

    def after(self, where: Situation, without: "Chances | None" = None) -> float:
        """It starts from 0, where a score is the plain result: a bot that never wins gets no noise added."""
        chance = 0.0
        for depth, weight in enumerate(_WEIGHTS, 1):
            survived, won = self._seen.get(where[:depth], (0, 0))
            fewer, fewer_won = without._seen.get(where[:depth], (0, 0)) if without else (0, 0)
            chance = (won - fewer_won + weight * chance) / (survived - fewer + weight)
        return chance


@dataclass(slots=True)
class Mean:
    """Of one number for each layout."""

    layouts: int = 0
    total: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, values: Iterable[float]) -> "Mean":
        mean = cls()
        for value in values:
            mean.add(value)
        return mean

    def add(self, value: float) -> None:
        self.layouts += 1
        self.total += value
        self.squares += value * value

    @property
    def value(self) -> float:
        return round(self.total / (self.layouts or 1), 12)

    @property
    def scatter(self) -> float:
        return max(0.0, self.squares - self.total * self.value) + UNSEEN

    @property
    def p_value(self) -> float:
        """Of a mean of zero, by the score test."""
        return erfc(abs(self.total) / sqrt(2 * (self.squares + UNSEEN)))

    def interval(self, least: float) -> tuple[float, float]:
        """The means from `least` to 1 that this test lets pass at 95%."""
        room = self.layouts * (self.layouts - Z95**2)
        half = Z95 * sqrt(self.scatter / room) if room > 0 else inf
        centre = max(least, min(1.0, self.value))
        return max(least, centre - half), min(1.0, centre + half)


class AdjustedPair(PairedTest):
    """Who won which layouts stays as played. The difference and its test come from the adjusted `gains`."""

    def __init__(self, played: PairedTest, gains: Mean) -> None:
        super().__init__(played.layouts, played.only_first, played.only_second)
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
        needed = (Z95 + Z80) ** 2 * self._gains.scatter / self.layouts / self.difference**2
        return rounded_up(max(ceil(needed), self.layouts + 1))


@dataclass(slots=True)
class Luck:
    """The mines that were due for the risks taken, less those that were hit."""

    mines: float = 0.0
    variance: float = 0.0

    def add(self, risks: Sequence[float], died: bool, repeat: int) -> None:
        """Repeats of a layout may share all their luck."""
        self.mines += sum(risks) - died
        self.variance += repeat * sum([risk * (1 - risk) for risk in risks])

    @property
    def is_beyond_chance(self) -> bool:
        return self.mines > _TOO_LUCKY * sqrt(self.variance + 1)
