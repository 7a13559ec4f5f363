"""Works out the plots of the HTML page, which `templates/plots.html` draws.

A "place" is a point on a plot's axis, from 0 at the left to 1 at the right. Since no place is in pixels, a plot fits
any width without its text being scaled.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from minesweep_cli.reports.wording import milliseconds, percent, points
from minesweep_cli.verdicts.score import Score

_BAR_COUNT = 80  # A histogram divides the axis into this many bars.
_MIN_BAR_HEIGHT = 4  # Heights are in percent of a row's height.
_MAX_BAR_HEIGHT = 85
_MAX_TICKS = 5
# The time axis starts no lower than 10 to this power, in seconds. A game that is won by its start cell alone takes no
# time, and a logarithmic axis has no zero.
_LOWEST_POWER = -6
# The axis of a difference plot extends one of these numbers of percentage points to each side of zero. The smallest
# that is wide enough is used.
_REACHES = (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)

NamedScore = tuple[str, Score]


class Row(NamedTuple):
    """Holds one row of a plot. `dot`, `interval` and `line` are points on the axis, from 0 (left) to 1 (right)."""

    name: str
    figure: str  # This is printed beside the row.
    description: str  # A screen reader says this instead of the drawing.
    dot: float | None = None
    interval: tuple[float, float] | None = None
    line: float | None = None
    bars: Sequence[tuple[int, int]] = ()  # Each bar of a histogram is its number from the left, and its height.


class Plot(NamedTuple):
    axis: str  # This is the title of the axis.
    ticks: list[tuple[float, str]]  # Each tick is a place and its label.
    rows: list[Row]
    bar_count: int = _BAR_COUNT


def win_rates(scores: Sequence[NamedScore]) -> Plot | None:
    """Plot each controller's win rate with its 95% interval. Return None if there are no controllers."""
    if not scores:
        return None
    rows = []
    for name, score in scores:
        rate = percent(score.judged_rate)
        low, high = score.judged_interval
        description = f"{rate}, 95% interval {percent(low)} to {percent(high)}"
        rows.append(Row(name, rate, description, dot=score.judged_rate, interval=(low, high)))
    axis = "Games won (%)"
    if any(score.adjusted for _, score in scores):
        axis += ", adjusted for luck"
    ticks = [(quarter / 4, f"{quarter * 25}%") for quarter in range(5)]
    return Plot(axis, ticks, rows)


def difference(estimate: float, interval: tuple[float, float]) -> Plot:
    """Plot a change in win rate with its interval, on an axis that has zero in the middle."""
    low, high = interval
    reach = next(reach for reach in _REACHES if reach >= 100 * max(-low, high))

    def place(change: float) -> float:
        return 0.5 + change * 50 / reach

    description = f"{points(estimate)} points, 95% interval {points(low)} to {points(high)}"
    ticks = [(0.5 + step / 4, f"{reach * step / 2:+g}" if step else "0") for step in range(-2, 3)]
    row = Row("change", points(estimate), description, place(estimate), (place(low), place(high)), line=place(0))
    return Plot("The candidate's win rate minus the baseline's, in percentage points", ticks, [row])


def times(scores: Sequence[NamedScore]) -> Plot | None:
    """Plot a histogram of the times of each controller's won games. Return None if no game was won."""
    spans = [_span(score) for _, score in scores if score.wins]
    if not spans:
        return None
    first_power = max(_LOWEST_POWER, floor(min(low for low, _ in spans)))
    last_power = max(first_power + 1, ceil(max(high for _, high in spans)))

    def place(power: float) -> float:
        return max(0.0, (power - first_power) / (last_power - first_power))

    tick_step = ceil((last_power - first_power + 1) / _MAX_TICKS)
    ticks = [(place(power), _duration(power)) for power in range(first_power, last_power + 1, tick_step)]
    rows = [_time_row(name, score, place) for name, score in scores]
    return Plot("Time of a won game (logarithmic)", ticks, rows)


def _time_row(name: str, score: Score, place: Callable[[float], float]) -> Row:
    """Return the plot row that holds the histogram of one controller's winning times.

    `place` converts the base-10 logarithm of a time to a point on the axis, from 0 to 1.
    """
    median = score.won_seconds(0.5)
    if not median:
        return Row(name, "no wins", "no wins")
    # A score counts its won games in numbered bins that are evenly spaced in log time. The quickest and the slowest
    # win therefore tell where every bin lies.
    low, high = _span(score)
    first_bin, last_bin = score.time_bins[0], score.time_bins[-1]
    bin_range = max(1, last_bin - first_bin)
    games_by_bar = Counter[int]()
    for time_bin, games in zip(score.time_bins, score.wins_by_bin, strict=True):
        power = low + (high - low) * (time_bin - first_bin) / bin_range
        bar = min(_BAR_COUNT - 1, int(place(power) * _BAR_COUNT))
        games_by_bar[bar] += games
    most_games = max(games_by_bar.values())
    bars = [
        (bar, max(_MIN_BAR_HEIGHT, _MAX_BAR_HEIGHT * games // most_games))
        for bar, games in sorted(games_by_bar.items())
    ]
    figure = f"{milliseconds(median)} ms"
    description = f"median {figure}, p95 {milliseconds(score.won_seconds(0.95))} ms"
    return Row(name, figure, description, line=place(log10(median)), bars=bars)


def _span(score: Score) -> tuple[float, float]:
    """Return the base-10 logarithms of the seconds that a controller's quickest and slowest wins took."""
    return log10(score.won_seconds(0) or 1), log10(score.won_seconds(1) or 1)


def _duration(power: int) -> str:
    """Return the axis label for a time of `10**power` seconds, such as "10 ms" for a power of -2."""
    if power >= 0:
        return f"{10**power:,} s"
    if power >= -3:
        return f"{10 ** (power + 3)} ms"
    return f"{10 ** (power + 6)} µs"
