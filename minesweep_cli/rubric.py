"""Defines a rubric, which says how many points a win rate earns in each suite."""

from typing import NamedTuple


class SuitePoints(NamedTuple):
    """Holds one suite's entry in a rubric. The points rise in a line from the win rate `zero_at` to `full_at`."""

    suite: str
    points: float
    zero_at: float = 0.0
    full_at: float = 1.0

    def earned_by(self, win_rate: float) -> float:
        """Return the points that this win rate earns."""
        share = (win_rate - self.zero_at) / (self.full_at - self.zero_at)
        return self.points * min(1.0, max(0.0, share))


Rubric = tuple[SuitePoints, ...]
