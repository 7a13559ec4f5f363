"""The numbers of the plots. A place is a share of the axis, so a plot fits any width and its text stays legible."""

from collections import Counter
from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from minesweep_cli.reports.wording import milliseconds, percent, points
from minesweep_cli.results.tally import Score

_BARS = 80
_MAX_TICKS = 5
_SHORTEST = -6  # as a power of ten seconds: a game won by its start takes no time, which a log axis lacks

Named = tuple[str, Score]


class Row(NamedTuple):
    name: str
    figure: str
    description: str
    dot: float | None = None
    interval: tuple[float, float] | None = None
    line: float | None = None
    bars: Sequence[tuple[int, int]] = ()  # each one's number, and its height in hundredths


class Plot(NamedTuple):
    axis: str
    ticks: list[tuple[float, str]]
    rows: list[Row]
    bars: int = _BARS


def win_rates(scores: Sequence[Named]) -> Plot | None:
    rows = []
    for name, score in scores:
        rate, (low, high) = percent(score.judged_rate), score.judged_interval
        description = f"{rate}, 95% interval {percent(low)} to {percent(high)}"
        rows.append(Row(name, rate, description, dot=score.judged_rate, interval=(low, high)))
    adjusted = ", adjusted for luck" * any(score.adjusted for _, score in scores)
    ticks = [(quarter / 4, f"{quarter * 25}%") for quarter in range(5)]
    return Plot(f"Games won (%){adjusted}", ticks, rows) if rows else None


def difference(estimate: float, interval: tuple[float, float]) -> Plot:
    """A change in win rate, around no change."""
    low, high = interval
    reach = next(points for points in (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100) if points >= 100 * max(-low, high))
    at, start, end = (0.5 + value * 50 / reach for value in (estimate, low, high))
    description = f"{points(estimate)} points, 95% interval {points(low)} to {points(high)}"
    ticks = [(0.5 + step / 4, f"{reach * step / 2:+g}" if step else "0") for step in range(-2, 3)]
    row = Row("change", points(estimate), description, dot=at, interval=(start, end), line=0.5)
    return Plot("Candidate less baseline (points of win rate)", ticks, [row])


def times(scores: Sequence[Named]) -> Plot | None:
    if not (spans := [_span(score) for _, score in scores if score.wins]):
        return None
    first = max(_SHORTEST, floor(min(low for low, _ in spans)))
    last = max(first + 1, ceil(max(high for _, high in spans)))

    def place(power: float) -> float:
        return max(0.0, (power - first) / (last - first))

    powers = range(first, last + 1, ceil((last - first + 1) / _MAX_TICKS))
    rows = [_time_row(name, score, place) for name, score in scores]
    return Plot("Time of a won game (logarithmic)", [(place(power), _duration(power)) for power in powers], rows)


def _time_row(name: str, score: Score, place: Callable[[float], float]) -> Row:
    if not (median := score.won_seconds(0.5)):
        return Row(name, "no wins", "no wins")
    # The bins of `won_times` are evenly spaced in log time, so its two ends place them all.
    (low, high), first, last = _span(score), min(score.won_times), max(score.won_times)
    games_in = Counter[int]()
    for time_bin, games in score.won_times.items():
        power = low + (high - low) * (time_bin - first) / (last - first or 1)
        games_in[min(_BARS - 1, int(place(power) * _BARS))] += games
    tallest = max(games_in.values())
    bars = [(bar, max(4, 85 * games // tallest)) for bar, games in sorted(games_in.items())]
    figure = f"{milliseconds(median)} ms"
    description = f"median {figure}, p95 {milliseconds(score.won_seconds(0.95))} ms"
    return Row(name, figure, description, line=place(log10(median)), bars=bars)


def _span(score: Score) -> tuple[float, float]:
    """Its quickest and slowest wins, as powers of ten seconds."""
    return log10(score.won_seconds(0) or 1), log10(score.won_seconds(1) or 1)


def _duration(power: int) -> str:
    unit, shift = ("s", 0) if power >= 0 else ("ms", 3) if power >= -3 else ("µs", 6)
    return f"{10 ** (power + shift):,} {unit}"
