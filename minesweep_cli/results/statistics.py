"""Intervals and tests. The unit is always the layout: repeats of one are not new evidence."""

from math import sqrt

Z95 = 1.959963984540054


def wilson(rate: float, layouts: int) -> tuple[float, float]:
    """The 95% score interval of a win rate (Wilson 1927)."""
    if not layouts:
        return 0.0, 1.0
    spread = Z95**2 / layouts
    centre = (rate + spread / 2) / (1 + spread)
    half = sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
    return 0.0 if rate == 0 else centre - half, 1.0 if rate == 1 else centre + half
